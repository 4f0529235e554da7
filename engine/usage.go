package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pollux-engine/pollux/engine/internal/extract"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// DefaultMaxValues is the limit on the memory of an element's values, unless its Settings give another.
const DefaultMaxValues = 512 << 20

// repliesInDefault is how many of an element's largest replies its default limit holds at least.
const repliesInDefault = 16

// smallScalar is the longest text that a scalar takes however full its element is.
const smallScalar = 4 << 10

var errNoRoom = errors.New("the element's values would take more memory than max_values allows")

// usage is how many bytes an element's values take. The element's mutex guards it.
type usage struct {
	stored int64 // in scalars and tables
	staged int64 // in pages that wait for the last one, beyond the rows that they will replace
	queued int64 // at least what queued work holds; it is counted only when room is short
}

func (u *usage) total() int64 { return u.stored + u.staged + u.queued }

// rowOverhead returns what a row of a table takes beside its text.
func rowOverhead(table *protocols.Param) int64 {
	const inListAndMap = 48
	cell := reflect.TypeFor[slot]().Size()
	if slices.ContainsFunc(table.Array.Columns, func(c *protocols.Param) bool { return c.Rate != nil }) {
		cell += reflect.TypeFor[counter]().Size()
	}
	return int64(inListAndMap+reflect.TypeFor[row]().Size()) + int64(cell)*int64(len(table.Array.Columns))
}

func textSize(values []value.Value) (size int64) {
	for i := range values {
		size += values[i].Size()
	}
	return size
}

func (e *Element) sizeOf(table *protocols.Param, r *row) int64 {
	size := e.program.param(table).rowOverhead + int64(len(r.key))
	for i := range r.cells {
		size += r.cells[i].value.Size()
	}
	return size
}

// maxValues returns the limit on the element's values, in bytes.
func (e *Element) maxValues() int64 {
	switch {
	case e.valueLimit > 0:
		return e.valueLimit
	case e.port != nil:
		return max(DefaultMaxValues, repliesInDefault*e.port.MaxBody)
	}
	return DefaultMaxValues
}

// limit returns the limit that applies to a write to p, or with nil to queued work. Tables stop at max_values,
// and the rest an eighth later, so that a full element can still run the logic that deletes rows.
func (e *Element) limit(p *protocols.Param) int64 {
	limit := e.maxValues()
	if p == nil || p.Array == nil && !p.IsColumn() {
		limit += limit / 8
	}
	return limit
}

// maxCells returns how many cells an Extract may read for one table.
func (e *Element) maxCells() int {
	return max(extract.MaxCells, int(e.maxValues()/int64(reflect.TypeFor[slot]().Size())))
}

// causeOf returns the cause to report for a write's error.
func causeOf(err error, otherwise Cause) Cause {
	if errors.Is(err, errNoRoom) {
		return CauseTooLarge
	}
	return otherwise
}

// The methods below are called with the mutex held.

// grow notes that a scalar, a column or a table takes so many more bytes.
func (e *Element) grow(p *protocols.Param, bytes int64) {
	e.usage.stored += bytes
	if p.Array != nil {
		e.table(p).size += bytes
	} else if p.IsColumn() {
		e.table(p.Table).size += bytes
	}
}

func (e *Element) fits(p *protocols.Param, growth int64) bool {
	if e.usage.queued > 0 && e.usage.total()+growth > e.limit(p) {
		e.usage.queued = e.life.queuedSize()
	}
	return e.usage.total()+growth <= e.limit(p)
}

// admit refuses a write that makes p grow past the limit.
func (e *Element) admit(p *protocols.Param, growth int64) error {
	if growth <= 0 || e.fits(p, growth) {
		return nil
	}
	return e.errFull()
}

func (e *Element) errFull() error {
	const mebibyte = 1 << 20
	return fmt.Errorf("%w (%.6g MiB); keep less, or raise that setting", errNoRoom, float64(e.maxValues())/mebibyte)
}

// growth returns how much a value adds to the one that it replaces, as far as that can be refused.
func (at place) growth(v value.Value) int64 {
	if v.Size() <= smallScalar && !at.param.IsColumn() {
		return 0
	}
	return v.Size() - at.slot().value.Size()
}

// admitValue is admit for one value.
func (e *Element) admitValue(at place, v value.Value) error {
	if err := e.admit(at.param, at.growth(v)); err != nil {
		return fmt.Errorf("%s: %w", describe("parameter", &at.param.Item), err)
	}
	return nil
}

// admitFill is admit for rows. With replace, the table's others go.
func (e *Element) admitFill(table *protocols.Param, cells []value.Value, replace bool) error {
	tb, width, overhead := e.table(table), len(table.Array.Columns), e.program.param(table).rowOverhead
	if e.fits(table, int64(len(cells)/width)*overhead+2*textSize(cells)) { // even if all are new, and all text is keys
		return nil
	}
	var growth int64
	if replace {
		growth = -tb.size
	}
	for row := range slices.Chunk(cells, width) {
		key := row[table.Array.Key].String()
		growth += overhead + int64(len(key)) + textSize(row)
		old := tb.byKey[key]
		if old == nil {
			continue
		}
		if !replace {
			growth -= e.sizeOf(table, old)
		}
		for i := range row {
			if row[i].Kind() == value.KindKeep {
				growth += old.cells[i].value.Size()
			}
		}
	}
	return e.admit(table, growth)
}

// admitReply is admit for all the parts of a reply.
func (t *turn) admitReply(parts []replyPart) error {
	var growth int64
	var column *protocols.Param
	for i := range parts {
		if at, found := t.locate(parts[i].param); found {
			if growth += max(at.growth(parts[i].value), 0); at.param.IsColumn() {
				column = at.param
			}
		}
	}
	return t.e.admit(column, growth)
}

// admitQueued is admit for work that keeps values while it waits. They may be in the tables now, but need not stay.
// It always has its eighth, also beside saved rows from a higher limit.
func (e *Element) admitQueued(size int64) error {
	if !e.fits(nil, size) && e.usage.queued+size > e.maxValues()/8 {
		return e.errFull()
	}
	e.usage.queued += size
	return nil
}

func (l *life) queuedSize() (size int64) {
	for i := range l.queues {
		for j := range l.queues[i].waiting {
			size += l.e.heldBy(&l.queues[i].waiting[j])
		}
	}
	for i := range l.later {
		size += l.later[i].size()
	}
	return size
}

// heldBy returns the size of the values that a waiting group keeps.
func (e *Element) heldBy(w *waiting) int64 {
	size := w.recall.held()
	if w.cells != nil && w.cells.removed {
		size += e.sizeOf(w.row.table, w.cells)
	}
	return size
}

func (run *laterRun) size() int64 {
	size := run.recall.held()
	if row := run.row; row != nil {
		size += textSize(row.old) + textSize(row.new)
	}
	return size
}

// held returns the recall's share of the values that its logic wrote. r may be nil.
func (r *recall) held() int64 {
	if r == nil {
		return 0
	}
	return r.size
}
