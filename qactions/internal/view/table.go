package view

import (
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/ordered"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

const (
	// MaxRows is the most rows that a table can hold.
	MaxRows = 1_000_000

	maxKeptKeys = 4096
)

// tableCache is what is known of a table: the rows that were read one by one, or all of it.
type tableCache struct {
	rows     ordered.Map // encoded cells by key; unless it is complete, "" notes that there is no such row
	complete bool
	count    int // at the latest read
	reads    int
	indexes  map[int]columnLookup // by column
}

// cacheOf returns what is known of a table, having fetched all of it if single reads have come to cost as much.
func (v *View) cacheOf(table *Param) *tableCache {
	c := v.tables[table]
	if c == nil {
		if v.tables == nil {
			v.tables = map[*Param]*tableCache{}
		}
		c = &tableCache{}
		v.tables[table] = c
	}
	if !c.complete && c.reads >= fewReads+c.count/rowsPerRead {
		v.fetch(table, c)
	}
	return c
}

func (v *View) fetch(table *Param, c *tableCache) {
	v.begin(wire.GetTable, table)
	answer := v.ask()
	*c = tableCache{complete: true}
	var cells []value.Value
	for answer.More() {
		start := answer.Rest()
		cells = answer.Values(cells[:0])
		c.rows.Set(cells[table.Key].String(), start[:len(start)-len(answer.Rest())])
	}
}

func decodeRow(to []value.Value, row string) []value.Value {
	d := wire.Decode(row)
	return d.Values(to[:0])
}

// Row returns a row's cells, or nil.
func (v *View) Row(table *Param, key string) []value.Value {
	if row := v.encodedRow(table, key); row != "" {
		return decodeRow(nil, row)
	}
	return nil
}

// encodedRow returns "" for a row that does not exist.
func (v *View) encodedRow(table *Param, key string) string {
	c := v.cacheOf(table)
	row, known := c.rows.Get(key)
	if !known && !c.complete {
		v.begin(wire.GetRow, table).Text(key)
		answer := v.ask()
		c.count, row = int(answer.Int64()), answer.Rest()
		c.reads++
		c.rows.Set(key, row)
	}
	return row
}

// RowCount returns how many rows a table has.
func (v *View) RowCount(table *Param) int {
	c := v.cacheOf(table)
	if c.complete {
		return c.rows.Len()
	}
	v.begin(wire.GetCount, table)
	answer := v.ask()
	c.count = int(answer.Int64())
	c.reads++
	return c.count
}

// Column returns a column's cells in row order.
func (v *View) Column(column *Param) (list []value.Value) {
	c := v.cacheOf(column.Table)
	if c.complete {
		var cells []value.Value
		for _, row := range c.rows.All {
			cells = decodeRow(cells, row)
			list = append(list, cells[column.Column])
		}
		return list
	}
	v.begin(wire.GetColumn, column)
	for answer := v.ask(); answer.More(); {
		list = append(list, answer.Value())
	}
	c.count = len(list)
	c.reads += 1 + c.count/rowsPerRead/2
	return list
}

// Rows returns all of a table.
func (v *View) Rows(table *Param) (rows [][]value.Value) {
	c := v.cacheOf(table)
	if !c.complete {
		v.fetch(table, c)
	}
	for _, row := range c.rows.All {
		rows = append(rows, decodeRow(nil, row))
	}
	return rows
}

// SetCell sets a cell of a row that exists, through its column or the column's write twin.
func (v *View) SetCell(column *Param, key string, to value.Value, when Time) error {
	v.snapshotInputs()
	table := column.Table
	if !column.Linked {
		row := v.encodedRow(table, key)
		if row == "" {
			return fmt.Errorf("%s has no row %q", table, key)
		}
		v.cells = decodeRow(v.cells, row)
		v.cells[column.Column] = table.Columns[column.Column].convert(to)
		v.storeCells(v.tables[table], key)
		delete(v.tables[table].indexes, column.Column)
	}
	mark := v.effect(wire.SetCell, column.Index)
	v.Effects.Int64(int64(when))
	v.Effects.Text(key)
	v.Effects.Value(to)
	v.commit(mark, column.Linked)
	return nil
}

// WriteRows adds or updates rows, which cells holds one after the other. With replace it removes all others.
func (v *View) WriteRows(table *Param, cells []value.Value, replace bool, when Time) error {
	if err := v.checkKeys(table, cells); err != nil {
		return err
	}
	v.snapshotInputs()
	if replace {
		delete(v.tables, table)
	} else if c := v.tables[table]; c != nil {
		c.indexes = nil
		for row := range slices.Chunk(cells, len(table.Columns)) {
			v.write(c, table, table.KeyOf(row[table.Key]), row)
		}
	}
	mark := v.effect(wire.WriteRows, table.Index)
	v.Effects.Int64(int64(when))
	v.Effects.Bool(replace)
	v.Effects.Values(cells)
	v.mostRows += len(cells) / len(table.Columns)
	v.commit(mark, table.Linked || v.mostRows > MaxRows) // only the host can tell whether the rows fit
	return nil
}

// NextKey returns a key for a new row of a table with an autoincrement column.
func (v *View) NextKey(table *Param) value.Value {
	v.begin(wire.NextKey, table)
	answer := v.ask()
	return answer.Value()
}

// checkKeys finds the keys that the host would refuse, so that the script gets the error at the call.
func (v *View) checkKeys(table *Param, cells []value.Value) error {
	width := len(table.Columns)
	if v.keys == nil {
		v.keys = map[string]struct{}{}
	}
	seen := v.keys
	if len(cells) > maxKeptKeys*width {
		seen = make(map[string]struct{}, len(cells)/width)
	}
	defer clear(v.keys)
	for i := range len(cells) / width {
		key := table.KeyOf(cells[i*width+table.Key])
		if key == "" {
			return fmt.Errorf("row %d for %s has no key", i+1, table)
		}
		seen[key] = struct{}{}
		if len(seen) <= i {
			return fmt.Errorf("row %d for %s repeats the key %q", i+1, table, key)
		}
	}
	return nil
}

// write does to the cache what the host will do. A row of which nothing is known stays unknown.
func (v *View) write(c *tableCache, table *Param, key string, changes []value.Value) {
	row, known := c.rows.Get(key)
	if !known && !c.complete {
		return
	}
	if row == "" {
		v.cells = v.cells[:0]
		for _, column := range table.Columns {
			v.cells = append(v.cells, column.Default)
		}
	} else {
		v.cells = decodeRow(v.cells, row)
	}
	for i, change := range changes {
		if change.Kind() != value.KindKeep {
			v.cells[i] = table.Columns[i].convert(change)
		}
	}
	v.storeCells(c, key)
}

// storeCells makes v.cells a row of the cache.
func (v *View) storeCells(c *tableCache, key string) {
	v.encoded.Values(v.cells)
	c.rows.Set(key, string(v.encoded))
	v.encoded.Reset()
	clear(v.cells)
}

// DeleteRows removes rows, and skips keys that are not there.
func (v *View) DeleteRows(table *Param, keys []string) {
	v.snapshotInputs()
	c := v.tables[table]
	if c != nil {
		c.indexes = nil
	}
	mark := v.effect(wire.DeleteRows, table.Index)
	v.Effects.Int(len(keys))
	for _, key := range keys {
		v.Effects.Text(key)
		if c != nil && c.complete {
			c.rows.Delete(key)
		} else if c != nil {
			c.rows.Set(key, "")
		}
	}
	v.commit(mark, table.Linked)
}
