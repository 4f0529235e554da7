package qactions

import "time"

// census counts what a pool's workers are doing at one moment.
//
// A worker with a run takes one of MaxAvailable places, unless it is among the MaxWaiting whose script only waits.
type census struct {
	idle     *member // the oldest, so that the others can reach their keep-alive
	starting bool
	working  int // expected back soon
	slow     int // places that may not be free soon
	taken    int // places in all
}

// census needs mu. It also notes in each member whether it has a place.
func (p *Pool) census(now time.Time) (c census) {
	waiting := 0
	for _, m := range p.members {
		r := m.current()
		m.placed = r != nil
		switch {
		case !m.ready:
			c.starting = true
		case r == nil:
			if c.idle == nil {
				c.idle = m
			}
		case waiting < p.settings.MaxWaiting && m.onlyWaits(now):
			m.placed = false
			waiting++
		default:
			c.taken++
			if !m.slow {
				c.working++
			}
			if m.slow || r.lane.pace != quick {
				c.slow++
			}
		}
	}
	return c
}

// onlyWaits reports whether the worker's script waits for linked logic, such as a sleep, and costs next to nothing.
func (m *member) onlyWaits(now time.Time) bool {
	if !m.slow || m.large || len(m.stack) == 0 {
		return false
	}
	top := m.stack[len(m.stack)-1]
	inOneWait, inManyShortOnes := now.Sub(m.heard) >= patience, now.Sub(m.began) >= max(patience, 4*top.spent)
	return top.asking && (inOneWait || inManyShortOnes)
}

// preemptible reports whether the worker's run was taken for a quick one, and can start again without anybody noticing.
func (m *member) preemptible() bool {
	return m.slow && len(m.stack) == 1 && m.stack[0].lane.pace < slow && !m.stack[0].acted && !m.stack[0].asking
}
