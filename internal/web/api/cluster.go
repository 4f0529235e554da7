package api

import (
	"context"
	"net/http"
	"time"
)

// Cluster is this process as a node of a cluster.
type Cluster interface {
	Name() string
	// Permit returns an error unless the node holds its lease.
	Permit() error
	// RunsItsShare reports whether all the elements that belong on this node have started.
	RunsItsShare() bool
	Status(ctx context.Context) ClusterStatus
	Drain(ctx context.Context, on bool) error
	Forget(ctx context.Context, node string) error
	// Announce makes the other nodes load the fleet-wide records that this node has changed.
	Announce(ctx context.Context)
	// ConfirmCredentials returns nil once the directory holds every change that any node has made so far.
	ConfirmCredentials(ctx context.Context) error
	// FirstUse records a key, and reports whether it is new to the cluster.
	FirstUse(ctx context.Context, key string) (bool, error)
}

// The states of a node.
const (
	NodeActive   = "active"
	NodeDraining = "draining"
	NodeDrained  = "drained"
)

// ClusterStatus is the cluster as one node sees it.
type ClusterStatus struct {
	Enabled   bool                `json:"enabled"`
	Node      string              `json:"node" doc:"The one that answers."`
	Connected bool                `json:"connected" doc:"It reaches NATS and holds its lease. If not, the rest is as it last saw it."`
	Nodes     []ClusterNodeStatus `json:"nodes" nullable:"false"`
	Gone      []string            `json:"gone,omitempty" doc:"Nodes that have stopped or died. Their history is missing until they are back, or forgotten."`
	Dead      []string            `json:"dead,omitempty" doc:"Those of the nodes that have gone whose lease ran out: they died, or cannot reach NATS."`
	Faults    []string            `json:"faults,omitempty" doc:"What keeps nodes from using NATS, such as a full store."`
	Warnings  []string            `json:"warnings,omitempty"`
}

// ClusterNodeStatus is a node whose lease is valid.
type ClusterNodeStatus struct {
	Name      string    `json:"name"`
	State     string    `json:"state" enum:"active,draining,drained"`
	Elements  int       `json:"elements"`
	Endpoints int       `json:"endpoints"`
	Since     time.Time `json:"since" doc:"When its lease began."`
	Version   string    `json:"version"`
}

// InNode is the path of a node.
type InNode struct {
	Node string `path:"node"`
}

// clusterHandlers serves the cluster's status, and commands for its nodes.
type clusterHandlers struct{ *Options }

func (h clusterHandlers) register(a *API) {
	handle(a, route{id: "get-cluster", pattern: "GET /cluster", need: fleetViewer, routing: Local, summary: "List the cluster's nodes"},
		func(c *call, _ *nothing) (*reply[ClusterStatus], error) {
			if h.Cluster == nil {
				return answer(ClusterStatus{Nodes: []ClusterNodeStatus{}})
			}
			return answer(h.Cluster.Status(c))
		})
	handle(a, route{id: "drain-node", pattern: "PUT /cluster/nodes/{node}/drain", need: fleetAdmin, routing: NamedNode,
		summary: "Make a node hand its elements over, and take no more"},
		h.onNode(func(c *call, _ string) error { return h.Cluster.Drain(c, true) }))
	handle(a, route{id: "undrain-node", pattern: "DELETE /cluster/nodes/{node}/drain", need: fleetAdmin, routing: NamedNode,
		summary: "Let a node take its share again"},
		h.onNode(func(c *call, _ string) error { return h.Cluster.Drain(c, false) }))
	handle(a, route{id: "forget-node", pattern: "DELETE /cluster/nodes/{node}", need: fleetAdmin, routing: Local,
		summary: "Stop expecting a node that has gone"},
		h.onNode(func(c *call, node string) error { return h.Cluster.Forget(c, node) }))
}

func (h clusterHandlers) onNode(do func(c *call, node string) error) func(*call, *InNode) (*nothing, error) {
	return func(c *call, in *InNode) (*nothing, error) {
		c.note("%s", in.Node)
		if h.Cluster == nil {
			return nil, Refuse(http.StatusConflict, "this Pollux is not part of a cluster")
		}
		return nil, do(c, in.Node)
	}
}
