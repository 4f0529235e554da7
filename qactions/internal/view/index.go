package view

import (
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// columnLookup lists the keys of a table's rows by the text of one column, in lower case.
type columnLookup map[string][]value.Value

// KeysFor returns the keys of the rows that have a value in a column, in any letter case. The caller does not change them.
// Scripts ask that in loops, so the first call builds an index.
func (v *View) KeysFor(column *Param, wanted value.Value) []value.Value {
	table := column.Table
	c := v.cacheOf(table)
	if !c.complete {
		v.fetch(table, c)
	}
	if c.indexes == nil {
		c.indexes = map[int]columnLookup{}
	}
	keys := c.indexes[column.Column]
	if keys == nil {
		keys = columnLookup{}
		var cells []value.Value
		for key, row := range c.rows.All {
			cells = decodeRow(cells, row)
			if !cells[column.Column].IsEmpty() {
				text := strings.ToLower(cells[column.Column].String())
				keys[text] = append(keys[text], value.Text(key))
			}
		}
		c.indexes[column.Column] = keys
	}
	wanted = column.convert(wanted)
	if wanted.IsEmpty() {
		return nil
	}
	return keys[strings.ToLower(wanted.String())]
}
