package engine

import (
	"slices"

	"github.com/pollux-engine/pollux/protocols"
)

// walk is the state of a session that goes through rows or pages.
type walk struct {
	session *protocols.Operation
	row     rowContext // that its requests, and so their failures, are for; none if they are for no row
	flipped bool       // a row has failed or recovered, and with it the rows that came from it
	number  uint32     // of a forEach loop, among the element's
	pages   *paging    // nil unless it has nextPage
}

func (w *walk) perRow() bool { return w.row.table != nil }

// runForEach runs a session for each row. It reports whether the loop was completed.
func (t *turn) runForEach(s *protocols.Operation, exchanges []*protocols.Exchange) bool {
	e, outer := t.e, t.row
	var rows []*row
	e.locked(func() {
		rows = slices.Clone(e.table(s.ForEach).ordered())
		t.life.walks++
		t.walk.number = t.life.walks
	})

	complete := t.runRows(s, exchanges, rows)
	t.row, t.walk.row = outer, rowContext{}
	t.endLoop(s, exchanges, complete)
	return complete
}

func (t *turn) runRows(s *protocols.Operation, exchanges []*protocols.Exchange, rows []*row) (complete bool) {
	for _, r := range rows {
		if !t.cause.isSet() { // a set's own loop is not overtaken by later sets
			t.yield(isFromSet)
		}
		if t.halted || t.isStopped() {
			return false
		}
		t.row = rowContext{s.ForEach, r.key}
		t.walk.row = t.row
		if !t.rowHasWork(exchanges) {
			t.e.locked(func() { t.noteRowSkipped(s, exchanges) })
			continue
		}
		if result := t.runExchanges(s, exchanges); t.halted || result.failure != nil && !result.affectsOneRow() {
			return false
		}
	}
	return true
}

// rowHasWork reports whether the current row still exists and, if its URL is in a cell, has one.
// A device links only to what it has.
func (t *turn) rowHasWork(exchanges []*protocols.Exchange) bool {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	r := t.e.table(t.row.table).byKey[t.row.key]
	if r == nil || len(exchanges) == 0 {
		return false
	}
	p := exchanges[0].Target
	return p == nil || !p.IsColumn() || p.Table != t.row.table || r.cells[p.Column].current().String() != ""
}

// markRow notes whether the current row's request, or the logic on its reply, has failed. The mutex is held.
func (t *turn) markRow(id originID, failed bool, readers failedReaders) {
	e, root := t.e, t.e.origins.at(id)
	r := e.table(t.row.table).byKey[t.row.key]
	if r == nil { // it has gone meanwhile
		return
	}
	if failed {
		r.counters = nil
	}
	before, was := root.failedRows[t.row.key]
	t.noteRowTimes(root, failed, was, !failed || len(readers) > 0)
	if was == failed && (!failed || slices.Equal(before, readers)) {
		return
	}
	e.table(t.row.table).version++
	t.walk.flipped = true
	if root.failedRows == nil {
		root.failedRows = map[string]failedReaders{}
	}
	if delete(root.failedRows, t.row.key); failed {
		root.failedRows[t.row.key] = slices.Clone(readers)
	}
	for _, column := range t.row.table.Array.Columns {
		if e.watches(column) {
			e.postFlipped(place{column, r}, t.now)
		}
	}
}
