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

func TestAComputedValueIsFoundOnlyWithItsOperands(t *testing.T) {
	const signIn = "<html><p>Sign in</p></html>"
	for _, c := range []struct {
		plan          *Plan
		found, absent string
	}{
		{fieldsPlan(t, protocols.XPath, "count(/r/alarm)"), "<r/>", signIn},
		{fieldsPlan(t, protocols.XPath, "not(/r/lock[. = 'a/b']) or 1 > 2"), "<r/>", signIn},
		{fieldsPlan(t, protocols.XPath, "normalize-space(/r/name/text())"), "<r><name> </name></r>", "<r/>"},
		{fieldsPlan(t, protocols.XPath, "concat(//a, '-', //b)"), "<r><b/></r>", signIn},
		{fieldsPlan(t, protocols.XPath, "-(/r/heat * 2)"), "<r><heat>n/a</heat></r>", signIn},
		{fieldsPlan(t, protocols.XPath, "/r/heat", "count(//alarm)"), "<r><alarm/></r>", signIn},
		{fieldsPlan(t, protocols.HTML, "count(//table[@id='ch']//tr)"), "<table id=ch></table>", signIn},
		{fieldsPlan(t, protocols.JSON, "[a,b]"), `{"b": null}`, `{"error": 7}`},
		{fieldsPlan(t, protocols.JSON, "{a,b}"), `{"a": 1}`, `{"error": 7}`},
		{fieldsPlan(t, protocols.JSON, "@this"), `{}`, signIn},
	} {
		path := c.plan.fields[0].Extract.Paths[0]
		assert.NoError(t, judged(c.plan, c.found), path)
		assert.Error(t, judged(c.plan, c.absent), path)
	}
	assert.NoError(t, judged(fieldsPlan(t, protocols.XPath, "count(//alarm)"), "<r/>"), "nothing tells that from a wrong page")
}

func judged(plan *Plan, text string) error {
	r := plan.Read(text)
	if !r.FoundAny() {
		r.RequireAny(func(*protocols.Param) bool { return false })
	}
	return r.Fields[0].Err
}

func TestAPageThatLacksTheHolderOfTheRowsIsNoEmptyList(t *testing.T) {
	const named = "//table[*/tr[normalize-space(*[1])='No']]/*/tr[td]"
	for _, c := range []struct {
		path, page string
		fails      bool
	}{
		{named, "<table><tr><th>No</table>", false},
		{named, "<table><tr><th>Number<tr><td>1</table>", true},
		{"//table[@id='ch']/tbody/tr", "<table id=ch></table>", false},
		{"//table[@id='ch']//tr", "<table id=other><tr><td>1</table>", true},
		{"//ul[@id='ch']/li", "<p>none", true},
		{"//tr[td]", "<p>none", false},
	} {
		plan := tablePlan(t, protocols.HTML, c.path, "td")
		if err := plan.Read(c.page).Tables[0].Err; c.fails {
			assert.ErrorContains(t, err, "the page has nothing at //", c.path)
		} else {
			assert.NoError(t, err, c.path)
		}
		own := plan.tables[0].param.Extract
		own.Optional = true
		plan, _ = Compile(own.From)
		assert.NoError(t, plan.Read(c.page).Tables[0].Err, c.path)
	}
}
