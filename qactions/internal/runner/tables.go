package runner

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/sandbox"
	"github.com/pollux-engine/pollux/qactions/internal/view"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

func (env *environment) table(ref goja.Value) *view.Param {
	p := env.param(ref)
	if !p.IsTable() {
		env.throw("TypeError", "expected a table, but %s is not one", p)
	}
	return p
}

// column returns a column or its write twin.
func (env *environment) column(ref goja.Value) *view.Param {
	p := env.param(ref)
	if p.Table == nil {
		env.throw("TypeError", "expected a column, but %s is not one", p)
	}
	return p
}

// readable returns a column, or for a write twin the column that it stands for.
func (env *environment) readable(ref goja.Value) *view.Param {
	p := env.column(ref)
	if p.Column == wire.None {
		env.throw("TypeError", "expected a column with cells, but %s can only be set", p)
	}
	return p.Table.Columns[p.Column]
}

// key returns the row key that an argument stands for.
func (env *environment) key(table *view.Param, v goja.Value) string {
	key, ok := sandbox.ToValue(v)
	if !ok || key.IsEmpty() {
		panic(env.Expected("a row's key", v))
	}
	return table.KeyOf(key)
}

// appendRow appends the cells of a row: an array in the order of columns, or an object keyed by column name.
func (env *environment) appendRow(cells []value.Value, table *view.Param, columns []*view.Param, row goja.Value) []value.Value {
	start := len(cells)
	for range table.Columns {
		cells = append(cells, value.Keep())
	}
	put := func(index int, v goja.Value) {
		if !sandbox.Absent(v) {
			cells[start+index] = env.valueFor(table.Columns[index], v)
		}
	}
	if array, length, ok := sandbox.AsArray(row); ok {
		if length > int64(len(columns)) {
			why := ""
			if len(columns) < len(table.Columns) {
				why = ": this call passes over custom columns"
			}
			env.throw("TypeError", "expected at most %d cells in a row of %s, but got %d%s", len(columns), table, length, why)
		}
		for i := range length {
			put(columns[i].Column, array.GetIdx(i))
		}
	} else if object, ok := row.(*goja.Object); ok {
		for _, name := range object.Keys() {
			index, ok := table.ColumnIndex(name)
			if !ok {
				env.throw("TypeError", "expected the name of a column of %s, but got %q", table, name)
			}
			put(index, object.Get(name))
		}
	} else {
		panic(env.Expected("a row: an array, or an object keyed by column name", row))
	}
	return cells
}

// scratch takes the reusable buffer for cells, which writeRows gives back. It is taken because reading a row can run a
// getter that writes rows too.
func (env *environment) scratch() (cells []value.Value) {
	cells, env.cells = env.cells, nil
	return cells
}

func (env *environment) writeRows(table *view.Param, cells []value.Value, replace bool, when view.Time) goja.Value {
	err := env.run.view.WriteRows(table, cells, replace, when)
	if cap(cells) <= maxKeptCells {
		clear(cells)
		env.cells = cells[:0]
	}
	env.check(err)
	return goja.Undefined()
}

func (env *environment) fill(replace bool) sandbox.Function {
	return func(c goja.FunctionCall) goja.Value {
		table := env.table(c.Argument(0))
		rows, length, ok := sandbox.AsArray(c.Argument(1))
		if !ok {
			panic(env.Expected("an array of rows", c.Argument(1)))
		} else if length > view.MaxRows {
			env.throw("RangeError", "a table holds at most %d rows, but got %d", view.MaxRows, length)
		}
		cells := slices.Grow(env.scratch(), int(length)*len(table.Columns))
		for i := range length {
			cells = env.appendRow(cells, table, table.Filled, rows.GetIdx(i))
		}
		return env.writeRows(table, cells, replace, env.timestamp(c.Argument(2)))
	}
}

func (env *environment) addRow(c goja.FunctionCall) goja.Value {
	env.add(c)
	return goja.Undefined()
}

func (env *environment) addRowReturnKey(c goja.FunctionCall) goja.Value {
	return env.VM.ToValue(env.add(c))
}

// add writes a row, and returns its key. It also takes a bare key, and with an autoincrement column no key at all.
func (env *environment) add(c goja.FunctionCall) string {
	table, row, when := env.table(c.Argument(0)), c.Argument(1), env.timestamp(c.Argument(2))
	if goja.IsString(row) || goja.IsNumber(row) {
		key := env.key(table, row)
		env.putRow(table, key, env.VM.NewArray(), when)
		return key
	}
	if table.AutoIncrement && (sandbox.Absent(row) || goja.IsNull(row)) {
		row = env.VM.NewArray()
	}
	cells := env.appendRow(env.scratch(), table, table.Columns, row)
	if given := cells[table.Key]; table.AutoIncrement && (given == value.Keep() || given.String() == "") {
		cells[table.Key] = env.run.view.NextKey(table)
	}
	key := table.KeyOf(cells[table.Key])
	env.writeRows(table, cells, false, when)
	return key
}

func (env *environment) setRow(c goja.FunctionCall) goja.Value {
	table := env.table(c.Argument(0))
	return env.putRow(table, env.key(table, c.Argument(1)), c.Argument(2), env.timestamp(c.Argument(3)))
}

func (env *environment) putRow(table *view.Param, key string, row goja.Value, when view.Time) goja.Value {
	cells := env.appendRow(env.scratch(), table, table.Columns, row)
	cells[table.Key] = value.Text(key)
	return env.writeRows(table, cells, false, when)
}

func (env *environment) clearAllKeys(c goja.FunctionCall) goja.Value {
	return env.writeRows(env.table(c.Argument(0)), env.scratch(), true, view.Now)
}

func (env *environment) deleteRow(c goja.FunctionCall) goja.Value {
	table := env.table(c.Argument(0))
	var keys []string
	if array, length, ok := sandbox.AsArray(c.Argument(1)); ok {
		for i := range length {
			keys = append(keys, env.key(table, array.GetIdx(i)))
		}
	} else {
		keys = append(keys, env.key(table, c.Argument(1)))
	}
	env.run.view.DeleteRows(table, keys)
	return goja.Undefined()
}

func (env *environment) rowOrNull(cells []value.Value) goja.Value {
	if len(cells) == 0 {
		return goja.Null()
	}
	return env.FromValues(cells)
}

func (env *environment) row(c goja.FunctionCall) []value.Value {
	table := env.table(c.Argument(0))
	return env.run.view.Row(table, env.key(table, c.Argument(1)))
}

func (env *environment) getRow(c goja.FunctionCall) goja.Value { return env.rowOrNull(env.row(c)) }
func (env *environment) exists(c goja.FunctionCall) goja.Value {
	return env.VM.ToValue(env.row(c) != nil)
}

func (env *environment) rowCount(c goja.FunctionCall) goja.Value {
	return env.VM.ToValue(env.run.view.RowCount(env.table(c.Argument(0))))
}

func (env *environment) getKeys(c goja.FunctionCall) goja.Value {
	table := env.table(c.Argument(0))
	keys := env.run.view.Column(table.Columns[table.Key])
	for i, key := range keys {
		keys[i] = key.ToText()
	}
	return env.FromValues(keys)
}

func (env *environment) getKeysForIndex(c goja.FunctionCall) goja.Value {
	column := env.readable(c.Argument(0))
	return env.FromValues(env.run.view.KeysFor(column, env.valueFor(column, c.Argument(1))))
}

func (env *environment) getColumn(c goja.FunctionCall) goja.Value {
	return env.FromValues(env.run.view.Column(env.readable(c.Argument(0))))
}

func (env *environment) getCell(c goja.FunctionCall) goja.Value {
	column := env.readable(c.Argument(0))
	return env.FromValue(env.cell(column, env.key(column.Table, c.Argument(1))))
}

func (env *environment) cell(column *view.Param, key string) value.Value {
	if cells := env.run.view.Row(column.Table, key); cells != nil {
		return cells[column.Column]
	}
	return value.Value{}
}

// setCell leaves the cell as it is for undefined, as a row does.
func (env *environment) setCell(c goja.FunctionCall) goja.Value {
	if len(c.Arguments) < 3 || len(c.Arguments) > 4 {
		env.throw("TypeError", "expected a column, a key and a value, but got %d arguments", len(c.Arguments))
	}
	column := env.column(c.Arguments[0])
	if key := env.key(column.Table, c.Arguments[1]); !sandbox.Absent(c.Arguments[2]) {
		env.writeCell(column, key, env.valueFor(column, c.Arguments[2]), env.timestamp(c.Argument(3)))
	}
	return goja.Undefined()
}

func (env *environment) writeCell(column *view.Param, key string, v value.Value, when view.Time) {
	if column.IsColumn() && column.Column == column.Table.Key {
		env.throw("TypeError", "expected a column other than the key, but got %s: delete the row and add another", column)
	}
	env.check(env.run.view.SetCell(column, key, v, when))
}

func (env *environment) rowKey(goja.FunctionCall) goja.Value {
	if !env.run.HasRow {
		return goja.Null()
	}
	return env.VM.ToValue(env.run.RowKey)
}
