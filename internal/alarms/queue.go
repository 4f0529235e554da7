package alarms

import (
	"cmp"
	"maps"
	"slices"
)

// What may wait for the disk. It is reached only when that has failed or stalled for long, or in a very large storm.
const (
	maxQueued        = 200_000
	maxExchangeBytes = 64 << 20
)

// queue holds the entries that wait for the disk. Once it is full, it keeps only the latest further entry of each
// alarm, so that its size is bounded by the number of monitored values and every alarm still ends up as it is.
type queue struct {
	entries  []*entry
	overflow map[string]overflowed // by alarm
	bytes    int                   // of exchanges
	skipped  int                   // entries and exchanges that were not kept
	count    int
}

type overflowed struct {
	*entry
	order int
}

func (q *queue) add(e *entry) {
	q.count++
	if x := e.cause; x == nil || x.queued {
		e.cause = nil
	} else if x.queued = true; q.bytes+x.size <= maxExchangeBytes {
		q.bytes += x.size
	} else {
		x.events, e.cause = nil, nil
		q.skipped++
	}
	if len(q.entries) < maxQueued {
		q.entries = append(q.entries, e)
		return
	}
	if q.overflow == nil {
		q.overflow = map[string]overflowed{}
	}
	if earlier, found := q.overflow[e.Alarm.ID]; found {
		q.skipped++
		e.cause, e.notify = cmp.Or(e.cause, earlier.cause), e.notify || earlier.notify
		if earlier.Type == Raised && e.Type == Cleared {
			q.skipped++
			delete(q.overflow, e.Alarm.ID)
			return
		} else if earlier.Type == Raised {
			e.Type = Raised
		}
	}
	q.overflow[e.Alarm.ID] = overflowed{e, q.count}
}

// all returns the entries in the order in which they happened.
func (q *queue) all() []*entry {
	entries := q.entries
	for _, o := range slices.SortedFunc(maps.Values(q.overflow), func(a, b overflowed) int { return a.order - b.order }) {
		entries = append(entries, o.entry)
	}
	return entries
}
