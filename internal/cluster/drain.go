package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/placement"
)

// ErrLastNode refuses a drain that could never finish.
var ErrLastNode = errors.New("its elements have nowhere to go")

// Drain makes this node hand its elements over and take no more, even after a restart. With on false, it undoes that.
func (n *Node) Drain(ctx context.Context, on bool) error {
	if !on {
		return n.setDraining(ctx, false)
	}
	if err := n.Permit(); err != nil {
		return err
	}
	others := n.respondingNodes(ctx)
	if err := n.checkSuccessors(ctx, others); err != nil {
		return err
	}
	if err := n.setDraining(ctx, true); err != nil {
		return err
	}
	// Check again. If two nodes are drained at once, at least one of them now sees the other's drain.
	ctx = context.WithoutCancel(ctx)
	if err := n.checkSuccessors(ctx, others); err != nil {
		return errors.Join(err, n.setDraining(ctx, false))
	}
	return nil
}

func (n *Node) setDraining(ctx context.Context, on bool) error {
	return bus.Explain(n.lease.Load().Report(ctx, func(r *lease.Report) { r.Draining = on }))
}

// respondingNodes returns the other nodes that answer a request. Their leases are no proof: a node that has just died
// still has one.
func (n *Node) respondingNodes(ctx context.Context) (nodes []string) {
	live := n.LiveNodes()
	answered := make(chan string, len(live))
	_ = bus.Each(live, func(node string) error {
		if node != n.Name() && n.askToRefresh(ctx, node) == nil {
			answered <- node
		}
		return nil
	})
	close(answered)
	for node := range answered {
		nodes = append(nodes, node)
	}
	return nodes
}

// checkSuccessors returns ErrLastNode unless some other nodes would take all of this node's elements.
func (n *Node) checkSuccessors(ctx context.Context, others []string) error {
	if err := bus.Each(others, func(node string) error { return n.view.Reread(ctx, node) }); err != nil {
		return bus.Explain(err)
	}
	members, _ := n.view.Members()
	members = slices.DeleteFunc(members, func(m lease.Member) bool {
		return !isServing(m) || m.Draining || m.Leaving || !slices.Contains(others, m.Node)
	})
	if len(members) == 0 {
		return fmt.Errorf("node %s is not drained: no other node is active, so %w", n.Name(), ErrLastNode)
	}
	own := n.rosters.own.Load()
	if own == nil { // it has no elements yet
		return nil
	}
	rosters, err := n.rosters.ofMembers(ctx, members, own)
	if err != nil {
		return bus.Explain(err)
	}
	nodes := []placement.Node{{Name: n.Name(), Roster: own.digest, Draining: true}}
	for _, m := range members {
		nodes = append(nodes, placement.Node{Name: m.Node, Roster: m.Roster})
	}
	var staying []string
	for _, unit := range placement.Make(n.Name(), nodes, rosters).Own {
		staying = append(staying, unit.Elements...)
	}
	slices.Sort(staying)
	if len(staying) > 0 {
		return fmt.Errorf("node %s is not drained: no active node's file has all of %s, so %w", n.Name(), listSome(staying), ErrLastNode)
	}
	return nil
}
