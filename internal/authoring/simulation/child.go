package simulation

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/qactions"
)

// ServeIfChild must be called first in main, and in TestMain, of a program that calls Run. In a simulation's child
// process it does not return.
func ServeIfChild() {
	if slices.Equal(os.Args[1:], []string{"--" + role}) {
		time.Local = time.UTC // before any goroutine reads it; a script's dates are then the same on every machine
		qactions.ServeIfConfined(role, serve)
	}
}

// serve runs the scenario that the parent sends, and returns when the parent has exited. The parent kills the child
// once it has every observation.
func serve(in io.Reader, out io.Writer, scriptTime time.Duration) error {
	var s Scenario
	if err := json.NewDecoder(in).Decode(&s); err != nil {
		return err
	}
	var sending sync.Mutex
	send := func(r report) {
		sending.Lock()
		defer sending.Unlock()
		_ = json.NewEncoder(out).Encode(r) // fails only if the parent has exited
	}
	ready := make(chan *testbed, 1)
	go inVirtualTime(func() {
		if err := runScenario(s, ready, send); err != nil {
			send(report{Failure: err.Error()})
		}
	})
	go func() { send(report{Failure: (<-ready).awaitStuckScript(scriptTime)}) }()
	_, err := io.Copy(io.Discard, in)
	return err
}

// inVirtualTime runs f in a synctest bubble, and then ends the process. Only a test may open a bubble, so f runs as
// one.
func inVirtualTime(f func()) {
	_ = flag.CommandLine.Parse(nil) // or testing would read the process's arguments
	matchAll := func(_, _ string) (bool, error) { return true, nil }
	test := func(t *testing.T) { synctest.Test(t, func(*testing.T) { f() }) }
	testing.Main(matchAll, []testing.InternalTest{{Name: role, F: test}}, nil, nil)
}

// awaitStuckScript runs outside the bubble, and returns only to describe a script that is over its time limit.
// It counts ticks, not time, so that a machine too busy to run this process does not fail a good script.
func (s *testbed) awaitStuckScript(limit time.Duration) string {
	const tick = 50 * time.Millisecond
	var ended uint64
	for running := time.Duration(0); running < limit; running += tick {
		time.Sleep(tick)
		if status := s.scripts.Status(); status.Busy == 0 || status.Runs != ended {
			running, ended = 0, status.Runs
		}
	}
	script, journal := "a script", s.element.Stream()
	for _, e := range journal.Exchange(journal.Last()) {
		if e.Type == stream.QAction && e.Running {
			script = fmt.Sprint("QAction ", e.ID)
		}
	}
	return fmt.Sprintf("%s ran for more than %v; it may loop without end, or wait for the clock, which stands still while it runs", script, limit)
}
