package cluster

import (
	"context"
	"log/slog"
	"time"
)

// retryWait is the pause before something that needs NATS is tried again.
const retryWait = 250 * time.Millisecond

// retry calls try until it succeeds, its error is not retryable, or ctx ends. It logs an error that differs from the
// last.
func retry(ctx context.Context, log *slog.Logger, message string, retryable func(error) bool, try func() error) error {
	for logged := ""; ; {
		err := try()
		if err == nil || !retryable(err) {
			return err
		} else if ctx.Err() != nil { // a cancelled attempt says nothing about NATS
			return ctx.Err()
		}
		if err.Error() != logged {
			logged = err.Error()
			log.Warn(message, "error", err)
		}
		if !sleep(ctx, retryWait) {
			return ctx.Err()
		}
	}
}

func always(error) bool { return true }

// sleep waits for d, and returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// signal wakes the receiver of a channel with a buffer of one. It never blocks.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
