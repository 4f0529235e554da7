package values

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/protocols"
)

// Freshness notes how an execution's exchanges have ended, which makes their values stale or fresh.
type Freshness struct{ writer Writer }

// Freshness returns the Freshness for the Writer's execution.
func (w Writer) Freshness() Freshness { return Freshness{w} }

// MarkFailed makes an exchange's values stale. answered says that a reply was stored all the same.
func (s *Store) MarkFailed(x *protocols.Exchange, answered bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	root := s.origins.root(x)
	s.origins.setFailed(root, true)
	s.claimUnread(x)
	s.adoptReadings(x)
	s.origins.setUnanswered(root, !answered)
}

// RowFailed makes the values stale that an exchange reads for the current row.
func (f Freshness) RowFailed(x *protocols.Exchange) {
	s := f.writer.store
	s.mu.Lock()
	defer s.mu.Unlock()
	f.markRow(s.origins.root(x), true, nil)
}

// Succeeded makes some exchanges' values fresh, in one step. After a reply for one row, the values that the failed
// readers fill stay stale. A forEach loop confirms the other rows only once it is complete.
func (f Freshness) Succeeded(exchanges []*protocols.Exchange, logicFailed bool, failedReaders []Origin) {
	s := f.writer.store
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range exchanges {
		root := s.origins.root(x)
		s.origins.at(root).readAt = s.origins.times[x.Number].latest
		if f.writer.Walk.PerRow() {
			f.markRow(root, logicFailed, failedReaders)
		}
		if x.Operation.ForEach == nil {
			s.origins.setFailed(root, false)
		}
	}
}

// OriginOf returns the origin of an exchange's reply.
func (f Freshness) OriginOf(x *protocols.Exchange) Origin {
	s := f.writer.store
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.origins.root(x)
}

// Exchange returns the exchange whose reply the running logic reads, or nil.
func (f Freshness) Exchange() *protocols.Exchange {
	if f.writer.Origin == 0 {
		return nil
	}
	s := f.writer.store
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.origins.rootOf(f.writer.Origin).exchange
}

// markRow notes whether the current row's request, or the logic on its reply, has failed.
func (f Freshness) markRow(id Origin, failed bool, readers []Origin) {
	w, s := f.writer, f.writer.store
	root, tb := s.origins.at(id), s.table(w.Row.Table)
	r := tb.byKey[w.Row.Key]
	if r == nil { // it has gone meanwhile
		return
	}
	if failed {
		r.counters = nil
	}
	before, hadFailed := root.failedRows[r.key]
	f.noteRowTimes(root, failed, hadFailed, !failed || len(readers) > 0)
	if hadFailed == failed && (!failed || slices.Equal(before, readers)) {
		return
	}
	tb.version++
	w.Walk.flipped = true
	if root.failedRows == nil {
		root.failedRows = map[string][]Origin{}
	}
	if failed {
		root.failedRows[r.key] = slices.Clone(readers)
	} else {
		delete(root.failedRows, r.key)
	}
	for _, column := range w.Row.Table.Array.Columns {
		if s.watches(column) {
			s.notifier().postIfFlipped(location{column, r}, w.Now)
		}
	}
}

func (f Freshness) noteRowTimes(root *originNode, failed, hadFailed, answered bool) {
	w := f.writer
	replies := &w.store.origins.times[root.exchange.Number]
	times := replies.rows[w.Row.Key]
	switch {
	case !failed:
		times = rowTimes{wholeAt: replies.latest}
	case times.skipped, !hadFailed && !root.failed && replies.overdueBefore == 0:
		times.failedAt, times.skipped = w.Now.UnixNano(), false
	}
	if answered {
		times.readAt, times.skipped = replies.latest, failed && replies.excused
	}
	if replies.rows == nil {
		replies.rows = map[string]rowTimes{}
	}
	replies.rows[strings.Clone(w.Row.Key)] = times
}

// ExchangeState is what the values say of one exchange.
type ExchangeState struct {
	Failed        bool
	Unanswered    bool      // its last run stored no reply
	Excused       bool      // the protocol tolerates its last reply
	HasValues     bool      // some reader of its replies has written a value
	LogicFailed   bool      // some reader has failed
	HasFailedRows bool      // also those that have gone, or of which no reading is expected
	RowsFailedAt  time.Time // when the row that has failed for longest began to; zero if none counts
}

// ExchangeState returns an exchange's state. The failures of the QActions in except do not count.
func (s *Store) ExchangeState(x *protocols.Exchange, except []*protocols.QAction) ExchangeState {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := s.origins.root(x)
	root, times := s.origins.at(id), &s.origins.times[x.Number]
	state := ExchangeState{
		Failed: root.failed, Unanswered: root.unanswered, Excused: times.excused, HasValues: root.hasValues,
		LogicFailed: s.origins.hasFailedLogic(id, except), HasFailedRows: len(root.failedRows) > 0,
	}
	table := cmp.Or(x.Operation.ForEach, s.config.Plan.Operation(x.Operation).RowsOf)
	for key := range root.failedRows {
		row := times.rows[key]
		if at := time.Unix(0, row.failedAt); s.table(table).byKey[key] != nil && !row.skipped &&
			(state.RowsFailedAt.IsZero() || at.Before(state.RowsFailedAt)) {
			state.RowsFailedAt = at
		}
	}
	return state
}

// MarkOverdue makes the values stale that an exchange has last read before a time. It reports whether there may be new
// ones: rows fall behind one by one.
func (s *Store) MarkOverdue(x *protocols.Exchange, before time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	times := &s.origins.times[x.Number]
	if times.overdueBefore != 0 && len(times.rows) == 0 {
		return false
	}
	times.overdueBefore = before.UnixNano()
	s.claimUnread(x)
	s.adoptReadings(x)
	return true
}

// ClearOverdue ends what MarkOverdue began.
func (s *Store) ClearOverdue(x *protocols.Exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.origins.times[x.Number].overdueBefore, s.origins.flipped = 0, true
}
