package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/ownership"
	"github.com/pollux-engine/pollux/internal/cluster/placement"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
)

// The pause between two searches for orphans, while one is still claimed or NATS fails.
const (
	firstSearchPause = time.Second
	lastSearchPause  = 30 * time.Second
)

// orphans sees to the elements that no running node has, but whose records hold alarms or undelivered events: those that
// have been deleted, or have left the last file while its node was down. One node claims them, clears their alarms,
// and keeps them until the webhooks have heard all.
type orphans struct {
	*Node
	due   chan struct{}
	found atomic.Pointer[[]ownership.Leftover]

	// These belong to the share's goroutine.
	claimed  map[string]bool
	searched *placement.Plan // the plan of the last search
	absent   int             // how many nodes were expected back then
}

func newOrphans(n *Node) *orphans {
	return &orphans{Node: n, due: make(chan struct{}, 1), claimed: map[string]bool{}}
}

// search looks through the cluster's keys whenever that is due, and signals what it finds. That takes time in proportion
// to the fleet, so it rests ten times as long as it works.
func (o *orphans) search(ctx context.Context, found chan struct{}) {
	for wait, again := firstSearchPause, (<-chan time.Time)(nil); ; {
		select {
		case <-o.due:
			wait = firstSearchPause
		case <-again:
			wait = min(2*wait, lastSearchPause)
		case <-ctx.Done():
			return
		}
		began := time.Now()
		leftovers, complete, err := o.ledger.Leftovers(ctx, o.plan.Load().Elements())
		leftovers = slices.DeleteFunc(leftovers, func(l ownership.Leftover) bool { return !slices.ContainsFunc(l.Kinds, alarms.IsOwnKind) })
		if err != nil && ctx.Err() == nil && wait == firstSearchPause {
			o.log.Warn("the alarms of removed elements cannot be looked for; it is tried again", "error", err)
		}
		if again = nil; !complete {
			again = time.After(wait)
		}
		if len(leftovers) > 0 {
			o.found.Store(&leftovers)
			signal(found)
		}
		pause(ctx, min(10*time.Since(began), lastSearchPause))
	}
}

// watch asks for a search when the plan or the absent nodes have changed, if this is the first node that takes work.
func (o *orphans) watch(nodes []placement.Node, members []lease.Member) {
	plan, absent := o.plan.Load(), len(slices.DeleteFunc(slices.Clone(members), func(m lease.Member) bool { return !isAbsent(m) }))
	first := max(0, slices.IndexFunc(nodes, func(n placement.Node) bool { return !n.Draining }))
	if (plan != o.searched || absent != o.absent) && len(nodes) > 0 && nodes[first].Name == o.Name() {
		signal(o.due)
	}
	o.searched, o.absent = plan, absent
}

// isAbsent reports whether a node has stopped or is starting, and is expected back.
func isAbsent(m lease.Member) bool { return !serves(m) && !m.Forgotten }

// claim takes on what has been found. The plan must be the one for these members.
func (o *orphans) claim(ctx context.Context, members []lease.Member, leaving func(element string) bool) (err error) {
	found := o.found.Swap(nil)
	if found == nil {
		return nil
	}
	for _, l := range *found {
		if o.Has(l.Element) || leaving(l.Element) || o.claimed[l.Element] {
			continue
		}
		mayReturn := slices.ContainsFunc(members, func(m lease.Member) bool { return o.mayBringBack(ctx, m, l) })
		if !mayReturn || slices.ContainsFunc(l.Kinds, alarms.IsDelivery) {
			err = errors.Join(err, o.finish(ctx, l.Element, mayReturn))
		}
	}
	if err != nil {
		signal(o.due)
	}
	return err
}

// mayBringBack reports whether an element went with an absent node. One that has the same file as this node cannot have it.
func (o *orphans) mayBringBack(ctx context.Context, m lease.Member, l ownership.Leftover) bool {
	if !isAbsent(m) || l.Holder != (lease.Holder{}) && l.Holder.Node != m.Node || m.File == o.rosters.own.Load().file {
		return false
	}
	roster, err := o.rosterOf(ctx, m)
	return err != nil || slices.ContainsFunc(roster, func(e placement.Entry) bool { return e.Name == l.Element })
}

// finish claims an element and takes on its undelivered events. Unless it may return, its alarms and masks end.
func (o *orphans) finish(ctx context.Context, element string, mayReturn bool) error {
	held, err := o.ledger.Take(element)
	if held || err != nil { // a claim that fails may have arrived
		o.claimed[element] = true
	}
	if !held {
		return err
	}
	if mayReturn {
		return o.Alarms.Deliver(ctx, element)
	}
	return o.Alarms.EndElements(ctx, element)
}

// release gives up the orphans whose events have been delivered, and those that a node has again.
func (o *orphans) release(ctx context.Context) error {
	if len(o.claimed) == 0 {
		return nil
	}
	undelivered := o.Alarms.Undelivered(ctx)
	names := slices.DeleteFunc(o.names(), func(name string) bool { return undelivered[name] && !o.Has(name) })
	if len(names) == 0 {
		return nil
	}
	if err := o.handOver(ctx, names); err != nil {
		return err
	}
	for _, name := range names {
		delete(o.claimed, name)
	}
	_ = o.ledger.Drop(ctx, names) // else a sweep does it
	return nil
}

func (o *orphans) names() []string { return slices.Collect(maps.Keys(o.claimed)) }

// handOver gives up claims, together with the elements' latest alarms and undelivered events.
func (n *Node) handOver(ctx context.Context, names []string) error {
	if err := n.Alarms.HandOver(ctx, names); err != nil {
		return err
	}
	return n.ledger.Release(names)
}
