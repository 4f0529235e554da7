package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/internal/plan"
	"github.com/pollux-engine/pollux/engine/internal/values"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// scriptQueue holds the QActions with the option queued, and what all of an element's scripts keep between runs.
type scriptQueue struct {
	run     *runState
	waiting []queuedScript // the one that runs stays here until it is done
	state   qactions.State
	backoff qactions.Backoff
}

// queuedScript is a QAction with the context in which it was triggered.
type queuedScript struct {
	qaction    *protocols.QAction
	row        *values.RowChange
	frame      values.Frame
	connection int
	initiator  *initiator
	poller     plan.Poller
	snapshot   *paramSnapshot // with an initiator
	since      time.Time
}

func (q *scriptQueue) add(s queuedScript) error {
	if len(q.waiting) >= s.initiator.queueLimit() {
		return ErrQueueFull
	}
	budget := q.run.e.values.Budget()
	if err := budget.CheckQueued(s.snapshot.bytes()+s.row.Size(), values.RowHandle{}); err != nil {
		return err
	}
	budget.Hold(s.snapshot.hold()+s.row.Size(), values.RowHandle{})
	s.initiator.hold()
	q.waiting = append(q.waiting, s)
	if len(q.waiting) == 1 {
		q.run.spawn(func() { q.run.e.locked(q.drain) })
	}
	return nil
}

// drain runs the QActions in order, and releases the mutex while it waits or works.
func (q *scriptQueue) drain() {
	r, e := q.run, q.run.e
	for len(q.waiting) > 0 {
		s := q.waiting[0]
		x := r.newExecution(r.contextFor(s.initiator), activity{"qaction", &s.qaction.Item})
		x.connection, x.poller, x.Frame = s.connection, s.poller, s.frame
		x.setInitiator(s.initiator)
		if x.enterLocked() {
			x.writeLog.startFrom(s.snapshot)
			e.unlocked(func() { x.scripts.run(s.qaction, s.row, x.Now.Sub(s.since)) })
		} else if s.initiator != nil {
			e.report(s.frame.Seq, "", CauseDropped, s.qaction.Describe("QAction")+" did not run: the element was stopped")
		}
		x.leaveLocked()
		x.recycle()
		q.waiting[0] = queuedScript{}
		q.waiting = q.waiting[1:]
		e.values.Budget().Release(s.snapshot.release()+s.row.Size(), values.RowHandle{})
		s.initiator.release()
		r.writes.checkReadBacks(s.initiator)
	}
	q.waiting = nil
}
