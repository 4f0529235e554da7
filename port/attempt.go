package port

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/wire"
)

// turn is an attempt's time at the front of one queue.
type turn struct {
	start     time.Time
	waited    time.Duration
	left      time.Duration // of the attempt's timeout
	dead      []string      // addresses that took no connection
	addresses int           // still to try, this one included
	head      string        // once the tap has seen it
}

// outcome is what a turn that failed leaves to be done.
type outcome uint8

const (
	finished    outcome = iota
	unreachable         // the name may have another address
	resend              // on a new connection
)

func (x *call) timeout() time.Duration { return cmp.Or(x.request.Timeout, DefaultTimeout) }

// attempt makes one attempt, at each of a name's addresses if need be. On success the response holds the slot.
func (x *call) attempt(ctx context.Context) *Error {
	t := turn{left: x.timeout()}
	var last *Error
	for {
		if left := x.client.heldOff(); left > 0 && sleep(ctx, left) != nil {
			return interrupted()
		}
		q, err := x.enter(ctx, &t)
		if q == nil {
			if ctx.Err() == nil {
				x.announce(&t)
			}
			return cmp.Or(err, last)
		}
		if x.queue = q; x.client.heldOff() > 0 { // a Retry-After came while it stood in the queue
			x.into.Release()
			continue
		}
		var next outcome
		if next, last = x.exchange(ctx, &t); last == nil {
			q.slow = x.into.Took >= slowAttempt
			return nil
		}
		q.slow = time.Since(t.start) >= slowAttempt
		x.into.Release()
		switch {
		case next == finished || ctx.Err() != nil:
			return last
		case next == resend:
			x.resent, x.fresh, t = true, true, turn{left: x.timeout()}
		default:
			t.dead, t.left = append(t.dead, q.address), t.left-time.Since(t.start)
		}
	}
}

// enter returns a queue whose slot it has taken for the response. With neither queue nor error, every address is dead.
func (x *call) enter(ctx context.Context, t *turn) (*queue, *Error) {
	q, w, failed := x.join(ctx, t)
	if q == nil {
		return nil, failed
	}
	switch err := x.wait(ctx, q, w, t); {
	case err == nil:
		return q, nil
	case ctx.Err() != nil:
		return nil, interrupted()
	default:
		return nil, failure(Blocked, "%s: nothing was sent: %v", x.site.hostPort(), err)
	}
}

// join finds the queue, and takes its slot or a place in it. It sets t.start to that time.
func (x *call) join(ctx context.Context, t *turn) (*queue, *waiter, *Error) {
	r, rt := x.client.registry, x.site.route
	now := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	if t.left > 0 && rt.due(now, t.dead) {
		rt.lookedUp = now // others go on with the old addresses meanwhile
		known := rt.untried(t.dead) > 0
		if err := r.lookUp(ctx, rt, x.site.Address, t.left); err != nil {
			return nil, nil, err
		}
		if !known { // a slow name server must not fail a device whose address is known
			t.left -= time.Since(now)
		}
		now = time.Now()
	}
	if t.left <= 0 && t.dead != nil { // no time is left for the others
		t.dead = rt.addresses
	}
	q := r.pick(rt, t.dead)
	if q == nil {
		return nil, nil, nil
	}
	t.start, t.addresses = now, rt.untried(t.dead)
	return q, q.join(x.client, now), nil
}

// wait waits for the slot and then, holding it, for other processes, for the gap that either this client or the last
// one asks for, and for a socket.
func (x *call) wait(ctx context.Context, q *queue, w *waiter, t *turn) error {
	joined := t.start
	if w != nil {
		if err := q.await(ctx, w); err != nil {
			return err
		}
		t.start = time.Now()
	}
	x.into.slot = q
	waited, err := q.claim(ctx)
	if err = cmp.Or(ctx.Err(), err); waited {
		t.start = time.Now()
	}
	if gap := max(q.gap, x.client.minGap); gap > 0 && err == nil && t.start.Sub(q.lastReply) < gap {
		err = sleep(ctx, gap-t.start.Sub(q.lastReply))
		t.start = time.Now()
	}
	if err == nil {
		if waited, err = q.reserveSocket(ctx); waited {
			t.start = time.Now()
		}
	}
	if err != nil {
		x.into.Release()
	}
	t.waited += t.start.Sub(joined)
	return err
}

// announce writes the request's head and shows it to the tap, once.
// That waits for the slot, so that cookies are current and Digest's counter arrives in order.
func (x *call) announce(t *turn) {
	if t.head != "" {
		return
	}
	t.head = x.head()
	if tap := x.request.Tap; tap != nil {
		tap.Sent(x.site.origin, t.head, x.body, x.retried+1, t.waited)
	}
}

// exchange sends the request on the queue's connection, or on a new one, and reads the reply.
func (x *call) exchange(ctx context.Context, t *turn) (outcome, *Error) {
	q := x.queue
	if !x.request.Resend || x.fresh || q.link.key != x.linkKey() {
		q.link.close()
	}
	reused := q.link.conn != nil
	if !reused {
		if next, err := x.connect(ctx, t); err != nil {
			return next, err
		}
	}
	if err := x.beforeSend(ctx, t); err != nil {
		return finished, err
	}
	x.announce(t)
	var reply wire.Reply
	progress, err := q.link.conn.Exchange(ctx, &wire.Request{
		Method: x.method, Message: x.message(t.head), Deadline: t.start.Add(t.left), MaxBody: x.client.maxBody,
		Permit: q.registry.options.Permit,
	}, &reply)
	if err != nil || !reply.Reusable || x.closes() {
		q.link.close()
	}
	if err != nil && errors.Is(err, wire.ErrSpoiled) {
		return x.exchange(ctx, t)
	}
	took := time.Since(t.start)
	q.lastReply, q.gap, x.fresh = t.start.Add(took), x.client.minGap, false
	// What crosses a request on a reused connection (a hang-up, stray bytes, the device's idle notice) is no answer to it.
	mayResend := reused && !x.resent
	switch {
	case err != nil:
		failed := exchangeFailure(x.site.hostPort(), progress, err, x.timeout())
		failed.Sent = progress != wire.Unsent
		x.sent = x.sent || failed.Sent
		if mayResend && progress != wire.Answered && failed.Cause != Timeout && failed.Cause != Blocked {
			return resend, failed
		}
		return finished, failed
	case mayResend && reply.Status == http.StatusRequestTimeout && !reply.Reusable:
		return resend, failure(Closed, "%s closed an idle connection", x.site.hostPort())
	}
	x.receive(&reply, took)
	return finished, nil
}

func (x *call) beforeSend(ctx context.Context, t *turn) *Error {
	if x.request.BeforeSend == nil {
		return nil
	}
	began := time.Now()
	err := x.request.BeforeSend(ctx)
	t.start = t.start.Add(time.Since(began))
	if err != nil {
		x.queue.link.close()
		return failure(Blocked, "%s: nothing was sent: %v", x.site.hostPort(), err)
	}
	return nil
}

func (x *call) receive(reply *wire.Reply, took time.Duration) {
	*x.into = Response{
		Status: reply.Status, StatusLine: wire.Text(reply.Head.StatusLine(), ""), Head: string(reply.Head), Body: reply.Body,
		Took: took, Authenticated: x.auth.Signed, Redirected: x.redirects.count > 0,
		origin: x.site.origin, target: x.target, slot: x.queue,
	}
	if reply.HasCookies && x.site.own {
		x.storeCookies(reply.Head)
		x.redirects.gotCookie = true
	}
	if tap := x.request.Tap; tap != nil {
		tap.Received(x.into)
	}
}
