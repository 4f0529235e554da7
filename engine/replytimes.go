package engine

import (
	"strings"

	"github.com/pollux-engine/pollux/protocols"
)

// replyTimes says when one exchange's replies came, in Unix nanoseconds. The element's mutex guards it.
type replyTimes struct {
	latest, previous int64  // of good replies; the logic of the latest may still be running
	count            uint32 // of all replies
	excused          bool   // the last one had a status that ignoreTimeout lists, so no reading is to be expected of it
	noContent        bool   // the last one was a 204 to a read
	overdueBefore    int64  // what was read before this is overdue; 0 while the poll is on time
	rows             map[string]rowTimes
}

// rowTimes is for a row that an exchange is sent for.
type rowTimes struct {
	readAt   int64 // of the last good reply
	wholeAt  int64 // of the last on which no logic failed
	failedAt int64 // the first of its present failures; 0 if it was stale before that
	skipped  bool  // it has no URL now, or an excused reply, so no reading is to be expected
}

func (r *replyTimes) note(at int64, good, excused bool) {
	r.excused = excused
	if r.count++; good {
		r.previous, r.latest = r.latest, at
	}
}

// isOverdue reports whether the poll behind a value is late. key is the row that its request was for, if any.
func (r *replyTimes) isOverdue(key string) bool {
	return r.overdueBefore != 0 && r.rows[key].readAt < r.overdueBefore
}

// noteRowSkipped is for a row that a loop has nothing to ask for. The mutex is held.
func (t *turn) noteRowSkipped(s *protocols.Operation, exchanges []*protocols.Exchange) {
	for _, x := range exchanges {
		rows := t.e.origins.times[t.e.program.exchangeNumber(s, x)].rows
		if times, known := rows[t.row.key]; known {
			times.skipped = true
			rows[t.row.key] = times
		}
	}
}

// noteRowTimes follows a request for the current row, which had failed before or not. The mutex is held.
func (t *turn) noteRowTimes(root *origin, failed, had, answered bool) {
	r := &t.e.origins.times[root.exchange]
	times := r.rows[t.row.key]
	switch {
	case !failed:
		times = rowTimes{wholeAt: r.latest}
	case times.skipped, !had && !root.failed && r.overdueBefore == 0:
		times.failedAt, times.skipped = t.now.UnixNano(), false
	}
	if answered {
		times.readAt, times.skipped = r.latest, failed && r.excused
	}
	if r.rows == nil {
		r.rows = map[string]rowTimes{}
	}
	r.rows[strings.Clone(t.row.key)] = times
}
