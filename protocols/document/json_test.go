package document

import (
	"encoding/json"
	"io"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/protocols/value"
)

func drawJSON(t *rapid.T, depth int) string {
	space := func() string { return pick(t, "", "", " ", "\r\n\t") }
	kinds := []string{"object", "object", "array", "string", "word"}
	if depth == 0 {
		kinds = kinds[3:]
	}
	var text string
	switch pick(t, kinds...) {
	case "object":
		text = "{" + several(t, 0, 5, ",", func() string {
			return space() + `"` + pick(t, "a", "b", `\u0061`, "0", "1", "01", "a.b", "@id", "@this", "é", "", `a\\`, "a*") + `"` +
				space() + ":" + drawJSON(t, depth-1)
		}) + space() + "}"
	case "array":
		text = "[" + several(t, 0, 3, ",", func() string { return drawJSON(t, depth-1) }) + space() + "]"
	case "string":
		text = `"` + several(t, 0, 6, "", func() string {
			return pick(t, "x", "a longer run", "é", "😀", "!#]}", "\x7f", `\"`, `\\`, `\/`, `\n`, `\u0000`, `\ud83d`, `\uDE00`, `\ud83d\ude00`)
		}) + `"`
	default:
		text = pick(t, "0", "-0", "7", "-12.50", "1e3", "2E-2", "1e999", "9007199254740993", "18446744073709551615",
			"89014103211118510720", "true", "false", "null")
	}
	return space() + text + space()
}

// tokens lists a value as encoding/json's decoder would.
func tokens(to []json.Token, n JSONNode) []json.Token {
	switch n.Kind() {
	case Null:
		return append(to, nil)
	case True, False:
		return append(to, n.Kind() == True)
	case Number:
		return append(to, json.Number(n.Raw()))
	case String:
		return append(to, n.Text())
	}
	to = append(to, json.Delim(n.Raw()[0]))
	for child := range n.Children() {
		if n.Kind() == Object {
			to = append(to, child.Key())
		}
		to = tokens(to, child)
	}
	return append(to, json.Delim(n.Raw()[len(n.Raw())-1]))
}

func requireSameAsEncodingJSON(t require.TestingT, doc *JSON, text string) {
	err := doc.Parse(text)
	if err != nil && strings.Contains(err.Error(), "nesting") {
		return
	}
	text = Trim(text)
	valid := json.Valid([]byte(text))
	require.Equal(t, valid, new(JSON).index(text, nil) == nil, text)
	if err == nil && !valid { // it has been put right, which has a test of its own
		text = doc.Root().Raw()
		require.True(t, json.Valid([]byte(text)), text)
	}
	require.False(t, valid && err != nil, "%q: %v", text, err)
	if err != nil || !utf8.ValidString(text) {
		return
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for _, got := range tokens(nil, doc.Root()) {
		want, err := decoder.Token()
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err = decoder.Token()
	require.ErrorIs(t, err, io.EOF)
}

func TestJSONAgreesWithEncodingJSON(t *testing.T) {
	var doc JSON
	rapid.Check(t, func(t *rapid.T) {
		text := drawJSON(t, 3)
		requireSameAsEncodingJSON(t, &doc, text)
		for range 10 {
			requireSameAsEncodingJSON(t, &doc, mutate(t, text, "", ",", `"`, `\`, "0", "-", ".", "e", "\t", "\x1f", "]", "}", ":"))
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a":[1,-2.5e3,true,null,{"b":"\u00e9\ud83d\ude00 and more"}],"a":{}}`, "a.4.b")
	f.Add(`[{"@id":"x","a.b":[]}]`, `0.a\.b`)
	f.Add("{\"a\":[-007,NaN,-inf,],\"b\":\"\x01\",}", "a.0")
	f.Fuzz(func(t *testing.T, text, path string) {
		var doc JSON
		requireSameAsEncodingJSON(t, &doc, text)
		if _, err := CheckJSONPath(path); err == nil && len(path) < 32 && doc.Parse(text) == nil {
			requireSameAsGJSON(t, doc.Root(), path)
			requireSameJSONWhenFiltered(t, text, []string{path}, path, []string{"@this"})
		}
	})
}

// requireSameAsGJSON compares on the text without repeated members, of which gjson would take the first.
func requireSameAsGJSON(t require.TestingT, given JSONNode, paths ...string) {
	unique := JSON{Selection: &JSONSelection{needsRaw: true}}
	require.NoError(t, unique.Parse(given.Raw()))
	root := unique.Root()
	values, amidRepeats := make([]value.Value, len(paths)), make([]value.Value, len(paths))
	require.NoError(t, NewJSONPaths(paths...).Read(root, values))
	require.NoError(t, NewJSONPaths(paths...).Read(given, amidRepeats))
	for i, path := range paths {
		if _, plain := plainJSONPath(path); plain && !strings.ContainsAny(values[i].String(), "{") {
			require.Equal(t, values[i], amidRepeats[i], path)
		}
		want := gjson.Get(root.Raw(), path)
		if want.Exists() && !json.Valid([]byte(want.Raw)) {
			continue // gjson makes nonsense of some nonsense
		}
		found, ok, err := NewJSONPaths(path).Find(root, &JSON{})
		require.NoError(t, err)
		require.Equal(t, want.Exists(), ok, path)
		if ok {
			require.Equal(t, strings.TrimSpace(want.Raw), found.Raw(), path)
			require.Equal(t, found.Value(), values[i], path)
		} else {
			require.Equal(t, value.Value{}, values[i], path)
		}
	}
}

func TestJSONPathsAgreeWithGJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var doc JSON
		require.NoError(t, doc.Parse(drawJSON(t, 4)))
		paths := make([]string, 60)
		for i := range paths {
			paths[i] = several(t, 1, 3, ".", func() string {
				return pick(t, "a", "b", "0", "1", "2", "01", `\0`, `a\.b`, "@id", `\@this`, "@this", "é", "", `a\\`, `a\*`, "a*", "(a.b)", "#", "@keys", "a|b")
			})
		}
		requireSameAsGJSON(t, doc.Root(), paths...)
	})
}

func TestLookupsAgreeWithGJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var list func(depth int) string
		list = func(depth int) string {
			return "[" + several(t, 0, 4, ",", func() string {
				return "{" + several(t, 0, 4, ",", func() string {
					if depth > 0 && rapid.Bool().Draw(t, "nested") {
						return `"v":` + list(depth-1)
					}
					return pick(t, `"k":`, `"k":`, `"v":`) + pick(t, `"x"`, `"\u0078"`, `"1.0"`, `"a.b (c"`, "1", "0", "true", "null", "[]")
				}) + "}" + pick(t, "", "", `,"x"`, `,[{"k":"x"}]`)
			}) + "]"
		}
		var doc JSON
		require.NoError(t, doc.Parse(`{"v":`+list(1)+`,"v":`+list(1)+"}"))
		paths := make([]string, 30)
		for i := range paths {
			paths[i] = several(t, 1, 2, ".", func() string {
				return "v." + pick(t, `#(k=="x")`, `#(k == x)`, `#(k=1)`, `#(k==1.0)`, `#(k=="a.b (c")`, `#(k==true)`, `#(k==null)`, `#(v==0)`, "1")
			}) + pick(t, "", ".v", ".k")
		}
		requireSameAsGJSON(t, doc.Root(), paths...)
	})
}

func TestJSONValues(t *testing.T) {
	for text, want := range map[string]value.Value{
		`null`: {}, `""`: value.Text(""), `true`: value.Text("true"), `-0.25`: value.Float(-0.25), `1e3`: value.Int(1000),
		`9007199254740993`: value.Int(1<<53 + 1), `18446744073709551615`: value.Uint(math.MaxUint64),
		`89014103211118510720`: value.Text("89014103211118510720"), `1e999`: value.Text("1e999"),
		"\t[1, {}]\n": value.Text("[1, {}]"), "\uFEFF7\n\x00": value.Int(7),
	} {
		var doc JSON
		require.NoError(t, doc.Parse(text))
		assert.Equal(t, want, doc.Root().Value(), text)
	}
}

func TestJSONErrorsNameThePositionAndTheText(t *testing.T) {
	for text, want := range map[string]string{
		``:                              `line 1, column 1: expected a value, found the end of the text`,
		"{\n \"é\": none}":              `line 2, column 7: expected a value, found "none"`,
		`{"a": 1.}`:                     `line 1, column 7: expected a valid number, found "1."`,
		"[nan, 007, \"\n\",\n [1,], x]": `line 3, column 8: expected a value, found "x"`,
		`{"a": 1} OK`:                   `line 1, column 10: expected the end of the text, found "OK"`,
		`{"a": 1,,}`:                    `line 1, column 9: expected a name in double quotes, found ","`,
		`{"a" 1}`:                       `line 1, column 6: expected a colon, found "1"`,
		`[1, 2`:                         `line 1, column 6: expected a comma or ], found the end of the text`,
		`["cut`:                         `line 1, column 6: expected a closing quote, found the end of the text`,
		`[,]`:                           `line 1, column 2: expected a value, found ","`,
		`["C:\dir"]`:                    `line 1, column 5: expected a valid escape, found "\\dir\""`,
		`<html>sign in</html>`:          `line 1, column 1: expected a value, found "<html>sign"`,
	} {
		assert.EqualError(t, new(JSON).Parse(text), "invalid JSON at "+want)
	}
}

func TestNestingIsLimited(t *testing.T) {
	nest := func(open, closer string, depth int) string {
		return strings.Repeat(open, depth) + strings.Repeat(closer, depth)
	}
	require.NoError(t, new(JSON).Parse(nest("[", "]", MaxDepth)))
	require.NoError(t, new(XML).Parse(nest("<a>", "</a>", MaxDepth)))
	assert.EqualError(t, new(JSON).Parse(nest("[", "]", 1_000_000)),
		"invalid JSON at line 1, column 1001: nesting is deeper than 1000 levels")
	assert.EqualError(t, new(XML).Parse(nest("<a>", "</a>", 300_000)),
		"invalid XML at line 1, column 3001: nesting is deeper than 1000 levels")
}

func TestCheckJSONPath(t *testing.T) {
	for _, path := range []string{
		"a.b.0", "@this", `@odata\.id`, `Members@odata\.count`, `\@id`, `a.#(name=="x)].y")#.v`, `{a,"n":b.0}`, `[a,b].@reverse`,
		`a|@flatten:{"deep":true}`, `temp (C)`, `size"`, `a\[0\]`, `!"(".@tostr`, "$id",
	} {
		warnings, err := CheckJSONPath(path)
		require.NoError(t, err, path)
		assert.Empty(t, warnings, path)
	}
	for path, want := range map[string]string{
		"": "it is empty", "a.#(b==1": "a closing ) is missing", "a]": "its ] closes no bracket", "{a,b)": "its ) closes no bracket",
		`a.#(b=="x)`: "a closing quote is missing", `a.@flaten:{"deep":true}`: "GJSON has no modifier @flaten",
	} {
		_, err := CheckJSONPath(path)
		assert.EqualError(t, err, want, path)
	}
	for path, want := range map[string]string{"a.@revers": "@revers", "@odata.id": "@odata", "$.a": "$ is", "ports[0].name": "ports[0] is"} {
		warnings, err := CheckJSONPath(path)
		require.NoError(t, err, path)
		require.Len(t, warnings, 1, path)
		assert.Contains(t, warnings[0].Message, want)
	}
}

func TestJSONInAStringHasTheNestingLimit(t *testing.T) {
	var doc JSON
	require.NoError(t, doc.Parse(`{"a":"{\"b\":[1,\"\\\"]\"]}","list":[{"a":"[1,2]"},{"a":"[3]"}],"@fromstr":1}`))
	requireSameAsGJSON(t, doc.Root(), "a.@fromstr", "a|@fromstr|b.1", "a.@fromstr.b.#", "list.#.a.@fromstr.0", "list.#.a.@fromstr|0",
		"list.#(a.@fromstr.0==3).a", "[a.@fromstr.b,list.0.a.@fromstr]", `\@fromstr`, "none.@fromstr")

	require.NoError(t, doc.Parse(`[{"a":"`+strings.Repeat(`\u005b`, MaxDepth+1)+`"}]`))
	for _, path := range []string{"0.a.@fromstr.@valid", "#.a.@fromstr.@dig:x", "[0.a|@fromstr|@pretty]"} {
		require.ErrorContains(t, NewJSONPaths(path).Read(doc.Root(), make([]value.Value, 1)), "deeper than 1000", path)
		_, _, err := NewJSONPaths(path).Find(doc.Root(), &JSON{})
		require.ErrorContains(t, err, "deeper than 1000", path)
	}
}
