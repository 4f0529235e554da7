package qactions

import (
	"fmt"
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

	// startPause follows a worker's failure to start, as long as there are others.
	startPause = time.Second
)

// dispatch hands waiting runs to idle workers, and starts a worker if none will be free soon.
// The oldest idle worker is preferred, so that the others can reach their keep-alive.
func (p *Pool) dispatch(now time.Time) {
	for p.queue.length > 0 {
		idle, working, starting := p.survey()
		if working >= p.parallel {
			return
		}
		next := p.nextLane(now)
		switch {
		case next == nil, working > 0 && now.Sub(next.waiting[0].since) < patience:
			return
		case idle != nil:
			p.sendBatch(idle, next, now)
			continue
		case !starting && len(p.members) < p.settings.MaxAvailable && (len(p.members) == 0 || now.Sub(p.startFailed) > startPause):
			p.hire()
		}
		return
	}
}

// survey returns an idle worker, how many are expected back soon, and whether one is starting.
func (p *Pool) survey() (idle *member, working int, starting bool) {
	for _, m := range p.members {
		switch {
		case !m.ready:
			starting = true
		case m.current() == nil:
			if idle == nil {
				idle = m
			}
		case !m.slow:
			working++
		}
	}
	return idle, working, starting
}

// nextLane returns the waiting protocol that has had the least script time, or nil.
// While other protocols are in use, none may hold every worker.
func (p *Pool) nextLane(now time.Time) (next *lane) {
	for _, l := range p.queue.active {
		if next != nil && next.served <= l.served {
			continue
		}
		if held := p.heldBy(l); held == 0 || held < p.settings.MaxAvailable-1 || !p.queue.hasRival(l, now) {
			next = l
		}
	}
	return next
}

func (p *Pool) heldBy(l *lane) (held int) {
	for _, m := range p.members {
		if r := m.current(); r != nil && r.lane == l {
			held++
		}
	}
	return held
}

// sendBatch gives an idle worker the next runs, starting with those of l.
func (p *Pool) sendBatch(m *member, l *lane, now time.Time) {
	room := batchRuns
	if limit := p.settings.MaxRequestsPerWorker; limit > 0 {
		room = min(room, limit-m.served)
	}
	var batch []*run
	size, expected := 0, time.Duration(0)
	for l != nil && len(batch) < room && size < batchBytes && expected < batchTime {
		r := p.queue.take(l)
		m.define(l)
		batch, size, expected = append(batch, r), size+len(r.request), expected+l.cost
		if len(l.waiting) == 0 {
			l = p.nextLane(now)
		}
	}
	m.lined = batch
	m.sendRuns(m.out.Begin(wire.Batch), batch...)
	m.watch(now)
}

// failToStart notes that a worker never became ready. Without any other, the waiting runs cannot be served.
// One that died may just have been killed, so it is replaced a few times before they fail.
func (p *Pool) failToStart(cause string, died bool, now time.Time) {
	p.startFailed = now
	if len(p.members) > 0 {
		return
	}
	if p.startTries++; died && p.startTries < maxTries {
		p.replenish(now)
		return
	}
	p.queue.fail(fmt.Errorf("no script worker could start: it %s", cause))
}

// replenish replaces a worker that has gone, if the pool is below its minimum or runs are waiting.
func (p *Pool) replenish(now time.Time) {
	if len(p.members) < p.settings.MinAvailable {
		p.hire()
	}
	p.dispatch(now)
}
