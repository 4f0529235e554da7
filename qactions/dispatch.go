package qactions

import (
	"errors"
	"time"

	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

const (
	// A batch ends at whichever of these comes first.
	batchRuns  = 256
	batchBytes = 256 << 10
	batchTime  = 10 * time.Millisecond // expected

	// scaleUpAfter is how long runs wait for a worker that is making progress, before another worker is used.
	scaleUpAfter = 50 * time.Millisecond

	// preemptAfter is how long a preemptible run may keep a worker that other runs need.
	preemptAfter = 200 * time.Millisecond

	// startPause is how long a pool that still has workers waits after one has failed to start.
	startPause = time.Second

	// startRetry is how often a pool whose workers cannot be started tries again, though no run asks for one.
	startRetry = 10 * time.Second
)

// dispatch hands waiting runs to idle workers, and starts a worker if none will be free soon.
func (p *Pool) dispatch(now time.Time) {
	for p.queue.length > 0 {
		c := p.load(now)
		if c.working >= p.parallel {
			return
		}
		next := p.nextLane(c)
		switch {
		case next != nil && c.working > 0 && now.Sub(next.waiting[0].since) < scaleUpAfter:
		case next != nil && c.idle != nil && c.slotsUsed < p.settings.MaxAvailable:
			p.sendBatch(c.idle, next, c, now)
			continue
		case c.starting:
		case next != nil && c.slotsUsed < p.settings.MaxAvailable && (len(p.workers) == 0 || now.Sub(p.startFailed) > startPause):
			p.startWorker()
		case c.working > 0:
		case next != nil && c.slotsUsed >= p.settings.MaxAvailable && p.preempt(now):
			continue
		default: // a slot may become free just because time passes
			p.recheck.Reset(scaleUpAfter)
		}
		return
	}
}

// nextLane returns the waiting lane that has had the least time on workers, or nil.
func (p *Pool) nextLane(c poolLoad) (next *lane) {
	for _, l := range p.queue.active {
		if (next == nil || l.workerTime < next.workerTime || l.workerTime == next.workerTime && l.class < next.class) && p.mayStart(l, c) {
			next = l
		}
	}
	return next
}

// mayStart reports whether a run of l may take a slot. The last slot is reserved for quick runs. A lane that is known
// to be slow does not get it. Nor does a lane whose other runs have just proved slow and cannot be preempted.
func (p *Pool) mayStart(l *lane, c poolLoad) bool {
	if l.class >= slow && len(l.parent.lanes[untried].waiting) > 0 {
		return false // first runs go before slow ones: they may be of healthy elements, and each element has only one
	}
	most := max(p.settings.MaxAvailable-1, 1)
	if c.slow < most {
		return true
	}
	ofLane, ofProtocol := 0, 0
	for _, w := range p.workers {
		if w.holdsSlot && w.slow && w.current().hasEffects && w.current().lane.parent == l.parent {
			ofProtocol++
			if w.current().lane == l {
				ofLane++
			}
		}
	}
	return l.class == quick && ofLane < most || l.class == untried && ofProtocol == 0
}

// preempt ends the worker of the longest preemptible run, and queues that run again among the slow ones. A script that
// turns out to loop then delays others by preemptAfter, and not by its whole time limit.
func (p *Pool) preempt(now time.Time) bool {
	var longest *worker
	for _, w := range p.workers {
		if w.preemptible() && now.Sub(w.began) >= preemptAfter && (longest == nil || w.began.Before(longest.began)) {
			longest = w
		}
	}
	if longest == nil {
		return false
	}
	r, was := longest.stack[0], longest.stack[0].lane
	longest.stop()
	r.lane, r.spent = &was.parent.lanes[slow], 0
	if !r.abandoned {
		p.queue.add(r)
	}
	was.workerTime += preemptAfter
	r.lane.workerTime += preemptAfter
	return true
}

// sendBatch gives an idle worker the next runs, starting with those of l. A slow run goes alone.
func (p *Pool) sendBatch(w *worker, l *lane, c poolLoad, now time.Time) {
	most := batchRuns
	if limit := p.settings.MaxRequestsPerWorker; limit > 0 {
		most = min(most, limit-w.served)
	}
	var batch []*run
	size, expected := 0, time.Duration(0)
	for l != nil && len(batch) < most && size < batchBytes && expected < batchTime {
		r := p.queue.take(l)
		w.define(l.parent)
		batch, size, expected = append(batch, r), size+len(r.request), expected+l.cost
		if l.class >= slow {
			break
		}
		if len(l.waiting) == 0 {
			l = p.nextLane(c)
			if l != nil && l.class >= slow {
				break
			}
		}
	}
	w.pending = batch
	w.sendRuns(w.out.Begin(wire.Batch), batch...)
	w.resetDeadline(now)
}

// failToStart handles a worker that never became ready. If the pool has no other worker, the waiting runs fail. A
// worker that died may just have been killed from outside, so it is first replaced a few times.
func (p *Pool) failToStart(cause string, died bool, now time.Time) {
	p.startFailed = now
	p.startTries++
	if died && p.startTries < maxTries {
		if len(p.workers) == 0 {
			p.replenish(now)
		} else {
			p.dispatch(now)
		}
		return
	}
	p.startError = "no script worker could start: it " + cause
	if len(p.workers) == 0 {
		p.queue.fail(errors.New(p.startError))
	}
	p.recheck.Reset(startRetry)
	p.dispatch(now)
}

// onRecheck runs when the recheck timer fires.
func (p *Pool) onRecheck() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	now := time.Now()
	if p.startError != "" && !p.load(now).starting {
		switch wait := startRetry - now.Sub(p.startFailed); {
		case wait > 0:
			p.recheck.Reset(wait)
		case len(p.workers) < p.settings.MaxAvailable:
			p.startWorker()
		default:
			p.startError = "" // it has all the workers that it needs
		}
	}
	p.dispatch(now)
}

// replenish replaces a worker that has gone, if the pool is below its minimum or runs are waiting.
func (p *Pool) replenish(now time.Time) {
	if len(p.workers) < p.settings.MinAvailable {
		p.startWorker()
	}
	p.dispatch(now)
}
