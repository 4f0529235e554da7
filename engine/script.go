package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// laterRun is a QAction with the option queued, and the context in which it was triggered.
type laterRun struct {
	qaction    *protocols.QAction
	row        *rowChange
	frame      frame
	connection int
	cause      *cause
	poller     poller
	recall     *recall
	since      time.Time
}

// startScript runs a QAction that the current trigger parameter has set off, or queues it.
func (t *turn) startScript(q *protocols.QAction, row *rowChange) {
	if t.unwinding() || !q.Condition.Holds(t) {
		return
	}
	if q.Queued {
		t.queueScript(q, row)
	} else {
		t.runScript(q, row, 0)
	}
}

func (t *turn) queueScript(q *protocols.QAction, row *rowChange) {
	run := laterRun{qaction: q, row: row, frame: t.frame, connection: t.connection, cause: t.cause, poller: t.poller, since: t.now}
	run.frame.walk = walk{}
	if t.cause != nil {
		run.recall = t.memory.promise(nil, "")
	}
	l := t.life
	err := ErrQueueFull
	t.e.locked(func() {
		if len(l.later) < t.cause.queueLimit() {
			err = t.e.admitQueued(run.size())
		}
		if err == nil {
			t.cause.hold()
			if l.later = append(l.later, run); len(l.later) == 1 {
				l.spawn(l.runLater)
			}
		}
	})
	if err != nil {
		t.failLogic(CauseDropped, fmt.Sprintf("%s was not queued: %v", describe("QAction", &q.Item), err))
	}
}

// runLater runs the queued QActions in order. The one that runs stays in the list until it is done.
func (l *life) runLater() {
	e := l.e
	e.mu.Lock()
	defer e.mu.Unlock()
	for len(l.later) > 0 {
		run := l.later[0]
		t := l.newTurn(l.contextFor(run.cause), activity{"qaction", &run.qaction.Item})
		t.connection, t.cause, t.poller, t.frame = run.connection, run.cause, run.poller, run.frame
		if t.enterLocked() {
			if run.recall != nil {
				t.memory.inherit(run.recall)
			}
			e.unlocked(func() { t.runScript(run.qaction, run.row, t.now.Sub(run.since)) })
		} else if run.cause != nil {
			e.report(run.frame.seq, "", CauseDropped, describe("QAction", &run.qaction.Item)+" did not run: the element was stopped")
		}
		t.leaveLocked()
		t.recycle()
		l.later[0] = laterRun{}
		l.later = l.later[1:]
		run.cause.release()
		l.writes.checkReadBacks(run.cause)
	}
	l.later = nil
}

func (t *turn) runScript(q *protocols.QAction, row *rowChange, waited time.Duration) {
	call := &t.call
	if call.Host != nil { // a script's set has led here
		call = new(qactions.Call)
	}
	defer func() { *call = qactions.Call{} }()
	s := t.openScript(call, q, row)

	// A stop lets a running script finish rather than leave half of its sets.
	ctx := t.ctx
	if ctx == &t.life.polls {
		ctx = &t.life.grace
	}
	result, err := t.e.engine.options.Scripts.Run(ctx, call)
	t.now = time.Now()
	t.judgeScript(q, err, err != nil && ctx.Err() != nil)
	t.close(&s, waited+result.Waited, result.Took)
}

// openScript starts a run's event, and fills in its call.
func (t *turn) openScript(call *qactions.Call, q *protocols.QAction, row *rowChange) span {
	e, l := t.e, t.life
	s := t.open(&stream.Entry{Type: stream.QAction, ID: q.ID})
	*call = qactions.Call{
		Program: e.program.scripts, QAction: q, Trigger: t.trigger, Element: e.name, Chain: &t.chain, Host: (*host)(t),
		HasRow: t.row.table != nil, RowKey: t.row.key, State: &l.state, Backoff: &l.backoff,
	}
	e.locked(func() {
		t.origin = e.origins.below(t.origin, t.trigger, reader(q.Index))
		if row == nil && t.row.table != nil {
			row = t.currentRow()
		}
	})
	if row != nil {
		call.OldRow, call.NewRow = row.old, row.new
	}
	return s
}

// judgeScript reports a run's failure, and makes its values stale or fresh.
func (t *turn) judgeScript(q *protocols.QAction, err error, stopped bool) {
	switch {
	case err == nil || errors.Is(err, qactions.ErrAbandon):
	case stopped:
		t.halted = true
	case qactions.Threw(err) && t.hasNothingToRead():
		t.log(describe("QAction", &q.Item) + " has nothing to read in a 204: " + err.Error())
		err = nil
	default:
		t.failReader(causeOf(err, CauseScript), "QAction", &q.Item, err.Error())
	}
	t.e.locked(func() { t.conclude(err == nil) })
}

// currentRow returns the current row as both the old and the new one, or nil if it is gone. The mutex is held.
func (t *turn) currentRow() *rowChange {
	r := t.e.table(t.row.table).byKey[t.row.key]
	if r == nil {
		return nil
	}
	cells := r.appendValues(nil)
	return &rowChange{key: r.key, old: cells, new: cells}
}
