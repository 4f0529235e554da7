package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/web/api"
)

// Status describes the cluster.
func (n *Node) Status(ctx context.Context) api.ClusterStatus {
	s := n.members()
	s.Faults = n.faults.list()
	if !s.Connected {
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

// members is Status without its faults and warnings. It asks nothing of NATS.
func (n *Node) members() api.ClusterStatus {
	s := api.ClusterStatus{Enabled: true, Node: n.Name(), Connected: n.bus.Conn.IsConnected() && n.Permit() == nil, Nodes: []api.ClusterNodeStatus{}}
	members, _ := n.view.Members()
	for _, m := range members {
		switch {
		case !m.Ended:
			s.Nodes = append(s.Nodes, api.ClusterNodeStatus{
				Name: m.Node, State: stateOf(m), Elements: m.Elements, Endpoints: m.Endpoints, Since: m.Since, Version: m.Version,
			})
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
		return api.NodeActive
	case m.Elements > 0:
		return api.NodeDraining
	}
	return api.NodeDrained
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
		if isServing(m) && m.File != own.file {
			warnings = append(warnings, fmt.Sprintf("the files of %s and %s differ in their elements or protocols; "+
				"an element runs as the file of its node has it", n.Name(), m.Node))
		} else if names := n.stranded(ctx, m); len(names) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s has gone, and no other node has %s", m.Node, listSome(names)))
		}
	}
	return warnings
}

// stranded returns the elements that only a node which has gone defines.
func (n *Node) stranded(ctx context.Context, m lease.Member) (names []string) {
	if !m.Ended || m.Roster == "" {
		return nil
	}
	roster, _ := n.rosters.of(ctx, m) // without the roster there is no warning
	for _, entry := range roster {
		if !n.HasElement(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names
}

func unplacedWarning(names []string) string {
	return "nothing polls " + listSome(names) + ": the node that has the same endpoint lacks it in its file; give all nodes the same file"
}

func listSome(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Forget stops expecting a node that has gone.
func (n *Node) Forget(ctx context.Context, node string) error {
	if !slices.Contains(n.KnownNodes(), node) {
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
