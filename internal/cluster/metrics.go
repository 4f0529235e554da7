package cluster

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/pollux-engine/pollux/internal/web/api"
)

// Collector returns the metrics of the cluster as this node sees it. A node without NATS does not count the nodes.
func (n *Node) Collector() prometheus.Collector {
	connected := prometheus.NewDesc("pollux_cluster_connected", "Whether this node reaches NATS and holds its lease.", nil, nil)
	nodes := prometheus.NewDesc("pollux_cluster_nodes", "The cluster's nodes by state.", []string{"state"}, nil)
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		status := n.members()
		if !status.Connected {
			out <- prometheus.MustNewConstMetric(connected, prometheus.GaugeValue, 0)
			return
		}
		out <- prometheus.MustNewConstMetric(connected, prometheus.GaugeValue, 1)
		counts := map[string]int{
			api.NodeActive: 0, api.NodeDraining: 0, api.NodeDrained: 0, "dead": len(status.Dead), "stopped": len(status.Gone) - len(status.Dead),
		}
		for _, node := range status.Nodes {
			counts[node.State]++
		}
		for state, count := range counts {
			out <- prometheus.MustNewConstMetric(nodes, prometheus.GaugeValue, float64(count), state)
		}
	})
}
