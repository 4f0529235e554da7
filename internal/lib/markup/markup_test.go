package markup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
	"github.com/pollux-engine/pollux/internal/lib/markup"
)

func decode(t require.TestingT, file string) *markup.Text {
	text, err := markup.Decode([]byte(file))
	require.NoError(t, err)
	return text
}

func TestPositionsAndLinesAgreeWithCounting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("aé€")), 0, 200, -1), 1, 8).Draw(t, "lines")
		text, offset := decode(t, strings.Join(lines, "\r\n")), 0
		for i, content := range lines {
			column := 0
			for at := range content + "\n" {
				column++
				gotLine, gotColumn := text.Position(offset + at)
				if got := text.Line(i+1, column, 1000); gotLine != i+1 || gotColumn != column || got != content {
					t.Fatalf("%d:%d is at %d:%d, in %q", i+1, column, gotLine, gotColumn, got)
				}
			}
			assert.Equal(t, content, text.Line(i+1, 9999, 1000))
			offset += len(content) + 1
		}
		assert.Empty(t, text.Line(len(lines)+1, 1, 1000))
	})
}

func TestTree(t *testing.T) {
	file := "<p:a xmlns:p='urn:x' at = \"'at'\" b='1\n2'>\n<c/><!-- no --> <![CDATA[x<]]>&amp;<c/></p:a> after"
	root, err := markup.Parse(decode(t, file))
	require.Nil(t, err)
	assert.Equal(t, "a", root.Name)
	assert.Equal(t, strings.Index(file, "at ="), root.Attr("at").At)
	assert.Equal(t, "1 2", root.Attr("b").Text)
	assert.Len(t, root.Attrs, 2)
	assert.Len(t, root.All("c"), 2)
	assert.Equal(t, "x<&", root.Text[root.Lead:])
	assert.Equal(t, strings.Index(file, "x<"), root.BodyAt)
	assert.False(t, root.Child("absent", "deeper").Attr("any").Given())
}

func TestUTF16NeedsNoByteOrderMark(t *testing.T) {
	assert.Equal(t, "<é", decode(t, "<\x00\xe9\x00").Content)
	assert.Equal(t, "<é", decode(t, "\x00<\x00\xe9").Content)
}

func TestMalformed(t *testing.T) {
	for file, want := range map[string]string{
		"<a><b>":            "<b> is never closed",
		"<a/><b/>":          "<b> stands after the end of <a>",
		"</a>":              "closes nothing",
		`<a b="1" b="2"/>`:  "attribute b twice",
		`<a b="x&y"/>`:      "invalid character entity &y",
		"<a>\x00</a>":       "illegal character code U+0000",
		`<a b="1"c>x</a>`:   "attribute name without =",
		"<a><![CDATA[x</a>": "unexpected EOF in CDATA",
	} {
		_, err := markup.Parse(decode(t, file))
		require.NotNil(t, err, file)
		assert.Contains(t, err.Message, want)
	}
}

func TestReadAllStopsAtItsLimit(t *testing.T) {
	const limit = 1 << 20
	data, err := markup.ReadAll(strings.NewReader(strings.Repeat("x", limit)), limit)
	require.NoError(t, err)
	assert.Len(t, data, limit)
	_, err = markup.ReadAll(strings.NewReader(strings.Repeat("x", limit+1)), limit)
	require.ErrorIs(t, err, markup.ErrTooLarge)
	assert.EqualError(t, err, "it is larger than 1 MiB")
}
