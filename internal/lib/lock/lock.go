// Package lock has a mutex that a caller can stop waiting for.
package lock

import "context"

// Mutex is a lock on a channel. Unlike sync.Mutex it serves waiters in order, honours a context, and lets the
// virtual time of testing/synctest go on while somebody waits.
type Mutex struct{ held chan struct{} }

// New returns an unlocked Mutex.
func New() Mutex { return Mutex{held: make(chan struct{}, 1)} }

// Lock waits for the mutex.
func (m Mutex) Lock() { m.held <- struct{}{} }

// LockContext waits for the mutex until ctx ends, and then returns the context's error. A context that has
// already ended never gets the mutex.
func (m Mutex) LockContext(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case m.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Unlock frees the mutex.
func (m Mutex) Unlock() { <-m.held }
