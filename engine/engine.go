// Package engine runs elements: it holds their values, and drives their timers, queues, sessions and linked logic.
//
// Locks are taken in this order: login, port slot, entry point, script worker, the element's mutex.
// The mutex is never held while waiting; under it come only the scheduler's, the journal's and the observer's own.
package engine

import (
	"sync"
	"sync/atomic"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions"
)

// Options are what an Engine works with. The caller closes the pool and the registry, after the engine.
type Options struct {
	Scripts    *qactions.Pool
	Ports      *port.Registry
	Streams    *stream.Recorder // nil: one with the default budget
	ValueStore ValueStore       // nil: nothing is saved
	Observer   Observer         // may be nil

	// NodeIndex numbers the engines that share a fleet, from 1, so that their timers' phases fall between each other's.
	NodeIndex uint32
}

// Engine is what elements share: the scheduler, the ports and the script workers.
type Engine struct {
	options   Options
	scheduler *scheduler
	turns     sync.Pool
	outboxes  sync.Pool
	places    sync.Pool // of *[1]waiting, for a queue that has been empty
	noExtras  extras    // for all the elements that have none

	groups, requests, failures, skipped, sets atomic.Uint64

	mu       sync.Mutex
	programs map[*protocols.Protocol]*program
	elements map[*Element]struct{}
}

// Counters are an engine's totals since it was made.
type Counters struct {
	Groups   uint64 // groups run
	Requests uint64 // requests sent, retries included
	Failures uint64 // failed sessions and failed logic
	Skipped  uint64 // timer runs of a group that was still waiting
	Sets     uint64 // users' sets
}

// New returns an engine without elements.
func New(options Options) *Engine {
	if options.Streams == nil {
		options.Streams = stream.NewRecorder(0)
	}
	return &Engine{
		options:   options,
		scheduler: newScheduler(epochFor(options.NodeIndex)),
		turns:     sync.Pool{New: func() any { return new(turn) }},
		outboxes:  sync.Pool{New: func() any { return new(outbox) }},
		places:    sync.Pool{New: func() any { return new([1]waiting) }},
		programs:  map[*protocols.Protocol]*program{},
		elements:  map[*Element]struct{}{},
	}
}

// Counters returns the engine's totals.
func (g *Engine) Counters() Counters {
	return Counters{
		Groups: g.groups.Load(), Requests: g.requests.Load(), Failures: g.failures.Load(),
		Skipped: g.skipped.Load(), Sets: g.sets.Load(),
	}
}

// Close closes the remaining elements side by side, so that they share one grace period.
func (g *Engine) Close() {
	var closing sync.WaitGroup
	g.mu.Lock()
	for e := range g.elements {
		closing.Go(e.Close)
	}
	g.mu.Unlock()
	closing.Wait()
	g.scheduler.close()
}

// adopt registers e and gives it its protocol's program.
func (g *Engine) adopt(e *Element) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	p := g.programs[e.protocol]
	if p == nil {
		var err error
		if p, err = compile(e.protocol); err != nil {
			return err
		}
		g.programs[e.protocol] = p
	}
	p.elements++
	e.program = p
	g.elements[e] = struct{}{}
	return nil
}

func (g *Engine) forget(e *Element) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.elements, e)
	if e.program.elements--; e.program.elements == 0 {
		delete(g.programs, e.protocol)
	}
}
