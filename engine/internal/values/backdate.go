package values

import (
	"slices"
	"time"

	"github.com/pollux-engine/pollux/protocols/value"
)

// backdating is a write of values that were measured earlier. The mutex is held from its start to its end.
type backdating struct {
	writer    Writer
	now, when time.Time
	posted    int // changes that were in the outbox before
}

// backdate puts the execution's clock back for one write.
func (w Writer) backdate(when time.Time) backdating {
	b := backdating{writer: w, now: w.Now, when: when}
	if w.store.outbox != nil {
		b.posted = len(w.store.outbox.changes)
	}
	w.Now = when
	return b
}

// endValue ends the write of a scalar or a cell.
func (b backdating) endValue(at location, v value.Value) {
	b.confirm(at, v)
	b.end()
}

// endRows ends the write of rows.
func (b backdating) endRows(f fill) {
	shape := f.table.Array
	for cells := range slices.Chunk(f.cells, len(shape.Columns)) {
		r := b.writer.store.table(f.table).byKey[cells[shape.Key].String()]
		for i, column := range shape.Columns {
			if r != nil {
				b.confirm(location{column, r}, cells[i])
			}
		}
	}
	b.end()
}

// confirm tells the listener of a value that has stayed the same, since only this says that it held at that time.
func (b backdating) confirm(at location, written value.Value) {
	if s, c := b.writer.store, at.cell(); s.watches(at.param) && c.value == written && c.changedAt != b.when.UnixNano() {
		s.notifier().post(at, b.when)
	}
}

func (b backdating) end() {
	b.writer.Now = b.now
	if b.writer.store.outbox == nil {
		return
	}
	changes := b.writer.store.outbox.changes[b.posted:]
	for i := range changes {
		if c := &changes[i]; c.Removed || c.Filled {
			c.Time = b.now
		} else {
			c.Backdated = true
		}
	}
}
