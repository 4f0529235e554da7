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
	// agreeWait is how long a change of the elements may take to reach every node. To plan sooner would give a new
	// element to the node that heard of it first, only to move it.
	agreeWait    = 2 * time.Second
	longestRetry = 2 * time.Second
)

// share keeps what a node holds under one lease in line with the plan. One goroutine runs it, and it rests for as
// long as no node and no definition changes.
type share struct {
	*Node
	lease *lease.Lease
	ready func()

	nodes     []placement.Node // that the plan is for
	own       *ownRoster       // likewise
	wanted    map[string]bool  // the elements that it gives this node
	endpoints int              // how many those have
	disagreed time.Time        // since when a new plan has waited for the rosters to agree

	elements  map[string]*holding // that are claimed, or may be
	orphans   *orphans
	unsettled bool // something is left to claim or to release
	reported  [2]int
	complaint string
	retired   retired

	leaving sync.WaitGroup
	hurry   context.Context // ends the wait for elements that are leaving
	endWait context.CancelFunc
	woken   chan struct{} // an element has stopped, or orphans have been found
}

func newShare(n *Node, l *lease.Lease, ready func()) *share {
	s := &share{
		Node: n, lease: l, ready: ready, elements: map[string]*holding{}, orphans: newOrphans(n), woken: make(chan struct{}, 1),
	}
	s.hurry, s.endWait = context.WithCancel(l.Context())
	return s
}

func (s *share) keep(ctx context.Context) {
	defer s.retired.deleting.Wait()
	for wait := retryWait; ctx.Err() == nil; {
		members, changed := s.view.Members()
		var again <-chan time.Time
		if !s.pass(ctx, members) {
			again = time.After(wait)
		}
		select {
		case <-again:
			wait = min(2*wait, longestRetry)
			continue
		case <-changed:
		case <-s.rosters.published:
		case <-s.woken:
		case <-ctx.Done():
		}
		wait = retryWait
	}
}

// pass does what can be done now, and reports whether that was all.
func (s *share) pass(ctx context.Context, members []lease.Member) bool {
	current, err := s.replan(ctx, members)
	err = errors.Join(err, s.orphans.release(ctx))
	if s.own != nil && s.unsettled {
		err = errors.Join(err, s.releaseStopped(ctx))
		complete, claimErr := s.claim(ctx)
		err = errors.Join(err, claimErr)
		s.unsettled = !complete || err != nil || len(s.elements) > len(s.wanted)
		if s.settled.Store(complete); complete {
			s.ready()
		}
		if !s.unsettled {
			s.deleteRetired(ctx)
		}
	}
	if s.own != nil && current {
		s.orphans.watch(s.nodes, members)
		err = errors.Join(err, s.orphans.claim(ctx, members, s.isLeaving))
	}
	s.report(ctx)
	s.reportNATS(elementsFault, "cannot take elements on or hand them over", ifFull(err))
	if err != nil && ctx.Err() == nil && !errors.Is(err, errRosterMoved) && err.Error() != s.complaint {
		s.complaint = err.Error()
		s.log.Error("elements cannot be taken on or handed over; it is tried again", "error", err)
	}
	return current && !s.unsettled && len(s.orphans.claimed) == 0
}

// report tells the others how much the node holds, which also wakes those that wait for what it has released.
func (s *share) report(ctx context.Context) {
	if counts := [2]int{len(s.elements), s.endpoints}; counts != s.reported {
		s.reported = counts
		_ = s.lease.Report(ctx, func(r *lease.Report) { r.Elements, r.Endpoints = counts[0], counts[1] })
	}
}

// serves reports whether a member lives, and has come far enough to take work and requests.
func serves(m lease.Member) bool { return !m.Ended && m.Roster != "" }

// replan makes a new plan if one is due, and reports whether the plan is up to date.
func (s *share) replan(ctx context.Context, members []lease.Member) (bool, error) {
	own := s.rosters.own.Load()
	if own == nil {
		return true, nil
	}
	nodes := s.candidates(members, own)
	if slices.Equal(nodes, s.nodes) {
		s.unsettled, s.own, s.disagreed = s.unsettled || own != s.own, own, time.Time{}
		return true, nil
	}
	if s.mayAgree(nodes) {
		return false, nil
	}
	rosters, err := s.rostersOf(ctx, members, own)
	if err != nil {
		return false, err
	}
	s.rosters.prune(members)
	s.nodes, s.own, s.disagreed = nodes, own, time.Time{}
	s.adopt(placement.Make(s.Name(), nodes, rosters))
	return true, nil
}

// candidates returns the members that can be given elements.
func (s *share) candidates(members []lease.Member, own *ownRoster) (nodes []placement.Node) {
	for _, m := range members {
		if m.Node == s.Name() {
			m.Roster = own.digest
		}
		if serves(m) {
			nodes = append(nodes, placement.Node{Name: m.Node, Roster: m.Roster, Draining: m.Draining || m.Leaving})
		}
	}
	return nodes
}

// plannedFor reports whether the plan is for these nodes, whatever their rosters.
func (s *share) plannedFor(nodes []placement.Node) bool {
	return slices.EqualFunc(nodes, s.nodes, func(a, b placement.Node) bool { return a.Name == b.Name && a.Draining == b.Draining })
}

// mayAgree reports whether only rosters have changed, and those that lag behind may yet follow.
func (s *share) mayAgree(nodes []placement.Node) bool {
	if !s.plannedFor(nodes) || !slices.ContainsFunc(nodes, func(n placement.Node) bool { return n.Roster != nodes[0].Roster }) {
		return false
	}
	if s.disagreed.IsZero() {
		s.disagreed = time.Now()
	}
	return time.Since(s.disagreed) < agreeWait
}

func (s *share) adopt(plan *placement.Plan) {
	s.settled.Store(false)
	s.retire(s.plan.Swap(plan), plan)
	s.wanted, s.endpoints, s.unsettled = map[string]bool{}, 0, true
	for _, unit := range plan.Own {
		s.endpoints += len(unit.Endpoints)
		for _, name := range unit.Elements {
			s.wanted[name] = true
		}
	}
	for name := range s.elements {
		if !s.wanted[name] {
			s.dismiss(name)
		}
	}
	s.log.Info("the fleet is shared anew", "nodes", len(s.nodes), "elements_here", len(s.wanted))
	if unplaced := plan.Unplaced(); len(unplaced) > 0 {
		s.log.Error(unplacedWarning(unplaced))
	}
}
