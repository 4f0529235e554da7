package values

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pollux-engine/pollux/engine/internal/aggregate"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Aggregate runs an aggregate action, and stores all its results. It returns the scalars with a change event to raise, and
// the change to the results' table. It leaves the results' origin as the current one.
func (w Writer) Aggregate(a *protocols.Aggregation) ([]*protocols.Param, TableChange, error) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	run := aggregation{Aggregation: a, writer: w}
	err := run.update()
	return run.changed, run.change, err
}

// aggregation is one run of an aggregate action.
type aggregation struct {
	*protocols.Aggregation
	writer Writer
	groups *aggregate.Groups

	changed []*protocols.Param // the scalars with a change event to raise
	change  TableChange
}

// aggregateState is all that an aggregate action reads and writes, in a form that is quick to compare.
type aggregateState struct {
	input, output uint64 // the tables' versions
	scalars       []value.Value
}

// update does nothing while all is as the last run left it. A trigger on a column runs the action for each cell
// that a reply has changed, which would otherwise take time in the square of the rows.
func (a *aggregation) update() error {
	s := a.writer.store
	tb := s.table(a.Column.Table)
	if !tb.filled && tb.nextOrder == 0 {
		return nil // nothing is known of its rows yet, not even that it has none
	}
	inputs := a.Inputs()
	last, ran := s.origins.aggregated[a.Aggregation]
	if now := a.state(inputs); ran && last.input == now.input && last.output == now.output && slices.Equal(last.scalars, now.scalars) {
		return nil
	}
	if s.origins.aggregated == nil {
		s.origins.aggregated, s.origins.derivations = map[*protocols.Aggregation]aggregateState{}, map[*protocols.Param]*derivation{}
	}
	err := a.store(a.scan(inputs))
	delete(s.origins.aggregated, a.Aggregation)
	if err == nil {
		s.origins.aggregated[a.Aggregation] = a.state(inputs)
	}
	return err
}

func (a *aggregation) state(inputs []*protocols.Param) aggregateState {
	s := a.writer.store
	state := aggregateState{input: s.table(a.Column.Table).version}
	for _, p := range inputs {
		if !p.IsColumn() {
			state.scalars = append(state.scalars, s.scalars.cells[p.Index].current())
		}
	}
	for _, result := range a.Results {
		if p := result.Param; p.IsColumn() {
			state.output = s.table(p.Table).version
		} else {
			state.scalars = append(state.scalars, s.scalars.cells[p.Index].current(), s.scalars.cells[p.Index].shown())
		}
	}
	return state
}

// scan sorts the rows into groups, and returns what those depend on. A row that does not count is among that too:
// what is known of it may be out of date.
func (a *aggregation) scan(inputs []*protocols.Param) *derivation {
	s, shape := a.writer.store, a.Column.Table.Array
	tb, cells := s.table(a.Column.Table), &logicRow{store: s}
	d := &derivation{seq: a.writer.Seq, shared: sources{}.with(source{origin: tb.origin}), byKey: map[string]sources{}}
	a.groups = aggregate.NewGroups(a.Aggregation)
	var byGroup []sources
	for _, cells.row = range tb.ordered() {
		list := &d.shared // a row without a group may yet belong to any
		if group := a.groups.Add(cells); group != nil {
			if group.Index == len(byGroup) {
				byGroup = append(byGroup, nil)
			}
			list = &byGroup[group.Index]
		}
		*list = list.withValue(s, location{shape.Columns[shape.Key], cells.row})
		for _, p := range inputs {
			*list = list.withValue(s, s.beside(p, cells.row))
		}
	}
	d.shared = d.shared.compact()
	for i, list := range byGroup {
		d.byKey[a.groups.All[i].Key] = list.compact()
	}
	return d
}

// store writes the results. They take the origin of the rows, for their time of reading and for a restart.
func (a *aggregation) store(d *derivation) error {
	w, s, tb := a.writer, a.writer.store, a.writer.store.table(a.Column.Table)
	w.Origin = tb.origin
	if rows := tb.ordered(); len(rows) > 0 {
		w.Origin = cmp.Or(rows[0].cells[a.Column.Column].origin, tb.origin)
	}
	old := s.origins.derivations[a.Results[0].Param]
	if old != nil && (!slices.Equal(old.shared, d.shared) || !maps.EqualFunc(old.byKey, d.byKey, slices.Equal)) {
		s.origins.flipped = true // a result may be the same, and no longer stale
	}
	for _, result := range a.Results {
		s.origins.derivations[result.Param] = d
	}
	if a.GroupBy != nil {
		return a.storeRows()
	}
	a.groups.Results(a.groups.All[0], func(p *protocols.Param, v value.Value) {
		if at := s.scalar(p); w.write(at, at.cell(), v, true) {
			a.changed = append(a.changed, p)
		}
	})
	return nil
}

// storeRows writes to every row of the results' table, and adds rows for new groups unless an Extract lists its rows.
func (a *aggregation) storeRows() error {
	w, table := a.writer, a.Results[0].Param.Table
	tb, shape := w.store.table(table), table.Array
	cells := make([]value.Value, len(shape.Columns))
	cellsOf := func(group *aggregate.Group) []value.Value {
		for i := range cells {
			cells[i] = value.Keep()
		}
		a.groups.Results(group, func(p *protocols.Param, v value.Value) { cells[p.Column] = v })
		return cells
	}
	a.change.Table = table
	rw := w.rowsOf(&a.change)
	for _, r := range tb.ordered() {
		rw.write(r, cellsOf(a.groups.Get(r.key)), nil, false, w.Now)
	}
	added := fill{table: table}
	var ambiguous error
	for _, group := range a.groups.All {
		key, _ := shape.Columns[shape.Key].Convert(value.Text(group.Key))
		if group.Ambiguous && ambiguous == nil {
			ambiguous = fmt.Errorf("the values of two groups make the same key, %s, so it has no result", w.store.Quote(shape.Columns[shape.Key], key))
		}
		if table.Extract == nil && tb.byKey[group.Key] == nil && a.groups.NeedsRow(group) {
			cellsOf(group)[shape.Key] = key
			added.cells = append(added.cells, cells...)
		}
	}
	change, err := w.writeRows(added)
	a.change.Changed, a.change.Rows = a.change.Changed || change.Changed, append(a.change.Rows, change.Rows...)
	if err == nil && table.Extract == nil {
		tb.origin = w.store.table(a.Column.Table).origin
		rw.noteFilled()
	}
	return cmp.Or(err, ambiguous)
}
