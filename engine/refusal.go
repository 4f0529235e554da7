package engine

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
)

// After refused credentials they are not sent for a while, so that the account is not locked out.
const (
	firstBackoff = 30 * time.Second
	maxBackoff   = time.Hour
)

// refusals is what is known of refused credentials. The element's mutex guards it.
type refusals struct {
	all       backoff
	bySession map[*protocols.Operation]*refusal
	accepted  int  // sessions that have succeeded since the first refusal
	retried   bool // logic has ended a wait since a session last succeeded
}

type refusal struct {
	backoff
	accepted int // refusals.accepted at the time
}

type backoff struct {
	until time.Time
	delay time.Duration
}

func (b *backoff) extend(now time.Time) {
	b.delay = min(max(2*b.delay, firstBackoff), maxBackoff)
	b.until = now.Add(b.delay)
}

// refusesCredentials reports whether a failed reply shows that the credentials are wrong. A sign-in form answers a wrong
// password with a good status: that shows when the reply misses its Expect, or the next request is led to the form again.
func (t *turn) refusesCredentials(s *protocols.Operation, afterLogin bool) bool {
	r, isLogin := &t.response, t.e.program.sessions[s.Index].isLogin
	switch r.Status {
	case http.StatusUnauthorized:
		return isLogin || afterLogin || r.Authenticated || (s.Login != nil || t.hasOwnBasic()) && !r.Redirected
	case http.StatusForbidden:
		return isLogin
	}
	return isLogin && t.hasGoodStatus() || afterLogin && r.Status/100 == 3 && httpSession(s).LoginOn.Has(r.Status)
}

// noteRefused holds back every session with credentials. But when others have succeeded between two refusals of
// one session, the account is good and only lacks a right: then that session alone is held back.
func (id *identity) noteRefused(s *protocols.Operation, now time.Time) {
	if id.refusals == nil {
		id.refusals = &refusals{bySession: map[*protocols.Operation]*refusal{}}
	}
	r := id.refusals
	last := r.bySession[s]
	if last != nil && last.accepted < r.accepted {
		last.extend(now)
	} else {
		last = &refusal{}
		r.bySession[s] = last
		r.all.extend(now)
	}
	last.accepted = r.accepted
}

func (t *turn) noteAccepted(s *protocols.Operation) {
	id := t.identity
	r := id.refusals
	if r == nil || s.Login == nil && !t.hasPassword() {
		return
	}
	r.accepted++
	r.all, r.retried = backoff{}, false
	delete(r.bySession, s)
	if delete(r.bySession, s.Login); len(r.bySession) == 0 {
		id.refusals = nil
	}
}

// hasPassword reports whether the latest request has credentials to send.
func (t *turn) hasPassword() bool { return t.request.Username != "" || t.hasOwnBasic() }

// whatWasRefused names, for a message, what an auth failure is about: a login session may have run without credentials.
func (t *turn) whatWasRefused() string {
	if t.hasPassword() {
		return "the credentials"
	}
	return "the login"
}

// hasOwnBasic reports whether the protocol has written a password into the latest request's Authorization header.
// A token there locks no account, and logic may be about to renew it.
func (t *turn) hasOwnBasic() bool {
	return slices.ContainsFunc(t.request.Headers, func(h port.Header) bool {
		scheme, _, _ := strings.Cut(strings.TrimSpace(h.Value), " ")
		return strings.EqualFold(h.Key, "Authorization") && strings.EqualFold(scheme, "Basic")
	})
}

// forgive ends every back-off: a user has stepped in, or there are new credentials.
func (id *identity) forgive() { id.refusals = nil }

// noteNewCredentials follows a change to a parameter that a login or credentials use. Unless a user is behind it, it
// ends the wait only once: logic that makes a nonce for each poll would else try a wrong password each time.
func (t *turn) noteNewCredentials() {
	switch r := t.identity.refusals; {
	case t.cause != nil:
		t.identity.forgive()
	case r != nil && !r.retried:
		r.retried, r.all.until = true, time.Time{}
		for _, own := range r.bySession {
			own.until = time.Time{}
		}
	}
}

// holdBack returns how long the request that has been built must not be sent yet. The mutex is held.
func (t *turn) holdBack(s *protocols.Operation) time.Duration {
	r := t.identity.refusals
	if r == nil || !t.hasPassword() && s.Login == nil && !t.e.program.sessions[s.Index].isLogin {
		return 0
	}
	wait := r.all.until.Sub(t.now)
	if own := r.bySession[s]; own != nil {
		wait = max(wait, own.until.Sub(t.now))
	}
	return wait
}

func (t *turn) failHeldBack(s *protocols.Operation, wait time.Duration) *Failure {
	return t.failOperation(s, CauseAuth, fmt.Sprintf("%s was not sent: the device refused %s; the next try is in %v, or after a set or new credentials",
		describe("session", &s.Item), t.whatWasRefused(), wait.Round(time.Second)))
}
