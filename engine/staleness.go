package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/protocols"
)

// StaleObserver is an Observer that also wants to know when an element goes on without some of its readings.
// It is called as an Observer is.
type StaleObserver interface {
	// StaleChanged reports the failure behind values that have been stale for the element's timeout, and again
	// when it is another. It reports nil when there are no such values any more, and once after each start, when
	// every poll has shown that there are none.
	//
	// Only values that a running timer polls count, and none of an exchange with ignoreTimeout. A pause or
	// a timeout ends what was reported without a call, and the time counts anew after it.
	StaleChanged(e *Element, why *Failure)
}

// staleness decides when values have been stale for too long. It does nothing while all is well.
// The element's mutex guards it.
type staleness struct {
	faults  map[int]*fault     // by the exchange's number
	awaited []*protocols.Group // those that must still run before a start can be called good
	decided bool               // the observer has been told something since the start
	told    *Failure           // what it believes
	toldOf  int                // the exchange that this is about
	failing bool               // the last review found stale values, whether they counted or not
	changed bool               // a review is needed when the current linked logic ends
}

// fault is what has last been wrong with one exchange's values.
type fault struct {
	since                   instant // they have been stale, and have counted; never if they do not
	session, logic, overdue *Failure
}

// recheck is the longest time between two reviews while values are stale. Conditions may have changed meanwhile.
const recheck = time.Second

// The methods below are called with the mutex held.

// noteFault returns the fault of an exchange that has met one.
func (s *staleness) noteFault(x int) *fault {
	s.changed = s.changed || !s.failing
	f := s.faults[x]
	if f == nil {
		if s.faults == nil {
			s.faults = map[int]*fault{}
		}
		f = &fault{since: never}
		s.faults[x] = f
	}
	return f
}

// await puts off calling the start good until these groups have run.
func (s *staleness) await(groups ...*protocols.Group) {
	for _, g := range groups {
		if !s.decided && !g.Immediate && !slices.Contains(s.awaited, g) {
			s.awaited = append(s.awaited, g)
		}
	}
}

// stopAwaiting is for groups that have run, or are not going to.
func (s *staleness) stopAwaiting(groups ...*protocols.Group) {
	if !s.decided {
		s.awaited = slices.DeleteFunc(s.awaited, func(g *protocols.Group) bool { return slices.Contains(groups, g) })
		s.changed = true
	}
}

// noteAnswered is for a success that ends the threat of a timeout. The first one of a start may also end
// a timeout from before it, in favour of which the observer has passed over what it was told.
func (s *staleness) noteAnswered(first bool) {
	if s.changed = len(s.faults) > 0 || s.changed; first {
		s.toldOf = -1
	}
}

// restart is for a pause or a timeout, which takes the place of what the observer was told.
func (s *staleness) restart() {
	s.decided, s.awaited, s.told = true, nil, nil
	for _, f := range s.faults {
		f.since = never
	}
}

// checkStaleness is the review that the scheduler has woken the element for. Logic may be under way,
// and what that has changed stays in the outbox until it ends.
func (l *life) checkStaleness(now time.Time, at instant) {
	e := l.e
	if l.clock.markOverdue(now, at) {
		pending := e.outbox
		e.outbox = nil
		e.version.Add(1)
		e.deliverFlipped()
		e.outbox = pending
	}
	l.clock.reviewAt = l.clock.nextOverdue(at)
	l.reviewStaleness()
}

// reviewStaleness tells the observer what has become of stale values, and plans the next review.
func (l *life) reviewStaleness() {
	s := &l.staleness
	s.changed, s.failing = false, false
	if !l.ready || l.stopping || l.paused || l.timedOut {
		return
	}
	at := l.e.engine.scheduler.now()
	oldest, since := 0, never
	for x := range l.clock.all {
		if from := l.staleSince(x, at); from < since {
			oldest, since = x, from
		}
	}
	switch {
	case since == never && len(s.awaited) == 0, s.told != nil && since > at.add(-l.e.elementTimeout):
		l.tellStale(0, nil)
	case since > at.add(-l.e.elementTimeout):
	case l.timeoutAt == never || s.told != nil: // else the timeout may be about to say it better
		l.tellStale(oldest, l.whyStale(oldest))
	}
	if s.failing {
		step := instant(min(recheck, l.e.elementTimeout))
		next := at - at%step + step // elements share these wake-ups
		if since != never && since.add(l.e.elementTimeout) > at {
			next = min(next, since.add(l.e.elementTimeout))
		}
		l.clock.reviewAt = min(l.clock.reviewAt, next)
	}
	l.rebook()
}

// staleSince returns since when an exchange's values have been stale and have counted, or never.
func (l *life) staleSince(x int, at instant) instant {
	e, f, exchange := l.e, l.staleness.faults[x], &l.clock.plan().exchanges[x]
	if f == nil || exchange.IgnoreTimeout || len(exchange.pollers) == 0 && l.clock.all[x].queuedIn == nil {
		return never
	}
	id, late := e.origins.roots[x], e.origins.times[x].overdueBefore != 0
	if !late {
		f.overdue = nil
	}
	// A root has also failed while it has restored values, and is yet to be polled.
	whole := (late || e.origins.at(id).failed && f.session != nil) && l.hasValues(x)
	unread := !e.origins.times[x].excused && e.origins.hasFailedLogic(id, nil)
	rows := l.rowsFailedAt(x)
	l.staleness.failing = l.staleness.failing || whole || unread || rows != never
	whole = whole || unread && e.origins.hasFailedLogic(id, l.isOff)
	switch {
	case !whole && rows == never || !l.clock.isPolled(x):
		f.since = never
	case whole:
		f.since = min(f.since, at)
	default:
		f.since = max(min(f.since, at), rows)
	}
	return f.since
}

// isOff reports whether a reader is a QAction whose condition is false. Nothing but that can give it a good run again.
func (l *life) isOff(r reader) bool {
	if r < 0 {
		return false
	}
	q := l.e.protocol.QActions[r]
	return !q.Row && !q.Condition.Holds(storedValues{l.e})
}

// hasValues reports whether anything is stale when an exchange fails or is late, or would be if it had been read.
func (l *life) hasValues(x int) bool {
	e, exchange := l.e, &l.clock.plan().exchanges[x]
	root, parts := e.origins.at(e.origins.roots[x]), replyParams(exchange.Exchange)
	if root.hasValues || slices.ContainsFunc(parts, func(p *protocols.Param) bool { return e.program.param(p).linked }) {
		return true
	}
	// What logic has queued may be a command, whose reply nobody reads.
	return len(exchange.pollers) > 0 && (exchange.Content != nil || len(parts) > 0 && (root.silent || !root.failed))
}

// rowsFailedAt returns when the row that has failed for longest began to, or never.
func (l *life) rowsFailedAt(x int) instant {
	e, earliest := l.e, never
	root := e.origins.at(e.origins.roots[x])
	table := cmp.Or(root.session.ForEach, e.program.sessions[root.session.Index].rowsOf)
	for key := range root.failedRows {
		if times := e.origins.times[x].rows[key]; e.table(table).byKey[key] != nil && !times.skipped {
			earliest = min(earliest, e.engine.scheduler.instantOf(time.Unix(0, times.failedAt)))
		}
	}
	if earliest != never && !l.hasValues(x) {
		return never
	}
	return earliest
}

// whyStale returns the failure behind an exchange's stale values.
func (l *life) whyStale(x int) *Failure {
	e, f := l.e, l.staleness.faults[x]
	root := e.origins.at(e.origins.roots[x])
	switch {
	case root.failed && f.session != nil:
		return f.session
	case e.origins.times[x].overdueBefore != 0:
		if f.overdue == nil {
			f.overdue = l.clock.reportOverdue(x)
		}
		return f.overdue
	case len(root.failedRows) > 0 && f.session != nil && (f.logic == nil || f.session.Seq > f.logic.Seq):
		return f.session
	}
	return cmp.Or(f.logic, &Failure{Cause: CauseScript, Message: "the logic on the reply to " + describe("session", &root.session.Item) + " has failed"})
}

func (l *life) tellStale(x int, why *Failure) {
	s := &l.staleness
	same := s.told == nil && why == nil || s.told != nil && why != nil && s.toldOf == x && s.told.Cause == why.Cause
	if s.decided && same {
		return
	}
	s.decided, s.awaited, s.told, s.toldOf = true, nil, why, x
	if observer, ok := l.e.engine.options.Observer.(StaleObserver); ok {
		observer.StaleChanged(l.e, why)
	}
}
