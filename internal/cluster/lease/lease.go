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
)

// DefaultLength leaves three of the ten seconds after a crash for taking over.
const DefaultLength = 5 * time.Second

// ErrLapsed means that this node may not act for the cluster.
var ErrLapsed = errors.New("this node has no lease, as it has lost touch with NATS")

// Holder is a node for the time of one lease. The zero Holder is nobody.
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
	// Reporter is set on a lease that has run out, and not on one that its node has given up.
	// It names the one node that raises the alarm.
	Reporter string `json:"reporter,omitempty"`
	Report
}

// Died reports whether the node has gone without leaving, and has not been forgotten.
func (m Member) Died() bool { return m.Ended && m.Reporter != "" }

// Report is what a node tells the others with each renewal.
type Report struct {
	Version   string `json:"version"`
	Draining  bool   `json:"draining,omitempty"`
	Leaving   bool   `json:"leaving,omitempty"`   // it drains as it stops, and not after a restart
	Forgotten bool   `json:"forgotten,omitempty"` // it has gone for good
	Elements  int    `json:"elements"`
	Endpoints int    `json:"endpoints"`
	Roster    string `json:"roster"`          // the digest of the elements that it could run; empty until it can
	File      string `json:"file"`            // the digest of its file's elements and their protocols
	Commits   uint64 `json:"commits"`         // how often it has changed fleet-wide records
	Fault     string `json:"fault,omitempty"` // what NATS refuses it
}

func (m Member) renewEvery() time.Duration { return m.Length / 5 }

// expiry is the length and its margin, which covers clocks that run at different rates and the moment between a
// check of the lease and the write that follows it.
func (m Member) expiry() time.Duration { return m.Length * 7 / 5 }

// Lease is one node's right to work, from Acquire until it lapses or is ended. It never comes back.
type Lease struct {
	Holder
	view     *View
	deadline atomic.Pointer[time.Time]
	failure  atomic.Pointer[error] // of the last renewal
	ctx      context.Context
	lapse    context.CancelFunc
	timer    *time.Timer

	turn     chan struct{} // held while writing the key; it guards the fields below
	member   Member
	revision uint64
}

// Valid returns ErrLapsed unless the lease holds at this very moment. It reads the clock and not a flag, so it is
// right in a process that has just been resumed. The wall clock counts too, as the other stops while a machine sleeps.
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

// Deadline returns when the lease runs out, or has. One that it has shown to be past is never renewed.
func (l *Lease) Deadline() time.Time {
	_ = l.Valid() // which lets it lapse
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

// keep renews the lease. All nodes do so at the same times of day: a renewal wakes NATS and every other node, which
// costs far more than reading it, and so one wake-up serves for all. Clocks that differ lose only that saving.
func (l *Lease) keep(interval time.Duration) {
	defer l.timer.Stop()
	ticker := time.NewTicker(interval - time.Duration(time.Now().UnixNano())%interval)
	defer ticker.Stop()
	for inStep := false; ; inStep = true {
		select {
		case <-l.ctx.Done():
			return
		case <-ticker.C:
		}
		if !inStep {
			ticker.Reset(interval)
		}
		err := l.Report(l.ctx, func(*Report) {}) // the deadline passes if this goes on failing
		if l.ctx.Err() == nil {
			l.failure.Store(new(bus.Explain(err)))
		}
	}
}

// Report changes what the node tells the others, and renews the lease. After an error the next renewal tells them.
func (l *Lease) Report(ctx context.Context, change func(*Report)) error {
	return l.write(ctx, func(m *Member) { change(&m.Report) })
}

// End gives the lease up, so that others need not wait for it to run out. Nothing may be sent to a device any more.
func (l *Lease) End(ctx context.Context) error {
	defer l.lapse()
	return l.write(ctx, func(m *Member) { m.Ended = true })
}

func (l *Lease) write(ctx context.Context, change func(*Member)) error {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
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
	// Either a renewal arrived whose answer did not, or the lease has been ended, or NATS has lost its latest writes.
	// Claims may be among those, which other nodes would find free, so only a new lease is safe.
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
		l.view.learn(l.member, revision)
	}
	return err
}
