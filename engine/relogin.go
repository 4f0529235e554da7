package engine

import "github.com/pollux-engine/pollux/protocols"

// needsLogin reports whether a reply to a session with a login says that this has expired: by a status in loginOn,
// or by missing its Expect. resend says that the request may go out again after a new login.
func (t *turn) needsLogin(s *protocols.Operation, x *protocols.Exchange, resent bool) (expired, resend bool) {
	r := &t.response
	switch {
	case httpSession(s).LoginOn.Has(r.Status):
		// After a redirect, what was refused is the page after the write, which may well have been carried out.
		return !resent, !resent && (!r.Redirected || !t.exchange.sentOn || t.request.Resend)
	case httpExchange(x).Response.Expect == nil || httpExchange(x).Expected.Has(r.Status) || !t.hasGoodStatus():
		return false, false
	}
	missed := !t.meets(httpExchange(x).Response.Expect)
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	state := t.identity.login(s.Login, t.connection)
	wait := state.missed[x]
	switch {
	case !missed:
		delete(state.missed, x)
		return false, false
	case t.cause != nil: // the device has taken the request, and may have carried it out
		return true, false
	case wait == nil:
		if state.missed == nil {
			state.missed = map[*protocols.Exchange]*backoff{}
		}
		state.missed[x] = &backoff{}
	case t.now.Before(wait.until):
		return false, false
	default: // a new login has not helped, and one for each poll could lock the account
		wait.extend(t.now)
	}
	return !resent, !resent && t.request.Resend
}
