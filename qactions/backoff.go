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

// Backoff remembers which of an element's QActions keep running over their limits. The zero value is ready.
type Backoff struct {
	mu       sync.Mutex
	overruns map[*protocols.QAction]overruns
}

type overruns struct {
	count int
	pause time.Duration
	until time.Time
}

// admit returns an error while q is paused. A nil Backoff admits everything.
func (b *Backoff) admit(q *protocols.QAction, now time.Time) error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if o := b.overruns[q]; now.Before(o.until) {
		return fmt.Errorf("%s: %w: the script ran over its limits %d times in a row, and is not run for another %s",
			q.Source.Pos, ErrBackedOff, o.count, max(o.until.Sub(now).Round(time.Second), time.Second))
	}
	return nil
}

// record notes how a run of q ended.
func (b *Backoff) record(q *protocols.QAction, overran bool) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !overran {
		delete(b.overruns, q)
		return
	}
	o := b.overruns[q]
	if o.count++; o.count >= allowedOverruns {
		o.pause = min(max(2*o.pause, firstPause), longestPause)
		o.until = time.Now().Add(o.pause)
	}
	if b.overruns == nil {
		b.overruns = map[*protocols.QAction]overruns{}
	}
	b.overruns[q] = o
}
