package qactions

import (
	"slices"
	"time"
)

// programIdleLimit is how long a program must be unused before it is dropped. A reload has probably replaced it.
const programIdleLimit = 15 * time.Minute

// programQueue holds the lanes of one program.
type programQueue struct {
	id      int64
	program *Program
	lanes   [speedClasses]lane
	used    time.Time
	retired bool
}

// lane holds a program's waiting runs of one speed class. Lanes get equal time on workers, so quick runs overtake slow
// ones and no lane starves.
type lane struct {
	parent     *programQueue
	class      speedClass
	waiting    []*run
	workerTime time.Duration // time on workers; only differences between lanes matter
	cost       time.Duration // the average time of its recent runs
}

// charge accounts for a run that has ended.
func (l *lane) charge(spent time.Duration) {
	l.workerTime += spent
	l.cost += (spent - l.cost) / 4
}

// queue holds the runs that wait for a worker, in lanes.
type queue struct {
	programs      map[*Program]*programQueue
	active        []*lane // those with waiting runs
	length        int
	minWorkerTime time.Duration // the least workerTime that a lane rejoins with, so that being idle earns no credit
}

// queueOf returns a program's queue. When it has to make one, it also drops those that are no longer used.
func (p *Pool) queueOf(program *Program, now time.Time) *programQueue {
	q := &p.queue
	s := q.programs[program]
	if s == nil {
		for key, old := range q.programs {
			if now.Sub(old.used) > programIdleLimit && !p.hasRunsOf(old) {
				old.retired = true
				delete(q.programs, key)
			}
		}
		if q.programs == nil {
			q.programs = map[*Program]*programQueue{}
		}
		s = &programQueue{id: p.nextID(), program: program}
		for class := range speedClasses {
			s.lanes[class] = lane{parent: s, class: class}
		}
		q.programs[program] = s
	}
	s.used = now
	return s
}

func (p *Pool) hasRunsOf(s *programQueue) bool {
	ofProgram := func(r *run) bool { return r.lane.parent == s }
	return slices.ContainsFunc(p.queue.active, func(l *lane) bool { return l.parent == s }) ||
		slices.ContainsFunc(p.workers, func(w *worker) bool { return slices.ContainsFunc(slices.Concat(w.stack, w.pending), ofProgram) })
}

// add puts a new run last in its lane.
func (q *queue) add(r *run) { q.insert(r, len(r.lane.waiting)) }

// requeue puts runs that a worker did not start back at the front of their lanes.
func (q *queue) requeue(runs []*run) {
	for _, r := range slices.Backward(runs) {
		r.worker = nil
		if !r.abandoned {
			q.insert(r, 0)
		}
	}
}

func (q *queue) insert(r *run, at int) {
	l := r.lane
	if len(l.waiting) == 0 {
		l.workerTime = max(l.workerTime, q.minWorkerTime)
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
	q.minWorkerTime = max(q.minWorkerTime, l.workerTime)
	q.afterRemoval(l)
	return r
}

// remove takes r out, if it is waiting.
func (q *queue) remove(r *run) {
	if i := slices.Index(r.lane.waiting, r); i >= 0 {
		r.lane.waiting = slices.Delete(r.lane.waiting, i, i+1)
		q.afterRemoval(r.lane)
	}
}

func (q *queue) afterRemoval(l *lane) {
	q.length--
	if len(l.waiting) == 0 {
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
