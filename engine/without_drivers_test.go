package engine_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols"
)

func TestAProtocolLoadedWithoutItsDriversIsRefused(t *testing.T) {
	poller := engine.New(engine.Options{})
	defer poller.Close()
	for _, sections := range []string{
		`<Type>http</Type>`,
		`<Type>virtual</Type><HTTP><Session id="1"><Connection><Request url="http://cloud.example/"/></Connection></Session></HTTP>`,
	} {
		p, findings := protocols.LoadFS(fstest.MapFS{"p.xml": {Data: []byte("<Protocol><Name>a</Name>" + sections + "</Protocol>")}}, "p.xml")
		require.Empty(t, findings)
		_, err := poller.NewElement(engine.Settings{Name: "a", Protocol: p})
		assert.ErrorContains(t, err, "engine.Load", sections)
	}
}
