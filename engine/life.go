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

	identity  identity
	addresses map[int]value.Value            // the dynamic ip values in force, by connection
	scaled    map[*protocols.Param]scaledSet // the last set of each write parameter with a Sequence
	state     qactions.State
	backoff   qactions.Backoff

	walks                   uint32 // how many forEach loops
	ready, paused, stopping bool   // ready: the start-up logic has run
	health
	lastAnswered question

	sets     uint64                         // how many there have been
	followed map[uint64]func(finished bool) // by number: the sets whose Done is due
	busy     int                            // goroutines at work
	idle     chan struct{}                  // closed when busy is next 0; nil when nobody waits
}

// Start runs a stopped element, or lets a paused one's timers run again. Sets are accepted when it returns.
func (e *Element) Start() { e.run(false) }

// Pause keeps the element's timers from running. A stopped element is started that way.
func (e *Element) Pause() { e.run(true) }

func (e *Element) run(paused bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	_ = e.control.acquire(context.Background(), &e.mu) // it cannot be cancelled
	defer e.control.release()
	switch l := e.life; {
	case e.closed:
	case l == nil:
		e.begin(paused)
	case l.paused != paused:
		l.paused = paused
		if paused {
			l.dropWaiting(func(w *waiting) bool { return w.timer != nil && w.cause == nil })
		} else if l.ready {
			l.resumeTimers()
		}
		l.rebook()
		e.updateState(0)
	}
}

// begin starts a new life. The mutex is held.
func (e *Element) begin(paused bool) {
	if e.used {
		e.resetValues(e.allSaved())
	}
	l := &life{
		e: e, paused: paused,
		entries: make([]entryPoint, len(e.connections)),
		queues:  make([]queue, 1+len(e.protocol.Threads)),
	}
	l.identity.credentials = e.own
	l.identity.client, _ = e.newClient() // NewElement has tried the same settings
	for i := range l.queues {
		l.queues[i].life = l
	}
	l.initTimers()
	e.life, e.used = l, true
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
		e.mu.Lock()
		l.becomeReady()
		e.mu.Unlock()
		t.end()
	})
}

func (l *life) becomeReady() {
	l.ready = true
	if !l.paused {
		l.resumeTimers()
	}
	l.rebook()
}

// Stop refuses new sets, gives the groups that sets have queued five seconds, logs out, and saves.
// The values stay readable, as stale.
func (e *Element) Stop() { e.stop(false) }

// Close stops the element for good, and frees its stream.
func (e *Element) Close() { e.stop(true) }

func (e *Element) stop(forGood bool) {
	e.mu.Lock()
	_ = e.control.acquire(context.Background(), &e.mu) // it cannot be cancelled
	l, closing := e.life, forGood && !e.closed
	e.closed = e.closed || forGood
	e.mu.Unlock()
	if l != nil {
		l.finish()
	}
	if closing {
		e.journal.Close()
		e.engine.forget(e)
	}
	e.mu.Lock()
	e.control.release()
	e.mu.Unlock()
}

// WindDown is the gentle start of a Stop, which must follow. It refuses new work and ends the timers, and returns
// when the groups that run and those that users have queued are done, or ctx has ended.
func (e *Element) WindDown(ctx context.Context) error {
	e.mu.Lock()
	if e.life != nil {
		e.life.refuseWork()
	}
	e.mu.Unlock()
	return e.WaitIdle(ctx)
}

// refuseWork needs the mutex.
func (l *life) refuseWork() {
	l.stopping = true
	l.rebook()
	l.dropWaiting(func(w *waiting) bool { return w.cause == nil })
}

func (l *life) finish() {
	e := l.e
	e.mu.Lock()
	l.refuseWork()
	e.mu.Unlock()
	l.polls.end()

	graceOver := time.AfterFunc(stopGrace, l.grace.end)
	_ = l.waitIdle(context.Background()) // everything that is busy ends with grace
	graceOver.Stop()
	e.mu.Lock()
	l.endSets()
	e.mu.Unlock()
	l.grace.end()
	l.logOut()
	l.identity.client.Close()

	e.mu.Lock()
	e.life = nil
	e.origins.flipped = true
	e.flush()
	e.updateState(0)
	e.mu.Unlock()
	e.syncAtStop()
}

// spawn runs work on a goroutine that stopping waits for. The mutex is held.
func (l *life) spawn(work func()) {
	l.busy++
	go func() {
		work()
		l.e.mu.Lock()
		l.rest()
		l.e.mu.Unlock()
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
	l := e.life
	e.mu.Unlock()
	if l == nil {
		return nil
	}
	return l.waitIdle(ctx)
}

func (l *life) waitIdle(ctx context.Context) error {
	l.e.mu.Lock()
	if l.busy == 0 {
		l.e.mu.Unlock()
		return nil
	}
	if l.idle == nil {
		l.idle = make(chan struct{})
	}
	idle := l.idle
	l.e.mu.Unlock()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// contextFor returns the context that ends work with this cause.
func (l *life) contextFor(c *cause) context.Context {
	if c != nil {
		return &l.grace
	}
	return &l.polls
}

func (l *life) queueOf(g *protocols.Group) *queue { return &l.queues[g.Queue] }
