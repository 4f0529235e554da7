package extract

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// allocated returns the bytes that f allocates.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAFillThatCannotBeStoredGetsNoCells(t *testing.T) {
	wide := tablePlan(t, protocols.JSON, "@this", numbered(60, "c%")...)
	for text, want := range map[string]string{
		"[" + strings.Repeat("0,", 900_000) + "0]":           "900001 rows of 60 columns are more than the limit of 10000000 cells",
		"[" + repeated(100_000, `{"c0":%}`, ",") + ",0]":     "row 100001 has no key",
		"[" + repeated(5000, `{"c0":%}`, ",") + `,{"c0":7}]`: "row 5001 repeats the key of row 8",
		"[" + strings.Repeat("0,", 3*MaxRows) + "0]":         "more than 1000000 rows",
	} {
		result := wide.Read(text)
		assert.ErrorContains(t, result.Tables[0].Err, want)
		assert.Zero(t, cap(result.cells[0]), want)
	}
	sparse := "[" + repeated(5000, `{"c0":%}`, ",") + "]"
	assert.Len(t, wide.Read(sparse).Tables[0].Cells, 5000*60)
	assert.ErrorContains(t, wide.ReadWithin(sparse, 1000).Tables[0].Err, "limit of 1000 cells")
}

func TestRowsThatRepeatALongTextAreRefused(t *testing.T) {
	text := `<r note="` + strings.Repeat("x", 1<<20) + `">` + repeated(300, `<a id="%"/>`, "") + "</r>"
	err := tablePlan(t, protocols.XPath, "/r/a", "@id", "../@note").Read(text).Tables[0].Err
	assert.ErrorContains(t, err, "limit of 256 MiB of text")
}

type largeReply struct {
	format     protocols.Format
	path, text string
}

// largeReplies have the value 1 at their path, among filler that is as dense as its format allows.
func largeReplies(size int) []largeReply {
	json, xml := `{"x":[`+strings.Repeat("0,", size/2)+`{"k":"a","v":1}],"v":1}`, "<r>"+strings.Repeat("<a/>", size/4)+`<v k="a">1</v></r>`
	return []largeReply{
		{protocols.JSON, "v", json}, {protocols.JSON, `x.#(k=="a").v`, json}, {protocols.JSON, `x.#(k%"a*").v`, json},
		{protocols.JSON, "..0.v", json}, {protocols.XPath, "/r/v", xml}, {protocols.XPath, "//v[@k='a']", xml}, {protocols.XPath, "r", xml},
		{protocols.CSV, "v", "v\n" + strings.Repeat("1\n", size/2)}, {protocols.Regex, `<v k="a">(\d)`, xml},
		{protocols.Metric, "v", strings.Repeat("a 0\n", size/4) + "v 1\n"},
	}
}

func TestOneValueFromALargeReplyTakesNoMoreThanACopyOfIt(t *testing.T) {
	const size = 2 << 20
	for _, c := range largeReplies(size) {
		plan := fieldsPlan(t, c.format, c.path)
		var field Field
		bytes := allocated(func() { field = plan.Read(c.text).Fields[0] })
		require.NoError(t, field.Err, c.path)
		assert.Equal(t, "1", field.Value.String(), c.path)
		assert.Less(t, bytes, uint64(size+4<<20), c.path)
	}
}

func TestALongTextGivesTheSameRowsAsAShortOne(t *testing.T) {
	const rows = 30_000
	for _, c := range []struct {
		format                   protocols.Format
		path, start, row, ending string
	}{
		{protocols.JSON, "l", `{"l":[`, `{"id":"r%","more":[1,2,3,4,5,6,7],"v":"%"},`, "]}"},
		{protocols.JSON, `l.#(v!="")#`, `{"l":[`, `{"id":"r%","more":[1,2,3,4,5,6,7],"v":"%"},`, "]}"},
		{protocols.XPath, "/l/r", "<l>", "<r><id>r%</id><more>1234</more><v>%</v></r>", "</l>"},
		{protocols.CSV, "rows", "v,more,ID\n", "%,some text that is not read,r%\n", ""},
	} {
		text := c.start + repeated(rows, c.row, "") + c.ending
		require.Greater(t, len(text), 1<<20)
		table := tablePlan(t, c.format, c.path, "id", "v").Read(text).Tables[0]
		require.NoError(t, table.Err)
		require.Len(t, table.Cells, 2*rows)
		assert.Equal(t, []value.Value{value.Text("r29999"), value.Text("29999")}, table.Cells[2*rows-2:], c.path)
	}
}

// BenchmarkOneValueFromALargeReply is about B/op.
func BenchmarkOneValueFromALargeReply(b *testing.B) {
	for _, c := range largeReplies(30 << 20) {
		measure(b, string(c.format)+"/"+c.path, fieldsPlan(b, c.format, c.path), c.text)
	}
}

// BenchmarkASmallReplyForAWideTable is about B/op.
func BenchmarkASmallReplyForAWideTable(b *testing.B) {
	plan, text := tablePlan(b, protocols.JSON, "@this", numbered(60, "c%")...), "["+strings.Repeat("0,", 900_000)+"0]"
	b.ReportAllocs()
	for b.Loop() {
		result := plan.Read(text)
		require.Error(b, result.Tables[0].Err)
		result.Release()
	}
}
