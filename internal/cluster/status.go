package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/fleet"
)

// The states of a node.
const (
	Active   = "active"
	Draining = "draining"
	Drained  = "drained"
)

// Status is the cluster as one node sees it.
type Status struct {
	Enabled   bool         `json:"enabled"`
	Node      string       `json:"node" doc:"The one that answers."`
	Connected bool         `json:"connected" doc:"It reaches NATS and holds its lease. If not, the rest is as it last saw it."`
	Nodes     []NodeStatus `json:"nodes" nullable:"false"`
	Gone      []string     `json:"gone,omitempty" doc:"Nodes that have stopped or died. Their history is missing until they are back, or forgotten."`
	Dead      []string     `json:"dead,omitempty" doc:"Those of the nodes that have gone whose lease ran out: they died, or cannot reach NATS."`
	Faults    []string     `json:"faults,omitempty" doc:"What keeps nodes from using NATS, such as a full store."`
	Warnings  []string     `json:"warnings,omitempty"`
}

// NodeStatus is a node whose lease lives.
type NodeStatus struct {
	Name      string    `json:"name"`
	State     string    `json:"state" enum:"active,draining,drained"`
	Elements  int       `json:"elements"`
	Endpoints int       `json:"endpoints"`
	Since     time.Time `json:"since" doc:"When its lease began."`
	Version   string    `json:"version"`
}

// Status describes the cluster.
func (n *Node) Status(ctx context.Context) Status {
	s := n.Members()
	if s.Faults = n.faults.list(); !s.Connected {
		return s
	}
	members, _ := n.view.Members()
	for _, m := range members {
		if m.Fault != "" && !m.Ended && m.Node != n.Name() {
			s.Faults = append(s.Faults, m.Fault)
		}
	}
	s.Warnings = n.warnings(ctx, members)
	return s
}

// Members is Status without its faults and warnings. It asks nothing of NATS.
func (n *Node) Members() Status {
	s := Status{Enabled: true, Node: n.Name(), Connected: n.bus.Conn.IsConnected() && n.Permit() == nil, Nodes: []NodeStatus{}}
	members, _ := n.view.Members()
	for _, m := range members {
		switch {
		case !m.Ended:
			s.Nodes = append(s.Nodes, NodeStatus{m.Node, stateOf(m), m.Elements, m.Endpoints, m.Since, m.Version})
		case m.Died():
			s.Gone, s.Dead = append(s.Gone, m.Node), append(s.Dead, m.Node)
		case !m.Forgotten:
			s.Gone = append(s.Gone, m.Node)
		}
	}
	return s
}

func stateOf(m lease.Member) string {
	switch {
	case !m.Draining:
		return Active
	case m.Elements > 0:
		return Draining
	}
	return Drained
}

func (n *Node) warnings(ctx context.Context, members []lease.Member) (warnings []string) {
	own, plan := n.rosters.own.Load(), n.plan.Load()
	if plan == nil {
		return nil
	}
	if unplaced := plan.Unplaced(); len(unplaced) > 0 {
		warnings = append(warnings, unplacedWarning(unplaced))
	}
	for _, m := range members {
		if serves(m) && m.File != own.file {
			warnings = append(warnings, fmt.Sprintf("the files of %s and %s differ in their elements or protocols; "+
				"an element runs as the file of its node has it", n.Name(), m.Node))
		} else if names := n.stranded(ctx, m); len(names) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s has gone, and no other node has %s", m.Node, some(names)))
		}
	}
	return warnings
}

// stranded returns the elements that went with a node.
func (n *Node) stranded(ctx context.Context, m lease.Member) (names []string) {
	if !m.Ended || m.Roster == "" {
		return nil
	}
	roster, _ := n.rosterOf(ctx, m) // without it there is nothing to say
	for _, entry := range roster {
		if !n.Has(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

func unplacedWarning(names []string) string {
	return "nothing polls " + some(names) + ": the node that has the same endpoint lacks it in its file; give all nodes the same file"
}

func some(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Forget stops expecting a node that has gone.
func (n *Node) Forget(ctx context.Context, node string) error {
	if !slices.Contains(n.All(), node) {
		return fmt.Errorf("node %q: %w", node, fleet.ErrNotFound)
	}
	if err := n.view.Forget(ctx, node); errors.Is(err, lease.ErrTaken) {
		return fmt.Errorf("%w, or has only just died; stop it, and wait until `pollux cluster status` lists it as gone", err)
	} else if err != nil {
		return bus.Explain(err)
	}
	_ = n.bus.Objects.Delete(ctx, rosterObject(node)) // it may never have had one
	return nil
}
