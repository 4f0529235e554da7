package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/pollux-engine/pollux/internal/alarms"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
)

// reportLease raises the alarm of a node that has no lease, or with nil clears it.
// Each node raises its own, as without NATS they can agree on nothing.
func (n *Node) reportLease(cause error) {
	if cause != nil {
		cause = fmt.Errorf("node %s has no lease, and polls nothing: %w", n.Name(), cause)
	}
	n.Alarms.Report(alarms.Fault{Kind: alarms.OfNATS, Key: "lease"}, cause)
}

// reportDeaths keeps an alarm for each dead node whose key names this one as its reporter. That is the node that ended
// the lease, and when it has gone too, the first to take its place.
func (n *Node) reportDeaths(ctx context.Context) {
	for {
		members, changed := n.view.Members()
		var again <-chan time.Time
		for _, m := range members {
			if n.view.Adopt(ctx, m.Node, n.Name()) != nil {
				again = time.After(retryWait)
			}
			n.Alarms.Report(alarms.Fault{Kind: alarms.OfNode, Key: m.Node}, n.death(m))
		}
		select {
		case <-changed:
		case <-again:
		case <-ctx.Done():
			return
		}
	}
}

// death returns nil unless this node is to report the member's death.
func (n *Node) death(m lease.Member) error {
	if !m.Died() || m.Reporter != n.Name() {
		return nil
	}
	return fmt.Errorf("node %s has died, or cannot reach NATS; if it will not return, run `pollux cluster forget %[1]s`", m.Node)
}
