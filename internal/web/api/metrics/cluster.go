package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/pollux-engine/pollux/internal/cluster"
)

// Cluster returns the figures of a cluster as one node sees it. One that is out of touch does not count the others.
func Cluster(node *cluster.Node) prometheus.Collector {
	return collector(func(out figures) {
		status, connected := node.Members(), 0.0
		if status.Connected {
			connected = 1
			out.nodes(status)
		}
		out.gauge("cluster_connected", "Whether this node reaches NATS and holds its lease.", nil, connected)
	})
}

func (out figures) nodes(status cluster.Status) {
	counts := map[string]int{
		cluster.Active: 0, cluster.Draining: 0, cluster.Drained: 0, "dead": len(status.Dead), "stopped": len(status.Gone) - len(status.Dead),
	}
	for _, node := range status.Nodes {
		counts[node.State]++
	}
	for state, count := range counts {
		out.gauge("cluster_nodes", "The cluster's nodes by state.", prometheus.Labels{"state": state}, float64(count))
	}
}
