package qactions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

// maxUnasked is the longest text that goes with a run on the guess that the script will read it.
const maxUnasked = 64 << 10

// Chain ties together the runs of one turn of linked logic: a Run made from inside a Host call passes the same
// Chain, and executes on the same worker. The zero value is ready. It is for one goroutine at a time.
type Chain struct {
	waiting *run // the innermost run that is in a Host call
}

// run is the pool's side of one call.
type run struct {
	// Only Run's goroutine uses these.
	call    *Call
	answer  wire.Buffer
	room    int64 // bytes that it may still add to tables
	hostErr error // the latest that went to the script

	// These do not change while the run is in the pool.
	id      int64
	qaction *protocols.QAction
	request wire.Buffer
	since   time.Time
	events  chan event // has room for a question and for the end, so sending never blocks

	// Pool.mu guards these.
	lane      *lane
	member    *member
	spent     time.Duration
	tries     int // workers that died with it in line
	asking    bool
	acted     bool // something that it did has reached the host
	abandoned bool
}

// event is a question from the script, its end, or the loss of its worker.
type event struct {
	body    string
	at      time.Time
	done    bool
	err     error
	overran bool
}

func (r *run) deliver(e event) {
	if !r.abandoned {
		r.events <- e
	}
}

// scriptError is a script's failure, worded with its place. It wraps the Host's error that caused it, if any.
type scriptError struct {
	text  string
	cause error
	threw bool
}

// Threw reports whether a run ended with an exception that its script did not catch, and not by a limit or its host.
func Threw(err error) bool {
	failure, ok := errors.AsType[*scriptError](err)
	return ok && failure.threw
}

func (e *scriptError) Error() string { return e.text }
func (e *scriptError) Unwrap() error { return e.cause }

// Run executes a QAction, and returns when it and the linked logic of its sets are done. The error's text starts with
// file:line:column, and it wraps a Host's error that ended the script. Cancelling ctx ends the run with ctx's error.
func (p *Pool) Run(ctx context.Context, c *Call) (Result, error) {
	began := time.Now()
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	expected, err := c.Backoff.admit(c.QAction, began)
	if err != nil {
		return Result{}, err
	}
	if c.Program.schema.Load() == nil { // entering describe would double a poll's stack
		if err := c.Program.describe(c.Host); err != nil {
			return Result{}, err
		}
	}
	r := p.spare.Get().(*run)
	r.room = p.settings.Memory
	r.prepare(c, began)
	if !p.submit(r, expected) {
		return Result{}, ErrClosed
	}
	waited, err := p.await(ctx, r)
	if err != nil {
		p.mu.Lock()
		p.failures++
		p.mu.Unlock()
	} else {
		r.request.Reset()
		r.answer.Reset()
		*r = run{events: r.events, request: r.request, answer: r.answer}
		p.spare.Put(r)
	}
	return Result{Waited: waited, Took: time.Since(began) - waited}, err
}

// prepare builds the request, with the values that the script is likely to read.
func (r *run) prepare(c *Call, now time.Time) {
	r.call, r.qaction, r.since = c, c.QAction, now
	habits := r.habits()
	request := wire.Request{
		QAction: c.QAction.Index, Trigger: wire.None, Entry: max(slices.Index(c.QAction.Triggers, c.Trigger), 0), Element: c.Element,
		MostRows: c.Host.MostRows(), HasRow: c.HasRow, RowKey: c.RowKey, OldRow: c.OldRow, NewRow: c.NewRow,
	}
	if c.Trigger != nil {
		request.Trigger = c.Trigger.Index
	}
	if habits.state.Load() && c.State != nil {
		c.State.encode(&r.answer)
		request.HasState, request.State = true, string(r.answer)
	}
	r.request.Request(&request)
	if c.Trigger != nil && holdsValue(c.Trigger) {
		r.offer(&r.request, c.Trigger, maxUnasked)
	}
	for _, p := range *habits.params.Load() {
		if p != c.Trigger {
			r.offer(&r.request, p, maxUnasked)
		}
	}
}

func (r *run) habits() *habits { return &r.call.Program.habits[r.qaction.Index] }

// offer appends a parameter with its value, unless that is text of over limit bytes.
func (r *run) offer(to *wire.Buffer, p *protocols.Param, limit int) {
	if v := r.call.Host.Value(p); v.Kind() != value.KindText || len(v.String()) <= limit {
		to.Int(p.Index)
		to.Value(v)
	}
}

// submit queues a run, or nests it in the run that caused it. It reports false when the pool is closed.
func (p *Pool) submit(r *run, expected pace) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	r.id, r.lane = p.nextID(), &p.shareOf(r.call.Program, r.since).lanes[expected]
	if chain := r.call.Chain; chain != nil && chain.waiting != nil && chain.waiting.member != nil {
		m := chain.waiting.member
		m.define(r.lane.share)
		m.stack = append(m.stack, r)
		mark := m.out.Begin(wire.Nest)
		m.out.Int64(chain.waiting.id)
		m.sendRuns(mark, r)
		m.watch(r.since)
		return true
	}
	p.queue.add(r)
	p.dispatch(r.since)
	return true
}

// await serves the script until it ends, and returns how long it waited for a worker.
func (p *Pool) await(ctx context.Context, r *run) (time.Duration, error) {
	ended := false
	defer func() {
		if !ended { // cancelled, or the host panicked
			p.abandon(r)
		}
	}()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case e := <-r.events:
			switch {
			case e.err != nil:
				ended = true
				if e.overran {
					r.call.Backoff.record(r.qaction, verySlow, true)
				}
				return 0, r.fault(e.err)
			case e.done:
				ended = true
				return r.conclude(e)
			}
			outcome := r.serve(e.body)
			if ctx.Err() == nil {
				p.reply(r, outcome, e.at)
			}
		}
	}
	return 0, ctx.Err()
}

func (p *Pool) reply(r *run, outcome byte, asked time.Time) {
	message := ""
	if outcome != wire.OK {
		message = r.hostErr.Error()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	m := r.member
	if m == nil {
		return // the worker is lost, and the next event says so
	}
	now := time.Now()
	r.asking = false
	mark := m.out.Begin(wire.Reply)
	m.out.Int64(r.id)
	m.out.Duration(now.Sub(asked))
	m.out.Byte(outcome)
	m.out.Text(message)
	m.out.Part(r.answer)
	m.out.End(mark)
	m.flush()
	m.watch(now)
}

// abandon withdraws a run that nobody waits for any more.
func (p *Pool) abandon(r *run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r.abandoned = true
	m := r.member
	if m == nil {
		p.queue.remove(r)
		return
	}
	m.out.Signal(wire.Cancel, r.id)
	m.flush()
	if slices.Contains(m.stack, r) {
		m.watch(time.Now())
	}
}

// conclude applies the last effects of a run, and turns its outcome into an error.
func (r *run) conclude(e event) (waited time.Duration, err error) {
	d := wire.Decode(e.body)
	took, outcome, message := d.Duration(), d.Byte(), d.Text()
	waited = max(e.at.Sub(r.since)-took, 0)
	r.call.Backoff.record(r.qaction, paceOf(took), outcome == wire.TimedOut || r.room < 0)
	if err := r.applyAll(d); err != nil {
		return waited, r.fault(err)
	}
	switch outcome {
	case wire.OK:
		return waited, nil
	case wire.HostError:
		return waited, &scriptError{text: strings.Clone(message), cause: r.hostErr}
	}
	return waited, &scriptError{text: strings.Clone(message), threw: outcome == wire.Threw}
}

// fault places an error that has no place within the script at the script's start.
func (r *run) fault(err error) error { return fmt.Errorf("%s: %w", r.qaction.Source.Pos, err) }
