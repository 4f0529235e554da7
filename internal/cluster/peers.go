package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
)

// ErrUnplaced is an element that no node runs, or will as things are.
var ErrUnplaced = errors.New("runs nowhere, since the nodes' files differ; see `pollux cluster status`")

// Ask sends a request to a node's Peers. Without its lease a node asks no other: it does not hear of revoked
// credentials then, and the others would believe what it says of the caller.
func (n *Node) Ask(ctx context.Context, node string, request relay.Request) (*relay.Reply, error) {
	to := relay.Peer{Node: node, Process: n.self.Process}
	if node != n.Name() {
		if err := n.Permit(); err != nil {
			return nil, err
		}
		m := n.view.Member(node)
		to.Process, to.Patience = m.Process, m.Length
	}
	return n.relay.Do(ctx, to, request)
}

// Live returns the nodes that may be running elements, by name. This one is always among them.
func (n *Node) Live() []string { return n.names(serves) }

// All returns the nodes that hold history: also those that have gone, until they are forgotten.
func (n *Node) All() []string {
	return n.names(func(m lease.Member) bool { return !m.Forgotten })
}

func (n *Node) names(wanted func(lease.Member) bool) (names []string) {
	members, _ := n.view.Members()
	for _, m := range members {
		if m.Node == n.Name() || wanted(m) {
			names = append(names, m.Node)
		}
	}
	return names
}

// RunsItsShare reports whether the node runs all of its share.
func (n *Node) RunsItsShare() bool { return n.settled.Load() }

// Has reports whether this or another node defines an element.
func (n *Node) Has(element string) bool {
	_, planned := n.planned(element)
	return planned || n.Fleet.Defined(element) != nil
}

func (n *Node) planned(element string) (node string, known bool) {
	if plan := n.plan.Load(); plan != nil {
		return plan.Node(element)
	}
	return "", false
}

// Owner returns the node that has claimed an element, or "" while it is between two.
func (n *Node) Owner(ctx context.Context, element string) (string, error) {
	if err := n.Permit(); err != nil {
		return "", err
	}
	if node, known := n.planned(element); known && node == "" {
		return "", fmt.Errorf("element %q %w", element, ErrUnplaced)
	}
	return n.ledger.Holder(ctx, element)
}

// FirstUse reports whether no node has been shown a key within the last hour.
func (n *Node) FirstUse(ctx context.Context, key string) (bool, error) {
	switch _, err := n.bus.Recent.Swap(ctx, bus.Token(key), true, 0); {
	case errors.Is(err, bus.ErrChanged):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("nothing was done: %w", bus.Explain(err))
	}
	return true, nil
}
