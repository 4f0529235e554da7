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
	longestPeriod = 5 * time.Second
	step          = 5 // percent; each change stops the program for a moment
)

// Policy gives the heap room for the garbage of an Interval, as far as its bounds allow.
type Policy struct {
	Interval    time.Duration
	FirstRoom   float64 // in bytes, until there is a rate to go by
	LeastRoom   float64
	Least, Most int // GOGC
}

// Follow applies the policy to this process until ctx ends.
func (p Policy) Follow(ctx context.Context) {
	live, before := readHeap()
	current := p.percent(live, p.FirstRoom)
	defer debug.SetGCPercent(debug.SetGCPercent(current))
	period := min(p.Interval, longestPeriod)
	ticks := time.NewTicker(period)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
		case <-ctx.Done():
			return
		}
		live, allocated := readHeap()
		if percent := p.percent(live, (allocated-before)*float64(p.Interval)/float64(period)); percent != current {
			debug.SetGCPercent(percent)
			current = percent
		}
		before = allocated
	}
}

// percent returns the target that leaves so much room beside the live heap.
func (p Policy) percent(live, room float64) int {
	percent := int(min(100*max(room, p.LeastRoom)/max(live, 1), float64(p.Most)))
	return max(percent-percent%step, p.Least)
}

func readHeap() (live, allocated float64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64()), float64(samples[1].Value.Uint64())
}
