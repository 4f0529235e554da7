package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
)

// health is how an element's sessions have been doing. The element's mutex guards it.
type health struct {
	answering   bool // the last session that counts has succeeded
	timedOut    bool
	timeoutAt   instant // when it goes into timeout if no session succeeds first
	pingAt      instant // of the next slow poll; never unless that has taken over from the timers
	lastFailure stream.Seq
}

// The methods below are called with the mutex held.

func (l *life) noteSuccess(seq stream.Seq) {
	if l.answering {
		return
	}
	l.health = health{answering: true, timeoutAt: never, pingAt: never}
	l.rebook()
	l.e.updateState(seq)
	if observer := l.e.engine.options.Observer; observer != nil {
		observer.Answered(l.e)
	}
}

func (l *life) noteFailure(seq stream.Seq) {
	l.answering, l.lastFailure = false, seq
	if !l.timedOut && l.timeoutAt == never {
		l.timeoutAt = l.e.engine.scheduler.now().add(l.e.elementTimeout)
		l.rebook()
	}
}

// checkHealth puts the element in timeout, or sends its slow poll, if that is due.
func (l *life) checkHealth(now time.Time, at instant) {
	e := l.e
	if l.timeoutAt <= at {
		l.timedOut, l.timeoutAt = true, never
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
