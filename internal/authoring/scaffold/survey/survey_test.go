package survey

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the expected surveys")

func describe(s *Survey) string {
	var text strings.Builder
	field := func(indent string, f *Field) {
		v, _ := f.Value(0).MarshalJSON()
		fmt.Fprintf(&text, "%s%s: %s %s = %s\n", indent, f.Name, [...]string{"text", "number", "boolean", "secret"}[f.Type], f.Paths, string(v)+f.Unit)
		if f.Decimal+f.Time != "" {
			fmt.Fprintf(&text, "%s  read with %q\n", indent, f.Decimal+f.Time)
		}
	}
	for _, f := range s.Fields {
		field("", f)
	}
	for _, t := range s.Tables {
		fmt.Fprintf(&text, "%s: table [%s] = %q\n", t.Name, t.Path, t.Keys)
		for _, f := range t.Columns {
			field("  ", f)
		}
		text.WriteString(t.Script)
	}
	fmt.Fprintln(&text, "expect:", s.Expect)
	for _, note := range s.Notes {
		fmt.Fprintln(&text, note)
	}
	return text.String()
}

func TestCases(t *testing.T) {
	replies, err := filepath.Glob("testdata/*/reply.*")
	require.NoError(t, err)
	require.NotEmpty(t, replies)
	for _, file := range replies {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			reply, err := os.ReadFile(file)
			require.NoError(t, err)
			s, err := Read(string(reply), "reply")
			require.NoError(t, err)
			expected := filepath.Join(filepath.Dir(file), "expected.txt")
			if *update {
				require.NoError(t, os.WriteFile(expected, []byte(describe(s)), 0o600))
			}
			want, err := os.ReadFile(expected)
			require.NoError(t, err)
			assert.Equal(t, string(want), describe(s))
		})
	}
}

func TestRefusals(t *testing.T) {
	var wide strings.Builder
	for i := range MaxFields {
		fmt.Fprintf(&wide, `"f%d": 1,`, i)
	}
	for reply, want := range map[string]string{
		" \n":                       "is empty",
		"{}":                        "holds no values",
		"{\n\"a\": none}":           "invalid JSON at line 2",
		"<a><b></a>":                "invalid XML at line 1",
		"<!DOCTYPE html><p>Sign in": "web page",
		"<html><form>User: <input name=u><input type=password>": "asks for a password",
		"<html><body><table><tr><td>a":                          "invalid HTML",
		"# TYPE a gauge\na{b=\"":                                "invalid Prometheus text at line 2",
		"a 1\na 2\n":                                            "twice",
		"{\"a\": 1}\n{\"a\": ":                                  "invalid JSON at line 2",
		"all is well":                                           "not JSON, XML, HTML",
		"id,state\n1,up,down":                                   "has 3 fields",
		"1,up\n2,down":                                          "must be the header",
		"rx tx\n1 2\n3 4":                                       "not JSON, XML, HTML",
		"id,state":                                              "no record",
		`{"password": "legible"}`:                               "cannot be masked",
		"{" + wide.String() + `"g":1}`:                          "more than 5000",
		strings.Repeat("[", 1001):                               "deeper than 1000",
	} {
		_, err := Read(reply)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{1000, 10_000} {
		for format, parts := range map[string][3]string{
			"json":    {"[", `{"id": %d, "state": "up", "rx": "12.5"},`, `{"id": -1}]`},
			"xml":     {"<r>", `<port id="%d"><state>up</state><rx>12.5</rx></port>`, "</r>"},
			"html":    {"<table><tr><th>Id<th>State<th>Rx", `<tr><td>%d<td>up<td>12.5`, "</table>"},
			"metrics": {"", "rx{port=\"%d\"} 12.5\n", ""},
		} {
			var reply strings.Builder
			for i := range rows {
				fmt.Fprintf(&reply, parts[1], i)
			}
			b.Run(fmt.Sprint(format, "/", rows), func(b *testing.B) {
				for b.Loop() {
					_, err := Read(parts[0] + reply.String() + parts[2])
					require.NoError(b, err)
				}
			})
		}
	}
}
