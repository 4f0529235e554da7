package worker

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/sandbox"
	"github.com/pollux-engine/pollux/qactions/internal/view"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

func (st *stage) table(ref goja.Value) *view.Param {
	p := st.param(ref)
	if !p.IsTable() {
		st.throw("TypeError", "expected a table, but %s is not one", p)
	}
	return p
}

// column returns a column or its write twin.
func (st *stage) column(ref goja.Value) *view.Param {
	p := st.param(ref)
	if p.Table == nil {
		st.throw("TypeError", "expected a column, but %s is not one", p)
	}
	return p
}

// readable returns a column, or for a write twin the column that it stands for.
func (st *stage) readable(ref goja.Value) *view.Param {
	p := st.column(ref)
	if p.Column == wire.None {
		st.throw("TypeError", "expected a column with cells, but %s can only be set", p)
	}
	return p.Table.Columns[p.Column]
}

// key returns the row key that an argument stands for.
func (st *stage) key(table *view.Param, v goja.Value) string {
	key, ok := sandbox.ToValue(v)
	if !ok || key.IsEmpty() {
		panic(st.Expected("a row's key", v))
	}
	return table.KeyOf(key)
}

// appendRow appends the cells of a row: an array in the order of columns, or an object keyed by column name.
func (st *stage) appendRow(cells []value.Value, table *view.Param, columns []*view.Param, row goja.Value) []value.Value {
	start := len(cells)
	for range table.Columns {
		cells = append(cells, value.Keep())
	}
	put := func(place int, v goja.Value) {
		if !sandbox.Absent(v) {
			cells[start+place] = st.valueFor(table.Columns[place], v)
		}
	}
	if array, length, ok := sandbox.AsArray(row); ok {
		if length > int64(len(columns)) {
			why := ""
			if len(columns) < len(table.Columns) {
				why = ": this call passes over custom columns"
			}
			st.throw("TypeError", "expected at most %d cells in a row of %s, but got %d%s", len(columns), table, length, why)
		}
		for i := range length {
			put(columns[i].Column, array.GetIdx(i))
		}
	} else if object, ok := row.(*goja.Object); ok {
		for _, name := range object.Keys() {
			place, ok := table.Place(name)
			if !ok {
				st.throw("TypeError", "expected the name of a column of %s, but got %q", table, name)
			}
			put(place, object.Get(name))
		}
	} else {
		panic(st.Expected("a row: an array, or an object keyed by column name", row))
	}
	return cells
}

// scratch lends room for cells until writeRows. Reading a row can run a getter that writes rows too.
func (st *stage) scratch() (cells []value.Value) {
	cells, st.cells = st.cells, nil
	return cells
}

func (st *stage) writeRows(table *view.Param, cells []value.Value, replace bool, when view.Time) goja.Value {
	err := st.run.view.WriteRows(table, cells, replace, when)
	if cap(cells) <= maxKeptCells {
		clear(cells)
		st.cells = cells[:0]
	}
	st.check(err)
	return goja.Undefined()
}

func (st *stage) fill(replace bool) sandbox.Function {
	return func(c goja.FunctionCall) goja.Value {
		table := st.table(c.Argument(0))
		rows, length, ok := sandbox.AsArray(c.Argument(1))
		if !ok {
			panic(st.Expected("an array of rows", c.Argument(1)))
		} else if length > view.MaxRows {
			st.throw("RangeError", "a table holds at most %d rows, but got %d", view.MaxRows, length)
		}
		cells := slices.Grow(st.scratch(), int(length)*len(table.Columns))
		for i := range length {
			cells = st.appendRow(cells, table, table.Filled, rows.GetIdx(i))
		}
		return st.writeRows(table, cells, replace, st.timestamp(c.Argument(2)))
	}
}

func (st *stage) addRow(c goja.FunctionCall) goja.Value {
	st.add(c)
	return goja.Undefined()
}

func (st *stage) addRowReturnKey(c goja.FunctionCall) goja.Value { return st.VM.ToValue(st.add(c)) }

// add writes a row, and returns its key. It also takes a bare key, and with an autoincrement column no key at all.
func (st *stage) add(c goja.FunctionCall) string {
	table, row, when := st.table(c.Argument(0)), c.Argument(1), st.timestamp(c.Argument(2))
	if goja.IsString(row) || goja.IsNumber(row) {
		key := st.key(table, row)
		st.putRow(table, key, st.VM.NewArray(), when)
		return key
	}
	if table.AutoIncrement && (sandbox.Absent(row) || goja.IsNull(row)) {
		row = st.VM.NewArray()
	}
	cells := st.appendRow(st.scratch(), table, table.Columns, row)
	if given := cells[table.Key]; table.AutoIncrement && (given == value.Keep() || given.String() == "") {
		cells[table.Key] = st.run.view.NextKey(table)
	}
	key := table.KeyOf(cells[table.Key])
	st.writeRows(table, cells, false, when)
	return key
}

func (st *stage) setRow(c goja.FunctionCall) goja.Value {
	table := st.table(c.Argument(0))
	return st.putRow(table, st.key(table, c.Argument(1)), c.Argument(2), st.timestamp(c.Argument(3)))
}

func (st *stage) putRow(table *view.Param, key string, row goja.Value, when view.Time) goja.Value {
	cells := st.appendRow(st.scratch(), table, table.Columns, row)
	cells[table.Key] = value.Text(key)
	return st.writeRows(table, cells, false, when)
}

func (st *stage) clearAllKeys(c goja.FunctionCall) goja.Value {
	return st.writeRows(st.table(c.Argument(0)), st.scratch(), true, view.Now)
}

func (st *stage) deleteRow(c goja.FunctionCall) goja.Value {
	table := st.table(c.Argument(0))
	var keys []string
	if array, length, ok := sandbox.AsArray(c.Argument(1)); ok {
		for i := range length {
			keys = append(keys, st.key(table, array.GetIdx(i)))
		}
	} else {
		keys = append(keys, st.key(table, c.Argument(1)))
	}
	st.run.view.DeleteRows(table, keys)
	return goja.Undefined()
}

func (st *stage) rowOrNull(cells []value.Value) goja.Value {
	if len(cells) == 0 {
		return goja.Null()
	}
	return st.FromValues(cells)
}

func (st *stage) row(c goja.FunctionCall) []value.Value {
	table := st.table(c.Argument(0))
	return st.run.view.Row(table, st.key(table, c.Argument(1)))
}

func (st *stage) getRow(c goja.FunctionCall) goja.Value { return st.rowOrNull(st.row(c)) }
func (st *stage) exists(c goja.FunctionCall) goja.Value { return st.VM.ToValue(st.row(c) != nil) }

func (st *stage) rowCount(c goja.FunctionCall) goja.Value {
	return st.VM.ToValue(st.run.view.RowCount(st.table(c.Argument(0))))
}

func (st *stage) getKeys(c goja.FunctionCall) goja.Value {
	table := st.table(c.Argument(0))
	keys := st.run.view.Column(table.Columns[table.Key])
	for i, key := range keys {
		keys[i] = key.ToText()
	}
	return st.FromValues(keys)
}

func (st *stage) getKeysForIndex(c goja.FunctionCall) goja.Value {
	column := st.readable(c.Argument(0))
	return st.FromValues(st.run.view.KeysFor(column, st.valueFor(column, c.Argument(1))))
}

func (st *stage) getColumn(c goja.FunctionCall) goja.Value {
	return st.FromValues(st.run.view.Column(st.readable(c.Argument(0))))
}

func (st *stage) getCell(c goja.FunctionCall) goja.Value {
	column := st.readable(c.Argument(0))
	return st.FromValue(st.cell(column, st.key(column.Table, c.Argument(1))))
}

func (st *stage) cell(column *view.Param, key string) value.Value {
	if cells := st.run.view.Row(column.Table, key); cells != nil {
		return cells[column.Column]
	}
	return value.Value{}
}

// setCell leaves the cell as it is for undefined, as a row does.
func (st *stage) setCell(c goja.FunctionCall) goja.Value {
	if len(c.Arguments) < 3 || len(c.Arguments) > 4 {
		st.throw("TypeError", "expected a column, a key and a value, but got %d arguments", len(c.Arguments))
	}
	column := st.column(c.Arguments[0])
	if key := st.key(column.Table, c.Arguments[1]); !sandbox.Absent(c.Arguments[2]) {
		st.writeCell(column, key, st.valueFor(column, c.Arguments[2]), st.timestamp(c.Argument(3)))
	}
	return goja.Undefined()
}

func (st *stage) writeCell(column *view.Param, key string, v value.Value, when view.Time) {
	if column.IsColumn() && column.Column == column.Table.Key {
		st.throw("TypeError", "expected a column other than the key, but got %s: delete the row and add another", column)
	}
	st.check(st.run.view.SetCell(column, key, v, when))
}

func (st *stage) rowKey(goja.FunctionCall) goja.Value {
	if !st.run.HasRow {
		return goja.Null()
	}
	return st.VM.ToValue(st.run.RowKey)
}
