package engine

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// MaxRows is the most rows that a table holds.
const MaxRows = 1_000_000

// table holds rows in order. The element's mutex guards it.
type table struct {
	rows      []*row // may hold removed ones until ordered is called, so that removing one row is cheap
	byKey     map[string]*row
	nextOrder int
	mark      uint32   // the number of the write in progress
	filled    bool     // it has been replaced as a whole since the start
	origin    originID // of its last replacement, which has said what rows there are
	counter   keyCounter
	version   uint64
	size      int64 // in bytes
}

type row struct {
	key         string
	cells       []slot
	counters    []counter // beside cells, once a rate needs one
	noNumbers   *noNumber // why some of its numbers are empty
	order       int       // rises through the table; it is what a restart sorts by
	mark        uint32    // the last write that named the row
	placed      bool      // it is in the table's list
	removed     bool
	unsaved     bool
	provisional bool // a walk through pages or rows has added it, and none that succeeded has listed it yet

	secretKey bool // its key has been shown as a stand-in

	// Of a row that a forEach session over another table has written:
	owner  *protocols.Operation
	parent string // the key of the row that the session ran for
	walk   uint32 // the last loop that saw it
}

func (e *Element) table(p *protocols.Param) *table { return &e.tables[e.program.param(p).table] }

func (tb *table) ordered() []*row {
	if len(tb.rows) != len(tb.byKey) {
		tb.rows = slices.DeleteFunc(tb.rows, func(r *row) bool { return r.removed })
	}
	return tb.rows
}

// newRow returns a row that can be found by its key, but has no place yet.
func (tb *table) newRow(p *protocols.Param, key string) *row {
	if tb.byKey == nil {
		tb.byKey = map[string]*row{}
	}
	r := &row{key: strings.Clone(key), cells: make([]slot, len(p.Array.Columns))}
	tb.byKey[r.key] = r
	return r
}

func (tb *table) append(r *row) {
	if len(tb.rows) > 2*len(tb.byKey) {
		tb.rows = slices.DeleteFunc(tb.rows, func(r *row) bool { return r.removed })
	}
	r.order, r.placed = tb.nextOrder, true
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
