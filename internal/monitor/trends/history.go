package trends

import (
	"time"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/monitor/trends/archive"
)

// A value that is set with timestamps takes its trend from the device's own history. Points may still arrive for any
// time after its last point, so the recorder adds nothing of its own there: no renewals, and no gap while the value is
// stale.

// maxRenewed is the longest time between two such points that is filled with renewals afterwards.
const maxRenewed = 35 * 24 * time.Hour

// isRestored reports whether a change only announces, at a start, a value whose true time is earlier.
func isRestored(c *engine.Change) bool { return c.Param.HistorySet && c.Seq == 0 }

// onlyStaleness reports whether a change to a backdated trend leaves its value as it is.
func (t *trend) onlyStaleness(c engine.Change, journal *stream.Journal) bool {
	c.Stale = false
	return pointOf(&c, journal).Value == t.Value
}

// backdate adds a point at the time that it came with. It needs mu.
func (r *Recorder) backdate(e *element, at trendKey, t *trend, p archive.Point) {
	before, continues := t.Point, t.backdatedAt != 0 && t.series != nil
	switch {
	case p.Time != t.backdatedAt:
		t.backdatedAt = p.Time
	case p.Value != t.Value:
		p.Time = t.Time + 1 // a correction, which needs a millisecond of its own
	default:
		return
	}
	p.Value = p.Value.Clone()
	t.Point = p
	oldest := time.Now().Add(-time.Duration(r.retention.Load())).UnixMilli()
	if p.Time < oldest || t.series == nil && (p.Value.IsEmpty() || !r.admit(e, at, t)) {
		return
	}
	if step := archive.Renewal.Milliseconds(); continues && !before.Value.IsEmpty() && p.Time-before.Time <= maxRenewed.Milliseconds() {
		for before.Time += step; before.Time < p.Time; before.Time += step {
			r.add(t, before)
		}
	}
	e.grow(t)
	r.add(t, p)
}
