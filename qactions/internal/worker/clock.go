package worker

import (
	"time"

	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

const (
	// slowAfter is how long a run may hold up those behind it, before they are handed back to the pool.
	slowAfter = 25 * time.Millisecond

	// maxTransit bounds what a round trip adds to script time. Without the charge a loop of them would hardly
	// use any; without the bound a busy engine would use it up.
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

// stop has a run end with that outcome. One that is waiting finds out when it wakes.
func (s *server) stop(r *run, outcome byte) {
	if r.stopped == wire.OK {
		r.stopped = outcome
	}
	if !r.resumed.IsZero() {
		r.stage.Interrupt()
	}
}

// arm makes sure of a tick within wait. The timer is only ever brought forward, so a batch sets it once.
func (s *server) arm(now time.Time, wait time.Duration) {
	if at := now.Add(wait); !s.closed && (s.armed.IsZero() || at.Before(s.armed)) {
		if s.armed = at; s.timer == nil {
			s.timer = time.AfterFunc(wait, s.tick)
		} else {
			s.timer.Reset(wait)
		}
	}
}

func (s *server) disarm() {
	if !s.armed.IsZero() {
		s.timer.Stop()
		s.armed = time.Time{}
	}
}

// tick enforces the time limit, reports a slow run, and sends the ends of the runs before it.
func (s *server) tick() {
	defer s.flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.armed = time.Time{}
	if len(s.stack) == 0 {
		return
	}
	now, outer, top := time.Now(), s.stack[0], s.stack[len(s.stack)-1]
	if age := now.Sub(outer.began); age < slowAfter {
		s.arm(now, slowAfter-age)
	} else if !outer.slow {
		outer.slow, outer.reported, s.lined = true, true, nil
		s.unsent.Signal(wire.Slow, outer.id, int64(outer.spentBy(now)))
	}
	if left := s.limit - top.spentBy(now); left <= 0 {
		s.stop(top, wire.TimedOut)
	} else if !top.resumed.IsZero() {
		s.arm(now, left)
	}
}
