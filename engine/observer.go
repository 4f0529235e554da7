package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Observer hears what happens to elements. Calls for one element come in order, under its mutex: they must not
// block, and may call only Name, Protocol, Stream and DisplayKeyOf on it. The slice is reused after the call.
type Observer interface {
	// Changed reports watched values. A secret is never watched.
	Changed(e *Element, changes []Change)
	StateChanged(e *Element, s State, seq stream.Seq)
	Failed(e *Element, f Failure)
	// Answered reports the first successful session after a start or after failures.
	Answered(e *Element)
}

// Change is a watched value that has changed, or whose staleness has. Text in it is not masked.
type Change struct {
	Param     *protocols.Param
	Key       string      // of a cell's row
	Value     value.Value // empty while a device's parameter still has its default
	Exception bool        // the value is one of the parameter's exceptions
	Stale     bool
	Removed   bool // the cell's row is gone
	Backdated bool // a script has said that it was measured at Time; it may equal the value before
	// Filled comes with a table as Param, once for each start, after its first complete fill.
	// A row that has not been reported since the start does not exist.
	Filled bool
	Time   time.Time
	Seq    stream.Seq // the event that wrote the value
}

// outbox holds what the observer and the keeper will hear when the current linked logic ends.
type outbox struct {
	changes []Change
	places  []place // of each change; staleness is judged only then, when the logic's outcome is known
	unsaved []place // scalars, and rows under their table
	text    int64   // the bytes of it in changes
}

// place is where a value is kept: a column and a row, or a scalar and the element's row of scalars.
type place struct {
	param *protocols.Param
	row   *row
}

func (p place) slot() *slot {
	if p.param.IsColumn() {
		return &p.row.cells[p.param.Column]
	}
	return &p.row.cells[p.param.Index]
}

// The methods below are called with the mutex held.

func (e *Element) watches(p *protocols.Param) bool { return e.watched != nil && e.watched[p.Index] }

func (e *Element) openOutbox() *outbox {
	if e.outbox == nil {
		e.outbox = e.engine.outboxes.Get().(*outbox)
	}
	return e.outbox
}

// post notes a watched value as it is now.
func (e *Element) post(at place, now time.Time) {
	box, s := e.openOutbox(), at.slot()
	box.places = append(box.places, at)
	v := s.shown()
	if s.has(assumed) {
		v = value.Value{}
	}
	box.text += v.Size()
	box.changes = append(box.changes, Change{
		Param: at.param, Key: at.row.key, Value: v, Exception: at.param.IsException(v),
		Removed: at.row.removed, Time: now, Seq: s.seq,
	})
}

func (e *Element) postFilled(table *protocols.Param, now time.Time) {
	box := e.openOutbox()
	box.places = append(box.places, place{})
	box.changes = append(box.changes, Change{Param: table, Filled: true, Time: now})
}

// postAll notes every watched value that is not empty.
func (e *Element) postAll() {
	now := time.Now()
	e.eachWatched(func(at place) {
		if at.param.IsColumn() || !at.slot().shown().IsEmpty() {
			e.post(at, now)
		}
	})
}

// postFlipped notes a watched value if it is no longer as stale as the observer believes.
func (e *Element) postFlipped(at place, now time.Time) {
	if e.stale(at) != at.slot().has(toldStale) {
		e.post(at, now)
	}
}

func (e *Element) eachWatched(visit func(place)) {
	for i, watched := range e.watched {
		switch p := e.protocol.Params[i]; {
		case !watched || p.Array != nil:
		case p.IsColumn():
			for _, r := range e.table(p.Table).ordered() {
				visit(place{p, r})
			}
		default:
			visit(place{p, &e.scalars})
		}
	}
}

// flush tells the observer and the keeper what has changed.
func (e *Element) flush() {
	e.version.Add(1)
	e.deliver()
	flipped := e.origins.flipped
	if flipped {
		e.origins.flipped = false
		e.deliverFlipped()
	}
	if l := e.life; l != nil && (flipped || l.staleness.changed) {
		l.reviewStaleness()
	}
}

// deliverFlipped tells the observer of the values that have become stale, or fresh.
func (e *Element) deliverFlipped() {
	e.flips++
	now := time.Now()
	e.eachWatched(func(at place) { e.postFlipped(at, now) })
	e.deliver()
}

// deliverIfLarge keeps logic that writes a value over and over from piling its changes up until it ends.
func (e *Element) deliverIfLarge() {
	const mostChanges, mostText = 1 << 17, 32 << 20
	if box := e.outbox; box != nil && (len(box.changes)+len(box.unsaved) > mostChanges || box.text > mostText) {
		e.deliver()
	}
}

func (e *Element) deliver() {
	box := e.outbox
	if box == nil {
		return
	}
	e.outbox = nil
	for i, at := range box.places {
		if at.row != nil && !box.changes[i].Removed {
			box.changes[i].Stale = e.stale(at)
			at.slot().set(toldStale, box.changes[i].Stale)
		}
	}
	if len(box.changes) > 0 {
		e.engine.options.Observer.Changed(e, box.changes)
	}
	e.keep(box.unsaved)
	clear(box.changes)
	clear(box.places)
	clear(box.unsaved)
	*box = outbox{changes: box.changes[:0], places: box.places[:0], unsaved: box.unsaved[:0]}
	e.engine.outboxes.Put(box)
}
