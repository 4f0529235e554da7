package stream

import "time"

// microsPerNumber keeps an event's number to 15 digits, which every reader of JSON holds exactly. A journal's numbers
// stay behind the clock's unless it averages 250,000 events a second.
const microsPerNumber = 4

// numbering says where a new journal starts to count. Its zero value starts each at 1.
type numbering struct {
	fromClock bool
	spent     Seq // the highest number of a journal that has been closed
}

func (n *numbering) first() Seq {
	if !n.fromClock {
		return 1
	}
	return max(Seq(max(time.Now().UnixMicro(), 0)/microsPerNumber), n.spent) + 1
}

// NumberFromClock makes each new journal start at a number that the time gives, instead of at 1. An element's numbers
// then do not come again after a restart, so a link to an event finds that event or none. It returns r.
func (r *Recorder) NumberFromClock() *Recorder {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.numbering.fromClock = true
	return r
}
