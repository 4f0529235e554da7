package config

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/engine"
)

func loadAgents(t *testing.T, defaults, elements string) *Config {
	t.Helper()
	path, err := filepath.Abs("testdata/agent.xml")
	require.NoError(t, err)
	return load(t, fmt.Sprintf("defaults: {protocol: %q, address: 192.0.2.7, snmp: %s}\nelements: %s", path, defaults, elements))
}

func TestSNMPDefaultsFillEachKeyThatIsNotWritten(t *testing.T) {
	c := loadAgents(t, "{community: shared, write_community: writer}",
		`[{name: a}, {name: b, snmp: {version: 1}}, {name: c, snmp: {community: own, write_community: ""}}]`)
	for i, want := range []snmp.Settings{
		{Community: "shared", WriteCommunity: "writer"}, {Version: "1", Community: "shared", WriteCommunity: "writer"}, {Community: "own"},
	} {
		assert.Equal(t, []driver.Settings{want}, c.Elements[i].EngineSettings().Drivers)
	}
	assert.False(t, c.Elements[0].RunsLike(c.Elements[1]))
}

func TestAnElementOfTheAPIGetsNoSNMPCredentialsFromTheDefaults(t *testing.T) {
	c := loadAgents(t, "{version: 1, community: shared, user: ops, auth: MD5, auth_password: shared-password}", "[{name: a}]")
	for _, own := range []*SNMP{nil, {}} {
		d, problems := c.Define(Element{Name: "b", SNMP: own}, c.Elements[0].Protocol)
		require.Empty(t, problems)
		assert.Equal(t, []driver.Settings{snmp.Settings{Version: "1"}}, d.EngineSettings().Drivers)
	}
}

func TestSNMPSecretsAreRedactedAndKeptOnlyForTheSameAddress(t *testing.T) {
	c := loadAgents(t, `{version: 3, community: leak1, write_community: leak2, trap_community: leak3,
		user: ops, auth: MD5, auth_password: leak4, priv: AES, priv_password: leak5}`, "[{name: a}]")
	old, shown := c.Elements[0].Settings(), c.Elements[0].Redacted()
	text, err := json.Marshal(shown)
	require.NoError(t, err)
	assert.NotContains(t, string(text), "leak")

	restored, problems := shown.Unredact(&old)
	assert.Empty(t, problems)
	assert.Equal(t, old.SNMP, restored.SNMP)
	shown.Address = "192.0.2.8"
	_, problems = shown.Unredact(&old)
	assert.Len(t, problems, 5)
}

func TestAnSNMPVersionIsANumberOrATextInJSON(t *testing.T) {
	for given, want := range map[string]string{`3`: `3`, `"1"`: `1`, `"2c"`: `"2c"`} {
		var version SNMPVersion
		require.NoError(t, json.Unmarshal([]byte(given), &version))
		text, err := json.Marshal(version)
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
	}
}

func TestAConnectionMayHaveItsOwnSNMPSettings(t *testing.T) {
	text := `<Protocol><Name>Mixed</Name><Type advanced="snmpv2;http">snmpv2</Type></Protocol>`
	p, findings := engine.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(text)}}, "p.xml")
	require.NotNil(t, p, "%v", findings)
	c := loadAgents(t, "{community: shared}", "[{name: a}]")
	define := func(second, third *SNMP) (*Definition, Problems) {
		connections := []Connection{{"192.0.2.8", second}, {"192.0.2.9", third}}
		return c.Define(Element{Name: "b", SNMP: &SNMP{Community: "leak1"}, Connections: connections}, p)
	}
	d, problems := define(&SNMP{Community: "leak2"}, nil)
	require.Empty(t, problems)
	shown := d.Redacted()
	assert.Equal(t, Redaction, shown.Connections[0].SNMP.Community)
	assert.Equal(t, []driver.Settings{snmp.Settings{Community: "leak1"}, snmp.Settings{Connection: 1, Community: "leak2"}}, d.EngineSettings().Drivers)
	restored, problems := shown.Unredact(d.Given)
	assert.Empty(t, problems)
	assert.Equal(t, *d.Given, restored)

	_, problems = define(&SNMP{Version: "7"}, &SNMP{})
	assert.Contains(t, fmt.Sprint(problems), "version cannot be")
	assert.Contains(t, fmt.Sprint(problems), "does not speak SNMP")
	_, problems = define(&SNMP{User: "ops"}, nil)
	assert.Contains(t, fmt.Sprint(problems), "only for SNMPv3")
}
