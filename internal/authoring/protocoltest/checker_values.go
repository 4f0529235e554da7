package protocoltest

import (
	"maps"
	"slices"

	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// convertFor converts a value from the test file to the parameter's type.
func (s scalar) convertFor(p *protocols.Param) value.Value {
	if v, ok := p.Convert(s.value()); ok {
		return v
	}
	return s.value() // an exception's value need not be of the parameter's type
}

func equal(a, b value.Value) bool {
	return a == b || a.IsNumber() && b.IsNumber() && value.Compare(a, b) == 0
}

// eachCell visits the wanted values that exist, and fails the others.
func (c *checker) eachCell(wanted map[string]scalar, visit func(name string, at paramRef, want scalar, got *poll.Value)) {
	for _, name := range inOrder(wanted) {
		if at := c.lookUp(name); c.cells[at] == nil {
			c.fail(wanted[name].Node, "%s: there is no such row", name)
		} else {
			visit(name, at, wanted[name], c.cells[at])
		}
	}
}

func (c *checker) checkValues() {
	c.eachCell(c.want.Values, func(_ string, at paramRef, want scalar, got *poll.Value) { c.checkCell(at.param, want, got) })
}

func (c *checker) checkCell(p *protocols.Param, want scalar, got *poll.Value) {
	if convertFor := want.convertFor(p); !equal(convertFor, got.Value) {
		c.fail(want.Node, "%s: want %s, got %s", got.Location(), poll.Literal(convertFor), poll.Literal(got.Value))
	}
}

func (c *checker) checkDisplay() {
	c.eachCell(c.want.Display, func(name string, _ paramRef, want scalar, got *poll.Value) {
		if want.text != got.Display {
			c.fail(want.Node, "display of %s: want %q, got %q", name, want.text, got.Display)
		}
	})
}

// valuesUnder returns the values that a name covers: one value, or all those of a column or a table.
func (c *checker) valuesUnder(name string) (values []poll.Value) {
	at := c.lookUp(name)
	for _, v := range c.seen.Values {
		if p := c.protocol.ParamByID(v.ID); (p == at.param || p.Table == at.param) && (at.key == "" || at.key == v.Key) {
			values = append(values, v)
		}
	}
	if at.param.Array != nil { // a cell that no reply fills is never stale
		values = slices.DeleteFunc(values, func(v poll.Value) bool { return v.Value.IsEmpty() && !v.Stale })
	}
	return values
}

// stalenessMismatch describes the first value under name whose staleness is not the wanted one, or returns "".
func (c *checker) stalenessMismatch(name string, stale bool) string {
	words := map[bool]string{true: "stale", false: "fresh"}
	values := c.valuesUnder(name)
	if len(values) == 0 {
		return name + ": want " + words[stale] + ", but there is no such value"
	}
	if i := slices.IndexFunc(values, func(v poll.Value) bool { return v.Stale != stale }); i >= 0 {
		return values[i].Location() + ": want " + words[stale] + ", got " + words[!stale]
	}
	return ""
}

func (c *checker) checkStaleness(names []scalar, stale bool) {
	for _, name := range names {
		if why := c.stalenessMismatch(name.text, stale); why != "" {
			c.fail(name.Node, "%s", why)
		}
	}
}

func (c *checker) keysOf(table *protocols.Param) (keys []string) {
	keyColumn := table.Array.Columns[table.Array.Key]
	for _, v := range c.seen.Values {
		if v.ID == keyColumn.ID {
			keys = append(keys, v.Key)
		}
	}
	return keys
}

// keyOf returns the key of a wanted row, and where it is written.
func (c *checker) keyOf(table *protocols.Param, row map[string]scalar) (key string, written scalar) {
	for name, cell := range row {
		if column := table.FindColumn(name); column.Column == table.Array.Key {
			key, written = cell.convertFor(column).String(), cell
		}
	}
	return key, written
}

func (c *checker) checkTables() {
	for _, name := range slices.Sorted(maps.Keys(c.want.Rows)) {
		c.checkTable(name, c.lookUp(name).param)
	}
}

func (c *checker) checkTable(name string, table *protocols.Param) {
	var order []string
	wanted, before := map[string]bool{}, len(c.mismatches)
	for _, row := range c.want.Rows[name] {
		key, written := c.keyOf(table, row)
		order, wanted[key] = append(order, key), true
		if c.cells[paramRef{table.Array.Columns[table.Array.Key], key}] == nil {
			c.fail(written.Node, "%s: row %q is missing", name, key)
			continue
		}
		for _, cell := range inOrder(row) {
			column := table.FindColumn(cell)
			c.checkCell(column, row[cell], c.cells[paramRef{column, key}])
		}
	}
	keys := c.keysOf(table)
	for _, key := range keys {
		if !wanted[key] {
			c.fail(c.want.at("rows", name), "%s: row %q is not expected", name, key)
		}
	}
	if c.want.Rows[name] == nil || len(c.mismatches) == before && !slices.Equal(order, keys) {
		c.fail(c.want.at("rows", name), "%s: want the rows in the order %q, got %q", name, order, keys)
	}
}
