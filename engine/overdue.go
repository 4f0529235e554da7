package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// pollClock follows the exchanges that an element's timers poll, so that one which is held up makes its values stale.
// A poll that is on time costs two stores, and no timer: the next run of its own timer notices that it is late.
// The element's mutex guards it.
type pollClock struct {
	life     *life
	all      []poll  // by the exchange's number
	indirect bool    // some have a queuedBy
	reviewAt instant // when staleness is next reviewed; never while all is well
}

// poll is the state of one exchange.
type poll struct {
	dueAt, overdueAt instant // of the oldest run that has not ended; overdueAt is never without one

	// Of an exchange that is in no timer's group, but in one that a timer's logic has queued:
	queuedBy poller
	queuedIn *protocols.Group
}

func (p *pollClock) init(l *life) {
	p.life, p.all = l, make([]poll, l.e.program.exchanges)
	p.cancelAll()
}

func (p *pollClock) plan() *polling { return &p.life.e.program.polling }

// cancelAll stops every clock, as a pause does.
func (p *pollClock) cancelAll() {
	for x := range p.all {
		p.all[x].overdueAt = never
	}
	p.reviewAt = never
}

// eachOf visits the exchanges that a timer polls.
func (p *pollClock) eachOf(tm *protocols.Timer, visit func(x int)) {
	for _, g := range tm.Groups {
		for _, x := range p.plan().byGroup[g.Index] {
			visit(x)
		}
	}
	for x := 0; p.indirect && x < len(p.all); x++ {
		if p.all[x].queuedBy.timer == tm {
			visit(x)
		}
	}
}

// timerDue starts the clocks of a timer's exchanges. The caller rebooks.
func (p *pollClock) timerDue(tm *protocols.Timer, at instant) {
	if tm.Condition.Holds(storedValues{p.life.e}) {
		p.eachOf(tm, func(x int) { p.expect(x, tm, at) })
	}
}

// cancel stops the clocks that a timer has started since some time.
func (p *pollClock) cancel(tm *protocols.Timer, since instant) {
	p.eachOf(tm, func(x int) {
		if p.all[x].dueAt >= since {
			p.all[x].overdueAt = never
		}
	})
}

// queued starts the clocks of a group that a timer's logic has queued.
func (p *pollClock) queued(g *protocols.Group, by poller, now time.Time) {
	for _, x := range p.plan().byGroup[g.Index] {
		if len(p.plan().exchanges[x].pollers) == 0 {
			p.all[x].queuedBy, p.all[x].queuedIn, p.indirect = by, g, true
			p.expect(x, by.timer, p.life.e.engine.scheduler.instantOf(now))
		}
	}
}

func (p *pollClock) expect(x int, tm *protocols.Timer, at instant) {
	state := &p.all[x]
	late := state.overdueAt != never
	if limit := at.add(max(p.life.e.elementTimeout, 2*tm.Period) + p.plan().pauses[tm.Index]); limit < state.overdueAt {
		state.dueAt, state.overdueAt = at, limit
	}
	// A loop timer that is held up has no next run that could notice.
	if (late || tm.Period == 0) && state.overdueAt > at {
		p.reviewAt = min(p.reviewAt, state.overdueAt)
	}
}

// ended notes that an exchange has been sent, for all its rows, or that its turn has passed.
func (p *pollClock) ended(x int, now time.Time) {
	e := p.life.e
	p.all[x].overdueAt = never
	if times := &e.origins.times[x]; times.overdueBefore != 0 {
		times.overdueBefore, e.origins.flipped = 0, true
	}
	for _, by := range p.plan().exchanges[x].pollers {
		if by.timer.Period == 0 { // it is due again at once, whatever the rest of its round waits for
			p.expect(x, by.timer, e.engine.scheduler.instantOf(now))
		}
	}
}

// groupEnded stops the clocks of the exchanges that a group, which began at start, has passed over or has not queued.
func (p *pollClock) groupEnded(g *protocols.Group, start, now time.Time) {
	for _, x := range p.plan().byGroup[g.Index] {
		p.passOver(x, start, now)
	}
	p.passOverUnqueued(func(by poller) bool { return by.group == g }, start, now)
}

// timerEnded is groupEnded for a timer's own logic.
func (p *pollClock) timerEnded(tm *protocols.Timer, now time.Time) {
	p.passOverUnqueued(func(by poller) bool { return by.timer == tm && by.group == nil }, now, now)
}

func (p *pollClock) passOverUnqueued(isBehind func(poller) bool, start, now time.Time) {
	for x := 0; p.indirect && x < len(p.all); x++ {
		if g := p.all[x].queuedIn; g != nil && isBehind(p.all[x].queuedBy) && !p.life.queueOf(g).hasWork(g) {
			p.passOver(x, start, now)
		}
	}
}

func (p *pollClock) passOver(x int, start, now time.Time) {
	if state := &p.all[x]; state.overdueAt == never || state.dueAt > p.life.e.engine.scheduler.instantOf(start) {
		return
	}
	if p.all[x].overdueAt = never; p.isPolled(x) { // else what is overdue stays so until it is read
		p.ended(x, now)
	}
}

// hasWork reports whether a group is running or waiting, for any row.
func (q *queue) hasWork(g *protocols.Group) bool {
	return q.current != nil && q.current.group == g || q.first(func(w *waiting) bool { return w.group == g }) >= 0
}

// isPolled reports whether a running timer polls an exchange, and the conditions on the way hold.
func (p *pollClock) isPolled(x int) bool {
	l, values := p.life, storedValues{p.life.e}
	polls := func(by poller) bool {
		return l.timers[by.timer.Index].on && by.timer.Condition.Holds(values) && (by.group == nil || by.group.Condition.Holds(values))
	}
	if state := &p.all[x]; state.queuedIn != nil {
		return polls(state.queuedBy) && state.queuedIn.Condition.Holds(values)
	}
	return slices.ContainsFunc(p.plan().exchanges[x].pollers, polls)
}

// storedValues lets a condition be evaluated with the mutex held, and without the entry point.
type storedValues struct{ e *Element }

func (s storedValues) Value(p *protocols.Param) value.Value {
	switch p.Type {
	case protocols.Username:
		return optionalText(s.e.own.username)
	case protocols.Password:
		return optionalText(s.e.own.password)
	}
	return s.e.scalars.cells[p.Index].current()
}

// markOverdue makes the values of the exchanges that are too late stale. It reports whether there are new ones.
func (p *pollClock) markOverdue(now time.Time, at instant) (marked bool) {
	e := p.life.e
	for x := range p.all {
		state, exchange, times := &p.all[x], &p.plan().exchanges[x], &e.origins.times[x]
		switch {
		case state.overdueAt > at:
		case !p.isPolled(x):
			state.overdueAt = never
		case times.overdueBefore == 0, len(times.rows) > 0: // rows fall behind one by one
			times.overdueBefore = now.UnixNano() - int64(state.overdueAt-state.dueAt)
			e.claimUnread(e.root(exchange.session, exchange.Exchange))
			p.life.staleness.noteFault(x)
			marked = true
		}
	}
	return marked
}

// nextOverdue returns when the first poll that has not ended will be too late.
func (p *pollClock) nextOverdue(at instant) instant {
	next := never
	for x := range p.all {
		if limit := p.all[x].overdueAt; limit > at {
			next = min(next, limit)
		}
	}
	return next
}

// reportOverdue puts in the stream what holds an exchange up, below the event that has queued it.
func (p *pollClock) reportOverdue(x int) *Failure {
	l, exchange := p.life, &p.plan().exchanges[x]
	g := p.all[x].queuedIn
	if g == nil {
		g = exchange.pollers[0].group
	}
	q, entry := l.queueOf(g), &l.entries[g.Connection]
	why := "it has not been sent"
	switch {
	case entry.held && entry.holder.item != nil:
		why = "it waits for the logic of " + describe(entry.holder.kind, entry.holder.item) + ", or for a script worker"
	case q.current != nil && q.current.group == g:
		why = describeGroup(g) + " is still waiting for the device or its port"
	case q.current != nil:
		why = "its queue is busy with " + describeGroup(q.current.group)
	}
	var parent stream.Seq
	if i := q.first(func(w *waiting) bool { return w.group == g }); i >= 0 {
		parent = q.waiting[i].parent
	}
	message := fmt.Sprintf("%s is overdue: %s", describe("session", &exchange.session.Item), why)
	return &Failure{Cause: CauseOverdue, Message: message, Seq: l.e.journal.Add(&stream.Entry{Type: stream.Log, Parent: parent, Text: message})}
}
