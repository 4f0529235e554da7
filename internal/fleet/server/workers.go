package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/qactions"
)

const workerCheckInterval = 2 * time.Second

// watchWorkers reports why script workers cannot be started, and with nil that they can, until stop.
func watchWorkers(pool *qactions.Pool, report func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() {
		for ticks := time.Tick(workerCheckInterval); ; {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
			if cause := pool.Status().StartError; cause != "" {
				report(errors.New(cause))
			} else {
				report(nil)
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
	}
}
