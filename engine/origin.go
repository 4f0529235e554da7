package engine

import (
	"slices"
	"time"

	"github.com/pollux-engine/pollux/protocols"
)

// originID names an origin of one element. 0 is none: the value did not come from the device.
type originID uint32

// origin is where values come from. Origins form trees: a root is one exchange of a session, and below it
// come the Extracts and QActions that read its reply, and those that read their results in turn.
// A value is stale while its origin, or one above it, has failed.
type origin struct {
	parent, child, sibling originID
	reader                 reader
	param                  *protocols.Param // whose change event runs the reader
	failed                 bool
	hasValues              bool   // a reader here or below has written a value
	failedIn               uint32 // of a failed reader: the number of the last reply on which it failed
	readAt                 int64  // of a root, its last success; of a failed reader, the last success before that

	// Of a root:
	session    *protocols.Operation
	exchange   int32  // its number
	silent     bool   // the last run stored no reply, so that the reply's own parameters are old too
	failures   uint32 // so far; a rate does not reach across one
	failedRows map[string]failedReaders
}

// failedReaders are the readers that have failed on the reply for one row. With none, the request itself has.
type failedReaders []originID

// affect reports whether a row's failure makes a value from id stale.
func (o *origins) affect(failed failedReaders, id originID) bool {
	for ; id != 0; id = o.at(id).parent {
		if slices.Contains(failed, id) {
			return true
		}
	}
	return len(failed) == 0
}

// reader tells apart the logic that reads one parameter: a QAction's index, or one of the values below.
type reader int32

const (
	byAction reader = -1 - iota
	awaiting        // the value was restored, or has never been read
	byJSON
	byXPath
	byRegex
	byCSV
	byHTML
	byMetric
	byTable // and downwards, by the table's index
)

// origins are an element's origins. Its mutex guards them.
type origins struct {
	all     []origin     // by originID - 1
	roots   []originID   // by exchange
	times   []replyTimes // by exchange
	flipped bool         // some value may have become stale, or fresh

	derivations map[*protocols.Param]*derivation          // of the results of aggregate actions
	aggregated  map[*protocols.Aggregation]aggregateState // as each one's last run left it
}

func (o *origins) at(id originID) *origin { return &o.all[id-1] }

func (o *origins) add(made origin) originID {
	o.all = append(o.all, made)
	return originID(len(o.all))
}

func (o *origins) rootOf(id originID) *origin {
	at := o.at(id)
	for at.parent != 0 {
		at = o.at(at.parent)
	}
	return at
}

func (o *origins) timesOf(id originID) *replyTimes { return &o.times[o.rootOf(id).exchange] }

func (o *origins) sessionOf(id originID) *protocols.Operation { return o.rootOf(id).session }

// readsReply reports whether id is logic that a part of root's reply has set off, and that has not failed.
func (o *origins) readsReply(id, root originID, part *protocols.Param) bool {
	for ; id != 0 && !o.at(id).failed; id = o.at(id).parent {
		if o.at(id).parent == root {
			return o.at(id).param == part
		}
	}
	return false
}

// isBelow reports whether id is logic that a part of root's reply has set off.
func (o *origins) isBelow(id, root originID, part *protocols.Param) bool {
	for ; id != 0; id = o.at(id).parent {
		if o.at(id).parent == root {
			return o.at(id).param == part
		}
	}
	return false
}

// below returns the origin of a reader that runs under parent.
func (o *origins) below(parent originID, param *protocols.Param, by reader) originID {
	if parent == 0 {
		return 0
	}
	is := func(id originID) bool { return o.at(id).reader == by && o.at(id).param == param }
	for id := o.at(parent).child; id != 0; id = o.at(id).sibling {
		if is(id) {
			return id
		}
	}
	for id := parent; o.at(id).parent != 0; id = o.at(id).parent {
		if is(id) {
			return id // recursive logic must not grow the tree
		}
	}
	id := o.add(origin{parent: parent, sibling: o.at(parent).child, reader: by, param: param})
	o.at(parent).child = id
	return id
}

func (o *origins) setFailed(id originID, failed bool) {
	if at := o.at(id); at.failed != failed {
		at.failed, at.readAt, o.flipped = failed, o.rootOf(id).readAt, true
	}
	if failed {
		o.rootOf(id).failures++
	}
}

// noteValue notes that the reader id has written a value.
func (o *origins) noteValue(id originID) {
	if id == 0 || o.at(id).parent == 0 {
		return
	}
	for ; id != 0 && !o.at(id).hasValues; id = o.at(id).parent {
		o.at(id).hasValues = true
	}
}

// hasFailedLogic reports whether a reader below id has failed. One that has never written a value counts only
// while it goes on failing: it may have been for a reply that does not come again.
// isOff, if given, names the readers to leave out, with all below them.
func (o *origins) hasFailedLogic(id originID, isOff func(reader) bool) bool {
	for child := o.at(id).child; child != 0; child = o.at(child).sibling {
		at := o.at(child)
		if isOff != nil && isOff(at.reader) {
			continue
		}
		if at.failed && (at.hasValues || o.timesOf(id).count-at.failedIn <= 1) || o.hasFailedLogic(child, isOff) {
			return true
		}
	}
	return false
}

// The methods below are called with the mutex held.

// root returns the origin of one exchange's reply.
func (e *Element) root(s *protocols.Operation, x *protocols.Exchange) originID {
	number := e.program.exchangeNumber(s, x)
	id := &e.origins.roots[number]
	if *id == 0 {
		*id = e.origins.add(origin{session: s, exchange: int32(number)})
	}
	return *id
}

// restoredOrigin returns an origin that is stale until the session with this id has succeeded.
func (e *Element) restoredOrigin(session int) originID {
	for _, s := range e.protocol.Operations {
		if s.ID == session && len(s.Exchanges) > 0 {
			root := e.root(s, s.Exchanges[0])
			e.origins.setFailed(root, true)
			e.origins.at(root).hasValues = true
			return e.origins.below(root, nil, awaiting)
		}
	}
	return 0
}

// staleSource reports whether the values from a source may no longer be what the device says.
func (e *Element) staleSource(s source) bool {
	o := e.origins.at(s.origin)
	switch {
	case e.life == nil:
		return true
	case o.parent == 0:
		return o.silent || e.origins.times[o.exchange].isOverdue(s.row)
	case o.reader == awaiting && e.origins.hasFailedLogic(o.parent, nil):
		return true
	}
	for ; o.parent != 0; o = e.origins.at(o.parent) {
		if o.failed {
			return true
		}
	}
	return o.failed || e.origins.rowFailed(o, s) || e.origins.times[o.exchange].isOverdue(s.row)
}

// rowKey returns the row for which this root would have asked for a value, or "" for a scalar.
func (o *origin) rowKey(at place) string {
	if at.row.owner == o.session {
		return at.row.parent
	}
	return at.row.key
}

// rowFailed reports whether a root's last request for the row behind a cell has failed, or the logic that fills the cell.
func (o *origins) rowFailed(root *origin, s source) bool {
	readers, failed := root.failedRows[s.row]
	return failed && o.affect(readers, s.origin)
}

// readAt returns when the reply came that a value was last read from or, if it is not the device's, when it changed.
func (e *Element) readAt(at place) time.Time {
	s := at.slot()
	if s.origin == 0 {
		return fromNanos(s.changedAt)
	}
	o, root, times := e.origins.at(s.origin), e.origins.rootOf(s.origin), e.origins.timesOf(s.origin)
	switch row, perRow := times.rows[root.rowKey(at)]; {
	case o.reader == awaiting:
		return time.Time{}
	case o == root && root.failed: // part of a reply that was a failure
		return fromNanos(max(s.changedAt, root.readAt))
	case perRow && e.origins.rowFailed(root, source{s.origin, root.rowKey(at)}):
		return fromNanos(row.wholeAt)
	case perRow:
		return fromNanos(row.readAt)
	case s.changedAt >= times.latest: // the rest of that reply's logic may still be running, or have failed
		return fromNanos(times.latest)
	}
	for !o.failed && o.parent != 0 {
		o = e.origins.at(o.parent)
	}
	return fromNanos(o.readAt)
}

func fromNanos(nanos int64) time.Time {
	if nanos == 0 {
		return time.Time{}
	}
	return time.Unix(0, nanos)
}

// moveOrigin notes that a value is being written by something else than last time. An equal value passes to
// a poll, which will go on vouching for it, but not to a set's read-back, which may never run again.
func (t *turn) moveOrigin(at place, s *slot, same bool) {
	vouched := same && s.origin != 0 && !t.e.stale(at)
	if same && t.origin == 0 || vouched && t.cause != nil {
		return
	}
	if !vouched {
		t.overwrite(s.origin)
	}
	s.origin = t.origin
	t.e.origins.noteValue(t.origin)
	if same && s.has(toldStale) {
		t.e.postFlipped(at, t.now)
	}
}

// overwrite notes that a value from id is being replaced. If that is not its own session's doing,
// the logic behind it runs on the next reply even if that is identical, to put the device's value back.
func (t *turn) overwrite(id originID) {
	o := &t.e.origins
	if id != 0 && (t.origin == 0 || o.sessionOf(t.origin) != o.sessionOf(id)) {
		t.e.runAgain(id)
	}
}

func (e *Element) runAgain(id originID) {
	for ; id != 0; id = e.origins.at(id).parent {
		if p := e.origins.at(id).param; p != nil {
			e.scalars.cells[p.Index].flags |= rerun
		}
	}
}

// conclude notes how the reader behind the current origin has done.
func (t *turn) conclude(ok bool) {
	if t.origin == 0 {
		return
	}
	all := &t.e.origins
	o, times := all.at(t.origin), all.timesOf(t.origin)
	switch {
	case ok && o.failed && o.failedIn == times.count && t.row.table != nil:
		t.e.runAgain(t.origin) // one row's success does not make up for another's failure on the same reply
	case ok:
		all.setFailed(t.origin, false)
	case t.walk.perRow():
		t.e.runAgain(t.origin)
		t.failedReaders = append(t.failedReaders, t.origin) // the session marks the row
	default:
		t.e.runAgain(t.origin)
		first := !o.failed
		all.setFailed(t.origin, true)
		if o.failedIn = times.count; first && !t.replying && o.readAt == times.latest {
			o.readAt = times.previous // logic after the session has failed on the reply that this has counted
		}
		t.e.claimUnread(all.roots[all.rootOf(t.origin).exchange])
	}
}
