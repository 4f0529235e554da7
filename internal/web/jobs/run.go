package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/web/rows"
	"github.com/pollux-engine/pollux/protocols"
)

const (
	storeRetryDelay = 5 * time.Second
	largeResult     = 1 << 20 // bytes; the limits are checked at once after such a job
)

var errCancelled = errors.New("cancelled")

// Request is a job to run.
type Request struct {
	Element            *engine.Element
	Incarnation        string // the element's
	Group              *protocols.Group
	Result             *protocols.Param // the table whose rows it gives; may be nil
	User               string
	Username, Password string // for an element that takes the caller's; they are only passed on
	Callback           string
	TimeLimit          time.Duration // for waiting and running together; 0 is DefaultTimeLimit
}

// run is a job that is queued or running.
type run struct {
	cancel context.CancelCauseFunc
	ended  chan struct{}
	job    Job // guarded by the manager's mutex
}

// Submit queues a job, and returns when it is on disk.
func (m *Manager) Submit(ctx context.Context, request Request) (Job, error) {
	if request.Callback != "" {
		if err := m.checkCallback(request.Callback); err != nil {
			return Job{}, err
		}
	}
	j := Job{
		ID: strings.ToLower(rand.Text()), Element: request.Element.Name(), Group: request.Group.ID,
		User: request.User, Status: Queued, Created: now(), Incarnation: request.Incarnation,
	}
	jobCtx, cancel := context.WithCancelCause(m.ctx)
	r := &run{cancel: cancel, ended: make(chan struct{}), job: j}
	err := m.admit(r)
	if err == nil {
		if err = m.start(context.WithoutCancel(ctx), jobCtx, r, request); err != nil {
			m.forget(j.ID)
			close(r.ended)
			m.working.Done()
		}
	}
	if err != nil {
		cancel(err)
	}
	return j, err
}

func (m *Manager) admit(r *run) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.runs == nil:
		return ErrClosed
	case len(m.runs) >= maxUnfinished:
		return ErrTooMany
	}
	m.runs[r.job.ID] = r
	m.working.Add(1)
	return nil
}

func (m *Manager) forget(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.runs, id)
}

func (m *Manager) change(r *run, edit func(*Job)) Job {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit(&r.job)
	return r.job
}

// start stores the job before the engine gets it, so that nothing reaches a device without leaving a trace.
func (m *Manager) start(ctx, jobCtx context.Context, r *run, request Request) error {
	seq, err := m.table.insert(ctx, r.job, request.Callback)
	if err != nil {
		return err
	}
	m.change(r, func(j *Job) { j.Order = seq })
	done := make(chan engine.JobResult, 1)
	abort, err := request.Element.RunJob(engine.Job{
		Group: request.Group, Result: request.Result, Username: request.Username, Password: request.Password, User: request.User,
		Started: func() { m.change(r, func(j *Job) { j.Status, j.Started = Running, now() }) },
		Done:    func(result engine.JobResult) { done <- result },
	})
	if err != nil {
		return errors.Join(err, m.table.exec(ctx, `DELETE FROM jobs WHERE seq = ?`, seq))
	}
	table, limit := request.Result, cmp.Or(request.TimeLimit, DefaultTimeLimit)
	go func() {
		defer m.working.Done()
		timer := time.AfterFunc(limit, func() { r.cancel(fmt.Errorf("the job was not done within its time limit of %s", limit)) })
		stopAbort := context.AfterFunc(jobCtx, abort)
		result := <-done
		stopAbort()
		timer.Stop()
		r.cancel(nil)
		m.sendCallback(m.storeOutcome(r, m.outcome(r, result, table, context.Cause(jobCtx))))
	}()
	return nil
}

// outcome returns the finished job, and stores its rows. If the engine cancelled the job, cause says why.
func (m *Manager) outcome(r *run, result engine.JobResult, table *protocols.Param, cause error) Job {
	j := m.change(r, func(*Job) {})
	j.Status, j.Finished, j.Event = Failed, now(), result.Seq
	switch {
	case result.Cancelled && errors.Is(cause, errCancelled):
		j.Status = Cancelled
	case result.Cancelled && errors.Is(cause, context.Canceled):
		j.Error = interrupted
	case result.Cancelled:
		j.Error = cause.Error()
	case result.Failure != nil:
		j.Error = fmt.Sprintf("%s: %s", result.Failure.Cause, result.Failure.Message)
	case len(result.Rows) == 0:
		j.Status = Complete
	default:
		if err := m.storeRows(j.Order, table, result); err != nil {
			j.Error = "the group ran, but its rows cannot be stored: " + err.Error()
		} else {
			j.Status, j.TotalRows = RowsRemain, len(result.Rows)
		}
	}
	return j
}

func (m *Manager) storeRows(seq int64, table *protocols.Param, result engine.JobResult) error {
	encoder := rows.All(table).Encoder()
	size, err := m.table.writeRows(context.WithoutCancel(m.ctx), seq, len(result.Rows), func(to []byte, i int) []byte {
		return encoder.Append(to, rows.Row{Cells: result.Rows[i]})
	})
	if size > largeResult {
		m.prune()
	}
	return err
}

// storeOutcome writes a finished job to disk. While that fails it keeps trying, and Get answers from memory.
func (m *Manager) storeOutcome(r *run, j Job) Job {
	ctx := context.WithoutCancel(m.ctx)
	err := m.table.update(ctx, j)
	if err == nil {
		m.forget(j.ID)
		close(r.ended)
		return j
	}
	m.options.Log.Error("a job's end cannot be stored; it is tried again", "job", j.ID, "error", err)
	if j.Status == RowsRemain {
		j.Status, j.TotalRows, j.Error = Failed, 0, "the group ran, but its rows cannot be stored: "+err.Error()
	}
	m.change(r, func(shown *Job) { *shown = j })
	close(r.ended)
	for err != nil && m.sleep(storeRetryDelay) {
		err = m.table.update(ctx, j)
	}
	m.forget(j.ID)
	return j
}
