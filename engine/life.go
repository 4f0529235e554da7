package engine

import (
	"context"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// stopGrace is how long a stopping element lets users' groups run, and then how long its logout may take.
const stopGrace = 5 * time.Second

// life is an element from one start to the stop that follows. The element's mutex guards it.
type life struct {
	e *Element

	// Stopping ends polls at once, and grace when the time for users' groups is over.
	polls, grace scope

	entries []entryPoint // by connection
	queues  []queue      // the main one, then the threads
	timers  []timer      // by Timer.Index
	later   []laterRun   // queued QActions
	booking booking

	identity     identity
	addresses    map[int]value.Value            // the dynamic ip values in force, by connection
	scaled       map[*protocols.Param]scaledSet // the last set of each write parameter with a Sequence
	interpreters interpreters
	state        qactions.State
	backoff      qactions.Backoff

	walks                   uint32 // how many forEach loops
	ready, paused, stopping bool   // ready: the start-up logic has run
	health
	lastAnswered question
	clock        pollClock
	staleness    staleness

	sets   uint64            // how many there have been
	writes *openWrites       // nil while no set is being followed
	jobs   map[*job]struct{} // whose Done is due
	crash  *Failure          // the panic that is ending it, if any
	busy   int               // goroutines at work
	idle   chan struct{}     // closed when busy is next 0; nil when nobody waits
}

// Start runs a stopped element, or lets a paused one's timers run again. Sets are accepted when it returns.
func (e *Element) Start() { e.controlled(func() { e.run(false) }) }

// Pause keeps the element's timers from running. A stopped element is started that way.
func (e *Element) Pause() { e.controlled(func() { e.run(true) }) }

// controlled runs one start or stop at a time, with the mutex held.
func (e *Element) controlled(step func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	_ = e.control.acquire(context.Background(), &e.mu) // it cannot be cancelled
	defer e.control.release()
	step()
}

// run is called under controlled.
func (e *Element) run(paused bool) {
	e.restarts.cancel()
	if l := e.life; l != nil && l.crash != nil {
		l.finish()
	}
	e.contain(func() { e.setRunning(paused) })
}

// setRunning is called with the mutex held.
func (e *Element) setRunning(paused bool) {
	switch l := e.life; {
	case e.closed:
	case l == nil:
		e.begin(paused)
	case l.paused != paused:
		l.paused = paused
		l.clock.cancelAll()
		l.staleness.restart()
		if paused {
			l.dropWaiting(func(w *waiting) bool { return w.timer != nil && w.cause == nil })
		} else if l.ready {
			l.resumeTimers()
		}
		l.rebook()
		e.updateState(0)
		l.reviewStaleness()
	}
}

// begin starts a new life. The mutex is held.
func (e *Element) begin(paused bool) {
	l := &life{
		e: e, paused: paused,
		entries: make([]entryPoint, len(e.connections)),
		queues:  make([]queue, 1+len(e.protocol.Threads)),
	}
	for i := range l.queues {
		l.queues[i].life = l
	}
	l.initTimers()
	l.clock.init(l)
	e.life = l // from here on, a panic has a life to end
	l.identity.credentials = e.own
	l.identity.client, _ = e.newClient() // NewElement has tried the same settings
	if e.used {
		e.resetValues(e.allSaved())
	}
	e.used = true
	l.applyAddresses()
	e.updateState(0)
	e.postAll()
	e.flush()

	if len(e.protocol.AfterStartup) == 0 {
		l.becomeReady()
		return
	}
	t := l.newTurn(&l.polls, activity{kind: "startup"})
	t.enterLocked() // now, so that no set gets ahead of the start-up logic
	l.spawn(func() {
		t.fireAll(e.protocol.AfterStartup)
		e.locked(l.becomeReady)
		t.end()
	})
}

func (l *life) becomeReady() {
	l.ready = true
	if !l.paused {
		l.resumeTimers()
	}
	l.rebook()
	l.reviewStaleness()
}

// Stop refuses new sets, gives the groups that sets have queued five seconds, logs out, and saves.
// The values stay readable, as stale.
func (e *Element) Stop() { e.controlled(func() { e.stop(false) }) }

// Close stops the element for good, and frees its stream.
func (e *Element) Close() { e.controlled(func() { e.stop(true) }) }

// stop is called under controlled.
func (e *Element) stop(forGood bool) {
	e.restarts.cancel()
	closing := forGood && !e.closed
	e.closed = e.closed || forGood
	if e.life != nil {
		e.life.finish()
	}
	if closing {
		e.unlocked(func() {
			e.journal.Close()
			e.engine.forget(e)
		})
	}
}

// WindDown is the gentle start of a Stop, which must follow. It refuses new work and ends the timers, and returns
// when the groups that run and those that users have queued are done, or ctx has ended.
func (e *Element) WindDown(ctx context.Context) error {
	e.locked(func() {
		e.restarts.cancel()
		if e.life != nil {
			e.contain(e.life.refuseWork)
		}
	})
	return e.WaitIdle(ctx)
}

// refuseWork needs the mutex.
func (l *life) refuseWork() {
	l.stopping = true
	l.rebook()
	l.dropWaiting(func(w *waiting) bool { return w.cause == nil })
}

// finish ends the life, also if some of its steps panic. It is called under controlled.
func (l *life) finish() {
	e := l.e
	e.contain(l.refuseWork)
	l.polls.end()

	graceOver := time.AfterFunc(stopGrace, l.grace.end)
	_ = l.waitIdle(context.Background()) // everything that is busy ends with grace
	graceOver.Stop()
	if e.contain(l.writes.interrupt); l.crash != nil {
		l.abandonWork()
	}
	l.grace.end()
	e.containUnlocked(l.logOut)
	e.containUnlocked(l.identity.client.Close)

	e.life = nil
	e.origins.flipped = true
	e.contain(e.flush)
	e.contain(func() { e.updateState(0) })
	e.containUnlocked(e.syncAtStop)
}

// spawn runs work on a goroutine that stopping waits for. The mutex is held.
func (l *life) spawn(work func()) {
	l.busy++
	go func() {
		l.e.mu.Lock()
		defer l.e.mu.Unlock()
		defer l.rest()
		l.e.containUnlocked(work)
	}()
}

// rest ends what busy++ began. The mutex is held.
func (l *life) rest() {
	if l.busy--; l.busy == 0 && l.idle != nil {
		close(l.idle)
		l.idle = nil
	}
}

// WaitIdle returns when no logic is running and every queue is empty.
func (e *Element) WaitIdle(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life == nil {
		return nil
	}
	return e.life.waitIdle(ctx)
}

// waitIdle is called with the mutex held, and releases it while it waits.
func (l *life) waitIdle(ctx context.Context) (err error) {
	if l.busy == 0 {
		return nil
	}
	if l.idle == nil {
		l.idle = make(chan struct{})
	}
	idle := l.idle
	l.e.unlocked(func() {
		select {
		case <-idle:
		case <-ctx.Done():
			err = ctx.Err()
		}
	})
	return err
}

// contextFor returns the context that ends work with this cause.
func (l *life) contextFor(c *cause) context.Context {
	if c != nil {
		return &l.grace
	}
	return &l.polls
}

func (l *life) queueOf(g *protocols.Group) *queue { return &l.queues[g.Queue] }
