package values

import (
	"slices"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// concatenation returns the value of such a column in a row: empty while all its parts are.
func (s *Store) concatenation(at location) value.Value {
	cells := &logicRow{s, at.row}
	if !slices.ContainsFunc(at.param.Computed, func(part protocols.Part) bool { return part.Param != nil && !cells.Value(part.Param).IsEmpty() }) {
		return value.Value{}
	}
	return value.Text(at.param.Computed.Render(cells, nil))
}

// concatenate brings a row's concatenations up to date, and appends those that have a change event to raise.
// Each has the origin of its first part, whoever has written the others.
func (w Writer) concatenate(table *protocols.Param, r *row, events []*protocols.Param) []*protocols.Param {
	s, outer := w.store, w.Origin
	for _, column := range s.planOf(table).Concatenations {
		at := location{column, r}
		w.Origin = r.cells[column.Computed[0].Param.Column].origin
		if w.write(at, at.cell(), s.concatenation(at), true) && s.planOf(column).Logic {
			events = append(events, column)
		}
	}
	w.Origin = outer
	return events
}
