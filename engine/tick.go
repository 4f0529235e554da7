package engine

import (
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
)

// tick does what is due. It runs on a goroutine of its own, which goes on to drain the main queue.
func (l *life) tick() {
	l.e.mu.Lock()
	defer l.e.mu.Unlock()
	if !l.stopping {
		l.e.contain(l.runDue)
	}
}

// runDue is called with the mutex held.
func (l *life) runDue() {
	e := l.e
	now := time.Now()
	at := e.engine.scheduler.instantOf(now)
	l.checkHealth(now, at)
	if l.clock.reviewAt <= at && !l.paused {
		l.checkStaleness(now, at)
	}
	var withLogic []*timer
	for i := range l.timers {
		tm := &l.timers[i]
		if l.paused || tm.due > at {
			continue
		}
		l.clock.timerDue(tm.spec, at)
		switch l.advance(tm, at); {
		case l.pingAt != never: // the slow poll has taken over
			tm.failed = true
			l.runAgainIfDone(tm)
		case tm.firing:
			l.skip(tm, 1)
		case withLogic != nil || hasLogic(tm.spec): // once one waits for the entry point, the next ones keep their order behind it
			withLogic = append(withLogic, tm)
		default:
			l.queueGroups(tm, now)
		}
	}
	l.rebook()
	l.fireTimers(withLogic)
	for i := 1; i < len(l.queues); i++ {
		l.queues[i].start()
	}
	if l.queues[0].claim() {
		l.queues[0].drain()
	}
}

// RunTimers runs each initial timer once, now, also on a paused element. WaitIdle tells when they are done.
func (e *Element) RunTimers() {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.life
	if l == nil || l.stopping {
		return
	}
	var timers []*timer
	for i := range l.timers {
		if tm := &l.timers[i]; tm.on && !tm.firing {
			timers = append(timers, tm)
		}
	}
	l.fireTimers(timers)
}

func hasLogic(spec *protocols.Timer) bool {
	return spec.Condition != nil || len(spec.Before) > 0 ||
		slices.ContainsFunc(spec.Groups, func(g *protocols.Group) bool { return g.Immediate })
}

// The methods below are called with the mutex held, unless they belong to a turn.

// queueGroups runs a timer that has no logic, which needs no entry point.
func (l *life) queueGroups(tm *timer, now time.Time) {
	var seq stream.Seq
	tm.failed = false
	for _, g := range tm.spec.Groups {
		if l.queueOf(g).holds(g) {
			l.skip(tm, 1)
			continue
		}
		paced := seq != 0
		if seq == 0 {
			seq = l.e.journal.Add(&stream.Entry{Type: stream.Timer, Time: now, ID: tm.spec.ID})
		}
		l.queueGroup(tm, g, seq, now, paced)
	}
	l.runAgainIfDone(tm)
}

func (l *life) queueGroup(tm *timer, g *protocols.Group, parent stream.Seq, now time.Time, paced bool) {
	if l.queueOf(g).add(waiting{group: g, parent: parent, since: now, timer: tm, poller: poller{tm.spec, g}, paced: paced && tm.spec.Interval > 0}) != nil {
		l.skip(tm, 1)
		return
	}
	tm.pending++
}

// fireTimers runs timers, in order, under the main entry point.
func (l *life) fireTimers(timers []*timer) {
	if len(timers) == 0 {
		return
	}
	for _, tm := range timers {
		tm.firing, tm.failed = true, false
	}
	l.spawn(func() {
		t := l.newTurn(&l.polls, activity{"timer", &timers[0].spec.Item})
		t.enter()
		for _, tm := range timers {
			holds := !t.halted && tm.spec.Condition.Holds(t)
			if holds {
				t.fireTimer(tm)
			}
			l.e.locked(func() {
				if !holds {
					l.clock.cancel(tm.spec, tm.lastRun)
					l.staleness.stopAwaiting(tm.spec.Groups...)
				}
				l.clock.timerEnded(tm.spec, t.now)
				tm.firing = false
				l.runAgainIfDone(tm)
			})
		}
		t.end()
	})
}

func (t *turn) fireTimer(tm *timer) {
	l, spec := t.life, tm.spec
	t.frame, t.poller = frame{}, poller{timer: spec}
	t.seq = t.record(&stream.Entry{Type: stream.Timer, ID: spec.ID})
	t.fireAll(spec.Before)
	paced := false
	for i, g := range spec.Groups {
		if g.Immediate && i > 0 && spec.Interval > 0 && !t.halted {
			t.wait(spec.Interval)
		}
		if t.halted {
			return
		}
		if g.Immediate {
			t.running, t.run = running{group: g}, &t.running
			t.runGroup(g, 0, "")
			t.run = nil
			continue
		}
		t.e.locked(func() {
			if q := l.queueOf(g); q.holds(g) {
				l.skip(tm, 1)
			} else {
				l.queueGroup(tm, g, t.seq, t.now, paced)
				q.start()
				paced = true
			}
		})
	}
}
