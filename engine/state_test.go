package engine

import (
	"fmt"
	"maps"
	"slices"
)

// StoredBytes returns what the element counts for its scalars and tables.
func (e *Element) StoredBytes() int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.usage.stored
}

// CheckUsage counts an idle element's values again, and reports if its running totals differ.
func (e *Element) CheckUsage() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	var stored int64
	for i := range e.scalars.cells {
		stored += e.scalars.cells[i].value.Size()
	}
	for _, p := range e.program.tables {
		var size int64
		for _, r := range e.table(p).byKey {
			size += e.sizeOf(p, r)
		}
		if stored += size; size != e.table(p).size {
			return fmt.Errorf("table %s takes %d bytes, and counts %d", p.Name, size, e.table(p).size)
		}
	}
	if stored != e.usage.stored || e.usage.staged != 0 {
		return fmt.Errorf("the values take %d bytes, and count %+v", stored, e.usage)
	}
	return nil
}

// RememberedKeys returns the keys of the rows about whose requests the element knows something.
func (e *Element) RememberedKeys() (keys []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, o := range e.origins.all {
		keys = slices.AppendSeq(keys, maps.Keys(o.failedRows))
	}
	for _, times := range e.origins.times {
		keys = slices.AppendSeq(keys, maps.Keys(times.rows))
	}
	for q := range e.life.refused {
		keys = append(keys, q.key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
