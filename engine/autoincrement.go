package engine

import (
	"fmt"
	"math"
	"strconv"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

var _ qactions.KeyHost = (*host)(nil)

// keyCounter is the highest number that an autoincrement column has had. It is saved beside the rows, so that a new
// row never gets the key of a deleted one, and with it that row's trends and alarms.
type keyCounter struct {
	last    int64
	unsaved bool
}

func (h *host) NextKey(table *protocols.Param) (value.Value, error) {
	h.e.mu.Lock()
	defer h.e.mu.Unlock()
	counter := &h.e.table(table).counter
	last := max(counter.last, int64(table.Array.KeyOffset))
	if last == math.MaxInt64 {
		return value.Value{}, fmt.Errorf("table %s has had the key %d, and there is none after it", table.Name, last)
	}
	counter.last = last + 1
	return value.Int(counter.last), nil
}

// The methods below are called with the mutex held.

// count takes note of a key, which may also be one that a script or a device chose.
func (c *keyCounter) count(key string) {
	if n, err := strconv.ParseInt(key, 10, 64); err == nil {
		c.last = max(c.last, n)
	}
}

// countRow follows the adding of a row to a table with an autoincrement column.
func (e *Element) countRow(table *protocols.Param, key string) {
	counter := &e.table(table).counter
	counter.count(key)
	if e.program.param(table).saved && e.engine.options.ValueStore != nil && !counter.unsaved {
		counter.unsaved = true
		box := e.openOutbox()
		box.unsaved = append(box.unsaved, place{table, &e.scalars})
	}
}

// savedCounter returns a table's counter, which is saved as if it were the table's own value.
func (e *Element) savedCounter(table *protocols.Param) Saved {
	counter := &e.table(table).counter
	counter.unsaved = false
	return Saved{Param: table.ID, Value: value.Int(counter.last)}
}

// restoreCounter takes a table's saved counter, or one of its rows, which may be older than the column's type.
func (e *Element) restoreCounter(table *protocols.Param, s Saved) {
	if !e.program.param(table).saved {
		return
	}
	if counter := &e.table(table).counter; s.Row {
		counter.count(s.Key)
	} else {
		counter.count(s.Value.String())
	}
}
