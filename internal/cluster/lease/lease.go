// Package lease says which nodes are alive. Each node has one key, which it keeps renewing by compare-and-set.
//
// A node may work until a lease's length after it *sent* its last renewal that succeeded. Another node that has seen
// no renewal for that length and a margin ends the lease, by compare-and-set on the same key. So of a renewal and an
// end only one succeeds, an end comes after the holder's deadline, and no two clocks need to agree on the time.
package lease

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/lib/lock"
)

// DefaultLength lets a crashed node's lease expire after 7 s, which leaves 3 s to take its elements over within 10 s.
const DefaultLength = 5 * time.Second

// ErrLapsed means that this node may not act for the cluster.
var ErrLapsed = errors.New("this node has no lease, as it has lost touch with NATS")

// Holder identifies one lease of one node. The zero Holder means that there is no holder.
type Holder struct {
	Node  string `json:"node"`
	Epoch uint64 `json:"epoch"` // counts the node's leases
}

// Member is the value of a node's key.
type Member struct {
	Holder
	Process string        `json:"process"` // random, for each start
	Length  time.Duration `json:"length"`
	Since   time.Time     `json:"since"`
	Ended   bool          `json:"ended,omitempty"`
	// Reporter names the node that raises the alarm about this one. It is set when the lease has run out, and not when
	// the node ended it itself.
	Reporter string `json:"reporter,omitempty"`
	Report
}

// Died reports whether the node has gone without leaving, and has not been forgotten.
func (m Member) Died() bool { return m.Ended && m.Reporter != "" }

// Report is what a node tells the others with each renewal.
type Report struct {
	Version   string `json:"version"`
	Draining  bool   `json:"draining,omitempty"`
	Leaving   bool   `json:"leaving,omitempty"`   // it is stopping; unlike Draining, this does not outlast a restart
	Forgotten bool   `json:"forgotten,omitempty"` // it has gone for good
	Elements  int    `json:"elements"`
	Endpoints int    `json:"endpoints"`
	Roster    string `json:"roster"`          // the digest of its roster; empty until it can run elements
	File      string `json:"file"`            // the digest of its file's elements and their protocols
	Commits   uint64 `json:"commits"`         // how often it has changed fleet-wide records
	Fault     string `json:"fault,omitempty"` // why it cannot use NATS, such as a full store
}

func (m Member) renewEvery() time.Duration { return m.Length / 5 }

// expiry is the lease's length plus a margin. The margin covers clocks that run at different rates, and the time
// between checking the lease and sending to a device.
func (m Member) expiry() time.Duration { return m.Length * 7 / 5 }

// Lease is one node's right to work, from Acquire until it lapses or is ended. After that it never becomes valid again.
type Lease struct {
	Holder
	view     *View
	deadline atomic.Pointer[time.Time]
	failure  atomic.Pointer[error] // of the last renewal
	ctx      context.Context
	lapse    context.CancelFunc
	timer    *time.Timer

	writing  lock.Mutex // held while the key is written; guards the fields below
	member   Member
	revision uint64
}

// Valid returns ErrLapsed unless the lease holds at this very moment. It reads the clock and not a flag, so it is right
// even in a process that has just been resumed. It checks the wall clock too, because the monotonic clock stops while a
// machine sleeps.
func (l *Lease) Valid() error {
	now, deadline := time.Now(), *l.deadline.Load()
	if !now.Before(deadline) || now.UnixNano() >= deadline.UnixNano() {
		l.lapse()
	}
	if l.ctx.Err() != nil {
		return ErrLapsed
	}
	return nil
}

// Deadline returns when the lease runs out, or ran out. Once it has returned a time in the past, the lease is never
// renewed.
func (l *Lease) Deadline() time.Time {
	_ = l.Valid() // marks an expired lease as lapsed
	return *l.deadline.Load()
}

// Cause returns why a lease has lapsed.
func (l *Lease) Cause() error {
	if failure := l.failure.Load(); failure != nil && *failure != nil {
		return *failure
	}
	return errors.New("it was not renewed in time: NATS has not answered, or the process was held up")
}

// Context ends when the lease does.
func (l *Lease) Context() context.Context { return l.ctx }

func (l *Lease) extend(sent time.Time) {
	deadline := sent.Add(l.member.Length)
	l.deadline.Store(&deadline)
	l.timer.Reset(time.Until(deadline))
}

// renewRegularly renews the lease. All nodes renew at the same times of day, because each renewal wakes NATS and every
// other node, and waking costs far more than the work. Clocks that differ lose only that saving.
func (l *Lease) renewRegularly(interval time.Duration) {
	defer l.timer.Stop()
	ticker := time.NewTicker(interval - time.Duration(time.Now().UnixNano())%interval)
	defer ticker.Stop()
	for aligned := false; ; aligned = true {
		select {
		case <-l.ctx.Done():
			return
		case <-ticker.C:
		}
		if !aligned {
			ticker.Reset(interval)
		}
		err := l.Report(l.ctx, func(*Report) {}) // the deadline passes if this goes on failing
		if l.ctx.Err() == nil {
			l.failure.Store(new(bus.Explain(err)))
		}
	}
}

// Report changes what the node tells the others, and renews the lease. After an error, the next renewal sends the
// change.
func (l *Lease) Report(ctx context.Context, change func(*Report)) error {
	return l.write(ctx, func(m *Member) { change(&m.Report) })
}

// End gives the lease up, so that others need not wait for it to run out. Nothing may be sent to a device any more.
func (l *Lease) End(ctx context.Context) error {
	defer l.lapse()
	return l.write(ctx, func(m *Member) { m.Ended = true })
}

func (l *Lease) write(ctx context.Context, change func(*Member)) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if err := l.Valid(); err != nil {
		return err
	}
	change(&l.member)
	ctx, cancel := context.WithTimeout(ctx, 2*l.member.renewEvery())
	defer cancel()
	err := l.swap(ctx)
	if !errors.Is(err, bus.ErrChanged) {
		return err
	}
	// The revision is wrong for one of three reasons. An earlier renewal arrived but its answer did not: then the lease
	// goes on. Or another node has ended the lease. Or NATS has lost its latest writes, and perhaps this node's claims
	// with them, so that only a new lease is safe.
	var stored Member
	revision, err := l.view.bucket.Latest(ctx, bus.Token(l.Node), &stored)
	switch {
	case err != nil:
		return err
	case stored.Holder == l.Holder && !stored.Ended && revision >= l.revision:
		l.revision = revision
		return l.swap(ctx)
	}
	l.lapse()
	return ErrLapsed
}

func (l *Lease) swap(ctx context.Context) error {
	sent := time.Now()
	revision, err := l.view.bucket.Swap(ctx, bus.Token(l.Node), l.member, l.revision)
	if err == nil {
		l.revision = revision
		l.extend(sent)
		l.view.update(l.member, revision)
	}
	return err
}
