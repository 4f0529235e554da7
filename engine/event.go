package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

const (
	// maxDepth is how many events and chained triggers may be nested before linked logic counts as a loop.
	maxDepth = 100

	// Logic that sets itself off twice at each level would take for ever without getting that deep.
	// So there is also a limit to the steps below the depth that ordinary logic reaches.
	usualDepth   = 16
	maxDeepSteps = 10_000
)

// event is a change event.
type event struct {
	param    *protocols.Param
	given    value.Value // the value before any Sequence: what a setter copies
	row      *rowChange  // of a changed cell
	rejected bool        // it is part of a failed reply, which Extracts do not read
}

// assign stores a converted value in a scalar, or in the current row's cell, and runs its linked logic:
// always, or only if the value differs.
func (t *turn) assign(p *protocols.Param, v value.Value, always bool) error {
	return t.assignAt(p, v, always, time.Time{})
}

// assignAt is assign for a value that was measured at that time, unless it is zero.
func (t *turn) assignAt(p *protocols.Param, v value.Value, always bool, when time.Time) error {
	change, err := t.store(p, v, always, when)
	switch {
	case err != nil:
	case p.IsColumn():
		t.raiseTable(&change)
	case always || change.changed:
		t.raise(event{param: p, given: v})
	}
	return err
}

// store is assign without the linked logic. The change of a scalar has no table.
func (t *turn) store(p *protocols.Param, v value.Value, always bool, when time.Time) (tableChange, error) {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	t.e.deliverIfLarge()
	at, found := t.locate(p)
	if found && !when.IsZero() {
		defer t.backdate(when).endValue(at, v)
	}
	switch {
	case !found:
		return tableChange{}, fmt.Errorf("%w: table %s has no row %q", ErrNoRow, p.Table.Name, t.row.key)
	case p.IsColumn():
		return t.writeCell(at, v, always)
	}
	if err := t.e.admitValue(at, v); err != nil {
		return tableChange{}, err
	}
	s := at.slot()
	differs := t.write(at, s, v, false)
	return tableChange{changed: s.takeRerun() || differs}, nil
}

// raise runs a change event's linked logic to completion.
func (t *turn) raise(ev event) {
	p := ev.param
	if !t.e.program.param(p).logic || !t.deepen() {
		return
	}
	outer := t.trigger
	t.trigger = p
	t.fireAll(p.OnChange)
	if t.replying {
		t.fireAll(p.AfterResponse)
	}
	if p.DynamicIP != nil && !t.unwinding() {
		t.changeAddress(p)
	}
	if p.Setter && p.Twin != nil && !t.unwinding() {
		t.copyToTwin(p.Twin, ev.given)
	}
	if !ev.rejected {
		t.extract(p)
	}
	for _, q := range p.QActions {
		if !q.Row || p.Array == nil { // raiseTable has run those for each row
			t.startScript(q, ev.row)
		}
	}
	t.trigger = outer
	t.surface()
}

// copyToTwin does a setter's work. The value keeps its origin: it is the device's to confirm.
func (t *turn) copyToTwin(twin *protocols.Param, v value.Value) {
	v, outer := t.convert(twin, v), t.origin
	var at place
	var found bool
	t.e.locked(func() {
		at, found = t.locate(twin)
		if found && outer == 0 {
			if at.slot().origin != 0 {
				t.life.openWrites().readBacks.noteCopy(at, v, t.seq)
			}
			if t.origin = at.slot().origin; at.slot().value != v {
				t.e.runAgain(t.origin)
			}
		}
	})
	if found {
		t.check(t.assign(twin, v, false))
	}
	t.origin = outer
}

// raiseTable runs the linked logic of a write to a table: row by row that of the cells and the table's
// row QActions, and then, once, the table's own.
func (t *turn) raiseTable(change *tableChange) {
	outer := t.frame
	for i := range change.rows {
		row := &change.rows[i]
		t.row = rowContext{change.table, row.key}
		for _, column := range row.columns {
			t.raise(event{param: column, given: row.new[column.Column], row: row, rejected: change.rejected})
		}
		if change.changed && slices.ContainsFunc(change.table.QActions, isRowScript) && t.deepen() {
			t.trigger = change.table
			for _, q := range change.table.QActions {
				if q.Row {
					t.startScript(q, row)
				}
			}
			t.surface()
		}
	}
	t.frame = outer
	if change.changed {
		t.raise(event{param: change.table})
	}
}

func isRowScript(q *protocols.QAction) bool { return q.Row }

// deepen goes one level into linked logic, unless that is unwinding or has become a loop. True needs a surface.
func (t *turn) deepen() bool {
	if t.unwinding() {
		return false
	}
	if t.depth >= usualDepth {
		switch t.deepSteps++; {
		case t.depth == maxDepth:
			t.abandon(fmt.Sprintf("%d levels deep", maxDepth))
		case t.deepSteps > maxDeepSteps:
			t.abandon(fmt.Sprintf("after %d steps more than %d levels deep", maxDeepSteps, usualDepth))
		}
		if t.abandoned {
			return false
		}
	}
	t.depth++
	return true
}

// abandon cuts a loop: all the linked logic that it is part of unwinds.
func (t *turn) abandon(when string) {
	t.abandoned = true
	if t.trigger != nil {
		when += " at " + describe("parameter", &t.trigger.Item)
	}
	t.failLogic(CauseLoop, "linked logic was abandoned "+when+"; look for a set or trigger that leads back to itself")
}

func (t *turn) surface() {
	if t.depth--; t.depth == 0 {
		t.abandoned, t.deepSteps = false, 0
	}
}

func (t *turn) fireAll(triggers []*protocols.Trigger) {
	for _, trigger := range triggers {
		t.fire(trigger)
	}
}

func (t *turn) fire(trigger *protocols.Trigger) {
	if t.unwinding() || !trigger.Guard.Holds(t) {
		return
	}
	effects, note := trigger.Then, ""
	if !trigger.Condition.Holds(t) {
		effects, note = trigger.Else, "condition is false"
	}
	outer := t.seq
	t.seq = t.record(&stream.Entry{Type: stream.Trigger, ID: trigger.ID, Text: note})
	for _, effect := range effects {
		t.perform(effect)
	}
	t.seq = outer
}

// perform runs an action, or fires a trigger as one more link of a chain.
func (t *turn) perform(effect protocols.Effect) {
	if effect.Action != nil {
		t.act(effect.Action)
	} else if t.deepen() {
		t.fire(effect.Trigger)
		t.surface()
	}
}
