package engine

import (
	"slices"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// planComputed notes a table's concatenations. Scripts must ask the engine after each write that may change one,
// and to hear that a computed column takes no sets.
func (p *program) planComputed(table *protocols.Param) {
	plan := p.param(table)
	for _, column := range table.Array.Columns {
		if column.Computed == nil {
			continue
		}
		p.param(column).linked = true
		if column.ShowsKey {
			continue
		}
		plan.linked, plan.concatenations = true, append(plan.concatenations, column)
		for _, part := range templateParams(nil, column.Computed) {
			p.param(part).linked = true
		}
	}
}

// The methods below are called with the mutex held.

// concatenation returns the value of such a column in a row: empty while all its parts are.
func (e *Element) concatenation(at place) value.Value {
	cells := &logicRow{e, at.row}
	if !slices.ContainsFunc(at.param.Computed, func(part protocols.Part) bool { return part.Param != nil && !cells.Value(part.Param).IsEmpty() }) {
		return value.Value{}
	}
	return value.Text(at.param.Computed.Render(cells, nil))
}

// concatenate brings a row's concatenations up to date, and appends those that have a change event to raise.
// Each has the origin of its first part, whoever has written the others.
func (t *turn) concatenate(table *protocols.Param, r *row, events []*protocols.Param) []*protocols.Param {
	outer := t.origin
	for _, column := range t.e.program.param(table).concatenations {
		at := place{column, r}
		t.origin = r.cells[column.Computed[0].Param.Column].origin
		if t.write(at, at.slot(), t.e.concatenation(at), true) && t.e.program.param(column).logic {
			events = append(events, column)
		}
	}
	t.origin = outer
	return events
}
