package poll

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/terminal"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/qactions"
)

// The exit statuses of a poll.
const (
	Succeeded  = 0
	Failed     = 1 // a session, its logic or a set failed, or the poll was interrupted
	NotStarted = 2
)

// Run is `pollux poll`, and returns its exit status. With JSON, stdout gets one document, whatever happens.
func Run(ctx context.Context, o Options, stdout, stderr io.Writer) int {
	status := Succeeded
	result, err := o.poll(ctx, stdout, stderr)
	if err != nil {
		status, result = NotStarted, newResult(Snapshot{}, []Failure{{"start", err.Error()}})
		fmt.Fprintln(stderr, "pollux:", err)
	} else if len(result.Errors) > 0 {
		status = Failed
	}
	if o.JSON {
		err = writeJSON(stdout, result)
	} else if status != NotStarted {
		err = result.values.Print(stdout, o.All)
		for _, failure := range result.Errors {
			fmt.Fprintf(stderr, "error: %s: %s\n", failure.Cause, terminal.Safe(failure.Message))
		}
	}
	if err != nil {
		return max(status, Failed)
	}
	return status
}

func writeJSON(w io.Writer, result *Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

func (o Options) poll(ctx context.Context, stdout, stderr io.Writer) (*Result, error) {
	settings, sets, err := o.prepare(stderr)
	if err != nil {
		return nil, err
	}
	options := engine.Options{Scripts: qactions.NewPool(qactions.Settings{}), Ports: port.NewRegistry(port.Options{}), Streams: stream.NewRecorder(0)}
	defer options.Scripts.Close()
	defer options.Ports.Close()
	s, err := NewSession(options, settings)
	if err != nil {
		return nil, err
	}
	var following sync.WaitGroup
	defer following.Wait()
	defer s.Close()
	if o.Stream || o.Details {
		if o.JSON {
			stdout = stderr
		}
		following.Go(func() { s.printStream(stdout, o.Details) })
	}
	if s.Poll(ctx, sets) != nil {
		s.fail(Failure{"interrupted", "the poll was stopped before it had finished"})
	}
	return s.Finish(), nil
}

// printStream prints events until the session is closed, or nobody reads them any more.
func (s *Session) printStream(w io.Writer, details bool) {
	printer := terminal.NewPrinter(w, terminal.Options{Details: details})
	if s.Element.Stream().Follow(context.Background(), 0, func(events []stream.Event) error { return printer.Print("", events) }) == nil {
		fmt.Fprintln(w)
	}
}
