package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/placement"
)

// sweepEvery is how often one node looks for what failures have left behind in NATS.
const sweepEvery = time.Hour

// retired is the elements and IP:ports that have left the fleet from this node, and whose keys are yet to be deleted.
type retired struct {
	elements, endpoints []string
	deleting            sync.WaitGroup
}

// retire notes what a new plan no longer has. old may be nil.
func (s *share) retire(old, plan *placement.Plan) {
	if old == nil {
		return
	}
	kept := map[string]bool{}
	for _, unit := range plan.Own {
		for _, endpoint := range unit.Endpoints {
			kept[endpoint] = true
		}
	}
	for _, unit := range old.Own {
		moved := false // its next node asks for its IP:ports
		for _, name := range unit.Elements {
			if node, known := plan.Node(name); !known {
				s.retired.elements = append(s.retired.elements, name)
			} else if node != s.Name() {
				moved = true
			}
		}
		for _, endpoint := range unit.Endpoints {
			if !moved && !kept[endpoint] {
				s.retired.endpoints = append(s.retired.endpoints, endpoint)
			}
		}
	}
}

// deleteRetired must wait until the retired elements have been released. What it fails to delete is left for a sweep.
func (s *share) deleteRetired(ctx context.Context) {
	elements, endpoints := s.retired.elements, s.retired.endpoints
	if s.retired.elements, s.retired.endpoints = nil, nil; len(elements)+len(endpoints) == 0 {
		return
	}
	s.retired.deleting.Go(func() {
		_ = s.ledger.Drop(ctx, elements)
		_ = bus.Each(endpoints, func(address string) error { return s.claims.Release(ctx, s.Ports, address) })
	})
}

// sweepRegularly sweeps soon after a lease has begun, and then every hour, while this is the first of the nodes.
func (n *Node) sweepRegularly(ctx context.Context) {
	for wait := n.Patience(); pause(ctx, wait); wait = sweepEvery {
		own := n.rosters.own.Load()
		if own == nil || n.Live()[0] != n.Name() {
			continue
		}
		var endpoints []string
		for _, entry := range own.roster {
			endpoints = append(endpoints, entry.Endpoints...)
		}
		err := errors.Join(n.ledger.Sweep(ctx, maps.Keys(own.definitions)), n.claims.Sweep(ctx, slices.Values(endpoints)))
		if err != nil && ctx.Err() == nil {
			n.log.Warn("what is no longer used cannot be deleted from NATS; it is tried again in an hour", "error", err)
		}
	}
}
