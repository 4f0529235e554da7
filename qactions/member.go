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

// member is the pool's side of one worker. Pool.mu guards it.
type member struct {
	pool *Pool
	kill func()        // nil until the worker has been launched
	wake chan struct{} // tells the writing goroutine of out; closed on dismissal
	out  wire.Buffer

	ready, gone bool
	slow        bool   // its run takes long, and nothing is lined up behind it
	large       bool   // it held much memory when its script last asked something
	placed      bool   // as of the last census
	lined       []*run // sent, but not known to have started: nothing that they did has reached a host
	stack       []*run // started, with the innermost nested run last
	known       map[*share]bool
	served      int

	timer    *time.Timer
	began    time.Time // when its outermost run was first heard of
	heard    time.Time // its latest frame
	deadline time.Time
	armed    time.Time // when the timer fires; zero when it will not
}

// hire starts a worker.
func (p *Pool) hire() {
	m := &member{pool: p, wake: make(chan struct{}, 1), known: map[*share]bool{}}
	m.deadline = time.Now().Add(p.settings.WorkerAvailable)
	m.armed, m.timer = m.deadline, time.AfterFunc(p.settings.WorkerAvailable, m.expire)
	p.members = append(p.members, m)
	p.running.Go(m.attend)
}

// current returns the outermost run that the worker is on, as far as is known, or nil when it is idle.
func (m *member) current() *run {
	switch {
	case len(m.stack) > 0:
		return m.stack[0]
	case len(m.lined) > 0:
		return m.lined[0]
	}
	return nil
}

// define sends the worker a program that it does not have, and has it drop those that are no longer used.
func (m *member) define(s *share) {
	if m.known[s] {
		return
	}
	for old := range m.known {
		if old.retired {
			delete(m.known, old)
			m.out.Signal(wire.Forget, old.id)
		}
	}
	m.known[s] = true
	mark := m.out.Begin(wire.Define)
	m.out.Int64(s.id)
	m.out.Text(*s.program.schema.Load())
	m.out.End(mark)
}

// sendRuns completes the frame that was begun at mark with runs.
func (m *member) sendRuns(mark int, runs ...*run) {
	for _, r := range runs {
		r.member = m
		m.out.Int64(r.id)
		m.out.Int64(r.lane.share.id)
		m.out.Bool(r.tries > 0)
		m.out.Part(r.request)
	}
	m.out.End(mark)
	m.flush()
}

func (m *member) flush() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// receive handles a frame from the worker.
func (m *member) receive(kind wire.Kind, body string, now time.Time) error {
	if !m.ready && kind == wire.Ready {
		m.ready, m.pool.startTries, m.pool.startError = true, 0, ""
		m.settle(now)
		return nil
	}
	d := wire.Decode(body)
	id, spent := d.Int64(), d.Duration()
	r := m.started(id, now)
	if r == nil || d.Bad() {
		return wire.ErrMalformed
	}
	r.spent, m.heard = spent, now
	switch kind {
	case wire.Started:
	case wire.Slow:
		m.pool.queue.giveBack(m.lined)
		m.slow, m.lined = true, nil
	case wire.Ask:
		if r.asking {
			return wire.ErrMalformed // r.events has room for one question
		}
		r.asking, m.large = true, d.Bool()
		r.deliver(event{body: d.Rest(), at: now})
		r.acted = r.acted || d.Text() != "" || d.Byte() == wire.Do
	case wire.Done:
		m.finish(r, spent, now)
		r.deliver(event{body: d.Rest(), at: now, done: true})
	default:
		return wire.ErrMalformed
	}
	m.settle(now)
	return nil
}

// started returns the run that a frame is about, which is thereby known to have started.
func (m *member) started(id int64, now time.Time) *run {
	for _, r := range slices.Backward(m.stack) {
		if r.id == id {
			return r
		}
	}
	if len(m.stack) > 0 || len(m.lined) == 0 || m.lined[0].id != id {
		return nil
	}
	m.stack, m.lined, m.began = append(m.stack, m.lined[0]), m.lined[1:], now
	return m.stack[0]
}

func (m *member) finish(r *run, spent time.Duration, now time.Time) {
	held := spent
	if r == m.stack[0] {
		held = max(spent, now.Sub(m.began))
	}
	m.stack, r.member = without(m.stack, r), nil
	m.slow = m.slow && len(m.stack) > 0
	m.served++
	r.lane.charge(held)
	m.pool.runs++
	m.pool.scriptTime += spent
}

// settle follows a change in what the worker is doing.
func (m *member) settle(now time.Time) {
	if limit := m.pool.settings.MaxRequestsPerWorker; limit > 0 && m.served >= limit && m.current() == nil {
		m.dismiss()
		m.pool.replenish(now)
		return
	}
	m.watch(now)
	m.pool.dispatch(now)
}

// watch sets the time by which the worker must have been heard from, or at which it has been idle too long.
// The timer is only ever brought forward, so a busy worker costs no timer operations.
func (m *member) watch(now time.Time) {
	settings := &m.pool.settings
	wait := settings.KeepAlive
	if len(m.stack) > 0 {
		wait = settings.WallClock - now.Sub(m.began)
		if top := m.stack[len(m.stack)-1]; top.abandoned {
			wait = min(wait, grace)
		} else if !top.asking {
			wait = min(wait, max(settings.RequestResult-top.spent, 0)+grace)
		}
	} else if len(m.lined) > 0 {
		wait = settings.RequestResult + grace
	}
	if m.deadline = now.Add(wait); m.armed.IsZero() || m.deadline.Before(m.armed) {
		m.armed = m.deadline
		m.timer.Reset(wait)
	}
}

// expire runs when the timer fires.
func (m *member) expire() {
	p := m.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	m.armed = time.Time{}
	switch {
	case m.gone:
	case now.Before(m.deadline):
		m.armed = m.deadline
		m.timer.Reset(m.deadline.Sub(now))
	case !m.ready:
		m.lose(fmt.Sprintf("was not ready within %s", p.settings.WorkerAvailable), now)
	case len(m.stack) > 0 && now.Sub(m.began) >= p.settings.WallClock:
		m.blame(m.stack[0], fmt.Sprintf("ran over its wall-clock limit (%s), which includes linked logic and sleeps", p.settings.WallClock), true)
		p.replenish(now)
	case m.current() != nil:
		m.lose(wire.Overtime(p.settings.RequestResult), now)
	case len(p.members) > p.settings.MinAvailable:
		m.dismiss()
	default:
		m.watch(now)
	}
}

// lose handles a worker that has died or must be killed. Only the run that is known to have been executing is
// blamed. Those in line have had no effect, so they go to another worker, which announces each before it starts.
func (m *member) lose(cause string, now time.Time) {
	p := m.pool
	switch {
	case !m.ready:
		m.dismiss()
		p.failToStart(cause, now.Before(m.deadline), now)
		return
	case len(m.stack) > 0:
		top := m.stack[len(m.stack)-1]
		m.blame(top, cause, !top.asking)
	default:
		lined := m.lined
		m.dismiss()
		p.lost++
		p.queue.giveBack(slices.DeleteFunc(lined, func(r *run) bool {
			if r.tries++; r.tries >= maxTries {
				r.deliver(event{err: fmt.Errorf("the script could not be started: its worker %s", cause)})
			}
			return r.tries >= maxTries
		}))
	}
	p.replenish(now)
}

// blame ends the worker, and fails the runs that it has started.
func (m *member) blame(culprit *run, cause string, overran bool) {
	p, stack, lined := m.pool, m.stack, m.lined
	m.dismiss()
	p.lost++
	for _, r := range stack {
		if p.runs++; r != culprit {
			r.deliver(event{err: fmt.Errorf("the script was lost with its worker, because QAction %d %s", culprit.qaction.ID, cause)})
		}
	}
	culprit.lane.charge(p.settings.RequestResult)
	culprit.deliver(event{err: fmt.Errorf("the script %s", cause), overran: overran})
	p.queue.giveBack(lined)
}

// dismiss takes the worker out of the pool and ends it.
func (m *member) dismiss() {
	for _, r := range slices.Concat(m.stack, m.lined) {
		r.member = nil
	}
	m.gone, m.stack, m.lined = true, nil, nil
	m.pool.members = without(m.pool.members, m)
	m.timer.Stop()
	close(m.wake)
	if m.kill != nil {
		m.kill()
	}
}
