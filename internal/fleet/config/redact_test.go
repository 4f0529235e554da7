package config

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols/value"
)

func TestTheAPIReadsNeitherFilesNorEnvironment(t *testing.T) {
	t.Setenv("SECRET", "hunter22")
	c := load(t, `defaults: {username: admin, password: "${SECRET}", parameters: {pin: "${SECRET}"}, min_gap: 1s}
elements: [{name: a, protocol: meter.xml, address: 127.0.0.1}]`)
	e := Element{Name: "b", Protocol: "meter.xml", Address: "127.0.0.1", Username: "${SECRET}"}
	d, problems := c.Define(e, c.Protocols["meter.xml"])
	require.Empty(t, problems)
	e.MinGap = c.Defaults.MinGap
	assert.Equal(t, e, d.Settings())

	e.TLS = &TLS{CA: PEM("testdata/meter.xml")}
	_, problems = c.Define(e, c.Protocols["meter.xml"])
	assert.ErrorContains(t, problems, "holds no PEM")
}

func TestRedactedSettingsCanBeSentBack(t *testing.T) {
	given := Element{
		Name: "a", Address: "127.0.0.1", Password: "hunter22", Proxy: "http://me:hunter22@127.0.0.1:1",
		TLS:        &TLS{CA: PEM("public"), Cert: PEM("PRIVATE KEY hunter22"), Key: PEM("hunter22")},
		Parameters: map[string]value.Value{"pin": value.Text("hunter22"), "site": value.Text("Ghent")},
	}
	p := load(t, "elements: [{name: a, protocol: meter.xml, address: 127.0.0.1}]").Protocols["meter.xml"]
	shown := (&Definition{common: &given, Protocol: p, Given: &given}).Redacted()
	text, err := json.Marshal(shown)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "hunter22")
	assert.Contains(t, string(text), "Ghent")

	back, problems := shown.Unredact(&given)
	assert.Empty(t, problems)
	assert.Equal(t, given, back)

	shown.Address = "127.0.0.2"
	back, problems = shown.Unredact(&given)
	assert.Len(t, problems, 5)
	assert.Equal(t, shown, back)
}
