package terminal

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols/value"
)

func TestJSONKeepsMarkupAndEscapesControls(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteIndentedJSON(&out, []value.Value{value.Text("<a>&"), value.Text(`\u003c \<`), value.Text("\x7f\u009b")}))
	assert.Equal(t, `[
  "<a>&",
  "\\u003c \\<",
  "\u007f\u009b"
]
`, out.String())
}

func TestEventsAsJSONKeepMarkup(t *testing.T) {
	var out strings.Builder
	require.NoError(t, NewPrinter(&out, Options{JSON: true}).Print("", []stream.Event{{Seq: 1, Type: stream.Response, Body: "<ok/>"}}))
	assert.Contains(t, out.String(), `"body":"<ok/>"`)
}
