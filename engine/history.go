package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

var _ qactions.HistoryHost = (*host)(nil)

// clockSkew is how far a device's clock may be ahead before that is worth a warning.
const clockSkew = time.Minute

// notAhead returns a set's timestamp, or the present if that lies in the future. Zero, for an ordinary set, stays.
func (t *turn) notAhead(p *protocols.Param, when time.Time) time.Time {
	if when.IsZero() {
		return when
	}
	now := time.Now()
	if when.Sub(now) > clockSkew {
		t.log(fmt.Sprintf("warning: %s was set with the time %s, which is in the future, so it gets the present one", p.Name, when.UTC().Format(time.RFC3339)))
	}
	if when.After(now) {
		return now
	}
	return when
}

// backdating is a write of values that were measured earlier. The mutex is held from its start to its end.
type backdating struct {
	t         *turn
	now, when time.Time
	posted    int // changes that were in the outbox before
}

// backdate puts the turn's clock back for one write.
func (t *turn) backdate(when time.Time) backdating {
	b := backdating{t: t, now: t.now, when: when}
	if t.e.outbox != nil {
		b.posted = len(t.e.outbox.changes)
	}
	t.now = when
	return b
}

// endValue follows the write of a scalar or a cell.
func (b backdating) endValue(at place, v value.Value) {
	b.confirm(at, v)
	b.end()
}

// endRows follows the write of rows.
func (b backdating) endRows(f fill) {
	shape := f.table.Array
	for cells := range slices.Chunk(f.cells, len(shape.Columns)) {
		r := b.t.e.table(f.table).byKey[cells[shape.Key].String()]
		for i, column := range shape.Columns {
			if r != nil {
				b.confirm(place{column, r}, cells[i])
			}
		}
	}
	b.end()
}

// confirm tells the observer of a value that has stayed the same, since only this says that it held at that time.
func (b backdating) confirm(at place, written value.Value) {
	if e, s := b.t.e, at.slot(); e.watches(at.param) && s.value == written && s.changedAt != b.when.UnixNano() {
		e.post(at, b.when)
	}
}

func (b backdating) end() {
	if b.t.now = b.now; b.t.e.outbox == nil {
		return
	}
	changes := b.t.e.outbox.changes[b.posted:]
	for i := range changes {
		if c := &changes[i]; c.Removed || c.Filled {
			c.Time = b.now
		} else {
			c.Backdated = true
		}
	}
}
