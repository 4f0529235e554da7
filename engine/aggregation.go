package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pollux-engine/pollux/engine/internal/aggregate"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// The values of an aggregate action's status parameter.
const (
	aggregateDone = iota
	aggregateBusy
	aggregateFailed
)

// aggregate runs an aggregate action. All its results are stored before any of their logic runs.
func (t *turn) aggregate(action *protocols.Action) {
	a, outer := action.Aggregation, t.frame
	t.setStatus(a, aggregateBusy)
	run := aggregation{Aggregation: a, t: t}
	var err error
	t.walk = walk{} // the rows that it adds are not a loop's
	t.e.locked(func() { err = run.update() })
	if t.walk = outer.walk; outer.origin != 0 {
		t.origin = outer.origin
	}
	status := int64(aggregateDone)
	if err != nil {
		status = aggregateFailed
		t.failLogic(causeOf(err, CauseScript), describe("action", &action.Item)+": "+err.Error())
	}
	for _, p := range run.changed {
		t.raise(event{param: p, given: t.Value(p)})
	}
	t.raiseTable(&run.change)
	t.frame = outer
	t.setStatus(a, status)
}

func (t *turn) setStatus(a *protocols.Aggregation, status int64) {
	if a.Status != nil {
		t.compute(a.Status, value.Int(status))
	}
}

// aggregation is one run of an aggregate action. Its methods are called with the mutex held.
type aggregation struct {
	*protocols.Aggregation
	t      *turn
	groups *aggregate.Groups

	changed []*protocols.Param // the scalars with a change event to raise
	change  tableChange
}

// aggregateState is all that an aggregate action reads and writes, in a form that is quick to compare.
type aggregateState struct {
	input, output uint64 // the tables' versions
	scalars       []value.Value
}

// update does nothing while all is as the last run left it. A trigger on a column runs the action for each cell
// that a reply has changed, which would otherwise take time in the square of the rows.
func (a *aggregation) update() error {
	e := a.t.e
	tb := e.table(a.Column.Table)
	if !tb.filled && tb.nextOrder == 0 {
		return nil // nothing is known of its rows yet, not even that it has none
	}
	inputs := a.Inputs()
	last, ran := e.origins.aggregated[a.Aggregation]
	if now := a.state(inputs); ran && last.input == now.input && last.output == now.output && slices.Equal(last.scalars, now.scalars) {
		return nil
	}
	if e.origins.aggregated == nil {
		e.origins.aggregated, e.origins.derivations = map[*protocols.Aggregation]aggregateState{}, map[*protocols.Param]*derivation{}
	}
	err := a.store(a.scan(inputs))
	if delete(e.origins.aggregated, a.Aggregation); err == nil {
		e.origins.aggregated[a.Aggregation] = a.state(inputs)
	}
	return err
}

func (a *aggregation) state(inputs []*protocols.Param) aggregateState {
	e := a.t.e
	s := aggregateState{input: e.table(a.Column.Table).version}
	for _, p := range inputs {
		if !p.IsColumn() {
			s.scalars = append(s.scalars, e.scalars.cells[p.Index].current())
		}
	}
	for _, result := range a.Results {
		if p := result.Param; p.IsColumn() {
			s.output = e.table(p.Table).version
		} else {
			s.scalars = append(s.scalars, e.scalars.cells[p.Index].current(), e.scalars.cells[p.Index].shown())
		}
	}
	return s
}

// scan sorts the rows into groups, and returns what those depend on. A row that does not count is among that too:
// what is known of it may be out of date.
func (a *aggregation) scan(inputs []*protocols.Param) *derivation {
	e, shape := a.t.e, a.Column.Table.Array
	tb, cells := e.table(a.Column.Table), &logicRow{e: e}
	d := &derivation{seq: a.t.seq, shared: sources{}.with(source{origin: tb.origin}), byKey: map[string]sources{}}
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
		*list = e.addSources(*list, place{shape.Columns[shape.Key], cells.row})
		for _, p := range inputs {
			*list = e.addSources(*list, e.placeBeside(p, cells.row))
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
	t, e, tb := a.t, a.t.e, a.t.e.table(a.Column.Table)
	t.origin = tb.origin
	if rows := tb.ordered(); len(rows) > 0 {
		t.origin = cmp.Or(rows[0].cells[a.Column.Column].origin, tb.origin)
	}
	old := e.origins.derivations[a.Results[0].Param]
	if old != nil && (!slices.Equal(old.shared, d.shared) || !maps.EqualFunc(old.byKey, d.byKey, slices.Equal)) {
		e.origins.flipped = true // a result may be the same, and no longer stale
	}
	for _, result := range a.Results {
		e.origins.derivations[result.Param] = d
	}
	if a.GroupBy != nil {
		return a.storeRows()
	}
	a.groups.Results(a.groups.All[0], func(p *protocols.Param, v value.Value) {
		if at := (place{p, &e.scalars}); t.write(at, at.slot(), v, true) {
			a.changed = append(a.changed, p)
		}
	})
	return nil
}

// storeRows writes to every row of the results' table, and adds rows for new groups unless an Extract lists its rows.
func (a *aggregation) storeRows() error {
	t, table := a.t, a.Results[0].Param.Table
	tb, shape := t.e.table(table), table.Array
	cells := make([]value.Value, len(shape.Columns))
	cellsOf := func(group *aggregate.Group) []value.Value {
		for i := range cells {
			cells[i] = value.Keep()
		}
		a.groups.Results(group, func(p *protocols.Param, v value.Value) { cells[p.Column] = v })
		return cells
	}
	a.change.table = table
	for _, r := range tb.ordered() {
		t.writeRow(&a.change, r, cellsOf(a.groups.Get(r.key)), false, t.now)
	}
	added := fill{table: table}
	var ambiguous error
	for _, group := range a.groups.All {
		key, _ := shape.Columns[shape.Key].Convert(value.Text(group.Key))
		if group.Ambiguous && ambiguous == nil {
			ambiguous = fmt.Errorf("the values of two groups make the same key, %s, so it has no result", t.quote(shape.Columns[shape.Key], key))
		}
		if table.Extract == nil && tb.byKey[group.Key] == nil && a.groups.NeedsRow(group) {
			cellsOf(group)[shape.Key] = key
			added.cells = append(added.cells, cells...)
		}
	}
	change, err := t.writeRows(added)
	a.change.changed, a.change.rows = a.change.changed || change.changed, append(a.change.rows, change.rows...)
	if err == nil && table.Extract == nil {
		tb.origin = t.e.table(a.Column.Table).origin
		t.noteFilled(table)
	}
	return cmp.Or(err, ambiguous)
}
