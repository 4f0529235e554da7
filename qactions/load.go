package qactions

import "time"

// longWait is how long a script must have waited for linked logic before its worker gives up its slot.
const longWait = 50 * time.Millisecond

// poolLoad counts what a pool's workers are doing at one moment.
//
// A worker with a run takes one of MaxAvailable slots. Up to MaxWaiting workers whose script only waits take none.
type poolLoad struct {
	idle      *worker // the oldest idle worker; using it lets the younger ones reach KeepAlive and stop
	starting  bool
	working   int // workers that are expected to finish soon
	slow      int // slots that may not be free soon
	slotsUsed int
}

// load counts the workers, and notes in each whether it holds a slot. The caller holds mu.
func (p *Pool) load(now time.Time) (c poolLoad) {
	waiting := 0
	for _, w := range p.workers {
		r := w.current()
		w.holdsSlot = r != nil
		switch {
		case !w.ready:
			c.starting = true
		case r == nil:
			if c.idle == nil {
				c.idle = w
			}
		case waiting < p.settings.MaxWaiting && w.onlyWaits(now):
			w.holdsSlot = false
			waiting++
		default:
			c.slotsUsed++
			if !w.slow {
				c.working++
			}
			if w.slow || r.lane.class != quick {
				c.slow++
			}
		}
	}
	return c
}

// onlyWaits reports whether the worker's script is waiting for linked logic, such as a sleep, and uses little CPU and
// memory.
func (w *worker) onlyWaits(now time.Time) bool {
	if !w.slow || w.large || len(w.stack) == 0 {
		return false
	}
	top := w.stack[len(w.stack)-1]
	inOneWait, inManyShortOnes := now.Sub(w.lastFrameAt) >= longWait, now.Sub(w.began) >= max(longWait, 4*top.spent)
	return top.inHostCall && (inOneWait || inManyShortOnes)
}

// preemptible reports whether the worker's run was expected to be quick, has proved slow, and has had no effect yet.
// Such a run can start again from the beginning.
func (w *worker) preemptible() bool {
	return w.slow && len(w.stack) == 1 && w.stack[0].lane.class < slow && !w.stack[0].hasEffects && !w.stack[0].inHostCall
}
