package process

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"
)

const (
	// gcPercent trades a few megabytes for fewer collections, each of which marks the whole interpreter.
	gcPercent = 400

	// maxStack holds the deepest recursion that scripts are allowed, and ends a runaway built-in early.
	maxStack = 32 << 20
)

// ServeIfWorker returns at once unless Start launched this process for that role. Then it applies the limits, serves and exits.
// serve returns when its input ends, which is how a worker follows its parent however that dies.
func ServeIfWorker(role string, serve func(in io.Reader, out io.Writer, timeLimit time.Duration, memory Memory) error) {
	var timeLimit time.Duration
	var memory int64
	if _, err := fmt.Sscan(os.Getenv(marker), &timeLimit, &memory); err != nil || !slices.Contains(os.Args, "--"+role) {
		return
	}
	// A service manager signals every process of the service, but the parent needs its workers to stop cleanly.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	debug.SetGCPercent(gcPercent)
	debug.SetMaxStack(maxStack)
	if err := serve(input(), os.Stdout, timeLimit, limitMemory(memory)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
