package values

import (
	"fmt"
	"maps"
	"slices"
)

// The methods in this file let tests check that nothing is miscounted or left behind.

// Stored returns the bytes that the scalars and tables take.
func (b Budget) Stored() int64 {
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	return b.store.usage.stored
}

// Audit counts the values of an idle element again, and reports if the running totals differ.
func (b Budget) Audit() error {
	s := b.store
	s.mu.Lock()
	defer s.mu.Unlock()
	var stored int64
	for i := range s.scalars.cells {
		stored += s.scalars.cells[i].value.Size()
	}
	for _, p := range s.config.Plan.Tables {
		var size int64
		for _, r := range s.table(p).byKey {
			size += b.sizeOf(p, r)
		}
		if size != s.table(p).size {
			return fmt.Errorf("table %s takes %d bytes, and counts %d", p.Name, size, s.table(p).size)
		}
		stored += size
	}
	if s.usage != (usage{stored: stored}) {
		return fmt.Errorf("the values take %d bytes, and count %+v", stored, s.usage)
	}
	return nil
}

// RequestedKeys returns the keys of the rows about whose requests something is known, perhaps more than once.
func (s *Store) RequestedKeys() (keys []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.origins.nodes {
		keys = slices.AppendSeq(keys, maps.Keys(o.failedRows))
	}
	for _, times := range s.origins.times {
		keys = slices.AppendSeq(keys, maps.Keys(times.rows))
	}
	return keys
}
