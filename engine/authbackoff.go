package engine

import (
	"time"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/protocols"
)

// authBackoff holds back the requests whose credentials a device has refused, so that the account is not locked out.
// The element's mutex guards it.
type authBackoff struct {
	refusals *refusals // nil until there is one
}

type refusals struct {
	all         driver.Backoff
	byOperation map[*protocols.Operation]*refusal
	accepted    int  // operations that have succeeded since the first refusal
	retried     bool // logic has ended a wait since an operation last succeeded
}

type refusal struct {
	driver.Backoff
	accepted int // refusals.accepted at the time
}

// reset ends every wait: a user has stepped in, or there are new credentials.
func (b *authBackoff) reset() { b.refusals = nil }

// wait returns how long an operation must not send credentials yet.
func (b *authBackoff) wait(op *protocols.Operation, now time.Time) time.Duration {
	r := b.refusals
	if r == nil {
		return 0
	}
	wait := r.all.Until.Sub(now)
	if own := r.byOperation[op]; own != nil {
		wait = max(wait, own.Until.Sub(now))
	}
	return wait
}

// noteRefused holds back every operation with credentials. But when others have succeeded between two refusals of
// one operation, the account is good and only lacks a right: then that operation alone is held back.
func (b *authBackoff) noteRefused(op *protocols.Operation, now time.Time) {
	if b.refusals == nil {
		b.refusals = &refusals{byOperation: map[*protocols.Operation]*refusal{}}
	}
	r := b.refusals
	last := r.byOperation[op]
	if last != nil && last.accepted < r.accepted {
		last.Extend(now)
	} else {
		last = &refusal{}
		r.byOperation[op] = last
		r.all.Extend(now)
	}
	last.accepted = r.accepted
}

func (b *authBackoff) noteAccepted(op *protocols.Operation) {
	r := b.refusals
	if r == nil {
		return
	}
	r.accepted++
	r.all, r.retried = driver.Backoff{}, false
	delete(r.byOperation, op)
	delete(r.byOperation, op.Login)
	if len(r.byOperation) == 0 {
		b.reset()
	}
}

// noteNewCredentials follows a change to a parameter that credentials use. Unless a user is behind the change, it ends
// the wait only once: logic that makes a nonce for each poll would else try a wrong password each time.
func (b *authBackoff) noteNewCredentials(byUser bool) {
	switch r := b.refusals; {
	case byUser:
		b.reset()
	case r != nil && !r.retried:
		r.retried, r.all.Until = true, time.Time{}
		for _, own := range r.byOperation {
			own.Until = time.Time{}
		}
	}
}
