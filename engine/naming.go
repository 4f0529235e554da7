package engine

import "github.com/pollux-engine/pollux/protocols"

// DisplayKeyOf returns the display key of the row that a change is in, masked, or "" if its table has no naming or
// the row is gone. It is for an Observer, during Changed. A row's watched cells are reported again when this changes.
func (e *Element) DisplayKeyOf(c *Change) string {
	if !e.has(c.Param) || !c.Param.IsColumn() || c.Param.Table.Array.Naming == nil {
		return ""
	}
	r := e.table(c.Param.Table).byKey[c.Key]
	if r == nil {
		return ""
	}
	return Row{e, c.Param.Table, r}.DisplayKey()
}

// postRenamed reports the watched cells of the rows whose display keys hold a value that has changed.
// The mutex is held.
func (t *turn) postRenamed(table *protocols.Param, part place) {
	if !t.e.watches(table) {
		return
	}
	rows := []*row{part.row}
	if part.param.Table != table || !part.param.IsColumn() {
		rows = t.e.table(table).ordered()
	}
	for _, r := range rows {
		for i, column := range table.Array.Columns {
			s := &r.cells[i]
			justPosted := s.seq == t.seq && s.changedAt == t.now.UnixNano()
			if t.e.watches(column) && !justPosted && !s.shown().IsEmpty() {
				t.e.post(place{column, r}, t.now)
			}
		}
	}
}
