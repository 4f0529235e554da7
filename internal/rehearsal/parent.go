package rehearsal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/pollux-engine/pollux/qactions"
)

const role = "rehearsal"

// DefaultLimit is the real time that a rehearsal may take, unless it is given another.
const DefaultLimit = time.Minute

// Run gives an observation for each step. An error is the last thing that it gives, and reads as a sentence about
// the step that it cut short. limit is in real time.
func Run(ctx context.Context, s Scenario, limit time.Duration) iter.Seq2[*Observation, error] {
	limit = cmp.Or(limit, DefaultLimit)
	return func(yield func(*Observation, error) bool) {
		ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf(
			"it was still running after %v of real time; give a longer --timeout or, if a group queues itself without a pause, give its reply a delay", limit))
		defer cancel()
		if err := run(ctx, s, func(o *Observation) bool { return yield(o, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func run(ctx context.Context, s Scenario, yield func(*Observation) bool) error {
	const copies = 4 // of the replies, while the child decodes them
	scenario, err := json.Marshal(s)
	if err != nil {
		return err
	}
	child, err := qactions.StartConfined(role, qactions.DefaultSettings().Memory+copies*int64(len(scenario)))
	if err != nil {
		return fmt.Errorf("its process could not be started: %w", err)
	}
	defer context.AfterFunc(ctx, child.Kill)()
	_, _ = child.Write(scenario) // if it has died, reading tells
	err = readReports(json.NewDecoder(child), len(s.Steps), yield)
	child.Kill()
	switch end := child.Wait(); {
	case !errors.Is(err, errDied):
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return errors.New("it " + end)
	}
}

var errDied = errors.New("the child has died")

func readReports(in *json.Decoder, steps int, yield func(*Observation) bool) error {
	for range steps {
		var r report
		switch {
		case in.Decode(&r) != nil:
			return errDied
		case r.Observation == nil:
			return errors.New(r.Failure)
		case !yield(r.Observation):
			return nil
		}
	}
	return nil
}
