package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols/value"
)

const stoppedElement = "The element was stopped"

// write is a set on its way to an outcome. The element's mutex guards it, and is held in the methods of this file
// unless they say otherwise.
type write struct {
	owner   *openWrites
	tracker Tracker    // may be nil
	done    func(bool) // likewise
	number  uint64     // among the element's sets
	target  address    // the write parameter
	value   value.Value

	work    int // the set's own logic, and the groups and queued QActions that wait or run for it
	outcome Outcome
	sentAt  time.Time // of its first request
	evidence
}

// openWrites are the writes of a running element that have no final outcome yet.
type openWrites struct {
	life      *life
	working   map[*write]struct{}
	readBacks readBacks
}

func (l *life) openWrites() *openWrites {
	if l.writes == nil {
		l.writes = &openWrites{life: l, working: map[*write]struct{}{}}
	}
	return l.writes
}

func (o *openWrites) count() int {
	if o == nil {
		return 0
	}
	return len(o.working) + len(o.readBacks.awaited)
}

// begin starts to follow the set behind c. Its own logic counts as work, until c.release.
func (o *openWrites) begin(c *cause, set Set, given value.Value, seq stream.Seq) {
	w := &write{owner: o, tracker: set.Tracker, done: set.Done, number: c.set, target: address{c.param, set.Key}, value: given, work: 1}
	o.working[w], c.writes = struct{}{}, []carried{{write: w}}
	w.outcome.Seq = seq
	w.report(Outcome{Status: WriteQueued, Busy: true})
}

// interrupt gives every write its final outcome, as the element stops.
func (o *openWrites) interrupt() {
	if o == nil {
		return
	}
	for w := range o.working {
		w.endWork(false)
	}
	for w := range o.readBacks.awaited {
		o.readBacks.end(w, w.outcome.Interrupt(stoppedElement))
	}
}

func (w *write) report(o Outcome) {
	if w.outcome.Final {
		return
	}
	o.Seq = w.outcome.Seq
	w.outcome = o
	if w.tracker != nil {
		w.tracker.Progress(o)
	}
}

// endWork judges a write for which nothing runs any more. finished is false if a stop cut that short.
func (w *write) endWork(finished bool) {
	l := w.owner.life
	delete(w.owner.working, w)
	if done := w.done; done != nil {
		w.done = nil
		defer done(finished)
	}
	switch o := w.conclude(); {
	case !finished:
		w.report(w.outcome.Interrupt(stoppedElement))
	case o.Status == WriteSent && w.tracker != nil && l.e.program.readsBack(w.target.param):
		w.owner.readBacks.await(w)
	default:
		o.Interrupted = l.stopping && o.Status == WriteUnknown
		w.report(o)
	}
}

// carried is a write that some work is done for. A group is for several when `execute one` has merged their sets.
type carried struct {
	*write
	superseded bool // the work uses a later set's value, so this one shares only its failures
}

// hold counts one more piece of work for the cause's writes. Like the methods below, it accepts a nil cause.
func (c *cause) hold() {
	if c == nil {
		return
	}
	for _, w := range c.writes {
		w.work++
	}
}

// release ends what hold began.
func (c *cause) release() {
	if c == nil {
		return
	}
	for _, w := range c.writes {
		if w.work--; w.work == 0 {
			w.endWork(w.owner.life.grace.Err() == nil)
		}
	}
}

func (c *cause) noteFailure(f *Failure) {
	if c == nil {
		return
	}
	for _, w := range c.writes {
		if w.failure == nil {
			w.failure = f
		}
	}
}

// succeed returns the cause of a waiting group that c has asked for again, and that so far had the cause old.
// The group is then work for the writes of both.
func (c *cause) succeed(old *cause) *cause {
	if old == nil || len(old.writes) == 0 {
		c.hold()
		return c
	}
	both := *c
	both.writes = slices.Clone(old.writes)
	for _, next := range c.writes {
		if slices.ContainsFunc(old.writes, func(w carried) bool { return w.write == next.write }) {
			continue
		}
		for i := range old.writes {
			if w := &both.writes[i]; w.target == next.target && w.number < next.number && w.value != next.value {
				w.superseded, w.replaced = true, true
			}
		}
		next.work++
		both.writes = append(both.writes, next)
	}
	return &both
}

// do sends the request that has been built, and notes what that means for the writes behind it. A login is no part
// of them: it changes nothing that a user has asked for. Neither the mutex nor the entry point is held.
func (t *turn) do() error {
	if t.cause == nil || len(t.cause.writes) == 0 || t.loggingIn {
		return t.identity.client.Do(t.ctx, &t.request, &t.response)
	}
	r := writeRequest{e: t.e, writes: slices.DeleteFunc(slices.Clone(t.cause.writes), func(w carried) bool { return w.superseded })}
	t.request.BeforeSend = r.beforeSend
	err := t.identity.client.Do(t.ctx, &t.request, &t.response)
	r.noteResult(&t.response, t.exchange.last, err)
	return err
}

// writeRequest is one request that carries writes. Its methods take the mutex.
type writeRequest struct {
	e       *Element
	writes  []carried
	allowed bool // it has been let out
}

func (r *writeRequest) beforeSend(ctx context.Context) error {
	r.e.locked(func() {
		for _, w := range r.writes {
			if w.outcome.Status == WriteQueued {
				w.sentAt = time.Now()
				w.report(Outcome{Status: WriteSent, Busy: true})
			}
		}
	})
	for _, w := range r.writes {
		if w.tracker == nil {
			continue
		}
		if err := w.tracker.BeforeSend(ctx); err != nil {
			return err
		}
	}
	r.allowed = true
	return nil
}

func (r *writeRequest) noteResult(reply *port.Response, response stream.Seq, err error) {
	wentOut := r.allowed
	if failure, ok := errors.AsType[*port.Error](err); ok {
		wentOut = failure.Sent
	}
	r.e.mu.Lock()
	defer r.e.mu.Unlock()
	for _, w := range r.writes {
		switch {
		case err == nil:
			if w.answer == 0 {
				w.response = response
			}
			w.answer, w.taken = reply.Status, w.taken || mayBeTaken(reply)
		case wentOut && !w.unanswered:
			w.unanswered, w.failure = true, nil // so that the failure which follows is the one to be told
		}
	}
}

// mayBeTaken reports whether a reply leaves open that the device has carried its request out. The failure of a page
// that it has redirected to says nothing of that, and neither does that of a gateway which got no answer.
func mayBeTaken(reply *port.Response) bool {
	return reply.Status < http.StatusBadRequest || reply.Redirected ||
		reply.Status == http.StatusBadGateway || reply.Status == http.StatusGatewayTimeout
}
