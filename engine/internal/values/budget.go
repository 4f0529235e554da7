package values

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pollux-engine/pollux/engine/internal/extract"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// smallScalar is the longest text that a scalar takes however full its element is.
const smallScalar = 4 << 10

// ErrNoRoom is the error of a write that would go past the Store's limit.
var ErrNoRoom = errors.New("the element's values would take more memory than max_values allows")

// usage is how many bytes an element's values take.
type usage struct {
	stored int64 // in scalars and tables
	staged int64 // in pages that wait for the last one, beyond the rows that they will replace
	queued int64 // in work that waits on a queue
}

// Budget holds an element's values to their limit. Tables stop at the limit, and the rest an eighth later, so that
// a full element can still run the logic that deletes rows.
type Budget struct{ store *Store }

// Budget returns the Store's Budget.
func (s *Store) Budget() Budget { return Budget{s} }

// MaxCells returns how many cells may be read for one table.
func (b Budget) MaxCells() int {
	return max(extract.MaxCells, int(b.store.config.MaxBytes/int64(reflect.TypeFor[cell]().Size())))
}

// CheckScalar returns the error that storing v in a scalar would meet.
func (b Budget) CheckScalar(p *protocols.Param, v value.Value) error {
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	return b.admitValue(b.store.scalar(p), v)
}

// CheckQueued refuses queued work that would keep so many bytes and a row, which may be none. Queued work always has its
// eighth of the limit, also beside rows that were saved under a higher one.
func (b Budget) CheckQueued(size int64, h RowHandle) error {
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	size += b.heldBy(h)
	if !b.fits(nil, size) && b.store.usage.queued+size > b.store.config.MaxBytes/8 {
		return b.errFull()
	}
	return nil
}

// Hold counts what queued work keeps, until Release. The row counts from its removal on.
func (b Budget) Hold(size int64, h RowHandle) {
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	b.store.usage.queued += size + b.heldBy(h)
	if h.row != nil {
		h.row.holders++
	}
}

// Release ends what Hold began.
func (b Budget) Release(size int64, h RowHandle) {
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	if h.row != nil {
		h.row.holders--
	}
	b.store.usage.queued -= size + b.heldBy(h)
}

// heldBy returns the size of a removed row that no queued work counts for yet.
func (b Budget) heldBy(h RowHandle) int64 {
	if h.row == nil || !h.row.removed || h.row.holders > 0 {
		return 0
	}
	return b.sizeOf(h.table, h.row)
}

// rowOverhead returns what a row of a table takes beside its text.
func (b Budget) rowOverhead(table *protocols.Param) int64 {
	const inListAndMap = 48
	perCell := reflect.TypeFor[cell]().Size()
	if b.store.planOf(table).HasRates {
		perCell += reflect.TypeFor[counter]().Size()
	}
	return int64(inListAndMap+reflect.TypeFor[row]().Size()) + int64(perCell)*int64(len(table.Array.Columns))
}

func (b Budget) sizeOf(table *protocols.Param, r *row) int64 {
	size := b.rowOverhead(table) + int64(len(r.key))
	for i := range r.cells {
		size += r.cells[i].value.Size()
	}
	return size
}

// grow notes that a scalar, a column or a table takes so many more bytes.
func (b Budget) grow(p *protocols.Param, bytes int64) {
	s := b.store
	s.usage.stored += bytes
	if p.Array != nil {
		s.table(p).size += bytes
	} else if p.IsColumn() {
		s.table(p.Table).size += bytes
	}
}

func (b Budget) noteRemoved(table *protocols.Param, r *row) {
	size := b.sizeOf(table, r)
	b.grow(table, -size)
	if r.holders > 0 {
		b.store.usage.queued += size
	}
}

// fits reports whether p may grow so much. p is nil for queued work.
func (b Budget) fits(p *protocols.Param, growth int64) bool {
	u, limit := &b.store.usage, b.store.config.MaxBytes
	if p == nil || p.Array == nil && !p.IsColumn() {
		limit += limit / 8
	}
	return u.stored+u.staged+u.queued+growth <= limit
}

// admit refuses a write that makes p grow past the limit.
func (b Budget) admit(p *protocols.Param, growth int64) error {
	if growth <= 0 || b.fits(p, growth) {
		return nil
	}
	return b.errFull()
}

func (b Budget) errFull() error {
	const mebibyte = 1 << 20
	return fmt.Errorf("%w (%.6g MiB); keep less, or raise that setting", ErrNoRoom, float64(b.store.config.MaxBytes)/mebibyte)
}

// admitValue is admit for one value.
func (b Budget) admitValue(at location, v value.Value) error {
	if err := b.admit(at.param, at.growth(v)); err != nil {
		return fmt.Errorf("%s: %w", at.param.Describe("parameter"), err)
	}
	return nil
}

// admitFill is admit for rows. With replace, the table's other rows go.
func (b Budget) admitFill(table *protocols.Param, cells []value.Value, replace bool) error {
	tb, width, overhead := b.store.table(table), len(table.Array.Columns), b.rowOverhead(table)
	if b.fits(table, int64(len(cells)/width)*overhead+2*textSize(cells)) { // even if all are new, and all text is keys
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
			growth -= b.sizeOf(table, old)
		}
		for i := range row {
			if row[i].Kind() == value.KindKeep {
				growth += old.cells[i].value.Size()
			}
		}
	}
	return b.admit(table, growth)
}

// growth returns how much a value adds to the one that it replaces, as far as that can be refused.
func (at location) growth(v value.Value) int64 {
	if v.Size() <= smallScalar && !at.param.IsColumn() {
		return 0
	}
	return v.Size() - at.cell().value.Size()
}

func textSize(values []value.Value) (size int64) {
	for i := range values {
		size += values[i].Size()
	}
	return size
}
