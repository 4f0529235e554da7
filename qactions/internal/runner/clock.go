package runner

import (
	"time"

	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

const (
	// slowAfter is how long a run may hold up those behind it, before they are handed back to the pool.
	slowAfter = 25 * time.Millisecond

	// maxTransit bounds what a round trip to the host adds to script time. If round trips were free, a loop of them
	// would hardly use any script time. Without the bound, a busy engine would use it all up.
	maxTransit = 200 * time.Microsecond
)

// The methods here need server.mu held, except for tick.

// resume starts a run's clock.
func (s *server) resume(r *run, now time.Time) {
	r.resumed = now
	s.arm(now, s.limit-r.spent)
}

// pause stops a run's clock.
func (r *run) pause(now time.Time) { r.spent, r.resumed = r.spentBy(now), time.Time{} }

func (r *run) spentBy(now time.Time) time.Duration {
	if r.resumed.IsZero() {
		return r.spent
	}
	return r.spent + now.Sub(r.resumed)
}

// stop makes a run end with that outcome. A run that is waiting for the host notices when it wakes.
func (s *server) stop(r *run, outcome byte) {
	if r.stopped == wire.OK {
		r.stopped = outcome
	}
	if !r.resumed.IsZero() {
		r.env.Interrupt()
	}
}

// arm makes sure that tick is called within wait. The timer is only ever moved to an earlier time, so a batch sets it
// once.
func (s *server) arm(now time.Time, wait time.Duration) {
	if at := now.Add(wait); !s.closed && (s.timerAt.IsZero() || at.Before(s.timerAt)) {
		s.timerAt = at
		if s.timer == nil {
			s.timer = time.AfterFunc(wait, s.tick)
		} else {
			s.timer.Reset(wait)
		}
	}
}

func (s *server) disarm() {
	if !s.timerAt.IsZero() {
		s.timer.Stop()
		s.timerAt = time.Time{}
	}
}

// tick enforces the time limit, reports a slow run, and sends the ends of the runs before it.
func (s *server) tick() {
	defer s.flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timerAt = time.Time{}
	if len(s.stack) == 0 {
		return
	}
	now, outer, top := time.Now(), s.stack[0], s.stack[len(s.stack)-1]
	if age := now.Sub(outer.began); age < slowAfter {
		s.arm(now, slowAfter-age)
	} else if !outer.slow {
		outer.slow, outer.reported, s.pending = true, true, nil
		s.unsent.Signal(wire.Slow, outer.id, int64(outer.spentBy(now)))
	}
	if left := s.limit - top.spentBy(now); left <= 0 {
		s.stop(top, wire.TimedOut)
	} else if !top.resumed.IsZero() {
		s.arm(now, left)
	}
}
