package qactions

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/protocols"
)

const (
	allowedOverruns = 3 // in a row, before the first pause
	firstPause      = 15 * time.Second
	longestPause    = 5 * time.Minute
)

// ErrBackedOff is wrapped by the error of a run that was refused because its QAction keeps running over its limits.
var ErrBackedOff = errors.New("backing off")

// Backoff remembers which of an element's QActions are slow, or keep running over their limits. The zero value is ready.
type Backoff struct {
	mu    sync.Mutex
	tried bool
	slow  map[*protocols.QAction]runHistory // QActions whose last run was quick have no entry
}

type runHistory struct {
	class    speedClass
	overruns int // in a row
	pause    time.Duration
	until    time.Time
}

// admit returns the speed class to expect of a run of q, or an error while q is paused. A nil Backoff admits
// everything.
func (b *Backoff) admit(q *protocols.QAction, now time.Time) (speedClass, error) {
	if b == nil {
		return untried, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	s, found := b.slow[q]
	switch {
	case !b.tried:
		return untried, nil
	case !found:
		return quick, nil
	case now.Before(s.until):
		return s.class, fmt.Errorf("%s: %w: the script ran over its limits %d times in a row, and is not run for another %s",
			q.Source.Pos, ErrBackedOff, s.overruns, max(s.until.Sub(now).Round(time.Second), time.Second))
	}
	return s.class, nil
}

// record notes how a run of q ended.
func (b *Backoff) record(q *protocols.QAction, last speedClass, overran bool) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tried = true
	if !overran && last == quick {
		delete(b.slow, q)
		return
	}
	s := runHistory{class: last}
	if overran {
		s = b.slow[q]
		s.class = verySlow
		s.overruns++
		if s.overruns >= allowedOverruns {
			s.pause = min(max(2*s.pause, firstPause), longestPause)
			s.until = time.Now().Add(s.pause)
		}
	}
	if b.slow == nil {
		b.slow = map[*protocols.QAction]runHistory{}
	}
	b.slow[q] = s
}
