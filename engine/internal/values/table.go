package values

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// MaxRows is the most rows that a table holds.
const MaxRows = 1_000_000

// table holds rows in order.
type table struct {
	rows      []*row // may hold removed ones until ordered is called, so that removing one row is cheap
	byKey     map[string]*row
	nextOrder int
	mark      uint32 // the number of the write in progress
	filled    bool   // it has been replaced as a whole since the start
	origin    Origin // of its last replacement, which has said what rows there are
	counter   keyCounter
	version   uint64
	size      int64 // in bytes
}

type row struct {
	key       string
	cells     []cell
	counters  []counter // beside cells, once a rate needs one
	noNumbers *noNumber // why some of its numbers are empty
	order     int       // rises through the table; a restart sorts by it
	mark      uint32    // the last write that named the row
	holders   uint32    // waiting groups that keep it, also after its removal

	inTable     bool // it is in the table's list
	removed     bool
	unsaved     bool
	provisional bool // a walk through pages or rows has added it, and none that succeeded has listed it yet

	// Of a row that a forEach operation over another table has written:
	loop   uint32 // the last loop that listed it
	owner  *protocols.Operation
	parent string // the key of the row that the operation ran for

	secretKey bool // its key has been shown as a stand-in
}

func (tb *table) ordered() []*row {
	if len(tb.rows) != len(tb.byKey) {
		tb.dropRemoved()
	}
	return tb.rows
}

func (tb *table) dropRemoved() {
	tb.rows = slices.DeleteFunc(tb.rows, func(r *row) bool { return r.removed })
}

// newRow returns a row that can be found by its key, but is not in the list yet.
func (tb *table) newRow(p *protocols.Param, key string) *row {
	if tb.byKey == nil {
		tb.byKey = map[string]*row{}
	}
	r := &row{key: strings.Clone(key), cells: make([]cell, len(p.Array.Columns))}
	tb.byKey[r.key] = r
	return r
}

func (tb *table) append(r *row) {
	if len(tb.rows) > 2*len(tb.byKey) {
		tb.dropRemoved()
	}
	r.order, r.inTable = tb.nextOrder, true
	tb.nextOrder++
	tb.rows = append(tb.rows, r)
}

// appendValues appends the row's cells as logic sees them.
func (r *row) appendValues(to []value.Value) []value.Value {
	for i := range r.cells {
		to = append(to, r.cells[i].current())
	}
	return to
}

// RowRef names a row. Table is nil for none.
type RowRef struct {
	Table *protocols.Param
	Key   string
}

// RowHandle keeps a row readable after its removal: a request for a row that has gone must still name that row, and not
// go out with empty cells. The zero value is no row.
type RowHandle struct {
	table *protocols.Param
	row   *row
}

// IsZero reports whether there is no row.
func (h RowHandle) IsZero() bool { return h.row == nil }

// TableChange is what a write did to a table, as far as its linked logic needs to know.
type TableChange struct {
	Table   *protocols.Param
	Changed bool
	Rows    []RowChange
}

// RowChange is what a write did to one row.
type RowChange struct {
	Key      string
	Old, New []value.Value      // Old is nil for a new row
	Columns  []*protocols.Param // those with a change event to raise
}

// Size returns the bytes of its text. c may be nil.
func (c *RowChange) Size() int64 {
	if c == nil {
		return 0
	}
	return textSize(c.Old) + textSize(c.New)
}
