package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/ledger"
	"github.com/pollux-engine/pollux/internal/cluster/placement"
	"github.com/pollux-engine/pollux/internal/fleet"
)

// claimBatch is how many units are claimed before their elements start.
const claimBatch = 2000

// holding is an element that this node has claimed.
type holding struct {
	endpoints []string // that it may be using
	leaving   bool
	stopped   atomic.Bool
}

// claim takes on what it can of the node's share, and reports whether all of that runs.
func (s *share) claim(ctx context.Context) (complete bool, err error) {
	due := slices.DeleteFunc(slices.Clone(s.units), s.runs)
	for batch := range slices.Chunk(due, claimBatch) {
		if s.report(ctx); ctx.Err() == nil {
			err = errors.Join(err, s.takeOn(ctx, batch))
		}
	}
	return len(slices.DeleteFunc(due, s.runs)) == 0, err
}

func (s *share) runs(unit *placement.Unit) bool {
	return !slices.ContainsFunc(unit.Elements, func(name string) bool {
		h := s.elements[name]
		return h == nil || h.leaving || !slices.Equal(h.endpoints, unit.Endpoints) || s.Fleet.Get(name) == nil
	})
}

// takeOn claims an element only when all its unit's endpoints are held, and runs it only when it is claimed.
func (s *share) takeOn(ctx context.Context, units []*placement.Unit) error {
	var endpoints, names []string
	for _, unit := range units {
		endpoints = append(endpoints, unit.Endpoints...)
	}
	got, err := s.take(endpoints, ledger.Endpoint)
	maps.Copy(s.endpoints, got)
	unitOf := map[string]*placement.Unit{}
	for _, unit := range units {
		if slices.ContainsFunc(unit.Endpoints, func(endpoint string) bool { return !s.endpoints[endpoint] }) {
			continue
		}
		for _, name := range unit.Elements {
			if h := s.elements[name]; h == nil || !h.leaving {
				names, unitOf[name] = append(names, name), unit
			}
		}
	}
	got, elementErr := s.take(names, ledger.Element)
	var definitions []*fleet.Definition
	for name, sure := range got {
		if s.elements[name] = (&holding{endpoints: unitOf[name].Endpoints}); sure {
			definitions = append(definitions, s.own.definitions[name])
		}
	}
	return errors.Join(err, elementErr, s.start(ctx, definitions))
}

// take returns what is now claimed, with false where a claim may or may not have arrived.
func (s *share) take(names []string, claim func(string) ledger.Claim) (map[string]bool, error) {
	var mu sync.Mutex
	got := map[string]bool{}
	return got, bus.Each(names, func(name string) error {
		held, err := s.ledger.Take(claim(name))
		if held || err != nil {
			mu.Lock()
			defer mu.Unlock()
			got[name] = held
		}
		return err
	})
}

func (s *share) start(ctx context.Context, definitions []*fleet.Definition) error {
	if len(definitions) == 0 {
		return nil
	}
	for _, d := range definitions {
		s.doors.open(d.Name)
	}
	return s.Fleet.Take(ctx, definitions)
}
