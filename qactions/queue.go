package qactions

import (
	"slices"
	"time"
)

const (
	rivalry  = time.Minute      // a protocol counts as in use for this long after a run
	laneLife = 15 * time.Minute // after this long unused, a protocol may have been replaced by a reload
)

// lane is one protocol's share of a pool.
type lane struct {
	id      int64
	program *Program
	waiting []*run
	served  time.Duration // script time, on the scale of queue.floor
	cost    time.Duration // of a recent run
	used    time.Time
	retired bool
}

// charge accounts for a run that has ended.
func (l *lane) charge(spent time.Duration) {
	l.served += spent
	l.cost += (spent - l.cost) / 4
}

// queue holds the runs that wait for a worker, in a lane for each protocol.
type queue struct {
	lanes  map[*Program]*lane
	active []*lane // those with waiting runs
	length int
	floor  time.Duration // where a lane that was idle joins in, so that it cannot save up a claim
}

// laneOf returns a program's lane. Making one is the occasion to drop those that are no longer used.
func (p *Pool) laneOf(program *Program, now time.Time) *lane {
	q := &p.queue
	l := q.lanes[program]
	if l == nil {
		for key, old := range q.lanes {
			if now.Sub(old.used) > laneLife && len(old.waiting) == 0 && p.heldBy(old) == 0 {
				old.retired = true
				delete(q.lanes, key)
			}
		}
		if q.lanes == nil {
			q.lanes = map[*Program]*lane{}
		}
		l = &lane{id: p.nextID(), program: program}
		q.lanes[program] = l
	}
	l.used = now
	return l
}

// hasRival reports whether a protocol other than l's is in use.
func (q *queue) hasRival(l *lane, now time.Time) bool {
	for _, other := range q.lanes {
		if other != l && (len(other.waiting) > 0 || now.Sub(other.used) < rivalry) {
			return true
		}
	}
	return false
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
