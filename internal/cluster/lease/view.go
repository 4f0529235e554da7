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
)

// ErrTaken means that another process is renewing the lease of the same name.
var ErrTaken = errors.New("is running")

// View is what this process knows of all the nodes. It may lag, but never takes a lease that holds for ended.
type View struct {
	bucket bus.Bucket

	mu      sync.Mutex
	members map[string]sighting
	heard   time.Time     // when the watch last gave anything
	changed chan struct{} // closed and replaced when a member is new or different
}

type sighting struct {
	Member
	revision uint64
	at       time.Time // since when this revision has been seen
}

// NewView returns an empty view of a bucket of leases.
func NewView(bucket bus.Bucket) *View {
	return &View{bucket: bucket, members: map[string]sighting{}, changed: make(chan struct{})}
}

// Members returns every node that has ever had a lease, by name, and a channel that is closed when that is out of date.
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
	s := v.sight(h.Node)
	return h == Holder{} || s.Epoch > h.Epoch || s.Epoch == h.Epoch && s.Ended
}

// Reread brings what is known of a node up to date.
func (v *View) Reread(ctx context.Context, node string) error {
	var m Member
	revision, err := v.bucket.Latest(ctx, bus.Token(node), &m)
	if err == nil {
		v.learn(m, revision)
	}
	return err
}

// Member returns the process that has, or last had, a node's name.
func (v *View) Member(node string) Member { return v.sight(node).Member }

func (v *View) sight(node string) sighting {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.members[node]
}

func (v *View) learn(m Member, revision uint64) {
	m.Since = m.Since.UTC() // so that it compares equal however it came here
	v.mu.Lock()
	defer v.mu.Unlock()
	old := v.members[m.Node]
	if revision <= old.revision {
		return
	}
	if v.members[m.Node] = (sighting{m, revision, time.Now()}); m != old.Member {
		close(v.changed)
		v.changed = make(chan struct{})
	}
}

// Watch brings the view up to date, and keeps it so until stop. Every lease is timed from now: while NATS was away,
// nobody could renew.
func (v *View) Watch(ctx context.Context) (stop func(), err error) {
	ctx, stop = context.WithCancel(ctx)
	err = bus.Watch(ctx, v.bucket, func(m Member, revision uint64) {
		v.learn(m, revision)
		v.mu.Lock()
		v.heard = time.Now()
		v.mu.Unlock()
	})
	if err != nil {
		stop()
		return stop, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.heard = time.Now()
	for node, s := range v.members {
		s.at = v.heard
		v.members[node] = s
	}
	return stop, nil
}

// AwaitEnd returns when a node's lease has ended or run out, or ErrTaken when it is renewed. It needs a Watch.
func (v *View) AwaitEnd(ctx context.Context, node string) error {
	_, err := v.awaitEnd(ctx, node)
	return err
}

func (v *View) awaitEnd(ctx context.Context, node string) (sighting, error) {
	first := v.sight(node)
	if first.revision == 0 || first.Ended {
		return first, nil
	}
	looks := time.Tick(first.renewEvery() / 4)
	for {
		switch now := v.sight(node); {
		case now.Ended:
			return now, nil
		case now.revision != first.revision:
			return now, fmt.Errorf("node %s %w", node, ErrTaken)
		case time.Since(first.at) >= first.expiry():
			return now, nil
		}
		select {
		case <-looks:
		case <-ctx.Done():
			return first, ctx.Err()
		}
	}
}

// Acquire begins a lease for m, which gives its name, process, length and version. One that another process had under
// that name must run out first. A node that was draining still is.
func (v *View) Acquire(ctx context.Context, m Member) (*Lease, error) {
	l := &Lease{view: v, turn: make(chan struct{}, 1)}
	l.ctx, l.lapse = context.WithCancel(context.WithoutCancel(ctx))
	abort := context.AfterFunc(ctx, l.lapse)
	defer abort()
	known := v.sight(m.Node).Epoch
	v.doubt()
	stopWatch, err := v.Watch(l.ctx)
	last := v.sight(m.Node)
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
	go l.keep(m.renewEvery())
	go v.police(l.ctx, m, stopWatch)
	return l, nil
}

// doubt lets whatever the bucket has replace what has been seen. After a power cut NATS may lack its latest writes,
// and no compare-and-set on their revisions would ever succeed.
func (v *View) doubt() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for node, s := range v.members {
		s.revision = 0
		v.members[node] = s
	}
}

// police ends the leases that have run out. This node's own renewals show whether the watch still works.
func (v *View) police(ctx context.Context, own Member, stopWatch func()) {
	timer := time.NewTimer(own.renewEvery())
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		expired, wait, deaf := v.overdue(own)
		if deaf {
			stopWatch()
			stopWatch, _ = v.Watch(ctx) // after a failure it is still deaf the next time
			expired = nil
		}
		for _, s := range expired {
			s.Ended, s.Reporter = true, own.Node
			_ = v.replace(ctx, s) // it fails if the node has renewed after all, or another has ended it
		}
		timer.Reset(wait)
	}
}

func (v *View) overdue(own Member) (expired []sighting, wait time.Duration, deaf bool) {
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
	return expired, wait, time.Since(v.heard) > own.Length*3/5
}

func (v *View) replace(ctx context.Context, s sighting) error {
	revision, err := v.bucket.Swap(ctx, bus.Token(s.Node), s.Member, s.revision)
	if err == nil {
		v.learn(s.Member, revision)
	}
	return err
}

// Adopt makes a node the reporter of another, if that is dead and its reporter has gone. Of several that try, one succeeds.
func (v *View) Adopt(ctx context.Context, dead, reporter string) error {
	s := v.sight(dead)
	if !s.Died() || !v.sight(s.Reporter).Ended {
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
	s := v.sight(node)
	if !s.Ended {
		return fmt.Errorf("node %s %w", node, ErrTaken)
	}
	s.Report, s.Reporter = Report{Forgotten: true}, ""
	return v.replace(ctx, s)
}
