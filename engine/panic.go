package engine

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
)

// A panic leaves an element's queues and entry points in no known state, so they are not mended: the element is
// stopped without grace, and started again. On its way up, the panic has freed what elements share.
//
// The wait before that start doubles with each panic, until the element has gone for calmPeriod without one.
const (
	firstRestartDelay = time.Second
	maxRestartDelay   = 5 * time.Minute
	calmPeriod        = 3 * maxRestartDelay
)

// restarts is the back-off of an element that has panicked. The element's mutex guards it.
type restarts struct {
	delay     time.Duration
	lastPanic time.Time
	pending   *time.Timer // nil unless a start is due
}

func (r *restarts) nextDelay(now time.Time) time.Duration {
	if now.Sub(r.lastPanic) > calmPeriod {
		r.delay = 0
	}
	r.delay, r.lastPanic = min(max(2*r.delay, firstRestartDelay), maxRestartDelay), now
	return r.delay
}

// cancel leaves the element's state to whoever starts or stops it now. r may be nil.
func (r *restarts) cancel() {
	if r != nil && r.pending != nil {
		r.pending.Stop()
		r.pending = nil
	}
}

// The methods below are called with the mutex held.

// contain runs work, and reports whether it has returned. If it panics instead, the element crashes.
// Every goroutine that works for an element does so under contain.
func (e *Element) contain(work func()) (returned bool) {
	defer func() {
		if reason := recover(); reason != nil {
			e.crash(reason)
		}
	}()
	work()
	return true
}

// containUnlocked is contain for work that runs with the mutex free.
func (e *Element) containUnlocked(work func()) bool { return e.contain(func() { e.unlocked(work) }) }

// crashOnPanic is deferred by a reader. The panic goes on to its caller, who must not take half a table for the whole.
func (e *Element) crashOnPanic() {
	if reason := recover(); reason != nil {
		e.crash(reason)
		panic(reason)
	}
}

// crash ends all the element's work, plans its restart unless it was stopping, and reports the panic.
// Panics that follow from the first, while the same life ends, are not reported.
func (e *Element) crash(reason any) {
	l := e.life
	if l != nil && l.crash != nil {
		return
	}
	f := &Failure{Cause: CausePanic, Message: "a fault in Pollux", Stack: string(debug.Stack())}
	if l != nil {
		if !l.stopping {
			f.Message += fmt.Sprintf(" has stopped the element, which starts again after %v", e.planRestart(l.paused))
			go e.controlled(l.finishUnlessOver)
		}
		l.crash, l.stopping = f, true
		l.polls.end()
		l.grace.end()
		defer l.dropAll()
	}
	e.reportPanic(f, reason)
}

func (e *Element) reportPanic(f *Failure, reason any) {
	defer func() { _ = recover() }() // an observer that cannot hear of a panic either leaves it to the stream
	f.Message += ": " + e.journal.Mask(fmt.Sprint(reason))
	stack := e.journal.Add(&stream.Entry{Type: stream.Log, Text: f.Stack})
	f.Seq = e.journal.Add(&stream.Entry{Type: stream.Error, Parent: stack, Cause: string(f.Cause), Text: f.Message})
	e.announceFailure(*f)
}

// planRestart returns how long the element will stay stopped.
func (e *Element) planRestart(paused bool) time.Duration {
	if e.restarts == nil {
		e.restarts = new(restarts)
	}
	r := e.restarts
	var due *time.Timer
	due = time.AfterFunc(r.nextDelay(time.Now()), func() {
		e.controlled(func() {
			if r.pending == due {
				e.run(paused)
			}
		})
	})
	r.pending = due
	return r.delay
}

func (l *life) finishUnlessOver() {
	if l.e.life == l {
		l.finish()
	}
}

// dropAll empties the queues, and goes on if telling somebody of a group panics.
func (l *life) dropAll() {
	for i := range l.queues {
		q := &l.queues[i]
		dropped := q.waiting
		q.waiting = nil
		q.nudge()
		for j := range dropped {
			l.e.contain(func() { l.drop(&dropped[j]) })
		}
	}
}

// abandonWork lets go of what the goroutines that panicked were doing, once all others have ended.
// Each set and job that has no outcome yet gets one.
func (l *life) abandonWork() {
	l.dropAll()
	_ = l.waitIdle(context.Background()) // it cannot be cancelled
	clear(l.entries)
	for i := range l.queues {
		l.queues[i].current = nil
	}
	l.later = nil
	for range l.writes.count() { // each round ends at least one
		l.e.contain(l.writes.interrupt)
	}
	for j := range l.jobs {
		l.e.containUnlocked(func() { j.finish(JobResult{Failure: l.crash, Seq: l.crash.Seq}) })
	}
}
