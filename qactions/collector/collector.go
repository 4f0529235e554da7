// Package collector fits the garbage collector's target to how fast a process allocates. It is for script workers
// and for the program that runs them.
//
// With a fixed target a heap grows by the same share before each collection, however long that takes. A large fleet
// holds much and allocates little, so it would spend minutes filling memory that saves it no time.
package collector

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	period = 5 * time.Second
	step   = 10 // percent; each change stops the program for a moment
)

// Policy gives the heap room for the garbage of an Interval, as far as the bounds on GOGC allow.
type Policy struct {
	Interval           time.Duration
	Least, First, Most int // First applies until there is a rate to go by
}

// Follow applies the policy to this process until ctx ends.
func (p Policy) Follow(ctx context.Context) {
	defer debug.SetGCPercent(debug.SetGCPercent(p.First))
	ticks := time.NewTicker(period)
	defer ticks.Stop()
	_, before := readHeap()
	for current := p.First; ; {
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return
		}
		live, allocated := readHeap()
		if percent := p.percent(live, allocated-before); percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
		before = allocated
	}
}

// percent returns the target for a live heap beside which so much was allocated in the last period.
func (p Policy) percent(live, allocated uint64) int {
	room := float64(allocated) * float64(p.Interval) / float64(period)
	percent := int(min(100*room/float64(max(live, 1)), float64(p.Most)))
	return max((percent+step-1)/step*step, p.Least)
}

func readHeap() (live, allocated uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64(), samples[1].Value.Uint64()
}
