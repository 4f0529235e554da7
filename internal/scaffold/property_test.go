package scaffold

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var seeds = flag.Int("seeds", 25, "how many replies of each format to generate")

// secret stands under every secret name in a generated reply.
const secret = "s3cr3t"

func pick(t *rapid.T, texts ...string) string { return rapid.SampledFrom(texts).Draw(t, "pick") }

func some(t *rapid.T, most int, one func() string) []string {
	texts := make([]string, rapid.IntRange(0, most).Draw(t, "count"))
	for i := range texts {
		texts[i] = one()
	}
	return texts
}

func anyName(t *rapid.T) string {
	return pick(t, "id", "name", "ID", "cardId", "ports", "port", "state", "a.b", "a", "b", "a b", "1", "02", "reply", "key", "null", "version",
		"@type", "@this", "#", "x;y", `q"<&>`, " pad ", "é", "温度", "a|b", `a\`, "$", "[0]", "{x}", "*", "!", "password", "API token (old)")
}

func anyText(t *rapid.T, name string) string {
	if strings.Contains(name, "password") || strings.Contains(name, "token") {
		return secret
	}
	return pick(t, "1", "2", "3", "007", "-1.50", ".5", " 4 ", "", "up", "down", "true", "FALSE", "null", "a/b", "1.2.3", "x]y", "[1]",
		`"<&>'`, "é温", "two\nlines", "# not: yaml", "18446744073709551615", "123456789012345678901234")
}

func jsonValue(t *rapid.T, name string, depth int) string {
	quoted := func(text string) string {
		data, _ := json.Marshal(text)
		return string(data)
	}
	object := func(names []string) string {
		members := make([]string, len(names))
		for i, name := range names {
			members[i] = quoted(name) + ": " + jsonValue(t, name, depth-1)
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	names := rapid.SliceOfNDistinct(rapid.Custom(anyName), 0, 4, rapid.ID)
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case kind == 0 && depth < 3:
		return pick(t, "null", "true", "0", "1", "2", "-1.25", "1e3", "9007199254740993")
	case depth <= 0 || kind == 1 && depth < 3:
		return quoted(anyText(t, name))
	case kind == 2:
		return "[" + strings.Join(some(t, 3, func() string { return jsonValue(t, name, depth-1) }), ",") + "]"
	case kind == 3:
		return object(names.Draw(t, "names"))
	}
	columns := names.Draw(t, "columns")
	return "[" + strings.Join(some(t, 1+depth*depth*depth/2, func() string { return object(columns) }), ",") + "]"
}

func xmlElement(t *rapid.T, name string, depth int) string {
	names := rapid.SampledFrom([]string{"id", "name", "ports", "port", "p:port", "a.b", "a-b", "é", "div", "text", "or", "password"})
	escaped := func(name string) string {
		var text strings.Builder
		_ = xml.EscapeText(&text, []byte(anyText(t, name)))
		return text.String()
	}
	tag := name
	for _, attribute := range rapid.SliceOfNDistinct(names, 0, 2, rapid.ID).Draw(t, "attributes") {
		tag += fmt.Sprintf(` %s="%s"`, attribute, escaped(attribute))
	}
	content := some(t, 2*depth, func() string { return xmlElement(t, names.Draw(t, "child"), depth-1) })
	if len(content) == 0 || rapid.IntRange(0, 9).Draw(t, "mixed") == 9 {
		content = append(content, escaped(name))
	}
	return "<" + tag + ">" + strings.Join(content, "") + "</" + name + ">"
}

func csvTable(t *rapid.T) string {
	var text strings.Builder
	names := rapid.Custom(anyName).Filter(func(name string) bool { return name != "1" && name != "x;y" }) // which would be ambiguous
	header := append([]string{"first"}, rapid.SliceOfN(names, 1, 4).Draw(t, "header")...)
	records := [][]string{header}
	for range rapid.IntRange(1, 14).Draw(t, "records") {
		record := make([]string, len(header))
		for i, name := range header {
			record[i] = anyText(t, name)
		}
		records = append(records, record)
	}
	writer := csv.NewWriter(&text)
	writer.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
	require.NoError(t, writer.WriteAll(records))
	return text.String()
}

func TestAnyReplyGivesAWorkingProtocolWithoutItsSecrets(t *testing.T) {
	replies := rapid.Custom(func(t *rapid.T) []string {
		return []string{
			`{"up": 1, "data": ` + jsonValue(t, "", 3) + "}",
			`<root xmlns="urn:a" xmlns:p="urn:b">` + xmlElement(t, "data", 3) + "</root>",
			csvTable(t),
		}
	})
	for seed := range *seeds {
		for format, reply := range replies.Example(seed) {
			t.Run(fmt.Sprint(seed, "/", format), func(t *testing.T) {
				t.Parallel()
				t.Log(reply)
				o := Options{Folder: t.TempDir(), From: save(t, "reply", reply)}
				require.NoError(t, Run(t.Context(), o, io.Discard))
				for name, content := range contents(t, o.Folder) {
					require.NotContains(t, content, secret, name)
				}
				requireWorking(t, o.Folder)
			})
		}
	}
}
