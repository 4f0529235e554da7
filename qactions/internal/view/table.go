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

// mirror is what is known of a table: the rows that were read one by one, or all of it.
type mirror struct {
	rows     ordered.Map // encoded cells by key; unless it is complete, "" notes that there is no such row
	complete bool
	count    int // at the latest read
	reads    int
	indexes  map[int]index // by column
}

// mirrorOf returns what is known of a table, having fetched all of it if single reads have come to cost as much.
func (v *View) mirrorOf(table *Param) *mirror {
	m := v.tables[table]
	if m == nil {
		if v.tables == nil {
			v.tables = map[*Param]*mirror{}
		}
		m = &mirror{}
		v.tables[table] = m
	}
	if !m.complete && m.reads >= fewReads+m.count/rowsPerRead {
		v.fetch(table, m)
	}
	return m
}

func (v *View) fetch(table *Param, m *mirror) {
	v.begin(wire.GetTable, table)
	answer := v.ask()
	*m = mirror{complete: true}
	var cells []value.Value
	for answer.More() {
		start := answer.Rest()
		cells = answer.Values(cells[:0])
		m.rows.Set(cells[table.Key].String(), start[:len(start)-len(answer.Rest())])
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
	m := v.mirrorOf(table)
	row, known := m.rows.Get(key)
	if !known && !m.complete {
		v.begin(wire.GetRow, table).Text(key)
		answer := v.ask()
		m.count, row = int(answer.Int64()), answer.Rest()
		m.reads++
		m.rows.Set(key, row)
	}
	return row
}

// RowCount returns how many rows a table has.
func (v *View) RowCount(table *Param) int {
	m := v.mirrorOf(table)
	if m.complete {
		return m.rows.Len()
	}
	v.begin(wire.GetCount, table)
	answer := v.ask()
	m.count = int(answer.Int64())
	m.reads++
	return m.count
}

// Column returns a column's cells in row order.
func (v *View) Column(column *Param) (list []value.Value) {
	m := v.mirrorOf(column.Table)
	if m.complete {
		var cells []value.Value
		for _, row := range m.rows.All {
			cells = decodeRow(cells, row)
			list = append(list, cells[column.Column])
		}
		return list
	}
	v.begin(wire.GetColumn, column)
	for answer := v.ask(); answer.More(); {
		list = append(list, answer.Value())
	}
	m.count = len(list)
	m.reads += 1 + m.count/rowsPerRead/2
	return list
}

// Rows returns all of a table.
func (v *View) Rows(table *Param) (rows [][]value.Value) {
	m := v.mirrorOf(table)
	if !m.complete {
		v.fetch(table, m)
	}
	for _, row := range m.rows.All {
		rows = append(rows, decodeRow(nil, row))
	}
	return rows
}

// SetCell sets a cell of a row that exists, through its column or the column's write twin.
func (v *View) SetCell(column *Param, key string, to value.Value, when Time) error {
	v.holdInputs()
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
	v.holdInputs()
	if replace {
		delete(v.tables, table)
	} else if m := v.tables[table]; m != nil {
		m.indexes = nil
		for row := range slices.Chunk(cells, len(table.Columns)) {
			v.write(m, table, table.KeyOf(row[table.Key]), row)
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

// checkKeys finds what the host would refuse, so that the script hears of it at the call.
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
		if seen[key] = struct{}{}; len(seen) <= i {
			return fmt.Errorf("row %d for %s repeats the key %q", i+1, table, key)
		}
	}
	return nil
}

// write does to the mirror what the host will do. A row of which nothing is known stays unknown.
func (v *View) write(m *mirror, table *Param, key string, changes []value.Value) {
	row, known := m.rows.Get(key)
	if !known && !m.complete {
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
	v.storeCells(m, key)
}

// storeCells makes v.cells a row of the mirror.
func (v *View) storeCells(m *mirror, key string) {
	v.encoded.Values(v.cells)
	m.rows.Set(key, string(v.encoded))
	v.encoded.Reset()
	clear(v.cells)
}

// DeleteRows removes rows, and skips keys that are not there.
func (v *View) DeleteRows(table *Param, keys []string) {
	v.holdInputs()
	m := v.tables[table]
	if m != nil {
		m.indexes = nil
	}
	mark := v.effect(wire.DeleteRows, table.Index)
	v.Effects.Int(len(keys))
	for _, key := range keys {
		v.Effects.Text(key)
		if m != nil && m.complete {
			m.rows.Delete(key)
		} else if m != nil {
			m.rows.Set(key, "")
		}
	}
	v.commit(mark, table.Linked)
}
