package engine

import (
	"time"

	"github.com/pollux-engine/pollux/protocols"
)

// running is a group that has left its queue. The element's mutex guards it.
type running struct {
	group       *protocols.Group
	cause       *cause
	since       time.Time
	stopped     bool     // by the action stop current group
	interrupted *running // the group between whose items or rows this one runs
}

// The methods below are called with the mutex held, and release it while they wait or work.

// drain runs the queue's groups until there are none, on the goroutine that claimed it.
func (q *queue) drain() {
	defer q.life.rest()
	for len(q.waiting) > 0 {
		q.runFirst(func(*waiting) bool { return true })
	}
	if cap(q.waiting) == 1 { // most queues never hold more, and are empty most of the time
		q.life.e.engine.places.Put((*[1]waiting)(q.waiting[:1]))
		q.waiting = nil
	}
	q.draining = false
}

// runFirst runs the first wanted group, or waits for something that it needs. It reports whether there was one.
//
// A group leaves the queue only when it has its entry point. So logic that queues several groups has ended
// before any of them is chosen, and their order does not depend on timing.
func (q *queue) runFirst(wanted func(*waiting) bool) bool {
	i := q.first(wanted)
	if i < 0 {
		return false
	}
	if !q.isReady(&q.waiting[i]) {
		q.await(&q.waiting[i])
		return true
	}
	l, g := q.life, q.waiting[i].group
	t := l.newTurn(l.contextFor(q.waiting[i].cause), activity{"group", &g.Item})
	t.connection = g.Connection
	if !t.enterLocked() {
		l.dropWaiting(func(w *waiting) bool { return l.contextFor(w.cause).Err() != nil })
	} else if i = q.first(wanted); i >= 0 && q.waiting[i].group.Connection == t.connection && q.isReady(&q.waiting[i]) {
		q.run(t, q.take(i))
	}
	t.leaveLocked()
	t.recycle()
	return true
}

func (q *queue) first(wanted func(*waiting) bool) int {
	for i := range q.waiting {
		if wanted(&q.waiting[i]) {
			return i
		}
	}
	return -1
}

func (q *queue) isReady(w *waiting) bool {
	return w.pause() <= 0 && (w.recall == nil || w.recall.settled == nil || w.recall.all != nil)
}

// pause returns how much is left of the Interval after the timer's previous group.
func (w *waiting) pause() time.Duration {
	if !w.paced {
		return 0
	}
	return w.timer.spec.Interval - time.Since(w.timer.lastEnd)
}

// await waits until w may be ready, or the queue has changed.
func (q *queue) await(w *waiting) {
	var paused <-chan time.Time
	var settled chan struct{}
	if pause := w.pause(); pause > 0 {
		paused = time.After(pause)
	} else if w.recall != nil {
		settled = w.recall.settled
	}
	if paused != nil || settled != nil {
		q.block(paused, settled)
	}
}

// block waits for one of two channels, or until the queue has another first group.
func (q *queue) block(paused <-chan time.Time, done <-chan struct{}) {
	wake := make(chan struct{})
	q.wake = wake
	q.life.e.unlocked(func() {
		select {
		case <-paused:
		case <-done:
		case <-wake:
		}
	})
	q.wake = nil
}

func (q *queue) run(t *turn, w waiting) {
	l := q.life
	t.running = running{group: w.group, cause: w.cause, since: t.now, interrupted: q.current}
	t.queue, t.run, q.current = q, &t.running, &t.running
	t.ctx, t.activity.item = l.contextFor(w.cause), &w.group.Item
	t.cause, t.seq, t.row, t.ownRow = w.cause, w.parent, w.row, ownRow{w.row, w.cells}
	t.poller = w.poller
	l.entries[t.connection].holder = t.activity
	if w.recall != nil {
		t.memory.inherit(w.recall)
	}
	if w.job != nil {
		w.job.bind(t)
	}
	l.e.unlocked(func() { t.runWaiting(&w) })
	q.current = t.running.interrupted
	l.clock.groupEnded(w.group, t.running.since, t.now)
	l.staleness.stopAwaiting(w.group)
	l.groupDone(w.timer, t.failure != nil)
	w.cause.release()
	l.writes.checkReadBacks(w.cause)
}

// yield lets waiting groups of the wanted kind run before the turn's own goes on. The mutex is free.
// Those are not interrupted in turn, and neither is a login.
func (t *turn) yield(wanted func(*waiting) bool) {
	q := t.queue
	if q == nil || t.halted || t.loggingIn {
		return
	}
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	if t.run.interrupted != nil || q.first(wanted) < 0 {
		return
	}
	t.leaveLocked()
	for t.ctx.Err() == nil && q.runFirst(wanted) {
		continue
	}
	t.enterLocked()
}

// waitAfterItem lets an item's next pass with the entry point free. Forced groups do not wait for it. The mutex is free.
func (t *turn) waitAfterItem(d time.Duration) {
	q := t.queue
	if q == nil || t.run.interrupted != nil {
		t.wait(d)
		return
	}
	for end := time.Now().Add(d); !t.halted && time.Now().Before(end); t.yield(isForced) {
		t.e.locked(func() {
			if q.first(isForced) < 0 {
				t.leaveLocked()
				q.block(time.After(time.Until(end)), t.ctx.Done())
				t.enterLocked()
			}
		})
	}
}

func isForced(w *waiting) bool { return w.rank == forced }

func isFromSet(w *waiting) bool { return w.cause.isSet() }
