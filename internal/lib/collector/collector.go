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

// Policy sets GOGC so that the heap has headroom for the garbage of one Interval, within the bounds below.
type Policy struct {
	Interval               time.Duration
	FirstHeadroom          float64 // in bytes, until an allocation rate has been measured
	MinHeadroom            float64
	MinPercent, MaxPercent int // GOGC
}

// Run applies the policy to this process until ctx ends.
func (p Policy) Run(ctx context.Context) {
	live, before := readHeap()
	current := p.percent(live, p.FirstHeadroom)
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

// percent returns the GOGC that leaves that much headroom above the live heap.
func (p Policy) percent(live, headroom float64) int {
	percent := int(min(100*max(headroom, p.MinHeadroom)/max(live, 1), float64(p.MaxPercent)))
	return max(percent-percent%step, p.MinPercent)
}

func readHeap() (live, allocated float64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64()), float64(samples[1].Value.Uint64())
}
