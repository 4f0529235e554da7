package stream

import "time"

// microsPerNumber keeps an event's number to 15 digits, which every JSON parser reads exactly. A journal's numbers
// stay below those that the clock gives unless it averages 250,000 events a second.
const microsPerNumber = 4

// numbering says where a new journal starts to count. Its zero value starts each at 1.
type numbering struct {
	fromClock bool
	highest   Seq // the highest number of a journal that has been closed
}

func (n *numbering) first() Seq {
	if !n.fromClock {
		return 1
	}
	return max(Seq(max(time.Now().UnixMicro(), 0)/microsPerNumber), n.highest) + 1
}

// NumberFromClock makes each new journal start at a number derived from the time, instead of at 1. An element's numbers
// are then not reused after a restart, so a link to an event finds that event or none. It returns r.
func (r *Recorder) NumberFromClock() *Recorder {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.numbering.fromClock = true
	return r
}
