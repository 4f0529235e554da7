package protocoltest

import (
	"maps"
	"slices"

	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// meant returns what a written value is for a parameter.
func (s scalar) meant(p *protocols.Param) value.Value {
	if v, ok := p.Convert(s.value()); ok {
		return v
	}
	return s.value() // that of an exception
}

func equal(a, b value.Value) bool {
	return a == b || a.IsNumber() && b.IsNumber() && value.Compare(a, b) == 0
}

// eachCell visits the wanted values that exist, and fails the others.
func (j *judge) eachCell(wanted map[string]scalar, visit func(name string, at place, want scalar, got *poll.Value)) {
	for _, name := range inOrder(wanted) {
		if at := j.lookUp(name); j.cells[at] == nil {
			j.fail(wanted[name].Node, "%s: there is no such row", name)
		} else {
			visit(name, at, wanted[name], j.cells[at])
		}
	}
}

func (j *judge) checkValues() {
	j.eachCell(j.want.Values, func(_ string, at place, want scalar, got *poll.Value) { j.checkCell(at.param, want, got) })
}

func (j *judge) checkCell(p *protocols.Param, want scalar, got *poll.Value) {
	if meant := want.meant(p); !equal(meant, got.Value) {
		j.fail(want.Node, "%s: want %s, got %s", got.Place(), poll.Literal(meant), poll.Literal(got.Value))
	}
}

func (j *judge) checkDisplay() {
	j.eachCell(j.want.Display, func(name string, _ place, want scalar, got *poll.Value) {
		if want.text != got.Display {
			j.fail(want.Node, "display of %s: want %q, got %q", name, want.text, got.Display)
		}
	})
}

// within returns the values that a name covers: one, or those of a column or a table.
func (j *judge) within(name string) (values []poll.Value) {
	at := j.lookUp(name)
	for _, v := range j.seen.Values {
		if p := j.protocol.ParamByID(v.ID); (p == at.param || p.Table == at.param) && (at.key == "" || at.key == v.Key) {
			values = append(values, v)
		}
	}
	if at.param.Array != nil { // a cell that no reply fills is never stale
		values = slices.DeleteFunc(values, func(v poll.Value) bool { return v.Value.IsEmpty() && !v.Stale })
	}
	return values
}

// wrongAge says why what a name covers is not as stale as wanted, or returns "".
func (j *judge) wrongAge(name string, stale bool) string {
	words := map[bool]string{true: "stale", false: "fresh"}
	values := j.within(name)
	if len(values) == 0 {
		return name + ": want " + words[stale] + ", but there is no such value"
	}
	if i := slices.IndexFunc(values, func(v poll.Value) bool { return v.Stale != stale }); i >= 0 {
		return values[i].Place() + ": want " + words[stale] + ", got " + words[!stale]
	}
	return ""
}

func (j *judge) checkAge(names []scalar, stale bool) {
	for _, name := range names {
		if why := j.wrongAge(name.text, stale); why != "" {
			j.fail(name.Node, "%s", why)
		}
	}
}

func (j *judge) keysOf(table *protocols.Param) (keys []string) {
	keyColumn := table.Array.Columns[table.Array.Key]
	for _, v := range j.seen.Values {
		if v.ID == keyColumn.ID {
			keys = append(keys, v.Key)
		}
	}
	return keys
}

// keyOf returns the key of a wanted row, and where it is written.
func (j *judge) keyOf(table *protocols.Param, row map[string]scalar) (key string, written scalar) {
	for name, cell := range row {
		if column := table.FindColumn(name); column.Column == table.Array.Key {
			key, written = cell.meant(column).String(), cell
		}
	}
	return key, written
}

func (j *judge) checkTables() {
	for _, name := range slices.Sorted(maps.Keys(j.want.Rows)) {
		j.checkTable(name, j.lookUp(name).param)
	}
}

func (j *judge) checkTable(name string, table *protocols.Param) {
	var order []string
	wanted, before := map[string]bool{}, len(j.mismatches)
	for _, row := range j.want.Rows[name] {
		key, written := j.keyOf(table, row)
		order, wanted[key] = append(order, key), true
		if j.cells[place{table.Array.Columns[table.Array.Key], key}] == nil {
			j.fail(written.Node, "%s: row %q is missing", name, key)
			continue
		}
		for _, cell := range inOrder(row) {
			column := table.FindColumn(cell)
			j.checkCell(column, row[cell], j.cells[place{column, key}])
		}
	}
	keys := j.keysOf(table)
	for _, key := range keys {
		if !wanted[key] {
			j.fail(j.want.at("rows", name), "%s: row %q is not expected", name, key)
		}
	}
	if j.want.Rows[name] == nil || len(j.mismatches) == before && !slices.Equal(order, keys) {
		j.fail(j.want.at("rows", name), "%s: want the rows in the order %q, got %q", name, order, keys)
	}
}
