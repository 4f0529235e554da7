package api

import (
	"net/http"

	"github.com/pollux-engine/pollux/internal/cluster"
)

// InNode is the path of a node.
type InNode struct {
	Node string `path:"node"`
}

func (a *API) clusterRoutes() {
	handle(a, route{id: "get-cluster", pattern: "GET /cluster", need: fleetViewer, reach: anywhere, summary: "List the cluster's nodes"},
		func(v *visit, _ *nothing) (*reply[cluster.Status], error) {
			if a.Cluster == nil {
				return answer(cluster.Status{Nodes: []cluster.NodeStatus{}})
			}
			return answer(a.Cluster.Status(v))
		})
	handle(a, route{id: "drain-node", pattern: "PUT /cluster/nodes/{node}/drain", need: fleetAdmin, reach: atNode,
		summary: "Make a node hand its elements over, and take no more"},
		a.onNode(func(v *visit, _ string) error { return a.Cluster.Drain(v, true) }))
	handle(a, route{id: "undrain-node", pattern: "DELETE /cluster/nodes/{node}/drain", need: fleetAdmin, reach: atNode,
		summary: "Let a node take its share again"},
		a.onNode(func(v *visit, _ string) error { return a.Cluster.Drain(v, false) }))
	handle(a, route{id: "forget-node", pattern: "DELETE /cluster/nodes/{node}", need: fleetAdmin, reach: anywhere,
		summary: "Stop expecting a node that has gone"},
		a.onNode(func(v *visit, node string) error { return a.Cluster.Forget(v, node) }))
}

func (a *API) onNode(do func(v *visit, node string) error) func(*visit, *InNode) (*nothing, error) {
	return func(v *visit, in *InNode) (*nothing, error) {
		if v.note("%s", in.Node); a.Cluster == nil {
			return nil, refuse(http.StatusConflict, "this Pollux is not part of a cluster")
		}
		return nil, do(v, in.Node)
	}
}

func (a *API) nodeName() string {
	if a.Cluster == nil {
		return ""
	}
	return a.Cluster.Name()
}

// announce lets the other nodes take up what a request has changed for the whole fleet, before it is answered.
func (a *API) announce(v *visit) {
	if a.Cluster != nil && !v.reads() && v.element == nil {
		a.Cluster.Announce(v)
	}
}

func (v *visit) reads() bool {
	return v.request.Method == http.MethodGet || v.request.Method == http.MethodHead
}
