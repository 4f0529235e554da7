package qactions

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
)

// ErrClosed is the error of a run that the pool's closing ended or refused.
var ErrClosed = errors.New("the script pool is closed")

// Pool runs scripts on its workers. It is safe for concurrent use.
//
// A worker gets one batch of runs at a time. Runs that arrive meanwhile form the next batch, so a burst costs only a
// few wake-ups, and a single run is sent at once.
type Pool struct {
	settings Settings
	parallel int            // how many workers can usefully compute at once
	running  sync.WaitGroup // the goroutines that read from and write to workers
	freeRuns sync.Pool      // of *run

	mu          sync.Mutex // guards all below, and the pool's lanes, workers and runs; never held while blocking
	closed      bool
	prepared    bool      // the first workers have been started
	workers     []*worker // oldest first
	queue       queue
	lastID      int64
	startFailed time.Time
	startTries  int // how often the last worker has died while starting, since one was ready
	startError  string
	recheck     *time.Timer // runs dispatch again when no frame from a worker will
	runs        uint64
	failures    uint64
	lost        uint64
	scriptTime  time.Duration
}

// Status is a snapshot of a pool.
type Status struct {
	Workers    int           `json:"workers"`
	Busy       int           `json:"busy"`           // workers with a run
	Queued     int           `json:"queued"`         // runs that wait for a worker
	Runs       uint64        `json:"runs"`           // that have ended, since the pool was made
	Failures   uint64        `json:"failures"`       // those of them that failed
	Lost       uint64        `json:"lost"`           // workers that crashed, were killed, or left with too little memory
	AverageRun time.Duration `json:"average_run_ns"` // script time

	// StartError says why workers cannot be started, and is empty while they can. The pool keeps trying.
	StartError string `json:"start_error,omitempty"`
}

// NewPool starts a pool's first workers, unless it is Deferred. It does not wait for them.
func NewPool(s Settings) *Pool {
	p := &Pool{settings: s.withDefaults(), parallel: runtime.GOMAXPROCS(0)}
	p.freeRuns.New = func() any { return &run{events: make(chan event, 2)} }
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recheck = time.AfterFunc(startRetry, p.onRecheck)
	p.recheck.Stop()
	if !s.Deferred {
		p.startFirstWorkers()
	}
	return p
}

// Prepare says that scripts are going to run. It starts the first workers of a Deferred pool.
func (p *Pool) Prepare() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.prepared && !p.closed {
		p.startFirstWorkers()
	}
}

func (p *Pool) startFirstWorkers() {
	p.prepared = true
	for range max(p.settings.Start, p.settings.MinAvailable) - len(p.workers) {
		p.startWorker()
	}
}

// Close fails all runs with ErrClosed, stops the workers, and waits for them to exit.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.recheck.Stop()
	p.queue.fail(ErrClosed)
	for _, w := range slices.Clone(p.workers) {
		for _, r := range slices.Concat(w.stack, w.pending) {
			r.events <- event{err: ErrClosed}
		}
		w.stop()
	}
	p.mu.Unlock()
	p.running.Wait()
}

// Status reports on the workers and the runs.
func (p *Pool) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := Status{Workers: len(p.workers), Queued: p.queue.length, Runs: p.runs, Failures: p.failures, Lost: p.lost, StartError: p.startError}
	for _, w := range p.workers {
		if w.current() != nil {
			s.Busy++
			s.Queued += len(w.pending) + min(len(w.stack), 1) - 1
		}
	}
	if p.runs > 0 {
		s.AverageRun = p.scriptTime / time.Duration(p.runs)
	}
	return s
}

func (p *Pool) nextID() int64 {
	p.lastID++
	return p.lastID
}
