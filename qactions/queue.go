package qactions

import (
	"slices"
	"time"
)

// shareLife is how long a protocol goes unused before it may have been replaced by a reload.
const shareLife = 15 * time.Minute

// share is one protocol's part of a pool.
type share struct {
	id      int64
	program *Program
	lanes   [paces]lane
	used    time.Time
	retired bool
}

// lane holds a protocol's runs of one pace. Lanes get equal time on workers, so quick runs pass slow ones, and none starves.
type lane struct {
	share   *share
	pace    pace
	waiting []*run
	served  time.Duration // time on workers, on the scale of queue.floor
	cost    time.Duration // of a recent run
}

// charge accounts for a run that has ended.
func (l *lane) charge(spent time.Duration) {
	l.served += spent
	l.cost += (spent - l.cost) / 4
}

// queue holds the runs that wait for a worker, in lanes.
type queue struct {
	shares map[*Program]*share
	active []*lane // those with waiting runs
	length int
	floor  time.Duration // where a lane that was idle joins in, so that it cannot save up a claim
}

// shareOf returns a program's share. Making one is the occasion to drop those that are no longer used.
func (p *Pool) shareOf(program *Program, now time.Time) *share {
	q := &p.queue
	s := q.shares[program]
	if s == nil {
		for key, old := range q.shares {
			if now.Sub(old.used) > shareLife && !p.hasRunsOf(old) {
				old.retired = true
				delete(q.shares, key)
			}
		}
		if q.shares == nil {
			q.shares = map[*Program]*share{}
		}
		s = &share{id: p.nextID(), program: program}
		for pace := range paces {
			s.lanes[pace] = lane{share: s, pace: pace}
		}
		q.shares[program] = s
	}
	s.used = now
	return s
}

func (p *Pool) hasRunsOf(s *share) bool {
	ofShare := func(r *run) bool { return r.lane.share == s }
	return slices.ContainsFunc(p.queue.active, func(l *lane) bool { return l.share == s }) ||
		slices.ContainsFunc(p.members, func(m *member) bool { return slices.ContainsFunc(slices.Concat(m.stack, m.lined), ofShare) })
}

// add puts a new run last in its lane.
func (q *queue) add(r *run) { q.insert(r, len(r.lane.waiting)) }

// giveBack puts runs that a worker did not get to first in their lanes.
func (q *queue) giveBack(runs []*run) {
	for _, r := range slices.Backward(runs) {
		if r.member = nil; !r.abandoned {
			q.insert(r, 0)
		}
	}
}

func (q *queue) insert(r *run, at int) {
	l := r.lane
	if len(l.waiting) == 0 {
		l.served = max(l.served, q.floor)
		q.active = append(q.active, l)
	}
	l.waiting = slices.Insert(l.waiting, at, r)
	q.length++
}

// take removes and returns the first run of l.
func (q *queue) take(l *lane) *run {
	r := l.waiting[0]
	l.waiting[0] = nil
	l.waiting = l.waiting[1:]
	q.floor = max(q.floor, l.served)
	q.shrunk(l)
	return r
}

// remove takes r out, if it is waiting.
func (q *queue) remove(r *run) {
	if i := slices.Index(r.lane.waiting, r); i >= 0 {
		r.lane.waiting = slices.Delete(r.lane.waiting, i, i+1)
		q.shrunk(r.lane)
	}
}

func (q *queue) shrunk(l *lane) {
	if q.length--; len(l.waiting) == 0 {
		q.active = without(q.active, l)
	}
}

// fail ends every waiting run with err.
func (q *queue) fail(err error) {
	for len(q.active) > 0 {
		q.take(q.active[0]).events <- event{err: err}
	}
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
