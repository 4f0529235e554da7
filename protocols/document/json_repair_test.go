package document

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/protocols/value"
)

// drawAlmostJSON returns a text as a device might write it, and the JSON that it means.
func drawAlmostJSON(t *rapid.T, depth int) (written, meant string) {
	if depth == 0 || rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
		pair := rapid.SampledFrom([][2]string{
			{"NaN", "null"}, {"-nan", "null"}, {"INF", "null"}, {"-Infinity", "null"}, {"+inf", "null"}, {"007", "7"}, {"-00.50", "-0.50"}, {"000", "0"},
			{"100", "100"}, {"1e007", "1e007"}, {"\"a\x01\n\\t\x00b\"", `"a\u0001\n\t\u0000b"`}, {`"007, nan,]\""`, `"007, nan,]\""`}, {"true", "true"},
		}).Draw(t, "value")
		return pair[0], pair[1]
	}
	brackets := pick(t, "[]", "{}")
	var items, meanings []string
	for range rapid.IntRange(0, 3).Draw(t, "count") {
		item, meaning := drawAlmostJSON(t, depth-1)
		if brackets == "{}" {
			name := pick(t, `"a":`, `"nan" :`)
			item, meaning = name+item, name+meaning
		}
		items, meanings = append(items, item), append(meanings, meaning)
	}
	written = strings.Join(items, ", ")
	if written != "" {
		written += pick(t, "", ",", " ,\r\n")
	}
	return brackets[:1] + written + brackets[1:], brackets[:1] + strings.Join(meanings, ",") + brackets[1:]
}

func TestAlmostJSONReadsAsWhatItMeans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		written, meant := drawAlmostJSON(t, 3)
		var got, want JSON
		require.NoError(t, got.Parse(written))
		requireSameAsEncodingJSON(t, &want, meant)
		require.Equal(t, tokens(nil, want.Root()), tokens(nil, got.Root()))
		whole := "[" + written + "]"
		require.Error(t, got.Parse(whole[:rapid.IntRange(0, len(whole)-1).Draw(t, "length")]))
	})
}

func TestOfARepeatedMemberTheLastCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "{" + several(t, 0, 30, ",", func() string { return pick(t, `"a":`, `"b":`, `"c":`) + drawJSON(t, 2) }) + "}"
		doc := JSON{Selection: &JSONSelection{needsRaw: true}}
		require.NoError(t, doc.Parse(text))
		decode := func(text string) (v any) {
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&v))
			return v
		}
		want := decode(text)
		require.Equal(t, want, decode(doc.Root().Raw()))
		require.Len(t, want, doc.Root().Len())
	})
	paths := []string{"a", "b.x", "b.y", "l.#(k==2).v", "l.#(k==1).v", "l.#", "b.@keys"}
	compiled, values := NewJSONPaths(paths...), make([]value.Value, len(paths))
	doc := JSON{Selection: &JSONSelection{}}
	doc.Selection.Add(compiled)
	require.NoError(t, doc.Parse(`{"a":1,"b":{"x":1},"l":[],"a":2,"b":{"y":2},"l":[{"k":1,"k":2,"v":3}]}`))
	require.NoError(t, compiled.Read(doc.Root(), values))
	assert.Equal(t, []value.Value{value.Int(2), {}, value.Int(2), value.Int(3), {}, value.Int(1), value.Text(`["y"]`)}, values)
}

func TestADocumentOnEachLine(t *testing.T) {
	doc := JSON{Lines: true}
	for text, want := range map[string]string{
		"": `[]`, `{"a":1}`: `[{"a":1}]`, "{\"a\":1}\r\n\r\n{\"a\":nan,}\n": `[{"a":1},{"a":null}]`, "1\n\"b\"\n[\n2\n]": `[1,"b",[2]]`,
	} {
		require.NoError(t, doc.Parse(text), text)
		assert.JSONEq(t, want, doc.Root().Raw())
	}
	assert.EqualError(t, doc.Parse("{\"a\":1}\n{\"a\":2"), "invalid JSON at line 2, column 7: expected a comma or }, found the end of the text")
	assert.EqualError(t, doc.Parse("1\n2\nOK\n"), `invalid JSON at line 3, column 1: expected a value, found "OK"`)
	for _, text := range []string{"[1]\n[2", "[1,", "1]", "1]\n[2", "1,"} {
		assert.Error(t, doc.Parse(text), text)
	}
	assert.Error(t, new(JSON).Parse("{}\n{}"))
}
