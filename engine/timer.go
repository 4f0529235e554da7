package engine

import (
	"hash/crc32"
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/pollux-engine/pollux/protocols"
)

const (
	// A period has a phase about every phaseStep, but at least minPhases and at most maxPhases.
	phaseStep = 250 * time.Millisecond
	minPhases = 4
	maxPhases = 300

	// The least time from one run of a loop timer to the next, so that groups that take no time do not spin.
	loopFloor       = 10 * time.Millisecond
	failedLoopFloor = time.Second
)

// epochFor returns a recent time from which an engine's phases count. Engines that start together would fire together,
// so seats take places by the time of day: each next one in the middle of the widest gap that the earlier ones leave.
func epochFor(seat uint32) time.Time {
	now := time.Now()
	if seat == 0 {
		return now
	}
	place := phaseStep * time.Duration(bits.Reverse32(seat-1)) >> 32
	return now.Add(-(time.Duration(now.UnixNano()) - place) % phaseStep)
}

// timer is the state of one of an element's timers. The element's mutex guards it.
type timer struct {
	spec    *protocols.Timer
	on      bool
	begun   bool    // it has had its first run since it was started
	firing  bool    // its logic is waiting for the entry point, or running
	failed  bool    // a group of its last run did
	pending int     // its groups that are waiting or running
	again   bool    // it runs as soon as those are done
	due     instant // never while it is off
	lastRun instant
	lastEnd time.Time // of its last group
	skipped uint64
}

// The methods below are called with the mutex held, unless they belong to a turn.

func (l *life) initTimers() {
	l.timers = make([]timer, len(l.e.protocol.Timers))
	for i, spec := range l.e.protocol.Timers {
		l.timers[i] = timer{spec: spec, on: spec.Initial, due: never}
	}
	l.timeoutAt, l.pingAt = never, never
}

// resumeTimers plans the first run of each timer that is on, at a start or after a pause.
func (l *life) resumeTimers() {
	start, chance := never, rand.Float64() // one for all, so that timers with the same random range start together
	for i := range l.timers {
		tm := &l.timers[i]
		if !tm.on {
			continue
		}
		if start == never {
			start = l.e.engine.scheduler.startTime()
		}
		tm.due, tm.begun = start, false
		l.staleness.await(tm.spec.Groups...)
		if spread := tm.spec.Latest - tm.spec.Earliest; tm.spec.Latest > 0 {
			tm.due = start.add(tm.spec.Earliest + time.Duration(chance*float64(spread)))
		}
	}
}

// rebook tells the scheduler when the element next has something to do.
func (l *life) rebook() {
	next := never
	if !l.stopping && l.ready {
		next = l.timeoutAt
		if !l.paused {
			next = min(next, l.pingAt, l.clock.reviewAt)
			for i := range l.timers {
				next = min(next, l.timers[i].due)
			}
		}
	}
	l.e.engine.scheduler.book(l, next)
}

// advance plans the run after the one that is due now. Runs fall on the element's phase, so they never drift;
// those that the process has slept through are skipped.
func (l *life) advance(tm *timer, now instant) {
	period, first := instant(tm.spec.Period), !tm.begun
	tm.begun, tm.lastRun = true, now
	if period == 0 {
		tm.due = never
		return
	}
	if !first {
		missed := (now - tm.due) / period
		tm.due += (missed + 1) * period
		l.skip(tm, uint64(missed))
		return
	}
	phases := instant(min(max(tm.spec.Period/phaseStep, minPhases), maxPhases))
	phase := period / phases * (instant(crc32.ChecksumIEEE([]byte(l.e.name))) % phases)
	earliest := now + period/2
	tm.due = earliest + ((phase-earliest)%period+period)%period
}

func (l *life) skip(tm *timer, runs uint64) {
	if runs > 0 {
		tm.skipped += runs
		l.e.engine.skipped.Add(runs)
	}
}

// groupDone notes that one of a timer's groups has ended or was dropped. tm may be nil.
func (l *life) groupDone(tm *timer, failed bool) {
	if tm == nil {
		return
	}
	tm.pending--
	tm.failed = tm.failed || failed
	if tm.spec.Interval > 0 {
		tm.lastEnd = time.Now()
	}
	l.runAgainIfDone(tm)
}

// runAgainIfDone plans the next run of a loop timer, or a rescheduled one, once its groups are done.
func (l *life) runAgainIfDone(tm *timer) {
	if tm.pending > 0 || tm.firing || !tm.on || !tm.again && tm.spec.Period > 0 {
		return
	}
	floor := loopFloor
	if tm.failed && tm.spec.Period == 0 {
		floor = failedLoopFloor
	}
	tm.due, tm.again = l.e.engine.scheduler.now(), false
	if tm.begun {
		tm.due = max(tm.due, tm.lastRun.add(floor))
	}
	tm.begun = false
	l.rebook()
}

func (t *turn) actOnTimer(a *protocols.Action, tm *timer) {
	l := t.life
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	switch a.Type {
	case protocols.Start:
		if !tm.on {
			tm.on, tm.begun, tm.due = true, false, t.e.engine.scheduler.now()
			l.clock.cancel(tm.spec, 0)
		}
	case protocols.Stop:
		tm.on, tm.again, tm.due = false, false, never
		l.staleness.stopAwaiting(tm.spec.Groups...)
		l.staleness.changed = true
	case protocols.RestartTimer:
		l.dropWaiting(func(w *waiting) bool { return w.timer == tm && w.cause == nil })
	}
	if a.Type == protocols.Reschedule || a.Reschedule {
		tm.again = tm.on
		l.runAgainIfDone(tm)
	}
	l.rebook()
}
