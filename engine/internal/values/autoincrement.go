package values

import (
	"fmt"
	"math"
	"strconv"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// keyCounter is the highest number that an autoincrement column has had. It is saved beside the rows, so that a new
// row never gets the key of a deleted one, and with it that row's trends and alarms.
type keyCounter struct {
	last    int64
	unsaved bool
}

// NextKey returns the key for a new row of a table with an autoincrement column.
func (s *Store) NextKey(table *protocols.Param) (value.Value, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	counter := &s.table(table).counter
	last := max(counter.last, int64(table.Array.KeyOffset))
	if last == math.MaxInt64 {
		return value.Value{}, fmt.Errorf("table %s has had the key %d, and there is none after it", table.Name, last)
	}
	counter.last = last + 1
	return value.Int(counter.last), nil
}

// count takes note of a key, which may also be one that a script or a device chose.
func (c *keyCounter) count(key string) {
	if n, err := strconv.ParseInt(key, 10, 64); err == nil {
		c.last = max(c.last, n)
	}
}

// countRow notes the key of a row that has been added to a table with an autoincrement column.
func (v saver) countRow(table *protocols.Param, key string) {
	s := v.store
	counter := &s.table(table).counter
	counter.count(key)
	if s.planOf(table).Saved && s.config.Saves && !counter.unsaved {
		counter.unsaved = true
		box := s.notifier().open()
		box.unsaved = append(box.unsaved, s.scalar(table))
	}
}

// savedCounter returns a table's counter, which is saved as if it were the table's own value.
func (v saver) savedCounter(table *protocols.Param) Saved {
	counter := &v.store.table(table).counter
	counter.unsaved = false
	return Saved{Param: table.ID, Value: value.Int(counter.last)}
}

// restoreCounter takes a table's saved counter, or one of its rows, which may be older than the column's type.
func (v saver) restoreCounter(table *protocols.Param, saved Saved) {
	if !v.store.planOf(table).Saved {
		return
	}
	if counter := &v.store.table(table).counter; saved.Row {
		counter.count(saved.Key)
	} else {
		counter.count(saved.Value.String())
	}
}
