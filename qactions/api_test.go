package qactions_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/qactions"
)

func TestSmoke(t *testing.T) {
	for _, in := range []bool{true, false} {
		e := usual(t, `protocol.fillArray(100, JSON.parse('[{"id":1,"speed":"5"}]')); protocol.setParameter(2, 1); protocol.setParameter("out", protocol.getParameter("out") + JSON.stringify([protocol.getRow(100, 1), protocol.state, XML.parse("<a>x</a>").find("a").text]))`,
			`protocol.state.n = 5n; protocol.setParameter(10, "inner")`, "\n  null.x").on(newPool(t, qactions.Settings{InProcess: in}))
		require.NoError(t, e.fire("a"))
		assert.Equal(t, `inner[["1",null,5],{"n":5},"x"]`, e.out())
		t.Log(e.fire("c"))
	}
}
