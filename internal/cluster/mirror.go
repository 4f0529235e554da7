package cluster

import (
	"context"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
)

const (
	refreshPath = "/peer/refresh"
	// announceWait is how long a reply waits for a node that is slow to take a change up.
	announceWait = 2 * time.Second
)

// mirror is something that holds fleet-wide records in memory.
type mirror struct {
	kinds    []string
	reload   func(context.Context) error
	turn     *semaphore.Weighted
	revision uint64 // of what it last read
}

func newMirror(kinds []string, reload func(context.Context) error) *mirror {
	return &mirror{kinds: kinds, reload: reload, turn: semaphore.NewWeighted(1)}
}

func (n *Node) refresh(ctx context.Context, m *mirror) error {
	if err := m.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.turn.Release(1)
	revision, err := n.ledger.Revision(ctx, m.kinds)
	if err != nil || revision == m.revision {
		return err
	}
	if err = m.reload(ctx); err == nil {
		m.revision = revision
	}
	return err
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
			_ = n.persist(ctx, "changes made on other nodes cannot be read", always, func() error { return n.refresh(ctx, m) })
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
	if bus.Each(n.mirrors, func(m *mirror) error { return n.refresh(ctx, m) }) != nil {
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
		reply, err := n.Ask(ctx, node, relay.Request{Method: http.MethodPost, Target: refreshPath})
		if err != nil {
			return err
		}
		return reply.Close()
	})
	n.told.Store(commits)
}
