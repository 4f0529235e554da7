package scaffold

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/authoring/scaffold/survey"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
)

const maxComparedText = 200 // so that a test stays short enough to read

// ExpectedValues returns the test's lines for the single values, and for the first and last row of each long table.
func (d draft) ExpectedValues() (lines []string) {
	for _, f := range d.Fields {
		lines = d.expect(lines, f, f.Name, 0)
	}
	for _, t := range d.Tables {
		if t.isShort() || d.hasSecretKey(t) {
			continue
		}
		for _, row := range []int{0, len(t.Keys) - 1} {
			for _, column := range t.Columns {
				lines = d.expect(lines, column, column.Name+"["+t.Keys[row]+"]", row)
			}
		}
	}
	return lines
}

// ShortTables returns the tables that the test lists in full.
func (d draft) ShortTables() []table {
	return slices.DeleteFunc(slices.Clone(d.Tables), func(t table) bool { return !t.isShort() || d.hasSecretKey(t) })
}

// secretsOf returns the cells of the secret columns. One masked cell makes a column secret, and so its other cells too.
func secretsOf(s *survey.Survey) *mask.Secrets {
	secrets := new(mask.Secrets)
	for _, t := range s.Tables {
		for _, column := range t.Columns {
			for row := 0; column.Type == survey.Secret && row < len(t.Keys); row++ {
				secrets.Learn(column.Value(row).String())
			}
		}
	}
	return secrets
}

// hasSecretKey reports whether the engine shows stand-ins for the keys, which a test cannot name.
func (d draft) hasSecretKey(t table) bool {
	return slices.ContainsFunc(t.Keys, func(key string) bool { return strings.Contains(d.masker.Text(key, mask.Names{}), mask.Hidden) })
}

func (t table) isShort() bool { return len(t.Keys) <= codegen.MaxListedRows }

// ExpectedRows returns the cells of each row as `name: value`.
func (d draft) ExpectedRows(t table) [][]string {
	rows := make([][]string, len(t.Keys))
	for row, key := range t.Keys {
		rows[row] = []string{codegen.Key(t.Columns[0].Name) + ": " + codegen.Quote(key)}
		for _, column := range t.Columns[1:] {
			rows[row] = d.expect(rows[row], column, column.Name, row)
		}
	}
	return rows
}

// expect adds `name: value`, unless the value is a secret or long.
func (d draft) expect(lines []string, f field, name string, row int) []string {
	v := f.Value(row)
	text := v.String()
	switch {
	case f.IsSecret() || d.masker.Copies(text) != text || len(text) > maxComparedText || len(name) > maxComparedText:
		return lines
	case (f.Paths == nil || f.Format == protocols.JSON) && strings.IndexAny(text, "{[") == 0: // JSON text may be rewritten
		return lines
	case v.IsEmpty():
		text = "null"
	case !v.IsNumber():
		text = codegen.Quote(text)
	}
	return append(lines, codegen.Key(name)+": "+text)
}
