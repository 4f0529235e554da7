package extract

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/protocols"
)

func TestAPathIsFoundWhereItHasNoValueOrNoRows(t *testing.T) {
	for _, c := range []struct {
		plan          *Plan
		found, absent string
	}{
		{fieldsPlan(t, protocols.Metric, "heat"), "heat NaN\n", "up 1\n"},
		{tablePlan(t, protocols.Metric, "heat", "@slot"), "# TYPE heat gauge\n", "up 1\n"},
		{tablePlan(t, protocols.HTML, "//table[@id='ch']//tr[td]", "td"), "<table id=ch><tr><th>No</table>", "<p>Sign in"},
		{tablePlan(t, protocols.JSON, "..@this", "id"), "\n", "Sign in"},
		{tablePlan(t, protocols.XPath, "/r/list/row", "id"), "<r>" + strings.Repeat("<a/>", 2_100_000) + "<list/></r>", "<r/>"},
	} {
		assert.True(t, c.plan.Read(c.found).FoundAny(), c.absent)
		assert.False(t, c.plan.Read(c.absent).FoundAny(), c.absent)
	}
}
