package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/lease"
)

// How long an element's requests and queued sets may take to finish when it moves, and when its node stops.
const (
	movePatience = 30 * time.Second
	exitPatience = 5 * time.Second
)

// exitLook is how long an element that has stopped waits for the others of a node that leaves.
const exitLook = time.Second

// dismiss lets an element finish what it is doing and stops it, without holding up any other.
func (s *share) dismiss(name string) {
	h := s.elements[name]
	if h.leaving {
		return
	}
	h.leaving = true
	left := s.doors.close(name)
	s.leaving.Go(func() {
		ctx, cancel := context.WithTimeout(s.hurry, movePatience)
		defer cancel()
		select {
		case <-left:
		case <-ctx.Done():
		}
		if e := s.Fleet.Get(name); e != nil {
			_ = e.WindDown(ctx) // Stop cuts short what is left, and reports it
			e.Stop()
			pause(ctx, time.Duration(e.Definition().Settings().MinGap)) // the next node knows nothing of the last reply
		}
		h.stopped.Store(true)
		signal(s.woken)
	})
}

// releaseStopped gives up the dismissed elements that have stopped, with all that they have saved.
func (s *share) releaseStopped(ctx context.Context) error {
	var names, removed []string // no node has the latter any more
	for name, h := range s.elements {
		if h.stopped.Load() {
			names = append(names, name)
			if _, known := s.plan.Load().Node(name); !known {
				removed = append(removed, name)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	s.Fleet.Release(names)
	if err := s.Alarms.EndElements(ctx, removed...); err != nil {
		return err
	}
	if err := s.handOver(ctx, names); err != nil {
		return err
	}
	for _, name := range names {
		delete(s.elements, name)
	}
	return nil
}

// giveUp stops every element: gently while the lease holds, and else at once, when none can reach its device.
// The claims end with the lease.
func (s *share) giveUp() {
	defer s.endWait()
	defer time.AfterFunc(exitPatience, s.endWait).Stop()
	s.settled.Store(false)
	for name := range s.elements {
		s.dismiss(name)
	}
	s.awaitStops()
	names := slices.Collect(maps.Keys(s.elements))
	s.Fleet.Release(names)
	_ = s.Alarms.HandOver(s.lease.Context(), append(names, s.orphans.names()...)) // it is tried again when the node leaves or resumes
	if s.ctx.Err() == nil {
		<-s.doors.empty() // no request of this lease may be answered under the next
	}
}

// awaitStops returns when all the elements have stopped. The lease's end frees them in one write, but while a slow
// device holds that up, the node withdraws from the plan and releases the others.
func (s *share) awaitStops() {
	all := make(chan struct{})
	go func() {
		s.leaving.Wait()
		close(all)
	}()
	for ctx := s.lease.Context(); ; {
		select {
		case <-all:
			return
		case <-time.After(exitLook):
		}
		if s.lease.Report(ctx, func(r *lease.Report) { r.Leaving = true }) == nil {
			_ = s.releaseStopped(ctx) // what is left goes with the lease
			s.report(ctx)
		}
	}
}
