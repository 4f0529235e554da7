package engine

import (
	"slices"

	"github.com/pollux-engine/pollux/protocols"
)

// endLoop removes, from tables that are filled per row, the rows that a forEach loop no longer found.
func (t *turn) endLoop(s *protocols.Operation, exchanges []*protocols.Exchange, complete bool) {
	e, failed := t.e, map[string][]failedReaders{}
	var changes []tableChange
	e.locked(func() {
		for _, x := range exchanges {
			id := e.root(s, x)
			root := e.origins.at(id)
			if complete {
				e.origins.setFailed(id, false)
				t.life.clock.ended(int(root.exchange), t.now)
			}
			for key := range e.origins.times[root.exchange].rows {
				if e.table(s.ForEach).byKey[key] == nil {
					t.life.forgetRow(s, key)
				}
			}
			for key, readers := range root.failedRows {
				failed[key] = append(failed[key], readers)
			}
		}
		for _, p := range e.program.tables {
			if p.Extract == nil || !p.Extract.PerRow {
				continue
			}
			changes = append(changes, t.removeUnlisted(p, func(r *row) bool {
				stale := func(readers failedReaders) bool { return e.origins.affect(readers, r.cells[p.Array.Key].origin) }
				return complete && !slices.ContainsFunc(failed[r.parent], stale)
			}))
			fills := func(x *protocols.Exchange) bool { return x.Content == p.Extract.From }
			if complete && len(failed) == 0 && slices.ContainsFunc(exchanges, fills) {
				t.noteFilled(p)
			}
		}
		e.origins.flipped = e.origins.flipped || t.walk.flipped
	})
	for i := range changes {
		t.raiseTable(&changes[i])
	}
}

// The methods below are called with the mutex held.

// removeUnlisted removes the rows that this loop has not seen. Unless it has succeeded for their parent, they stay,
// stale; but not if the parent is gone, or if only failing loops have ever listed them and this one has listed others.
func (t *turn) removeUnlisted(table *protocols.Param, succeeded func(*row) bool) tableChange {
	s, change := t.walk.session, tableChange{table: table}
	rows, parents, listed := t.e.table(table).ordered(), t.e.table(s.ForEach).byKey, map[string]bool{}
	for _, r := range rows {
		if r.owner != s || r.walk != t.walk.number {
			continue
		}
		if succeeded(r) {
			r.provisional = false
		} else {
			listed[r.parent] = true
		}
	}
	for _, r := range rows {
		if r.owner == s && r.walk != t.walk.number && (succeeded(r) || parents[r.parent] == nil || r.provisional && listed[r.parent]) {
			t.removeRow(&change, r)
		}
	}
	return change
}

// forgetRow drops all that a session knows of its requests for a row that has gone.
func (l *life) forgetRow(s *protocols.Operation, key string) {
	origins := &l.e.origins
	delete(l.refused, question{s, key})
	for i := range s.Exchanges {
		number := l.e.program.sessions[s.Index].firstExchange + i
		delete(origins.times[number].rows, key)
		if id := origins.roots[number]; id != 0 {
			delete(origins.at(id).failedRows, key)
		}
	}
}
