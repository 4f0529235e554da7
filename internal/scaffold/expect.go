package scaffold

import (
	"slices"
	"strconv"
	"strings"
)

// A test stays short enough to read.
const (
	mostRows    = 12  // of a table that it lists in full
	longestText = 200 // that it compares
)

// ExpectedValues returns the test's lines for the single values, and for the first and last row of each long table.
func (d draft) ExpectedValues() (lines []string) {
	for _, f := range d.Fields {
		lines = f.expect(lines, f.Name, 0)
	}
	for _, t := range d.Tables {
		if t.isShort() {
			continue
		}
		for _, row := range []int{0, len(t.Keys) - 1} {
			for _, column := range t.Columns {
				lines = column.expect(lines, column.Name+"["+t.Keys[row]+"]", row)
			}
		}
	}
	return lines
}

// ShortTables returns the tables that the test lists in full.
func (d draft) ShortTables() []table {
	return slices.DeleteFunc(slices.Clone(d.Tables), func(t table) bool { return !t.isShort() })
}

func (t table) isShort() bool { return len(t.Keys) <= mostRows }

// ExpectedRows returns the cells of each row as `name: value`.
func (t table) ExpectedRows() [][]string {
	rows := make([][]string, len(t.Keys))
	for row, key := range t.Keys {
		rows[row] = []string{yamlKey(t.Columns[0].Name) + ": " + strconv.Quote(key)}
		for _, column := range t.Columns[1:] {
			rows[row] = column.expect(rows[row], column.Name, row)
		}
	}
	return rows
}

// expect adds `name: value`, unless the value is a secret or long.
func (f field) expect(lines []string, name string, row int) []string {
	v := f.Value(row)
	text := v.String()
	switch {
	case f.IsSecret() || len(text) > longestText || len(name) > longestText:
		return lines
	case f.Paths == nil && strings.IndexAny(text, "{[") == 0: // a script writes JSON in its own way
		return lines
	case v.IsEmpty():
		text = "null"
	case !v.IsNumber():
		text = strconv.Quote(text)
	}
	return append(lines, yamlKey(name)+": "+text)
}
