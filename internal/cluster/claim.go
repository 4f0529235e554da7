package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/fleet"
)

// claimBatch is how many elements are claimed before they start.
const claimBatch = 2000

// holding is an element that this node has claimed.
type holding struct {
	leaving bool
	stopped atomic.Bool
}

// claim takes on what it can of the node's share, and reports whether all of that runs. It leaves off when a node comes
// or goes: the first of several that start together would otherwise go on to take the whole fleet.
func (s *share) claim(ctx context.Context) (complete bool, err error) {
	due := slices.DeleteFunc(slices.Collect(maps.Keys(s.wanted)), s.runs)
	slices.Sort(due)
	for batch := range slices.Chunk(due, claimBatch) {
		s.report(ctx)
		if members, _ := s.view.Members(); ctx.Err() != nil || !s.plannedFor(s.candidates(members, s.own)) {
			break
		}
		err = errors.Join(err, s.takeOn(ctx, batch))
	}
	return len(slices.DeleteFunc(due, s.runs)) == 0, err
}

func (s *share) runs(name string) bool {
	return s.elements[name] != nil && !s.isLeaving(name) && s.Fleet.Get(name) != nil
}

func (s *share) isLeaving(name string) bool {
	return s.elements[name] != nil && s.elements[name].leaving
}

// takeOn runs those of some elements that it can claim.
func (s *share) takeOn(ctx context.Context, names []string) error {
	got, err := s.take(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.isLeaving(name) || s.orphans.claimed[name] }))
	var definitions []*fleet.Definition
	for name, sure := range got {
		if s.elements[name] = new(holding); sure {
			definitions = append(definitions, s.own.definitions[name])
		}
	}
	return errors.Join(err, s.start(ctx, definitions))
}

// take returns what is now claimed, with false where a claim may or may not have arrived.
func (s *share) take(names []string) (map[string]bool, error) {
	var mu sync.Mutex
	got := map[string]bool{}
	return got, bus.Each(names, func(name string) error {
		held, err := s.ledger.Take(name)
		if held || err != nil {
			mu.Lock()
			defer mu.Unlock()
			got[name] = held
		}
		return err
	})
}

// start lets requests in only afterwards, as the fleet lists its elements before it has started them.
func (s *share) start(ctx context.Context, definitions []*fleet.Definition) error {
	if len(definitions) == 0 {
		return nil
	}
	for _, d := range definitions {
		s.doors.close(d.Name) // it is open if the fleet has released the element by itself
	}
	err := s.Fleet.Take(ctx, slices.Clone(definitions))
	for _, d := range definitions {
		s.doors.open(d.Name)
	}
	return err
}
