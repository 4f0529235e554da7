package poll

import (
	"slices"
	"strconv"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/cli/terminal"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Value is a scalar or a cell, in a form that outlives its element and its version of the protocol.
type Value struct {
	ID      int         `json:"id"`
	Name    string      `json:"name"`
	Table   string      `json:"table,omitempty"`
	Key     string      `json:"key,omitempty"`
	Value   value.Value `json:"value"`
	Display string      `json:"display"`
	Stale   bool        `json:"stale,omitempty"`
	IsKey   bool        `json:"is_key,omitempty"` // the value is its row's key
}

// Location names the value as --set does: name, or name[key] for a cell.
func (v Value) Location() string {
	if v.Key == "" {
		return v.Name
	}
	return v.Name + "[" + v.Key + "]"
}

// Literal writes a value so that empty, text and a number can be told apart.
func Literal(v value.Value) string {
	switch {
	case v.IsEmpty():
		return "null"
	case v.IsNumber():
		return v.String()
	}
	return strconv.Quote(v.String())
}

// PageValues passes an idle element's scalars to page, and then its tables' cells, some rows at a time.
func PageValues(e *engine.Element, page func([]Value)) {
	const rows = 1000
	page(Snapshot{Scalars: slices.DeleteFunc(e.Readings(), func(r engine.Reading) bool { return !isReadableScalar(r.Param) })}.values())
	for _, p := range e.Protocol().Params {
		for from := 0; p.Array != nil && from < e.RowCount(p); from += rows {
			page(Snapshot{Tables: []Table{tableOf(e, p, from, rows)}}.values())
		}
	}
}

func (s Snapshot) values() (values []Value) {
	add := func(r engine.Reading, table, key string, isKey bool) {
		values = append(values, Value{r.Param.ID, nameOf(r.Param), table, key, r.Value, r.Display, r.Stale, isKey})
	}
	for _, r := range s.Scalars {
		add(r, "", "", false)
	}
	for _, table := range s.Tables {
		key := table.Param.Array.Key
		for _, row := range table.Rows {
			for i, cell := range row {
				add(cell, nameOf(table.Param), row[key].Value.String(), i == key)
			}
		}
	}
	return values
}

// Change is a value that differs. One side is nil where the value, or its row, is only on the other.
type Change struct {
	Old *Value `json:"old"`
	New *Value `json:"new"`
}

// Compare matches values by name, or else by id, so that either may change between versions.
// A row that is only on one side is one change, that of its key, unless everyCell is set.
func Compare(before, after []Value, everyCell bool) (changes []Change) {
	pairs := pair(before, after)
	type row struct{ table, key string }
	oneSided := map[row]bool{}
	for _, c := range pairs {
		if v := c.subject(); v.IsKey && (c.Old == nil || c.New == nil) {
			oneSided[row{v.Table, v.Key}] = true
		}
	}
	return slices.DeleteFunc(pairs, func(c Change) bool {
		if v := c.subject(); c.Old == nil || c.New == nil {
			return !everyCell && !v.IsKey && oneSided[row{v.Table, v.Key}]
		}
		return c.Old.sameReading(c.New) && c.Old.Stale == c.New.Stale
	})
}

func (v Value) sameReading(other *Value) bool {
	return v.Name == other.Name && v.Value == other.Value && v.Display == other.Display
}

func pair(before, after []Value) []Change {
	pairs, taken := make([]Change, len(after)), map[*Value]bool{}
	for i := range after {
		pairs[i].New = &after[i]
	}
	for _, identify := range []func(*Value) Value{
		func(v *Value) Value { return Value{Name: v.Name, ID: v.ID, Key: v.Key} },
		func(v *Value) Value { return Value{Name: v.Name, Key: v.Key} },
		func(v *Value) Value { return Value{ID: v.ID, Key: v.Key} },
	} {
		free := map[Value]*Value{}
		for i := range before {
			if old := &before[i]; !taken[old] {
				free[identify(old)] = old
			}
		}
		for i, c := range pairs {
			if old := free[identify(c.New)]; c.Old == nil && old != nil && !taken[old] {
				pairs[i].Old, taken[old] = old, true
			}
		}
	}
	for i := range before {
		if !taken[&before[i]] {
			pairs = append(pairs, Change{Old: &before[i]})
		}
	}
	return pairs
}

func (c Change) subject() *Value {
	if c.New != nil {
		return c.New
	}
	return c.Old
}

// Describe names what has changed, and says how.
func (c Change) Describe() (location, how string) {
	switch v := c.subject(); {
	case v.IsKey && c.Old == nil:
		return v.Table + "[" + v.Key + "]", "row added"
	case v.IsKey && c.New == nil:
		return v.Table + "[" + v.Key + "]", "row removed"
	case c.Old == nil:
		return v.Location(), "added: " + v.describe(false)
	case c.New == nil:
		return v.Location(), "removed; was " + v.describe(false)
	}
	displays := c.Old.Value == c.New.Value && c.Old.Display != c.New.Display
	how = c.Old.describe(displays) + " -> " + c.New.describe(displays)
	if c.Old.Name != c.New.Name {
		how += " (was named " + c.Old.Name + ")"
	}
	return c.New.Location(), how
}

func (v Value) describe(withDisplay bool) string {
	const limit = 60
	text := terminal.Shorten(Literal(v.Value), limit)
	if withDisplay {
		text += " shown as " + strconv.Quote(v.Display)
	}
	if v.Stale {
		text += " (stale)"
	}
	return text
}
