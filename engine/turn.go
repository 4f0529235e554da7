package engine

import (
	"context"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// entryPoint is the lock under which logic runs, with what holds it.
type entryPoint struct {
	gate
	holder activity
	since  time.Time
}

// activity names what a turn is for.
type activity struct {
	kind string
	item *protocols.Item // may be nil
}

// turn is one goroutine's piece of work on an element: a set, a group, a timer's logic or a queued QAction.
// Its methods run with the entry point held and the mutex free, unless they say otherwise.
type turn struct {
	e          *Element
	life       *life
	ctx        context.Context
	activity   activity
	connection int
	holding    bool      // it has the entry point
	halted     bool      // its context has ended: it only unwinds
	now        time.Time // as of its last wait
	frame

	cause    *cause // the set or job behind it; nil for a timer's work
	poller   poller // the timer behind it, if any
	memory   memory
	ownRow   ownRow
	identity *identity
	queue    *queue   // where its group runs; nil outside a group
	run      *running // likewise
	running  running  // what run points to

	depth         int  // of nested events and chained triggers
	deepSteps     int  // of those, how many have been below usualDepth
	replying      bool // the logic is that of a reply
	abandoned     bool // a loop was cut, and the logic above it is unwinding
	loggingIn     bool
	loggingOut    bool
	saves         bool          // it wrote a saved parameter
	failure       *Failure      // its first
	failures      int           // of logic
	failedReaders failedReaders // on the replies for the current row
	changes       changeLog

	exchange exchangeState
	request  port.Request
	response port.Response
	chain    qactions.Chain
	call     qactions.Call // room for the outermost script
	targets  []*row        // room for writeRows
	operands operands      // room for interpretResult
}

// frame is the part of a turn that nested logic changes, and puts back when it is done.
type frame struct {
	seq     stream.Seq       // the event that causes what happens now
	origin  originID         // of the values that are written now
	trigger *protocols.Param // whose change is being handled
	row     rowContext
	walk    walk
}

// rowContext is the row that logic is about. table is nil without one.
type rowContext struct {
	table *protocols.Param
	key   string
}

func (l *life) newTurn(ctx context.Context, what activity) *turn {
	t := l.e.engine.turns.Get().(*turn)
	t.e, t.life, t.ctx, t.activity, t.identity = l.e, l, ctx, what, &l.identity
	return t
}

// end releases the entry point. The turn is not used again.
func (t *turn) end() {
	t.leave()
	t.recycle()
}

func (t *turn) recycle() {
	turns, changes, headers, targets := &t.e.engine.turns, t.changes.list, t.request.Headers, t.targets
	clear(changes[:cap(changes)])
	*t = turn{}
	t.changes.list, t.request.Headers, t.targets = changes[:0], headers[:0], targets
	turns.Put(t)
}

// enter takes the entry point. False means that the turn is halted instead.
func (t *turn) enter() bool {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	return t.enterLocked()
}

func (t *turn) enterLocked() bool {
	entry := &t.life.entries[t.connection]
	if t.ctx.Err() != nil || entry.acquire(t.ctx, &t.e.mu) != nil {
		t.halted = true
		return false
	}
	t.holding, t.now = true, time.Now()
	entry.holder, entry.since = t.activity, t.now
	return true
}

// leave ends a stretch of linked logic: its changes are announced, and the entry point is free.
func (t *turn) leave() {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	t.leaveLocked()
}

func (t *turn) leaveLocked() {
	t.memory.settle(t.e.program)
	t.e.flush()
	if t.holding {
		t.holding = false
		t.life.entries[t.connection].release()
	}
}

// wait lets time pass with the entry point free.
func (t *turn) wait(d time.Duration) {
	t.leave()
	t.sleep(d)
	t.enter()
}

// sleep lets time pass, or halts the turn if its context ends first.
func (t *turn) sleep(d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		t.now = time.Now()
	case <-t.ctx.Done():
		t.halted = true
	}
}

// unwinding reports whether no more linked logic may start.
func (t *turn) unwinding() bool { return t.halted || t.abandoned }

// record adds an event that the current one caused.
func (t *turn) record(entry *stream.Entry) stream.Seq {
	entry.Parent, entry.Time, entry.Key = t.seq, t.now, t.row.key
	return t.e.journal.Add(entry)
}

func (t *turn) log(message string) { t.record(&stream.Entry{Type: stream.Log, Text: message}) }
