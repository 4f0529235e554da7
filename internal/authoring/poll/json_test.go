package poll

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

func resultWith(text string) *Result {
	row := []engine.Reading{
		{Param: &protocols.Param{Item: protocols.Item{Name: "reply"}}, Value: value.Text(text)}, {Param: &protocols.Param{Item: protocols.Item{Name: "level"}}, Value: value.Int(7)},
	}
	return &Result{Errors: []Failure{{"extract", "a < b"}}, values: Snapshot{Scalars: row, Tables: []Table{
		{Param: &protocols.Param{Item: protocols.Item{Name: "t"}}, Rows: [][]engine.Reading{row[1:], row[1:]}}, {Param: &protocols.Param{Item: protocols.Item{Name: "none"}}},
	}}}
}

func TestStreamedJSONEqualsEncodedJSON(t *testing.T) {
	for _, text := range []string{"", strings.Repeat("<é😀\"\\\x1b\u009b\n\xff\\u003c..", 5000)} {
		var got, want strings.Builder
		r := resultWith(text)
		r.Warnings = []string{"w"}
		require.NoError(t, r.writeJSON(&got))
		r.fill()
		r.Parameters["reply"], r.Warnings = value.Text(text), r.Warnings[:1]
		require.NoError(t, terminal.WriteIndentedJSON(&want, r))
		assert.Equal(t, want.String(), got.String())
	}
}

func TestATrialPollCutsLongTextAndSaysSo(t *testing.T) {
	r := resultWith(strings.Repeat("€", 2000))
	r.fill()
	assert.Equal(t, strings.Repeat("€", 1365), r.Parameters["reply"].String())
	assert.Equal(t, []string{"only the first 4096 bytes of reply are shown"}, r.Warnings)
}

func BenchmarkJSONOfALargeReply(b *testing.B) {
	r := resultWith(strings.Repeat("<a>1</a>", 4<<20))
	b.ReportAllocs()
	for b.Loop() {
		require.NoError(b, r.writeJSON(io.Discard))
	}
}
