package process

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"syscall"
	"time"
)

const (
	outOfMemory = "out of memory" // as the Go runtime words it

	// gcPercent trades a few megabytes for fewer collections, each of which marks the whole interpreter.
	gcPercent = 400

	// maxStack holds the deepest recursion that scripts are allowed, and ends a runaway built-in early.
	maxStack = 64 << 20

	heapCheckPeriod = 50 * time.Millisecond
)

// ServeIfWorker returns at once unless Start launched this process for that role. Then it applies the limits, serves and exits.
// serve returns when its input ends, which is how a worker follows its parent however that dies.
func ServeIfWorker(role string, serve func(in io.Reader, out io.Writer, timeLimit time.Duration) error) {
	var timeLimit time.Duration
	var memory int64
	if _, err := fmt.Sscan(os.Getenv(marker), &timeLimit, &memory); err != nil || !slices.Contains(os.Args, "--"+role) {
		return
	}
	// A service manager signals every process of the service, but the parent needs its workers to stop cleanly.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(memory / 4 * 3)
	debug.SetMaxStack(maxStack)
	if !confine(memory) {
		go watchHeap(memory)
	}
	if err := serve(input(), os.Stdout, timeLimit); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// watchHeap stands in where the system sets no limit. Unlike one, it cannot refuse a single huge allocation.
func watchHeap(memory int64) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(heapCheckPeriod) {
		if metrics.Read(heap); heap[0].Value.Uint64() > uint64(memory) {
			fmt.Fprintln(os.Stderr, outOfMemory)
			os.Exit(1)
		}
	}
}
