package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/placement"
)

const (
	// agreeWait is how long a change of the elements may take to reach every node. A plan made sooner would give a new
	// element to the first node that heard of it, and then have to move it.
	agreeWait    = 2 * time.Second
	longestRetry = 2 * time.Second
)

// reconciler claims and releases elements so that a node runs what the plan gives it. It lasts for one lease. One
// goroutine runs it, and that sleeps until a node or a definition changes.
type reconciler struct {
	node  *Node
	lease *lease.Lease
	ready func()

	nodes     []placement.Node // the nodes that the plan was made for
	own       *ownRoster       // the roster that the plan was made with
	wanted    map[string]bool  // the elements that the plan gives this node
	endpoints int              // how many endpoints those elements have
	disagreed time.Time        // since when a new plan has waited for the rosters to agree

	elements  map[string]*claimedElement // those that are claimed, or whose claim may have reached NATS
	orphans   *orphans
	pending   bool // something is left to claim or to release
	reported  [2]int
	lastError string
	retired   retired

	leaving     sync.WaitGroup
	stopWait    context.Context // ends the wait for elements that are leaving
	endStopWait context.CancelFunc
	wake        chan struct{} // an element has stopped, or orphans have been found
}

func newReconciler(n *Node, l *lease.Lease, ready func()) *reconciler {
	r := &reconciler{
		node: n, lease: l, ready: ready, elements: map[string]*claimedElement{}, orphans: newOrphans(n), wake: make(chan struct{}, 1),
	}
	r.stopWait, r.endStopWait = context.WithCancel(l.Context())
	return r
}

func (r *reconciler) run(ctx context.Context) {
	defer r.retired.deleting.Wait()
	for wait := retryWait; ctx.Err() == nil; {
		members, changed := r.node.view.Members()
		var again <-chan time.Time
		if !r.reconcile(ctx, members) {
			again = time.After(wait)
		}
		select {
		case <-again:
			wait = min(2*wait, longestRetry)
			continue
		case <-changed:
		case <-r.node.rosters.published:
		case <-r.wake:
		case <-ctx.Done():
		}
		wait = retryWait
	}
}

// reconcile does what can be done now, and reports whether nothing is left to do.
func (r *reconciler) reconcile(ctx context.Context, members []lease.Member) bool {
	current, err := r.replan(ctx, members)
	err = errors.Join(err, r.orphans.release(ctx))
	if r.own != nil && r.pending {
		err = errors.Join(err, r.releaseStopped(ctx))
		complete, claimErr := r.claim(ctx)
		err = errors.Join(err, claimErr)
		r.pending = !complete || err != nil || len(r.elements) > len(r.wanted)
		r.node.runsItsShare.Store(complete)
		if complete {
			r.ready()
		}
		if !r.pending {
			r.deleteRetired(ctx)
		}
	}
	if r.own != nil && current {
		r.orphans.watch(r.nodes, members)
		err = errors.Join(err, r.orphans.claim(ctx, members, r.isLeaving))
	}
	r.report(ctx)
	r.node.faults.reportNATS(elementsFault, "cannot take elements on or hand them over", ifFull(err))
	if err != nil && ctx.Err() == nil && !errors.Is(err, errRosterOutdated) && err.Error() != r.lastError {
		r.lastError = err.Error()
		r.node.log.Error("elements cannot be taken on or handed over; it is tried again", "error", err)
	}
	return current && !r.pending && len(r.orphans.claimed) == 0
}

// report publishes how many elements and endpoints the node has. That also wakes the nodes that wait for a released
// element.
func (r *reconciler) report(ctx context.Context) {
	if counts := [2]int{len(r.elements), r.endpoints}; counts != r.reported {
		r.reported = counts
		_ = r.lease.Report(ctx, func(report *lease.Report) { report.Elements, report.Endpoints = counts[0], counts[1] })
	}
}

// isServing reports whether a member has a lease and a roster, and so can take elements and requests.
func isServing(m lease.Member) bool { return !m.Ended && m.Roster != "" }

// replan makes a new plan if one is due, and reports whether the plan is up to date.
func (r *reconciler) replan(ctx context.Context, members []lease.Member) (bool, error) {
	own := r.node.rosters.own.Load()
	if own == nil {
		return true, nil
	}
	nodes := r.candidates(members, own)
	if slices.Equal(nodes, r.nodes) {
		r.pending, r.own, r.disagreed = r.pending || own != r.own, own, time.Time{}
		return true, nil
	}
	if r.awaitsRosters(nodes) {
		return false, nil
	}
	rosters, err := r.node.rosters.ofMembers(ctx, members, own)
	if err != nil {
		return false, err
	}
	r.node.rosters.prune(members)
	r.nodes, r.own, r.disagreed = nodes, own, time.Time{}
	r.applyPlan(placement.Make(r.node.Name(), nodes, rosters))
	return true, nil
}

// candidates returns the members that can be given elements.
func (r *reconciler) candidates(members []lease.Member, own *ownRoster) (nodes []placement.Node) {
	for _, m := range members {
		if m.Node == r.node.Name() {
			m.Roster = own.digest
		}
		if isServing(m) {
			nodes = append(nodes, placement.Node{Name: m.Node, Roster: m.Roster, Draining: m.Draining || m.Leaving})
		}
	}
	return nodes
}

// plannedFor reports whether the plan is for these nodes, whatever their rosters.
func (r *reconciler) plannedFor(nodes []placement.Node) bool {
	return slices.EqualFunc(nodes, r.nodes, func(a, b placement.Node) bool { return a.Name == b.Name && a.Draining == b.Draining })
}

// awaitsRosters reports whether to put off planning: only rosters have changed, they differ, and agreeWait has not
// passed.
func (r *reconciler) awaitsRosters(nodes []placement.Node) bool {
	if !r.plannedFor(nodes) || !slices.ContainsFunc(nodes, func(n placement.Node) bool { return n.Roster != nodes[0].Roster }) {
		return false
	}
	if r.disagreed.IsZero() {
		r.disagreed = time.Now()
	}
	return time.Since(r.disagreed) < agreeWait
}

func (r *reconciler) applyPlan(plan *placement.Plan) {
	r.node.runsItsShare.Store(false)
	r.retire(r.node.plan.Swap(plan), plan)
	r.wanted, r.endpoints, r.pending = map[string]bool{}, 0, true
	for _, unit := range plan.Own {
		r.endpoints += len(unit.Endpoints)
		for _, name := range unit.Elements {
			r.wanted[name] = true
		}
	}
	for name := range r.elements {
		if !r.wanted[name] {
			r.stopElement(name)
		}
	}
	r.node.log.Info("the fleet is shared anew", "nodes", len(r.nodes), "elements_here", len(r.wanted))
	if unplaced := plan.Unplaced(); len(unplaced) > 0 {
		r.node.log.Error(unplacedWarning(unplaced))
	}
}
