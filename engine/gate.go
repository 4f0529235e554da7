package engine

import (
	"context"
	"slices"
	"sync"
)

// gate is a first-in-first-out lock whose waiters can give up. The element's mutex guards it.
// Entry points are gates; the line of sets at the main one is the set queue.
type gate struct {
	held    bool
	waiters []chan struct{}
}

// acquire is called with mu held, and returns with it held, but does not hold it while waiting.
func (g *gate) acquire(ctx context.Context, mu *sync.Mutex) error {
	if !g.held {
		g.held = true
		return nil
	}
	turn := make(chan struct{})
	g.waiters = append(g.waiters, turn)
	mu.Unlock()
	select {
	case <-turn:
		mu.Lock()
		return nil
	case <-ctx.Done():
	}
	mu.Lock()
	if i := slices.Index(g.waiters, turn); i >= 0 {
		g.waiters = slices.Delete(g.waiters, i, i+1)
	} else {
		g.release() // it was handed over in the same instant
	}
	return ctx.Err()
}

// release hands the gate to the next waiter. The mutex is held.
func (g *gate) release() {
	if len(g.waiters) == 0 {
		g.held, g.waiters = false, nil
		return
	}
	close(g.waiters[0])
	g.waiters = g.waiters[1:]
}
