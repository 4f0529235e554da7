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

// maxPrefetchedText is the longest text that is sent with a run before the script asks for it.
const maxPrefetchedText = 64 << 10

// Chain ties together the runs of one execution of linked logic: a Run made from inside a Host call passes the same
// Chain, and executes on the same worker. The zero value is ready. It is for one goroutine at a time.
type Chain struct {
	waiting *run // the innermost run that is in a Host call
}

// run is the pool's side of one call.
type run struct {
	// Only Run's goroutine uses these.
	call       *Call
	answer     wire.Buffer
	growthLeft int64 // bytes that it may still add to tables
	hostErr    error // the latest error of the host that was passed to the script

	// These do not change while the run is in the pool.
	id      int64
	qaction *protocols.QAction
	request wire.Buffer
	since   time.Time
	events  chan event // buffers one question and the end, so sending never blocks

	// Pool.mu guards these.
	lane       *lane
	worker     *worker
	spent      time.Duration
	tries      int // workers that died while it was pending
	inHostCall bool
	hasEffects bool // something that it did has reached the host
	abandoned  bool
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

// scriptError is a script's failure, whose text starts with its position. It wraps the Host's error that caused it, if
// any.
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
	if c.Program.schema.Load() == nil { // checked here, since the large stack frame of describe would make every poll's stack grow
		if err := c.Program.describe(c.Host); err != nil {
			return Result{}, err
		}
	}
	r := p.freeRuns.Get().(*run)
	r.growthLeft = p.settings.Memory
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
		p.freeRuns.Put(r)
	}
	return Result{Waited: waited, Took: time.Since(began) - waited}, err
}

// prepare builds the request, with the values that the script is likely to read.
func (r *run) prepare(c *Call, now time.Time) {
	r.call, r.qaction, r.since = c, c.QAction, now
	hints := r.hints()
	request := wire.Request{
		QAction: c.QAction.Index, Trigger: wire.None, Entry: max(slices.Index(c.QAction.Triggers, c.Trigger), 0), Element: c.Element,
		MostRows: c.Host.MostRows(), HasRow: c.HasRow, RowKey: c.RowKey, OldRow: c.OldRow, NewRow: c.NewRow,
	}
	if c.Trigger != nil {
		request.Trigger = c.Trigger.Index
	}
	if hints.state.Load() && c.State != nil {
		c.State.encode(&r.answer)
		request.HasState, request.State = true, string(r.answer)
	}
	r.request.Request(&request)
	if c.Trigger != nil && holdsValue(c.Trigger) {
		r.appendValue(&r.request, c.Trigger, maxPrefetchedText)
	}
	for _, p := range *hints.params.Load() {
		if p != c.Trigger {
			r.appendValue(&r.request, p, maxPrefetchedText)
		}
	}
}

func (r *run) hints() *prefetchHints { return &r.call.Program.hints[r.qaction.Index] }

// appendValue appends a parameter with its value, unless that is text of over limit bytes.
func (r *run) appendValue(to *wire.Buffer, p *protocols.Param, limit int) {
	if v := r.call.Host.Value(p); v.Kind() != value.KindText || len(v.String()) <= limit {
		to.Int(p.Index)
		to.Value(v)
	}
}

// submit queues a run, or nests it in the run that caused it. It reports false when the pool is closed.
func (p *Pool) submit(r *run, expected speedClass) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	r.id, r.lane = p.nextID(), &p.queueOf(r.call.Program, r.since).lanes[expected]
	if chain := r.call.Chain; chain != nil && chain.waiting != nil && chain.waiting.worker != nil {
		w := chain.waiting.worker
		w.define(r.lane.parent)
		w.stack = append(w.stack, r)
		mark := w.out.Begin(wire.Nest)
		w.out.Int64(chain.waiting.id)
		w.sendRuns(mark, r)
		w.resetDeadline(r.since)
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
				return 0, r.atScriptStart(e.err)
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
	w := r.worker
	if w == nil {
		return // the worker is lost, and the next event says so
	}
	now := time.Now()
	r.inHostCall = false
	mark := w.out.Begin(wire.Reply)
	w.out.Int64(r.id)
	w.out.Duration(now.Sub(asked))
	w.out.Byte(outcome)
	w.out.Text(message)
	w.out.Part(r.answer)
	w.out.End(mark)
	w.flush()
	w.resetDeadline(now)
}

// abandon withdraws a run that nobody waits for any more.
func (p *Pool) abandon(r *run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	r.abandoned = true
	w := r.worker
	if w == nil {
		p.queue.remove(r)
		return
	}
	w.out.Signal(wire.Cancel, r.id)
	w.flush()
	if slices.Contains(w.stack, r) {
		w.resetDeadline(time.Now())
	}
}

// conclude applies the last effects of a run, and turns its outcome into an error.
func (r *run) conclude(e event) (waited time.Duration, err error) {
	d := wire.Decode(e.body)
	took, outcome, message := d.Duration(), d.Byte(), d.Text()
	waited = max(e.at.Sub(r.since)-took, 0)
	r.call.Backoff.record(r.qaction, speedClassOf(took), outcome == wire.TimedOut || r.growthLeft < 0)
	if err := r.applyAll(d); err != nil {
		return waited, r.atScriptStart(err)
	}
	switch outcome {
	case wire.OK:
		return waited, nil
	case wire.HostError:
		return waited, &scriptError{text: strings.Clone(message), cause: r.hostErr}
	}
	return waited, &scriptError{text: strings.Clone(message), threw: outcome == wire.Threw}
}

// atScriptStart gives the position of the script's start to an error that has no position of its own.
func (r *run) atScriptStart(err error) error { return fmt.Errorf("%s: %w", r.qaction.Source.Pos, err) }
