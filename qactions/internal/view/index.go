package view

import (
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// index lists the keys of a table's rows by the text of one column, in lower case.
type index map[string][]value.Value

// KeysFor returns the keys of the rows that have a value in a column, in any letter case. The caller does not change them.
// Scripts ask that in loops, so the first call builds an index.
func (v *View) KeysFor(column *Param, wanted value.Value) []value.Value {
	table := column.Table
	m := v.mirrorOf(table)
	if !m.complete {
		v.fetch(table, m)
	}
	if m.indexes == nil {
		m.indexes = map[int]index{}
	}
	keys := m.indexes[column.Column]
	if keys == nil {
		keys = index{}
		var cells []value.Value
		for key, row := range m.rows.All {
			if cells = decodeRow(cells, row); !cells[column.Column].IsEmpty() {
				text := strings.ToLower(cells[column.Column].String())
				keys[text] = append(keys[text], value.Text(key))
			}
		}
		m.indexes[column.Column] = keys
	}
	if wanted = column.convert(wanted); wanted.IsEmpty() {
		return nil
	}
	return keys[strings.ToLower(wanted.String())]
}
