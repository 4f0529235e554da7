package qactions

import (
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

const (
	// grace is how long a worker gets to end a script itself, before it is killed.
	grace = 500 * time.Millisecond

	// maxTries bounds how often a run is sent to a worker that then dies before starting it.
	maxTries = 4
)

// worker is the pool's side of one worker process. Pool.mu guards it.
type worker struct {
	pool *Pool
	kill func()        // nil until the worker has been launched
	wake chan struct{} // tells the writing goroutine that out has data; closed by stop
	out  wire.Buffer

	ready, stopped bool
	slow           bool   // its run takes long, and no run is pending behind it
	large          bool   // it held much memory at its script's last call to the host
	holdsSlot      bool   // as of the last call of Pool.load
	pending        []*run // sent, but not known to have started: they have had no effect on a host
	stack          []*run // started, with the innermost nested run last
	programs       map[*programQueue]bool
	served         int

	timer       *time.Timer
	began       time.Time // when the first frame about its outermost run arrived
	lastFrameAt time.Time // when its latest frame arrived
	deadline    time.Time
	timerAt     time.Time // when the timer fires; zero when it will not
}

// startWorker adds a worker to the pool, without waiting for it to be ready.
func (p *Pool) startWorker() {
	w := &worker{pool: p, wake: make(chan struct{}, 1), programs: map[*programQueue]bool{}}
	w.deadline = time.Now().Add(p.settings.WorkerAvailable)
	w.timerAt, w.timer = w.deadline, time.AfterFunc(p.settings.WorkerAvailable, w.onTimer)
	p.workers = append(p.workers, w)
	p.running.Go(w.launchAndRead)
}

// current returns the outermost run that the worker is on, as far as is known, or nil when it is idle.
func (w *worker) current() *run {
	switch {
	case len(w.stack) > 0:
		return w.stack[0]
	case len(w.pending) > 0:
		return w.pending[0]
	}
	return nil
}

// define sends the worker a program that it does not have yet, and tells it to drop programs that are no longer used.
func (w *worker) define(s *programQueue) {
	if w.programs[s] {
		return
	}
	for old := range w.programs {
		if old.retired {
			delete(w.programs, old)
			w.out.Signal(wire.Forget, old.id)
		}
	}
	w.programs[s] = true
	mark := w.out.Begin(wire.Define)
	w.out.Int64(s.id)
	w.out.Text(*s.program.schema.Load())
	w.out.End(mark)
}

// sendRuns completes the frame that was begun at mark with runs.
func (w *worker) sendRuns(mark int, runs ...*run) {
	for _, r := range runs {
		r.worker = w
		w.out.Int64(r.id)
		w.out.Int64(r.lane.parent.id)
		w.out.Bool(r.tries > 0)
		w.out.Part(r.request)
	}
	w.out.End(mark)
	w.flush()
}

func (w *worker) flush() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// receive handles a frame from the worker.
func (w *worker) receive(kind wire.Kind, body string, now time.Time) error {
	if !w.ready && kind == wire.Ready {
		w.ready, w.pool.startTries, w.pool.startError = true, 0, ""
		w.stateChanged(now)
		return nil
	}
	d := wire.Decode(body)
	id, spent := d.Int64(), d.Duration()
	r := w.started(id, now)
	if r == nil || d.Bad() {
		return wire.ErrMalformed
	}
	r.spent, w.lastFrameAt = spent, now
	switch kind {
	case wire.Started:
	case wire.Slow:
		w.pool.queue.requeue(w.pending)
		w.slow, w.pending = true, nil
	case wire.Ask:
		if r.inHostCall {
			return wire.ErrMalformed // r.events can hold only one question
		}
		r.inHostCall, w.large = true, d.Bool()
		r.deliver(event{body: d.Rest(), at: now})
		r.hasEffects = r.hasEffects || d.Text() != "" || d.Byte() == wire.Do
	case wire.Done:
		w.finish(r, spent, now)
		r.deliver(event{body: d.Rest(), at: now, done: true})
	default:
		return wire.ErrMalformed
	}
	w.stateChanged(now)
	return nil
}

// started returns the run that a frame is about, and moves it from pending to the stack if this is its first frame.
func (w *worker) started(id int64, now time.Time) *run {
	for _, r := range slices.Backward(w.stack) {
		if r.id == id {
			return r
		}
	}
	if len(w.stack) > 0 || len(w.pending) == 0 || w.pending[0].id != id {
		return nil
	}
	w.stack, w.pending, w.began = append(w.stack, w.pending[0]), w.pending[1:], now
	return w.stack[0]
}

func (w *worker) finish(r *run, spent time.Duration, now time.Time) {
	held := spent
	if r == w.stack[0] {
		held = max(spent, now.Sub(w.began))
	}
	w.stack, r.worker = without(w.stack, r), nil
	w.slow = w.slow && len(w.stack) > 0
	w.served++
	r.lane.charge(held)
	w.pool.runs++
	w.pool.scriptTime += spent
}

// stateChanged is called after each frame. It replaces a worker that has served enough runs, or gives it more work.
func (w *worker) stateChanged(now time.Time) {
	if limit := w.pool.settings.MaxRequestsPerWorker; limit > 0 && w.served >= limit && w.current() == nil {
		w.stop()
		w.pool.replenish(now)
		return
	}
	w.resetDeadline(now)
	w.pool.dispatch(now)
}

// resetDeadline sets the time by which the worker must send a frame, or at which it has been idle too long. The timer
// is only ever moved to an earlier time, so a busy worker costs no timer operations.
func (w *worker) resetDeadline(now time.Time) {
	settings := &w.pool.settings
	wait := settings.KeepAlive
	if len(w.stack) > 0 {
		wait = settings.WallClock - now.Sub(w.began)
		if top := w.stack[len(w.stack)-1]; top.abandoned {
			wait = min(wait, grace)
		} else if !top.inHostCall {
			wait = min(wait, max(settings.RequestResult-top.spent, 0)+grace)
		}
	} else if len(w.pending) > 0 {
		wait = settings.RequestResult + grace
	}
	w.deadline = now.Add(wait)
	if w.timerAt.IsZero() || w.deadline.Before(w.timerAt) {
		w.timerAt = w.deadline
		w.timer.Reset(wait)
	}
}

// onTimer runs when the timer fires.
func (w *worker) onTimer() {
	p := w.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	w.timerAt = time.Time{}
	switch {
	case w.stopped:
	case now.Before(w.deadline):
		w.timerAt = w.deadline
		w.timer.Reset(w.deadline.Sub(now))
	case !w.ready:
		w.handleLoss(fmt.Sprintf("was not ready within %s", p.settings.WorkerAvailable), now)
	case len(w.stack) > 0 && now.Sub(w.began) >= p.settings.WallClock:
		w.failRuns(w.stack[0], fmt.Sprintf("ran over its wall-clock limit (%s), which includes linked logic and sleeps", p.settings.WallClock), true)
		p.replenish(now)
	case w.current() != nil:
		w.handleLoss(wire.Overtime(p.settings.RequestResult), now)
	case len(p.workers) > p.settings.MinAvailable:
		w.stop()
	default:
		w.resetDeadline(now)
	}
}

// handleLoss handles a worker that has died or must be killed. Only a run that is known to have started fails. The
// pending runs have had no effect, so they go to another worker, which announces each before it starts it.
func (w *worker) handleLoss(cause string, now time.Time) {
	p := w.pool
	switch {
	case !w.ready:
		w.stop()
		p.failToStart(cause, now.Before(w.deadline), now)
		return
	case len(w.stack) > 0:
		top := w.stack[len(w.stack)-1]
		w.failRuns(top, cause, !top.inHostCall)
	default:
		pending := w.pending
		w.stop()
		p.lost++
		p.queue.requeue(slices.DeleteFunc(pending, func(r *run) bool {
			r.tries++
			if r.tries >= maxTries {
				r.deliver(event{err: fmt.Errorf("the script could not be started: its worker %s", cause)})
			}
			return r.tries >= maxTries
		}))
	}
	p.replenish(now)
}

// failRuns stops the worker, and fails the runs that it has started. Only culprit is charged for that.
func (w *worker) failRuns(culprit *run, cause string, overran bool) {
	p, stack, pending := w.pool, w.stack, w.pending
	w.stop()
	p.lost++
	for _, r := range stack {
		p.runs++
		if r != culprit {
			r.deliver(event{err: fmt.Errorf("the script was lost with its worker, because QAction %d %s", culprit.qaction.ID, cause)})
		}
	}
	culprit.lane.charge(p.settings.RequestResult)
	culprit.deliver(event{err: fmt.Errorf("the script %s", cause), overran: overran})
	p.queue.requeue(pending)
}

// stop takes the worker out of the pool and ends it.
func (w *worker) stop() {
	for _, r := range slices.Concat(w.stack, w.pending) {
		r.worker = nil
	}
	w.stopped, w.stack, w.pending = true, nil, nil
	w.pool.workers = without(w.pool.workers, w)
	w.timer.Stop()
	close(w.wake)
	if w.kill != nil {
		w.kill()
	}
}
