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

// sweepEvery is how often one node deletes what failures have left behind in NATS.
const sweepEvery = time.Hour

// retired holds the elements and IP:ports that were on this node when they left the fleet. Their keys have yet to be
// deleted.
type retired struct {
	elements, endpoints []string
	deleting            sync.WaitGroup
}

// retire notes the elements and IP:ports that were in the old plan and are not in the new one. old may be nil.
func (r *reconciler) retire(old, plan *placement.Plan) {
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
		moved := false // if so, the new node asks for the unit's IP:ports
		for _, name := range unit.Elements {
			if node, known := plan.Node(name); !known {
				r.retired.elements = append(r.retired.elements, name)
			} else if node != r.node.Name() {
				moved = true
			}
		}
		for _, endpoint := range unit.Endpoints {
			if !moved && !kept[endpoint] {
				r.retired.endpoints = append(r.retired.endpoints, endpoint)
			}
		}
	}
}

// deleteRetired must be called only after the retired elements have been released. A sweep deletes whatever it fails
// to.
func (r *reconciler) deleteRetired(ctx context.Context) {
	elements, endpoints := r.retired.elements, r.retired.endpoints
	r.retired.elements, r.retired.endpoints = nil, nil
	if len(elements)+len(endpoints) == 0 {
		return
	}
	r.retired.deleting.Go(func() {
		_ = r.node.records.Drop(ctx, elements)
		_ = bus.Each(endpoints, func(address string) error { return r.node.claims.Release(ctx, r.node.Ports, address) })
	})
}

// sweepRegularly sweeps soon after a lease has begun, and then every hour. Only the first node by name does so.
func (n *Node) sweepRegularly(ctx context.Context) {
	for wait := n.RecoveryTime(); sleep(ctx, wait); wait = sweepEvery {
		own := n.rosters.own.Load()
		if own == nil || n.LiveNodes()[0] != n.Name() {
			continue
		}
		var endpoints []string
		for _, entry := range own.roster {
			endpoints = append(endpoints, entry.Endpoints...)
		}
		err := errors.Join(n.records.Sweep(ctx, maps.Keys(own.definitions)), n.claims.Sweep(ctx, slices.Values(endpoints)))
		if err != nil && ctx.Err() == nil {
			n.log.Warn("what is no longer used cannot be deleted from NATS; it is tried again in an hour", "error", err)
		}
	}
}
