package config

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
)

func TestARuleOnADisplayKeyColumnIsAFinding(t *testing.T) {
	p, findings := protocols.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(`<Protocol><Name>a</Name><Params>
		<Param id="1"><Name>t</Name><Type>array</Type><ArrayOptions index="0">
			<ColumnOption idx="0" pid="2"/><ColumnOption idx="1" pid="3" type="displaykey"/></ArrayOptions></Param>
		<Param id="2"><Name>key</Name><Type>read</Type></Param>
		<Param id="3"><Name>shown</Name><Type>read</Type></Param></Params></Protocol>`)}}, "p.xml")
	require.NotNil(t, p, "%v", findings)
	message, _ := AlarmRule{Selector: Selector{Parameter: "shown"}}.checkAgainst(p)
	assert.Contains(t, message, "shown is a displaykey column")
	at := rulePosition{parameter: protocols.Position{Line: 1}}
	assert.Len(t, selectorWarnings(Selector{Parameter: "show*"}, []*protocols.Protocol{p}, at), 1)
}
