package extract

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

var update = flag.Bool("update", false, "rewrite the cases' expected.txt")

func describe(v value.Value) string {
	switch v.Kind() {
	case value.KindEmpty:
		return "empty"
	case value.KindKeep:
		return "keep"
	case value.KindText:
		return strconv.Quote(v.String())
	}
	return v.String()
}

// report reads a text, and describes the result.
func report(plan *Plan, text string) string {
	result := plan.Read(text)
	defer result.Release()
	var out strings.Builder
	for _, field := range result.Fields {
		if field.Err != nil {
			fmt.Fprintf(&out, "%s failed: %v\n", field.Param.Name, field.Err)
		} else {
			fmt.Fprintf(&out, "%s = %s\n", field.Param.Name, describe(field.Value))
		}
	}
	for _, table := range result.Tables {
		if table.Err != nil {
			fmt.Fprintf(&out, "%s failed: %v\n", table.Param.Name, table.Err)
			continue
		}
		fmt.Fprintf(&out, "%s:\n", table.Param.Name)
		for row := range slices.Chunk(table.Cells, len(table.Param.Array.Columns)) {
			for _, cell := range row {
				out.WriteString("  " + describe(cell))
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}

// TestCases takes each folder's protocol.xml, lists the findings of Check, and reads each reply-* file into parameter 1.
func TestCases(t *testing.T) {
	files, err := filepath.Glob("testdata/*/protocol.xml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			got, expected := runCase(t, dir), filepath.Join(dir, "expected.txt")
			if *update {
				require.NoError(t, os.WriteFile(expected, []byte(got), 0o644))
			}
			want, err := os.ReadFile(expected)
			require.NoError(t, err)
			assert.Equal(t, string(want), got)
		})
	}
}

func runCase(t *testing.T, dir string) (out string) {
	protocol, findings := protocols.LoadFS(os.DirFS(dir), "protocol.xml", Check)
	for _, finding := range findings {
		if finding.Code != "unused" {
			out += finding.String() + "\n"
		}
	}
	if protocol == nil {
		return out
	}
	plan, err := Compile(protocol.ParamByID(1))
	require.NoError(t, err)
	replies, err := filepath.Glob(filepath.Join(dir, "reply-*"))
	require.NoError(t, err)
	var others sync.WaitGroup
	defer others.Wait()
	for _, reply := range replies {
		text, err := os.ReadFile(reply)
		require.NoError(t, err)
		got := report(plan, string(text))
		out += "== " + filepath.Base(reply) + "\n" + got
		others.Go(func() { // neither what a result held before, nor what others are reading, may show
			for range 20 {
				assert.Equal(t, got, report(plan, string(text)))
			}
		})
	}
	return out
}

func TestCompileRefusesWhatCheckDoes(t *testing.T) {
	from := &protocols.Param{}
	from.Extracts = []*protocols.Param{{Extract: &protocols.Extract{From: from, Format: protocols.Regex, Paths: []string{"("}}}}
	_, err := Compile(from)
	assert.ErrorContains(t, err, "missing closing )")
}

func TestRowsAreLimited(t *testing.T) {
	plan := tablePlan(t, protocols.JSON, "@this", "@key")
	rows := "[" + strings.Repeat("0,", MaxRows-1)
	table := plan.Read(rows + "0]").Tables[0]
	require.NoError(t, table.Err)
	assert.Equal(t, value.Int(MaxRows-1), table.Cells[len(table.Cells)-1])
	assert.EqualError(t, plan.Read(rows + "0,0]").Tables[0].Err, "the document has more than 1000000 rows")
}

func TestValuesOutliveTheirResult(t *testing.T) {
	for format, c := range map[protocols.Format]struct{ path, text string }{
		protocols.JSON: {"a", `{"a":"%\u0026"}`}, protocols.XPath: {"a", "<a>%&amp;</a>"}, protocols.CSV: {"a", "a\n%&"}, protocols.Regex: {".*", "%&\r\n"},
	} {
		plan := fieldsPlan(t, format, c.path)
		var kept []value.Value
		for _, text := range numbered(2, c.text) {
			result := plan.Read(text)
			kept = append(kept, result.Fields[0].Value)
			result.Release()
		}
		assert.Equal(t, []value.Value{value.Text("0&"), value.Text("1&")}, kept, format)
	}
}

func TestAReleasedResultLetsGoOfALargeDocument(t *testing.T) {
	result := tablePlan(t, protocols.XPath, "/a/b", ".").Read("<a>" + repeated(70_000, "<b>%</b>", "") + "</a>")
	cells, rows := weak.Make(&result.Tables[0].Cells[0]), weak.Make(&result.source.xmlRows[0])
	result.Release()
	runtime.GC()
	assert.Nil(t, cells.Value())
	assert.Nil(t, rows.Value())
	runtime.KeepAlive(result)
}
