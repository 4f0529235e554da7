package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
)

// health is how an element's sessions have been doing. The element's mutex guards it.
type health struct {
	answering   bool // the last session that counts has succeeded
	timedOut    bool
	timeoutAt   instant // when it goes into timeout if no session succeeds first
	pingAt      instant // of the next slow poll; never unless that has taken over from the timers
	lastFailure stream.Seq
	refused     map[question]instant // since the last success
}

// question is a session, with the row that it ran for.
type question struct {
	session *protocols.Operation
	key     string
}

// The methods below are called with the mutex held.

func (l *life) noteSuccess(q question, seq stream.Seq) {
	first := l.lastAnswered.session == nil
	if l.lastAnswered = q; l.answering {
		return
	}
	l.staleness.noteAnswered(first)
	l.health = health{answering: true, timeoutAt: never, pingAt: never}
	l.rebook()
	l.e.updateState(seq)
	if observer := l.e.engine.options.Observer; observer != nil {
		observer.Answered(l.e)
	}
}

// noteFailure starts the time to the element's timeout. A refusal, such as a 404, of another question than the
// one that has just been answered does so only once it is repeated: a poll that ends with a page that the
// device lacks must not put it in timeout until the next poll.
func (l *life) noteFailure(q question, refusal bool, seq stream.Seq) {
	l.answering, l.lastFailure = false, seq
	if l.timedOut || l.timeoutAt != never {
		return
	}
	since, repeated := l.refused[q]
	if !repeated {
		since = l.e.engine.scheduler.now()
	}
	if refusal && !repeated && l.lastAnswered.session != nil && l.lastAnswered != q {
		if l.refused == nil {
			l.refused = map[question]instant{}
		}
		l.refused[q] = since
		return
	}
	l.timeoutAt = since.add(l.e.elementTimeout)
	l.rebook()
}

// checkHealth puts the element in timeout, or sends its slow poll, if that is due.
func (l *life) checkHealth(now time.Time, at instant) {
	e := l.e
	if l.timeoutAt <= at {
		l.timedOut, l.timeoutAt = true, never
		l.staleness.restart()
		e.updateState(l.lastFailure)
		if e.slowPoll > 0 && e.protocol.Ping != nil {
			l.pingAt = at.add(e.slowPoll)
			l.dropWaiting(func(w *waiting) bool { return w.timer != nil && w.cause == nil })
		}
	}
	if ping := e.protocol.Ping; l.pingAt <= at && !l.paused {
		l.pingAt = at.add(e.slowPoll)
		if q := l.queueOf(ping); !q.holds(ping) {
			seq := e.journal.Add(&stream.Entry{Type: stream.Log, Time: now, Text: "slow poll"})
			_ = q.add(waiting{group: ping, parent: seq, since: now}) // a full queue asks the device enough
		}
	}
}
