package process

import (
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	outOfMemory = "out of memory" // the Go runtime's own message
	checkPeriod = 50 * time.Millisecond

	mapped = "/memory/classes/total:bytes" // never shrinks, like what RLIMIT_DATA counts
	inUse  = "/memory/classes/heap/objects:bytes"
)

// Memory is this process's memory limit. The zero value is no limit.
type Memory struct{ limit, start int64 }

func limitMemory(limit int64) Memory {
	m := Memory{limit, measure(mapped)}
	debug.SetMemoryLimit(m.start + limit/4*3)
	if !setMemoryLimit(limit) {
		go func() {
			for range time.Tick(checkPeriod) {
				m.Check()
			}
		}()
	}
	return m
}

func measure(metric string) int64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// Check ends the process if it is over the limit. Linux grants the allocation that crosses RLIMIT_DATA and refuses
// the next, so without this a run could succeed and leave the crash to the one after it.
func (m Memory) Check() {
	if m.limit > 0 && measure(mapped)-m.start > m.limit {
		fmt.Fprintln(os.Stderr, outOfMemory)
		os.Exit(1)
	}
}

// Large reports whether the heap takes a considerable part of the limit.
func (m Memory) Large() bool { return m.limit > 0 && measure(inUse) > m.limit/8 }

// Reclaim keeps the garbage of a large run from counting against the next run. It collects the garbage, or exits if the
// process has come close to its limit, so that the pool starts a new one.
func (m Memory) Reclaim() {
	switch {
	case m.limit == 0:
	case measure(mapped)-m.start > m.limit/8*7:
		os.Exit(0)
	case m.Large():
		debug.FreeOSMemory()
	}
}
