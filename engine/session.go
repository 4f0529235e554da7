package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
)

// outcome is how an exchange or a session has ended.
type outcome struct {
	failure  *Failure // nil on success
	answered bool     // a reply was stored
	seq      stream.Seq
}

// exchangeState is what a turn knows of the exchange that it is sending.
type exchangeState struct {
	session       *protocols.Operation
	reply         *httpdriver.Response
	last          stream.Seq // its latest request or response event
	repliedAt     int64      // when that response came, in Unix nanoseconds
	confirmed     *lastReply // that a 304 stands for
	unconditional bool       // the request goes without If-None-Match and If-Modified-Since
	noContent     bool       // the reply is a 204 to a read
	nextURL       string     // of the page to ask for instead of the exchange's own URL
	sentOn        bool       // it has had a redirect that may lead to a write's result; a 307 or 308 asks for the write again
}

// runSession runs a group's session. It returns the origin of its last reply, or 0 if it failed.
func (t *turn) runSession(s *protocols.Operation, exchanges []*protocols.Exchange) originID {
	outer := t.walk
	t.walk = walk{session: s}
	defer func() { t.walk = outer }()
	var ok bool
	if s.ForEach != nil {
		ok = t.runForEach(s, exchanges)
	} else {
		if t.row.table == t.e.program.sessions[s.Index].rowsOf {
			t.walk.row = t.row
		}
		ok = t.runExchanges(s, exchanges).failure == nil
	}
	if !ok || t.halted || len(exchanges) == 0 {
		return 0
	}
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	return t.e.root(s, exchanges[len(exchanges)-1])
}

// runExchanges sends a session's exchanges once, in order, and draws the consequences of their outcome.
func (t *turn) runExchanges(s *protocols.Operation, exchanges []*protocols.Exchange) outcome {
	var ignored []*protocols.Exchange
	var last, firstIgnored outcome
	logicFailures, earlier := t.failures, len(t.failedReaders)
	defer func() { t.failedReaders = t.failedReaders[:earlier] }()
	for i, x := range exchanges {
		if s.NextPage != nil && i == len(exchanges)-1 {
			last = t.runPages(s, x)
		} else {
			last = t.runExchange(s, x)
		}
		switch {
		case t.halted:
			return last
		case last.failure == nil:
		case x.IgnoreTimeout:
			t.markFailed(s, exchanges[i:i+1], last.failure, last, false)
			if ignored = append(ignored, x); firstIgnored.failure == nil {
				firstIgnored = last
			}
		default:
			t.markFailed(s, exchanges[:i], last.failure, outcome{answered: true}, false)
			t.markFailed(s, exchanges[i:i+1], last.failure, last, true)
			t.markFailed(s, exchanges[i+1:], last.failure, outcome{answered: last.answered && t.walk.perRow()}, false)
			t.fireTimeout(s, last.failure)
			return last
		}
	}
	t.markSucceeded(s, exchanges, ignored, last.seq, t.failures == logicFailures, t.failedReaders[earlier:])
	if firstIgnored.failure != nil {
		t.fireTimeout(s, firstIgnored.failure)
		return firstIgnored
	}
	return last
}

func (t *turn) fireTimeout(s *protocols.Operation, f *Failure) {
	outer := t.frame
	t.seq, t.origin = f.Seq, 0
	t.fireAll(s.OnTimeout)
	t.frame = outer
}

// markFailed makes the values from some exchanges stale: after a reply for one row, only that row's.
func (t *turn) markFailed(s *protocols.Operation, exchanges []*protocols.Exchange, why *Failure, result outcome, counts bool) {
	e := t.e
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, x := range exchanges {
		id, number := e.root(s, x), e.program.exchangeNumber(s, x)
		t.life.staleness.noteFault(number).session = why
		if t.walk.perRow() && result.affectsOneRow() {
			t.markRow(id, true, nil)
			continue
		}
		e.origins.setFailed(id, true)
		e.claimUnread(id)
		t.life.clock.ended(number, t.now)
		if root := e.origins.at(id); root.silent == result.answered {
			root.silent, e.origins.flipped = !result.answered, true
		}
	}
	// A caller's wrong password says nothing of the device.
	if counts && (t.identity == &t.life.identity || result.failure.Cause != CauseAuth) {
		t.life.noteFailure(question{s, t.row.key}, result.affectsOneRow(), result.failure.Seq)
	}
}

// affectsOneRow reports whether the other rows of a forEach session can still be asked for.
func (o outcome) affectsOneRow() bool {
	if o.failure == nil {
		return o.answered
	}
	cause := o.failure.Cause
	return cause == CauseStatus && o.answered || cause == CauseRequest || cause == CauseBlocked || cause == CauseLoop
}

func (t *turn) markSucceeded(s *protocols.Operation, exchanges, except []*protocols.Exchange, seq stream.Seq, logicOK bool, readers failedReaders) {
	e := t.e
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, x := range exchanges {
		if slices.Contains(except, x) {
			continue
		}
		id := e.root(s, x)
		root := e.origins.at(id)
		root.readAt = e.origins.times[root.exchange].latest
		if t.walk.perRow() {
			t.markRow(id, !logicOK, readers)
		}
		if s.ForEach == nil { // a loop vouches for its rows only once it is complete
			e.origins.setFailed(id, false)
			t.life.clock.ended(int(root.exchange), t.now)
		}
	}
	// A login alone does not show that the device can be polled.
	if len(except) < len(exchanges) && !t.loggingIn {
		t.life.noteSuccess(question{s, t.row.key}, seq)
		t.noteAccepted(s)
	}
}

// runExchange sends one exchange, after a login if it needs one, and handles its reply.
func (t *turn) runExchange(s *protocols.Operation, x *protocols.Exchange) outcome {
	outer := t.seq
	defer func() { t.seq = outer }()
	defer t.response.Release() // only when the reply's linked logic has finished
	resent, conditional := false, t.e.program.sessions[s.Index].conditional && canBeConditional(x)
	for ; ; resent = true {
		login, failure := t.ensureLogin(s)
		if failure == nil && !t.halted {
			if conditional {
				failure = t.sendConditional(s, x)
			} else {
				failure = t.send(s, x)
			}
		}
		if failure != nil || t.halted {
			return outcome{failure: failure}
		}
		if s.Login == nil {
			break
		}
		expired, resend := t.needsLogin(s, x, resent)
		if expired {
			t.expireLogin(s.Login, login)
		}
		if !resend {
			break
		}
		t.response.Release()
	}
	t.seq = t.exchange.last
	result := outcome{answered: true, seq: t.seq}
	if cause := t.judge(s, x, resent); cause != "" {
		result.failure = t.failOperation(s, cause, t.describeRefusal(s, x, cause))
	}
	if conditional {
		t.noteLastReply(x, result.failure == nil)
	}
	if err := t.storeReply(s, x, result.failure == nil); err != nil {
		return outcome{failure: t.failOperation(s, CauseTooLarge, fmt.Sprintf("%s: its reply was not stored: %v", describe("session", &s.Item), err))}
	}
	return result
}

// send builds a request, and waits for its reply with the entry point free. On success the port's slot is held.
func (t *turn) send(s *protocols.Operation, x *protocols.Exchange) *Failure {
	if err := t.build(s, x); err != nil {
		return t.failOperation(s, CauseRequest, fmt.Sprintf("%s: %v", describe("session", &s.Item), err))
	}
	t.exchange.session, t.exchange.reply, t.exchange.last, t.exchange.sentOn = s, &httpExchange(x).Response, t.seq, false
	t.exchange.confirmed = nil
	var wait time.Duration
	t.e.locked(func() {
		if wait = t.holdBack(s); wait <= 0 {
			t.leaveLocked()
		}
	})
	if wait > 0 {
		return t.failHeldBack(s, wait)
	}
	err := t.do()
	if !t.enter() {
		t.response.Release()
		return nil
	}
	if err == nil {
		return nil
	}
	cause, message := CauseRequest, err.Error()
	if failure, ok := errors.AsType[*port.Error](err); ok {
		cause, message = Cause(failure.Cause), failure.Message
		if failure.Sent && !t.request.Resend {
			message += "; it may have been carried out, so it was not sent again"
		}
	}
	t.seq = t.exchange.last
	return t.failOperation(s, cause, describe("session", &s.Item)+": "+message)
}

// judge returns why the reply is a failure, or "" if it is none. resent says that it follows a new login.
func (t *turn) judge(s *protocols.Operation, x *protocols.Exchange, resent bool) Cause {
	switch {
	case httpExchange(x).Expected.Has(t.response.Status), t.hasGoodStatus() && t.meets(httpExchange(x).Response.Expect):
		return ""
	case t.refusesCredentials(s, resent):
		t.e.locked(func() { t.identity.noteRefused(s, t.now) })
		return CauseAuth
	}
	return CauseStatus
}

func (t *turn) hasGoodStatus() bool {
	class := t.response.Status / 100
	return class == 2 || t.exchange.confirmed != nil || class == 3 && httpSession(t.exchange.session).CustomRedirect
}

func (t *turn) meets(expect *httpdriver.Expectation) bool {
	if expect == nil || t.exchange.confirmed != nil {
		return true
	}
	text := t.response.Body
	if expect.Header != "" {
		text, _ = t.response.Header(expect.Header)
	}
	return expect.Pattern.MatchString(text)
}
