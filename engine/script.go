package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/pollux-engine/pollux/engine/internal/values"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// scriptRunner runs QActions.
type scriptRunner struct {
	x     *execution
	chain qactions.Chain
	call  qactions.Call // for the outermost script, which so needs no allocation
}

// start runs a QAction that the current trigger parameter has set off, or queues it.
func (r *scriptRunner) start(q *protocols.QAction, row *values.RowChange) {
	if r.x.unwinding() || !q.Condition.Holds(r.x) {
		return
	}
	if q.Queued {
		r.enqueue(q, row)
	} else {
		r.run(q, row, 0)
	}
}

func (r *scriptRunner) enqueue(q *protocols.QAction, row *values.RowChange) {
	x := r.x
	queued := queuedScript{qaction: q, row: row, frame: x.Frame, connection: x.connection, initiator: x.initiator, poller: x.poller, since: x.Now}
	queued.frame.Walk = values.Walk{}
	if x.initiator != nil {
		queued.snapshot = x.writeLog.newSnapshot(nil, "")
	}
	var err error
	x.e.locked(func() { err = x.run.scripts.add(queued) })
	if err != nil {
		x.failLogic(CauseDropped, fmt.Sprintf("%s was not queued: %v", q.Describe("QAction"), err))
	}
}

func (r *scriptRunner) run(q *protocols.QAction, row *values.RowChange, waited time.Duration) {
	x, call := r.x, &r.call
	if call.Host != nil { // a script's set has led here
		call = new(qactions.Call)
	}
	defer func() { *call = qactions.Call{} }()
	var s span
	x.open(&s, stream.QAction, q.ID, "")
	r.prepare(call, q, row)

	// A stop lets a running script finish rather than leave half of its sets.
	ctx := x.ctx
	if ctx == x.run.contextFor(nil) {
		ctx = &x.run.grace
	}
	result, err := x.e.engine.options.Scripts.Run(ctx, call)
	x.Now = time.Now()
	r.conclude(q, err, err != nil && ctx.Err() != nil)
	x.close(&s, waited+result.Waited, result.Took)
}

// prepare fills in a run's call, and makes the QAction the origin of what is written.
func (r *scriptRunner) prepare(call *qactions.Call, q *protocols.QAction, row *values.RowChange) {
	x := r.x
	*call = qactions.Call{
		Program: x.e.plan.Scripts, QAction: q, Trigger: x.Trigger, Element: x.e.name, Chain: &r.chain, Host: scriptHost{x},
		HasRow: x.Row.Table != nil, RowKey: x.Row.Key, State: &x.run.scripts.state, Backoff: &x.run.scripts.backoff,
	}
	x.writer.EnterScript(q)
	if row != nil {
		call.OldRow, call.NewRow = row.Old, row.New
	} else if call.HasRow {
		cells := x.e.values.Row(x.Row.Table, x.Row.Key)
		call.OldRow, call.NewRow = cells, cells
	}
}

// conclude reports a run's failure, and makes its values stale or fresh.
func (r *scriptRunner) conclude(q *protocols.QAction, err error, stopped bool) {
	x := r.x
	switch {
	case err == nil || errors.Is(err, qactions.ErrAbandon):
	case stopped:
		x.halted = true
	case qactions.Threw(err) && r.hasNothingToRead():
		x.log(q.Describe("QAction") + " has nothing to read in a reply without content: " + err.Error())
		err = nil
	default:
		x.failReader(CauseScript, "QAction", &q.Item, err)
	}
	x.writer.Conclude(err == nil)
}

// hasNothingToRead reports whether the script was set off by what a reply without values has left empty.
func (r *scriptRunner) hasNothingToRead() bool {
	x := r.x
	return x.Replying && x.operations.reply.noValues && x.Trigger != nil && x.Trigger.Array == nil && x.Value(x.Trigger).String() == ""
}
