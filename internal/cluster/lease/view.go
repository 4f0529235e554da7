package lease

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/lib/lock"
)

// ErrTaken means that another process is renewing the lease of the same name.
var ErrTaken = errors.New("is running")

// View is what this process knows of all the nodes. It may lag, but it never shows a valid lease as ended.
type View struct {
	bucket bus.Bucket

	mu           sync.Mutex
	members      map[string]observation
	lastDelivery time.Time     // when the watch last delivered a value
	changed      chan struct{} // closed and replaced when a member is new or different
}

type observation struct {
	Member
	revision uint64
	at       time.Time // when this revision was first seen
}

// NewView returns an empty view of a bucket of leases.
func NewView(bucket bus.Bucket) *View {
	return &View{bucket: bucket, members: map[string]observation{}, changed: make(chan struct{})}
}

// Members returns every node that has ever had a lease, sorted by name, and a channel that is closed at the next
// change.
func (v *View) Members() ([]Member, <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	members := make([]Member, 0, len(v.members))
	for _, s := range v.members {
		members = append(members, s.Member)
	}
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Node, b.Node) })
	return members, v.changed
}

// Gone reports whether a holder is known to have stopped, so that its claims no longer count.
func (v *View) Gone(h Holder) bool {
	s := v.lookUp(h.Node)
	return h == Holder{} || s.Epoch > h.Epoch || s.Epoch == h.Epoch && s.Ended
}

// Reread brings what is known of a node up to date.
func (v *View) Reread(ctx context.Context, node string) error {
	var m Member
	revision, err := v.bucket.Latest(ctx, bus.Token(node), &m)
	if err == nil {
		v.update(m, revision)
	}
	return err
}

// Member returns what is known of the process that has, or last had, a node's name.
func (v *View) Member(node string) Member { return v.lookUp(node).Member }

func (v *View) lookUp(node string) observation {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.members[node]
}

func (v *View) update(m Member, revision uint64) {
	m.Since = m.Since.UTC() // so that equal times compare equal
	v.mu.Lock()
	defer v.mu.Unlock()
	old := v.members[m.Node]
	if revision <= old.revision {
		return
	}
	v.members[m.Node] = (observation{m, revision, time.Now()})
	if m != old.Member {
		close(v.changed)
		v.changed = make(chan struct{})
	}
}

// Watch brings the view up to date, and keeps it so until stop is called. It restarts the expiry timer of every lease,
// because no node could renew while NATS was unreachable.
func (v *View) Watch(ctx context.Context) (stop func(), err error) {
	ctx, stop = context.WithCancel(ctx)
	err = bus.Watch(ctx, v.bucket, func(m Member, revision uint64) {
		v.update(m, revision)
		v.mu.Lock()
		v.lastDelivery = time.Now()
		v.mu.Unlock()
	})
	if err != nil {
		stop()
		return stop, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.lastDelivery = time.Now()
	for node, s := range v.members {
		s.at = v.lastDelivery
		v.members[node] = s
	}
	return stop, nil
}

// AwaitEnd returns when a node's lease has ended or run out, or ErrTaken when it is renewed. It needs a Watch.
func (v *View) AwaitEnd(ctx context.Context, node string) error {
	_, err := v.awaitEnd(ctx, node)
	return err
}

func (v *View) awaitEnd(ctx context.Context, node string) (observation, error) {
	first := v.lookUp(node)
	if first.revision == 0 || first.Ended {
		return first, nil
	}
	ticks := time.Tick(first.renewEvery() / 4)
	for {
		switch now := v.lookUp(node); {
		case now.Ended:
			return now, nil
		case now.revision != first.revision:
			return now, fmt.Errorf("node %s %w", node, ErrTaken)
		case time.Since(first.at) >= first.expiry():
			return now, nil
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return first, ctx.Err()
		}
	}
}

// Acquire begins a lease for m, which gives its name, process, length and version. If another process has a lease under
// that name, Acquire waits for it to run out. A node that was draining goes on draining.
func (v *View) Acquire(ctx context.Context, m Member) (*Lease, error) {
	l := &Lease{view: v, writing: lock.New()}
	l.ctx, l.lapse = context.WithCancel(context.WithoutCancel(ctx))
	abort := context.AfterFunc(ctx, l.lapse)
	defer abort()
	known := v.lookUp(m.Node).Epoch
	v.resetRevisions()
	stopWatch, err := v.Watch(l.ctx)
	last := v.lookUp(m.Node)
	if err == nil && last.Process != m.Process {
		last, err = v.awaitEnd(ctx, m.Node)
	}
	if err == nil {
		m.Epoch, m.Since, m.Draining = max(known, last.Epoch)+1, time.Now().Truncate(time.Millisecond), last.Draining
		l.Holder, l.member, l.revision, l.timer = m.Holder, m, last.revision, time.AfterFunc(time.Hour, l.lapse)
		err = l.swap(ctx)
	}
	if err != nil {
		l.lapse()
		return nil, err
	}
	go l.renewRegularly(m.renewEvery())
	go v.expireLeases(l.ctx, m, stopWatch)
	return l, nil
}

// resetRevisions lets the bucket's values replace the known ones, even if they are older. After a power cut NATS may
// lack its latest writes, and a compare-and-set on their revisions would never succeed.
func (v *View) resetRevisions() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for node, s := range v.members {
		s.revision = 0
		v.members[node] = s
	}
}

// expireLeases ends the other nodes' leases that have run out. It restarts the watch if not even this node's own
// renewals arrive.
func (v *View) expireLeases(ctx context.Context, own Member, stopWatch func()) {
	timer := time.NewTimer(own.renewEvery())
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		expired, wait, watchStalled := v.overdue(own)
		if watchStalled {
			stopWatch()
			stopWatch, _ = v.Watch(ctx) // on failure it is tried again in the next round
			expired = nil
		}
		for _, s := range expired {
			s.Ended, s.Reporter = true, own.Node
			_ = v.replace(ctx, s) // it fails if the node has renewed after all, or another has ended it
		}
		timer.Reset(wait)
	}
}

func (v *View) overdue(own Member) (expired []observation, wait time.Duration, watchStalled bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	wait = own.renewEvery()
	for _, s := range v.members {
		switch left := s.expiry() - time.Since(s.at); {
		case s.Ended || s.Node == own.Node:
		case left <= 0:
			expired = append(expired, s)
		default:
			wait = min(wait, left)
		}
	}
	return expired, wait, time.Since(v.lastDelivery) > own.Length*3/5
}

func (v *View) replace(ctx context.Context, s observation) error {
	revision, err := v.bucket.Swap(ctx, bus.Token(s.Node), s.Member, s.revision)
	if err == nil {
		v.update(s.Member, revision)
	}
	return err
}

// Adopt makes a node the reporter of a dead node whose reporter has gone. If several nodes try, only one succeeds.
func (v *View) Adopt(ctx context.Context, dead, reporter string) error {
	s := v.lookUp(dead)
	if !s.Died() || !v.lookUp(s.Reporter).Ended {
		return nil
	}
	s.Reporter = reporter
	return v.replace(ctx, s)
}

// Forget notes that a node whose lease has ended is not expected back. Its key stays, since old claims name its epochs.
func (v *View) Forget(ctx context.Context, node string) error {
	if err := v.Reread(ctx, node); err != nil {
		return err
	}
	s := v.lookUp(node)
	if !s.Ended {
		return fmt.Errorf("node %s %w", node, ErrTaken)
	}
	s.Report, s.Reporter = Report{Forgotten: true}, ""
	return v.replace(ctx, s)
}
