package engine

import (
	"cmp"
	"fmt"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/decimal"
	"github.com/pollux-engine/pollux/protocols/value"
)

func (t *turn) act(a *protocols.Action) {
	if t.unwinding() {
		return
	}
	if !a.Condition.Holds(t) {
		t.record(&stream.Entry{Type: stream.Action, ID: a.ID, Text: string(a.Type) + ": condition is false"})
		return
	}
	start, s := t.now, t.open(&stream.Entry{Type: stream.Action, ID: a.ID, Text: string(a.Type)})
	for _, p := range a.Params {
		if !t.unwinding() {
			t.actOnParam(a, p)
		}
	}
	for _, g := range a.Groups {
		t.enqueue(g, a.Type)
	}
	for _, timer := range a.Timers {
		t.actOnTimer(a, &t.life.timers[timer.Index])
	}
	switch a.Type {
	case protocols.Sleep:
		t.response.Release() // other elements on the port need not wait for this one's pause
		t.sleep(time.Duration(a.Value.Float64() * float64(time.Millisecond)))
	case protocols.StopCurrentGroup:
		t.stopCurrentGroup()
	}
	t.close(&s, 0, t.since(start))
}

func (t *turn) actOnParam(a *protocols.Action, p *protocols.Param) {
	switch a.Type {
	case protocols.Copy, protocols.CopyReverse, protocols.Append, protocols.AppendData:
		t.transfer(a, p)
	case protocols.ReplaceData:
		t.replaceData(a.Replacement, p)
	case protocols.Aggregate:
		t.aggregate(a)
	case protocols.SetInfo:
		t.setInfo(a.Info, p)
	case protocols.Increment:
		t.compute(p, decimal.Add(cmp.Or(t.number(p), value.Int(0)), t.operand(a)))
	case protocols.Multiply:
		t.compute(p, decimal.Mul(t.number(p), t.operand(a)))
	case protocols.Pow:
		t.compute(p, value.Pow(t.number(p), t.operand(a)))
	case protocols.Clear:
		t.blank(p, cleared)
	case protocols.ClearOnDisplay:
		t.blank(p, hidden)
	case protocols.RunActions:
		outer := t.trigger
		t.trigger = p
		for _, q := range p.QActions {
			t.startScript(q, nil)
		}
		t.trigger = outer
	case protocols.Go:
		t.reenter(p)
	case protocols.Save:
		t.saveNow(p)
	}
}

// reenter raises a change event for the value that p has. A setter copies what the user gave, not what a Sequence made of it.
func (t *turn) reenter(p *protocols.Param) {
	v := t.Value(p)
	var last scaledSet
	var scaled bool
	t.e.locked(func() { last, scaled = t.life.scaled[p] })
	switch {
	case p.Array != nil:
		t.raise(event{param: p})
	case scaled && last.stored == v:
		t.e.locked(func() { _ = t.writeScalar(p, v, true) }) // the same value, so that a group that it queues remembers it
		t.raise(event{param: p, given: last.given})
	default:
		t.check(t.assign(p, v, true))
	}
}

func (t *turn) number(p *protocols.Param) value.Value {
	v, _ := t.recalled(p).ToNumber()
	return v
}

func (t *turn) operand(a *protocols.Action) value.Value {
	if a.Source != nil {
		return t.number(a.Source)
	}
	return a.Value
}

// compute stores the result of arithmetic. It is the element's own value, so no failed poll makes it stale.
func (t *turn) compute(p *protocols.Param, v value.Value) {
	outer := t.origin
	t.origin = 0
	t.check(t.assign(p, t.convert(p, v), false))
	t.origin = outer
}

// transfer copies or appends. The result is as stale as the reply being read, or else as its source.
func (t *turn) transfer(a *protocols.Action, p *protocols.Param) {
	source, v := a.Source, a.Value
	if source == nil && v.IsEmpty() {
		source = t.trigger
	}
	outer := t.origin
	t.e.locked(func() {
		if t.origin = t.e.origins.below(outer, t.trigger, byAction); outer == 0 && source != nil {
			if at, found := t.locate(source); found {
				t.origin = at.slot().origin
			}
		}
	})
	if source != nil {
		v = t.recalled(source)
	}
	switch a.Type {
	case protocols.Copy:
		t.check(t.assign(p, t.convert(p, v), false))
	case protocols.CopyReverse:
		t.check(t.assign(p, t.convert(p, reversed(v)), false))
	default:
		t.append(p, v)
	}
	t.origin = outer
}

// maxAppended bounds text that actions build up, which nothing else does if a protocol never clears it.
const maxAppended = 32 << 20

func (t *turn) append(p *protocols.Param, v value.Value) {
	head, tail := t.Value(p).String(), v.String()
	if len(head)+len(tail) > maxAppended {
		t.failLogic(CauseTooLarge, fmt.Sprintf("nothing was appended to %s: it would grow beyond %d MiB", describe("parameter", &p.Item), maxAppended>>20))
		return
	}
	t.check(t.assign(p, t.convert(p, value.Text(head+tail)), false))
}

// blank empties a value for logic or for users, or removes a table's rows. It raises no event.
func (t *turn) blank(p *protocols.Param, flag slotFlags) {
	e := t.e
	e.mu.Lock()
	defer e.mu.Unlock()
	if p.Array != nil {
		outer := t.origin
		t.origin = 0 // so that an identical reply fills it again
		e.table(p).mark++
		t.keepOnly(&tableChange{table: p}, nil)
		t.origin = outer
		return
	}
	at, found := t.locate(p)
	if !found {
		return
	}
	s := at.slot()
	visible := flag == hidden && !s.shown().IsEmpty()
	if !s.has(flag) && !s.value.IsEmpty() {
		t.overwrite(s.origin)
	}
	s.flags |= flag
	if p.IsColumn() {
		e.table(p.Table).version++
	}
	if visible {
		t.announce(at, s)
	}
	if flag == cleared && e.program.param(p).saved {
		t.save(at, s, false)
	}
	if flag == cleared && t.cause != nil {
		t.remember(at, value.Value{})
	}
}

func (t *turn) saveNow(p *protocols.Param) {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	t.saves = true
	if plan := t.e.program.param(p); plan.saveAction {
		at := place{p, &t.e.scalars}
		t.e.snapshot(p, at.slot().current())
		t.e.markUnsaved(at)
	}
}

// stopCurrentGroup ends the turn's own group after its current item or, from outside a group, the main queue's.
func (t *turn) stopCurrentGroup() {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	if run := cmp.Or(t.run, t.life.queues[0].current); run != nil {
		run.stopped = true
	}
}
