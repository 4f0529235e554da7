package engine

import (
	"context"
	"slices"

	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
)

type credentials struct{ username, password string }

// identity is who a turn is to the device: the element, or the caller of a job. The element's mutex guards it.
type identity struct {
	credentials
	client   *port.Client
	gate     gate // held while logging in
	logins   []*login
	refusals *refusals // nil until there is one

	lastReplies lastReplies
}

// login is the state of one login session on one connection.
type login struct {
	session    *protocols.Operation
	connection int
	valid      bool
	count      int // of its successes

	missed map[*protocols.Exchange]*backoff // whose replies miss their Expect: until when they cause no new login
}

func (id *identity) login(s *protocols.Operation, connection int) *login {
	for _, l := range id.logins {
		if l.session == s && l.connection == connection {
			return l
		}
	}
	l := &login{session: s, connection: connection}
	id.logins = append(id.logins, l)
	return l
}

func (id *identity) expireLogins() {
	for _, l := range id.logins {
		l.valid = false
	}
}

// ensureLogin runs s's login session if it has to. It returns which login a request built now belongs to.
func (t *turn) ensureLogin(s *protocols.Operation) (count int, failure *Failure) {
	if s.Login == nil || t.loggingOut {
		return 0, nil
	}
	e, id := t.e, t.identity
	e.mu.Lock()
	defer e.mu.Unlock()
	state := id.login(s.Login, t.connection)
	if !state.valid && !t.loggingIn {
		t.leaveLocked() // the login comes before the entry point in the lock order
		if id.gate.acquire(t.ctx, &e.mu) != nil {
			t.halted = true
			return 0, nil
		}
		defer id.gate.release()
		if !t.enterLocked() {
			return 0, nil
		}
	}
	if !state.valid {
		e.unlocked(func() { failure = t.logIn(s.Login, state.count > 0) })
		if state.valid = failure == nil && !t.halted; state.valid {
			state.count++
		}
		if id != &t.life.identity {
			t.life.identity.expireLogins() // the parameters now hold the caller's token
		}
	}
	return state.count, failure
}

func (t *turn) logIn(s *protocols.Operation, again bool) *Failure {
	if again {
		t.identity.client.ClearCookies()
	}
	outer, nested, earlier, logicFailures := t.frame, t.loggingIn, t.failure, t.failures
	t.walk, t.row, t.loggingIn, t.failure = walk{session: s}, rowContext{}, true, nil
	failure := t.runExchanges(s, s.Exchanges).failure
	if failure == nil && t.failures != logicFailures {
		failure = t.failure // without its logic there is no token
	}
	if earlier != nil {
		t.failure = earlier
	}
	t.frame, t.loggingIn = outer, nested
	return failure
}

// expireLogin notes that the device has refused a request from login number count. If there has been
// a login since, the request only needs sending again.
func (t *turn) expireLogin(s *protocols.Operation, count int) {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	if state := t.identity.login(s, t.connection); state.count == count {
		state.valid = false
	}
}

// logOut ends the element's sessions on the device, when nothing else runs any more.
func (l *life) logOut() {
	t := l.newTurn(context.Background(), activity{kind: "logout"})
	t.logOut()
	t.end()
}

// logOut runs the logout of each valid login, last one first. It has a time of its own, so that it runs
// also after a stop or a cancelled job: devices have few session slots.
func (t *turn) logOut() {
	var logins []*login
	t.e.locked(func() {
		logins = slices.DeleteFunc(slices.Clone(t.identity.logins), func(l *login) bool { return !l.valid || l.session.Logout == nil })
	})
	if len(logins) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	t.ctx, t.halted, t.loggingOut, t.queue, t.run = ctx, false, true, nil, nil
	for _, state := range slices.Backward(logins) {
		t.leave()
		if t.connection = state.connection; t.enter() {
			t.runSession(state.session.Logout, state.session.Logout.Exchanges)
		}
	}
}

// actAs gives the turn a caller's identity, with cookies and logins of its own.
func (t *turn) actAs(caller credentials) {
	t.identity = &identity{credentials: caller}
	t.identity.client, _ = t.e.newClient() // NewElement has tried the same settings
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	for i := range t.e.connections {
		t.identity.client.SetAddress(i, t.e.address(i))
	}
}
