package values

import (
	"slices"

	"github.com/pollux-engine/pollux/protocols"
)

// Loop is one run of a forEach operation over its table.
type Loop struct {
	writer    Writer
	operation *protocols.Operation
	exchanges []*protocols.Exchange
}

// BeginLoop starts a loop that sends some of an operation's exchanges for each of the keys that it returns.
func (w Writer) BeginLoop(op *protocols.Operation, exchanges []*protocols.Exchange) (Loop, []string) {
	s := w.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.origins.loops++
	w.Walk.loop = s.origins.loops
	rows := s.table(op.ForEach).ordered()
	keys := make([]string, len(rows))
	for i, r := range rows {
		keys[i] = r.key
	}
	return Loop{w, op, exchanges}, keys
}

// Skips reports whether there is nothing to ask for the current row: it has gone, or the cell that says what to ask for is
// empty, as when a device links only to what it has. No reading is then expected of the row.
func (l Loop) Skips() bool {
	s, current := l.writer.store, l.writer.Row
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.table(current.Table).byKey[current.Key]; r != nil && len(l.exchanges) > 0 {
		p := l.exchanges[0].Target
		if p == nil || !p.IsColumn() || p.Table != current.Table || r.cells[p.Column].current().String() != "" {
			return false
		}
	}
	for _, x := range l.exchanges {
		rows := s.origins.times[x.Number].rows
		if times, known := rows[current.Key]; known {
			times.skipped = true
			rows[current.Key] = times
		}
	}
	return true
}

// End makes the values of a complete loop fresh. From the tables that are filled row by row, it removes the rows that
// the loop no longer found.
func (l Loop) End(complete bool) (changes []TableChange) {
	s := l.writer.store
	s.mu.Lock()
	defer s.mu.Unlock()
	failed := l.endExchanges(complete)
	for _, p := range s.config.Plan.Tables {
		if p.Extract == nil || !p.Extract.PerRow {
			continue
		}
		change := TableChange{Table: p}
		rw := l.writer.rowsOf(&change)
		l.removeUnlisted(rw, func(r *row) bool {
			affected := func(readers []Origin) bool { return s.origins.affects(readers, r.cells[p.Array.Key].origin) }
			return complete && !slices.ContainsFunc(failed[r.parent], affected)
		})
		fills := func(x *protocols.Exchange) bool { return x.Content == p.Extract.From }
		if complete && len(failed) == 0 && slices.ContainsFunc(l.exchanges, fills) {
			rw.noteFilled()
		}
		changes = append(changes, change)
	}
	s.origins.flipped = s.origins.flipped || l.writer.Walk.flipped
	return changes
}

// endExchanges returns, for each row that has failed, the failed readers of each exchange.
func (l Loop) endExchanges(complete bool) map[string][][]Origin {
	s, failed := l.writer.store, map[string][][]Origin{}
	for _, x := range l.exchanges {
		root := s.origins.root(x)
		if complete {
			s.origins.setFailed(root, false)
		}
		for key := range s.origins.times[x.Number].rows {
			if s.table(l.operation.ForEach).byKey[key] == nil {
				s.origins.forgetRow(l.operation, key)
			}
		}
		for key, readers := range s.origins.at(root).failedRows {
			failed[key] = append(failed[key], readers)
		}
	}
	return failed
}

// removeUnlisted removes the rows that this loop has not listed. If it has failed for their parent, they stay and are
// stale. They go even then if the parent is gone, or if only failing loops have ever listed them and this one has listed others.
func (l Loop) removeUnlisted(rw *rowWriter, succeeded func(*row) bool) {
	number, parents := l.writer.Walk.loop, l.writer.store.table(l.operation.ForEach).byKey
	rows, listed := rw.table.ordered(), map[string]bool{}
	for _, r := range rows {
		if r.owner != l.operation || r.loop != number {
			continue
		}
		if succeeded(r) {
			r.provisional = false
		} else {
			listed[r.parent] = true
		}
	}
	for _, r := range rows {
		if r.owner == l.operation && r.loop != number && (succeeded(r) || parents[r.parent] == nil || r.provisional && listed[r.parent]) {
			rw.remove(r)
		}
	}
}
