package cluster

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
)

const (
	refreshPath   = "/peer/refresh"
	unreadChanges = "changes made on other nodes cannot be read"
	// announceWait is how long a reply waits for a node that is slow to take a change up.
	announceWait = 2 * time.Second
)

// mirror is something that holds fleet-wide records in memory.
type mirror struct {
	kinds  []string
	reload func(context.Context) error
	begun  atomic.Uint64 // counts the refreshes

	turn      *semaphore.Weighted // guards the fields below
	succeeded uint64              // the number of the last refresh that did
	revision  uint64              // of what it last read
}

func newMirror(kinds []string, reload func(context.Context) error) *mirror {
	return &mirror{kinds: kinds, reload: reload, turn: semaphore.NewWeighted(1)}
}

// refresh gives a mirror all that NATS has at the time of the call. Callers that wait for one refresh share the next.
func (n *Node) refresh(ctx context.Context, m *mirror) error {
	earlier := m.begun.Load()
	if err := m.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.turn.Release(1)
	if m.succeeded > earlier {
		return nil
	}
	number := m.begun.Add(1)
	revision, err := n.ledger.Revision(ctx, m.kinds)
	if err == nil && revision != m.revision {
		err = m.reload(ctx)
	}
	if err == nil {
		m.succeeded, m.revision = number, revision
	}
	return err
}

func (n *Node) mirrors() []*mirror { return []*mirror{n.credentials, n.definitions} }

func (n *Node) refreshAll(ctx context.Context) error {
	return bus.Each(n.mirrors(), func(m *mirror) error { return n.refresh(ctx, m) })
}

// follow refreshes a mirror when a node has changed something, or has gone and so may not have said so.
func (n *Node) follow(ctx context.Context, m *mirror) {
	var seen []lease.Member
	for {
		members, changed := n.view.Members()
		if !slices.EqualFunc(members, seen, func(a, b lease.Member) bool {
			return a.Holder == b.Holder && a.Ended == b.Ended && a.Commits == b.Commits
		}) {
			seen = members
			_ = n.persist(ctx, unreadChanges, always, func() error { return n.refresh(ctx, m) })
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (n *Node) serveRefresh(w http.ResponseWriter, _ *http.Request) {
	ctx := n.lease.Load().Context() // a caller that stops waiting does not stop this
	if n.refreshAll(ctx) != nil {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

// Announce tells the other nodes of fleet-wide records that have been changed here, so that a caller's next request
// finds them on any node. One that does not answer in time learns of them from this node's lease.
func (n *Node) Announce(ctx context.Context) {
	commits := n.ledger.Commits()
	if commits == n.told.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), announceWait)
	defer cancel()
	_ = bus.Each(n.Live(), func(node string) error {
		if node == n.Name() {
			return n.lease.Load().Report(ctx, func(r *lease.Report) { r.Commits = max(r.Commits, commits) })
		}
		return n.askToRefresh(ctx, node)
	})
	n.told.Store(commits)
}

func (n *Node) askToRefresh(ctx context.Context, node string) error {
	reply, err := n.Ask(ctx, node, relay.Request{Method: http.MethodPost, Target: refreshPath})
	if err != nil {
		return err
	}
	return reply.Close()
}
