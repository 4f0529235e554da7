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
	readAt                 int64 // of a root, its last success; of a failed reader, the last success before that

	// Of a root:
	session    *protocols.Session
	silent     bool   // the last run stored no reply, so that the reply's own parameters are old too
	failures   uint32 // so far; a rate does not reach across one
	failedRows map[string]struct{}
}

// reader tells apart the logic that reads one parameter: a QAction's index, or one of the values below.
type reader int32

const (
	byAction reader = -1 - iota
	byRestore
	byJSON
	byXPath
	byRegex
	byCSV
	byTable // and downwards, by the table's index
)

// origins are an element's origins. Its mutex guards them.
type origins struct {
	all     []origin   // by originID - 1
	roots   []originID // by exchange
	flipped bool       // some value may have become stale, or fresh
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

func (o *origins) sessionOf(id originID) *protocols.Session { return o.rootOf(id).session }

// readsReply reports whether id is logic that a part of root's reply has set off, and that has not failed.
func (o *origins) readsReply(id, root originID, part *protocols.Param) bool {
	for ; id != 0 && !o.at(id).failed; id = o.at(id).parent {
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

// The methods below are called with the mutex held.

// root returns the origin of one exchange's reply.
func (e *Element) root(s *protocols.Session, x *protocols.Exchange) originID {
	id := &e.origins.roots[e.program.sessions[s.Index].firstExchange+slices.Index(s.Exchanges, x)]
	if *id == 0 {
		*id = e.origins.add(origin{session: s})
	}
	return *id
}

// restoredOrigin returns an origin that is stale until the session with this id has succeeded.
func (e *Element) restoredOrigin(session int) originID {
	for _, s := range e.protocol.Sessions {
		if s.ID == session && len(s.Exchanges) > 0 {
			root := e.root(s, s.Exchanges[0])
			e.origins.setFailed(root, true)
			return e.origins.below(root, nil, byRestore)
		}
	}
	return 0
}

// stale reports whether a value may no longer be what the device says.
func (e *Element) stale(at place) bool {
	id := at.slot().origin
	if id == 0 {
		return false
	}
	o := e.origins.at(id)
	if o.parent == 0 {
		return o.silent || e.life == nil
	}
	for ; o.parent != 0; o = e.origins.at(o.parent) {
		if o.failed {
			return true
		}
	}
	return o.failed || e.life == nil || o.rowFailed(at)
}

// rowFailed reports whether this root's last request for the row behind a cell has failed.
func (o *origin) rowFailed(at place) bool {
	if len(o.failedRows) == 0 || !at.param.IsColumn() {
		return false
	}
	key := at.row.key
	if at.row.owner == o.session {
		key = at.row.parent
	}
	_, failed := o.failedRows[key]
	return failed
}

// readAt returns when a value was last read from the device or, failing that, changed.
func (e *Element) readAt(at place) time.Time {
	s := at.slot()
	latest := s.changedAt
	if id := s.origin; id != 0 && !e.origins.rootOf(id).rowFailed(at) {
		o := e.origins.at(id)
		for !o.failed && o.parent != 0 {
			o = e.origins.at(o.parent)
		}
		latest = max(latest, o.readAt)
	}
	return fromNanos(latest)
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
	switch {
	case t.origin == 0:
	case ok:
		t.e.origins.setFailed(t.origin, false)
	case t.walk.perRow():
		t.e.runAgain(t.origin) // the session marks the row
	default:
		t.e.runAgain(t.origin)
		t.e.origins.setFailed(t.origin, true)
	}
}
