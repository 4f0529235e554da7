package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Job is a group that somebody wants run, and wants the outcome of.
type Job struct {
	Group              *protocols.Group
	Result             *protocols.Param // the table whose rows it gives; may be nil
	Username, Password string           // for an element with CallerCredentials
	User               string           // for the stream

	// Started, which may be nil, is called when the group leaves its queue. Done is called exactly once.
	// Neither is called under the element's mutex, but the queue waits for them.
	Started func()
	Done    func(JobResult)
}

// JobResult is how a job ended.
type JobResult struct {
	Failure   *Failure // the first of its sessions or logic; nil on success
	Cancelled bool
	Rows      [][]value.Value // of the table Result as the group left it, masked
	Seq       stream.Seq      // its group event; 0 if it never ran
}

// job is a Job on its way. The element's mutex guards cancelled and abort.
type job struct {
	Job
	e         *Element
	cancelled bool
	abort     context.CancelFunc // once it runs
}

// RunJob queues a group as the action execute does. After cancel, a job that was still waiting never runs,
// and a running one sends nothing more.
func (e *Element) RunJob(spec Job) (cancel func(), err error) {
	j, why := &job{Job: spec, e: e}, &cause{}
	switch given := spec.Username != "" || spec.Password != ""; {
	case !slices.Contains(e.protocol.Groups, spec.Group), spec.Result != nil && !e.hasTable(spec.Result):
		return nil, fmt.Errorf("%w: the job's group or table is not one of protocol %s", ErrRefused, e.protocol.Name)
	case e.callerCredentials && !given:
		return nil, fmt.Errorf("%w: element %s runs jobs with the caller's credentials, and none were given", ErrRefused, e.name)
	case !e.callerCredentials && given:
		return nil, fmt.Errorf("%w: element %s has its own credentials", ErrRefused, e.name)
	case given:
		why.caller = &credentials{spec.Username, spec.Password}
		j.Username, j.Password = "", ""
		e.journal.Learn(spec.Password)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.life
	if l == nil || l.stopping {
		return nil, ErrStopped
	}
	q := l.queueOf(spec.Group)
	if err := q.add(waiting{group: spec.Group, since: time.Now(), rank: urgent, cause: why, job: j}); err != nil {
		return nil, err
	}
	if l.jobs == nil {
		l.jobs = map[*job]struct{}{}
	}
	l.jobs[j] = struct{}{}
	q.start()
	return func() { j.cancel(q) }, nil
}

func (j *job) cancel(q *queue) {
	j.e.mu.Lock()
	defer j.e.mu.Unlock()
	j.cancelled = true
	if j.abort != nil {
		j.abort()
	}
	i := q.first(func(w *waiting) bool { return w.job == j })
	if i >= 0 {
		q.take(i)
		q.life.spawn(func() { j.finish(JobResult{Cancelled: true}) })
	}
}

// bind lets cancel end the turn that runs the job. The mutex is held.
func (j *job) bind(t *turn) { t.ctx, j.abort = context.WithCancel(t.ctx) }

// begin returns the note for the job's group event.
func (j *job) begin() string {
	if j.Started != nil {
		j.Started()
	}
	if j.User == "" {
		return "job"
	}
	return "job of " + j.User
}

func (j *job) isCancelled() bool {
	j.e.mu.Lock()
	defer j.e.mu.Unlock()
	return j.cancelled
}

func (j *job) result(t *turn, seq stream.Seq, ran bool) JobResult {
	result := JobResult{Failure: t.failure, Cancelled: t.halted && j.isCancelled(), Seq: seq}
	if !ran {
		result.Failure = &Failure{Cause: CauseDropped, Message: describeGroup(j.Group) + " did not run: its condition is false", Seq: seq}
	}
	if j.Result != nil && result.Failure == nil && !result.Cancelled {
		j.e.ScanRows(j.Result, 0, func(r Row) bool {
			result.Rows = append(result.Rows, r.Values())
			return true
		})
	}
	return result
}

func (j *job) finish(result JobResult) {
	j.e.locked(func() {
		delete(j.e.life.jobs, j)
		if j.abort != nil {
			j.abort()
		}
	})
	j.Done(result)
}
