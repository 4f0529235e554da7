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

	// patience is how long runs wait for a worker that is making progress, before another core joins in.
	patience = 50 * time.Millisecond

	// trial is how long a run may keep a worker that others need, before it is preempted if it can be.
	trial = 200 * time.Millisecond

	// startPause follows a worker's failure to start, as long as there are others.
	startPause = time.Second

	// startRetry is how often a pool whose workers cannot be started tries again, though no run asks for one.
	startRetry = 10 * time.Second
)

// dispatch hands waiting runs to idle workers, and starts a worker if none will be free soon.
func (p *Pool) dispatch(now time.Time) {
	for p.queue.length > 0 {
		c := p.census(now)
		if c.working >= p.parallel {
			return
		}
		next := p.nextLane(c)
		switch {
		case next != nil && c.working > 0 && now.Sub(next.waiting[0].since) < patience:
		case next != nil && c.idle != nil && c.taken < p.settings.MaxAvailable:
			p.sendBatch(c.idle, next, c, now)
			continue
		case c.starting:
		case next != nil && c.taken < p.settings.MaxAvailable && (len(p.members) == 0 || now.Sub(p.startFailed) > startPause):
			p.hire()
		case c.working > 0:
		case next != nil && c.taken >= p.settings.MaxAvailable && p.preempt(now):
			continue
		default: // time alone may free a place
			p.recheck.Reset(patience)
		}
		return
	}
}

// nextLane returns the waiting lane that has had the least time on workers, or nil.
func (p *Pool) nextLane(c census) (next *lane) {
	for _, l := range p.queue.active {
		if (next == nil || l.served < next.served || l.served == next.served && l.pace < next.pace) && p.mayStart(l, c) {
			next = l
		}
	}
	return next
}

// mayStart keeps the last place for quick runs: it is not for those that are known to be slow, nor for those
// whose like have just proved slow and cannot be preempted.
func (p *Pool) mayStart(l *lane, c census) bool {
	if l.pace >= slow && len(l.share.lanes[untried].waiting) > 0 {
		return false // a healthy element may be among those, and each is untried only once
	}
	most := max(p.settings.MaxAvailable-1, 1)
	if c.slow < most {
		return true
	}
	ofLane, ofProtocol := 0, 0
	for _, m := range p.members {
		if m.placed && m.slow && m.current().acted && m.current().lane.share == l.share {
			if ofProtocol++; m.current().lane == l {
				ofLane++
			}
		}
	}
	return l.pace == quick && ofLane < most || l.pace == untried && ofProtocol == 0
}

// preempt ends the worker of the longest preemptible run, which queues again among the slow ones.
// So elements whose script turns out to loop cost the others a trial each, and not the whole time limit.
func (p *Pool) preempt(now time.Time) bool {
	var longest *member
	for _, m := range p.members {
		if m.preemptible() && now.Sub(m.began) >= trial && (longest == nil || m.began.Before(longest.began)) {
			longest = m
		}
	}
	if longest == nil {
		return false
	}
	r, was := longest.stack[0], longest.stack[0].lane
	longest.dismiss()
	r.lane, r.spent = &was.share.lanes[slow], 0
	if !r.abandoned {
		p.queue.add(r)
	}
	was.served += trial
	r.lane.served += trial
	return true
}

// sendBatch gives an idle worker the next runs, starting with those of l. A slow run goes alone.
func (p *Pool) sendBatch(m *member, l *lane, c census, now time.Time) {
	room := batchRuns
	if limit := p.settings.MaxRequestsPerWorker; limit > 0 {
		room = min(room, limit-m.served)
	}
	var batch []*run
	size, expected := 0, time.Duration(0)
	for l != nil && len(batch) < room && size < batchBytes && expected < batchTime {
		r := p.queue.take(l)
		m.define(l.share)
		batch, size, expected = append(batch, r), size+len(r.request), expected+l.cost
		if l.pace >= slow {
			break
		}
		if len(l.waiting) == 0 {
			if l = p.nextLane(c); l != nil && l.pace >= slow {
				break
			}
		}
	}
	m.lined = batch
	m.sendRuns(m.out.Begin(wire.Batch), batch...)
	m.watch(now)
}

// failToStart notes that a worker never became ready. Without any other, the waiting runs cannot be served.
// One that died may just have been killed, so it is replaced a few times before that counts.
func (p *Pool) failToStart(cause string, died bool, now time.Time) {
	p.startFailed = now
	if p.startTries++; died && p.startTries < maxTries {
		if len(p.members) == 0 {
			p.replenish(now)
		} else {
			p.dispatch(now)
		}
		return
	}
	p.startError = "no script worker could start: it " + cause
	if len(p.members) == 0 {
		p.queue.fail(errors.New(p.startError))
	}
	p.recheck.Reset(startRetry)
	p.dispatch(now)
}

// lookAgain runs when the recheck timer fires.
func (p *Pool) lookAgain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	now := time.Now()
	if p.startError != "" && !p.census(now).starting {
		switch wait := startRetry - now.Sub(p.startFailed); {
		case wait > 0:
			p.recheck.Reset(wait)
		case len(p.members) < p.settings.MaxAvailable:
			p.hire()
		default:
			p.startError = "" // it has all the workers that it needs
		}
	}
	p.dispatch(now)
}

// replenish replaces a worker that has gone, if the pool is below its minimum or runs are waiting.
func (p *Pool) replenish(now time.Time) {
	if len(p.members) < p.settings.MinAvailable {
		p.hire()
	}
	p.dispatch(now)
}
