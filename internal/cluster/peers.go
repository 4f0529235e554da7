package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
)

// ErrUnplaced means that the plan gives an element to no node.
var ErrUnplaced = errors.New("runs nowhere, since the nodes' files differ; see `pollux cluster status`")

// Ask sends a request to a node's Peers handler. A node without its lease asks no other node: it may have missed the
// revocation of a credential, and the others would trust the caller that it names.
func (n *Node) Ask(ctx context.Context, node string, request relay.Request) (*relay.Reply, error) {
	to := relay.Peer{Node: node, Process: n.self.Process}
	if node != n.Name() {
		if err := n.Permit(); err != nil {
			return nil, err
		}
		m := n.view.Member(node)
		to.Process, to.Timeout = m.Process, m.Length
	}
	return n.relay.Do(ctx, to, request)
}

// LiveNodes returns the names of the nodes that may be running elements, sorted. This node is always among them.
func (n *Node) LiveNodes() []string { return n.names(isServing) }

// KnownNodes returns the nodes that may hold history. That includes nodes that have gone, until they are forgotten.
func (n *Node) KnownNodes() []string {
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

// RunsItsShare reports whether all the elements that the plan gives this node have started.
func (n *Node) RunsItsShare() bool { return n.runsItsShare.Load() }

// HasElement reports whether this or another node defines an element.
func (n *Node) HasElement(element string) bool {
	_, planned := n.planned(element)
	return planned || n.Fleet.Defined(element) != nil
}

func (n *Node) planned(element string) (node string, known bool) {
	if plan := n.plan.Load(); plan != nil {
		return plan.Node(element)
	}
	return "", false
}

// Owner returns the node that has claimed an element, or "" while the element is moving.
func (n *Node) Owner(ctx context.Context, element string) (string, error) {
	if err := n.Permit(); err != nil {
		return "", err
	}
	if node, known := n.planned(element); known && node == "" {
		return "", fmt.Errorf("element %q %w", element, ErrUnplaced)
	}
	return n.records.Holder(ctx, element)
}

// FirstUse records a key, and reports whether no node has recorded it within the last hour.
func (n *Node) FirstUse(ctx context.Context, key string) (bool, error) {
	switch _, err := n.bus.Recent.Swap(ctx, bus.Token(key), true, 0); {
	case errors.Is(err, bus.ErrChanged):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("nothing was done: %w", bus.Explain(err))
	}
	return true, nil
}
