package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
)

// MaxQueued is how many groups fill a queue. It then takes no more, except from sets that have already begun.
const MaxQueued = 10_000

// queue runs one group at a time. It has a goroutine only while it has groups. The element's mutex guards it.
type queue struct {
	life     *life
	waiting  []waiting
	current  *running
	draining bool
	wake     chan struct{} // set while the goroutine waits for something that a new first group makes needless
}

// waiting is a group on a queue.
type waiting struct {
	group  *protocols.Group
	parent stream.Seq
	since  time.Time
	rank   rank
	row    rowContext
	cells  *row // of that row, in case it goes
	cause  *cause
	recall *recall // with a cause
	job    *job
	timer  *timer // that added it
	poller poller
	paced  bool // the timer's Interval comes before it
}

// rank is how far forward a group goes.
type rank uint8

const (
	atEnd  rank = iota // like a timer's
	urgent             // behind the other urgent ones
	next               // at the front
	forced             // between the items of the running group
)

// placement returns an action's rank, and whether it leaves a waiting group at that.
func placement(how protocols.ActionType) (r rank, once bool) {
	switch how {
	case protocols.Execute:
		return urgent, false
	case protocols.ExecuteNext:
		return next, false
	case protocols.ForceExecute:
		return forced, false
	case protocols.ExecuteOne:
		return atEnd, true
	case protocols.ExecuteOneNow:
		return urgent, true
	case protocols.ExecuteOneTop:
		return next, true
	}
	return atEnd, false
}

// enqueue carries out an action on a group. Nobody waits for the group.
func (t *turn) enqueue(g *protocols.Group, how protocols.ActionType) {
	rank, once := placement(how)
	w := waiting{group: g, parent: t.seq, since: t.now, rank: rank, row: t.row, cause: t.cause, poller: t.poller}
	if t.cause != nil {
		w.recall = t.memory.promise(g, t.row.key)
		if g.Connection != t.connection {
			w.recall.settled = make(chan struct{})
		}
	} else if !t.e.program.usesColumnOf(g, t.row.table) {
		w.row = rowContext{} // so that execute one adds it once, not for each polled row
	}
	q := t.life.queueOf(g)
	var err error
	t.e.locked(func() {
		w.cells = t.lastKnownRow()
		if t.poller.timer != nil {
			t.life.clock.queued(g, t.poller, t.now)
			t.life.staleness.await(g)
		}
		if !once || !q.merge(&w) {
			if err = q.add(w); err == nil {
				q.start()
			}
		}
	})
	if err != nil && (t.cause != nil || !errors.Is(err, ErrStopped)) {
		t.failLogic(CauseDropped, fmt.Sprintf("%s was not queued: %v", describeGroup(g), err))
	}
}

// The methods below are called with the mutex held.

// merge reports whether the same group is waiting for the same row. That one then takes w's newer values.
func (q *queue) merge(w *waiting) bool {
	for i := len(q.waiting) - 1; i >= 0; i-- {
		old := &q.waiting[i]
		if old.group != w.group || old.row != w.row || old.job != nil || old.caller() != w.caller() {
			continue
		}
		if w.cause != nil {
			old.cause, old.recall, old.parent, old.cells = w.cause.succeed(old.cause), w.recall, w.parent, w.cells
		}
		return true
	}
	return false
}

func (w *waiting) caller() *credentials {
	if w.cause == nil {
		return nil
	}
	return w.cause.caller
}

func (q *queue) add(w waiting) error {
	l := q.life
	switch {
	case l.stopping && (w.cause == nil || l.grace.Err() != nil):
		return ErrStopped
	case len(q.waiting) >= w.cause.queueLimit():
		return ErrQueueFull
	}
	if w.recall != nil || w.cells != nil {
		if err := l.e.admitQueued(l.e.heldBy(&w)); err != nil {
			return err
		}
	}
	if q.waiting == nil {
		q.waiting = l.e.engine.places.Get().(*[1]waiting)[:0]
	}
	w.cause.hold()
	at := q.position(&w)
	q.waiting = slices.Insert(q.waiting, at, w)
	if at == 0 {
		q.nudge()
	}
	return nil
}

// position returns where w goes. A set's group never overtakes an earlier set's.
func (q *queue) position(w *waiting) int {
	at := len(q.waiting)
	if w.rank != atEnd {
		ahead := urgent // the least rank that stays ahead of it
		if w.rank > urgent {
			ahead = forced
		}
		at = 0
		for at < len(q.waiting) && q.waiting[at].rank >= ahead {
			at++
		}
	}
	if !w.cause.isSet() {
		return at
	}
	earlier := func(c *cause) bool { return c.isSet() && c.set < w.cause.set }
	for run := q.current; run != nil; run = run.interrupted {
		if earlier(run.cause) {
			w.rank = min(w.rank, next)
		}
	}
	for i := len(q.waiting) - 1; i >= at; i-- {
		if earlier(q.waiting[i].cause) {
			w.rank = min(w.rank, q.waiting[i].rank)
			return i + 1
		}
	}
	return at
}

func (q *queue) holds(g *protocols.Group) bool {
	for i := range q.waiting {
		if w := &q.waiting[i]; w.group == g && w.row.table == nil && w.job == nil {
			return true
		}
	}
	return false
}

func (q *queue) take(i int) waiting {
	w := q.waiting[i]
	if i == 0 && len(q.waiting) > 1 {
		q.waiting[0] = waiting{}
		q.waiting = q.waiting[1:]
	} else {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return w
}

func (q *queue) nudge() {
	if q.wake != nil {
		close(q.wake)
		q.wake = nil
	}
}

// claim reports whether the queue needs a goroutine. The caller must then call drain.
func (q *queue) claim() bool {
	if q.draining || len(q.waiting) == 0 {
		return false
	}
	q.draining = true
	q.life.busy++
	return true
}

func (q *queue) start() {
	if q.claim() {
		go func() {
			q.life.e.mu.Lock()
			defer q.life.e.mu.Unlock()
			q.life.e.contain(q.drain)
		}()
	}
}

// dropWaiting takes groups off all queues.
func (l *life) dropWaiting(unwanted func(*waiting) bool) {
	for i := range l.queues {
		q := &l.queues[i]
		q.waiting = slices.DeleteFunc(q.waiting, func(w waiting) bool {
			if !unwanted(&w) {
				return false
			}
			l.drop(&w)
			return true
		})
		q.nudge()
	}
}

// drop accounts for a group that will not run. Somebody who asked for it is told.
func (l *life) drop(w *waiting) {
	l.groupDone(w.timer, false)
	if w.cause == nil {
		return
	}
	f := l.e.report(w.parent, w.row.key, CauseDropped, describeGroup(w.group)+" did not run: the element was stopped")
	w.cause.noteFailure(f)
	w.cause.release()
	if job := w.job; job != nil {
		l.spawn(func() { job.finish(JobResult{Failure: f}) })
	}
}

func describeGroup(g *protocols.Group) string { return describe("group", &g.Item) }

func describe(kind string, item *protocols.Item) string {
	if item.Name == "" {
		return fmt.Sprintf("%s %d", kind, item.ID)
	}
	return fmt.Sprintf("%s %d (%s)", kind, item.ID, item.Name)
}
