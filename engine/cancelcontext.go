package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// cancelContext is a context that ends when it is told to. Every element has two, so unlike context.WithCancel it lies inside
// its owner, and needs no map for the one or two contexts that derive from it. The zero value is ready.
type cancelContext struct {
	ended atomic.Bool

	mu    sync.Mutex
	done  chan struct{} // made on first need
	after []*func()
}

func (*cancelContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (*cancelContext) Value(any) any               { return nil }

func (s *cancelContext) Err() error {
	if !s.ended.Load() {
		return nil
	}
	<-s.Done() // a context's error must not show before its channel is closed
	return context.Canceled
}

func (s *cancelContext) Done() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.channel()
}

func (s *cancelContext) channel() chan struct{} {
	if s.done == nil {
		s.done = make(chan struct{})
	}
	return s.done
}

// AfterFunc is how a derived context, or a connection, hears of the end. f does not block.
func (s *cancelContext) AfterFunc(f func()) (stop func() bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended.Load() {
		go f()
	} else {
		s.after = append(s.after, &f)
	}
	return func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		before := len(s.after)
		s.after = slices.DeleteFunc(s.after, func(other *func()) bool { return other == &f })
		return len(s.after) < before
	}
}

// cancel ends the context, and the contexts that derive from it.
func (s *cancelContext) cancel() {
	s.mu.Lock()
	if !s.ended.Swap(true) {
		close(s.channel())
	}
	after := s.after
	s.after = nil
	s.mu.Unlock()
	for _, f := range after {
		(*f)()
	}
}
