package values

import (
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// EnterScript makes a QAction the origin of what is written next.
func (w Writer) EnterScript(q *protocols.QAction) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.Origin = w.store.origins.below(w.Origin, w.Trigger, readerID(q.Index))
}

// EnterCopy sets the origin for an action that copies source, which may be nil. The result is as stale as the reply
// that is being read or, outside a reply, as the source.
func (w Writer) EnterCopy(source *protocols.Param) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if w.Origin != 0 {
		w.Origin = w.store.origins.below(w.Origin, w.Trigger, byAction)
	} else if source != nil {
		w.adoptOrigin(source)
	}
}

// AdoptOrigin makes what is written next as stale as p.
func (w Writer) AdoptOrigin(p *protocols.Param) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.adoptOrigin(p)
}

func (w Writer) adoptOrigin(p *protocols.Param) {
	if at, found := w.locate(p); found {
		w.Origin = at.cell().origin
	}
}

// EnterSetter prepares a setter's copy of v to the read twin. The twin keeps its origin, since the value is the device's
// to confirm, and the next reply puts the device's value back even if it is identical to the last.
func (w Writer) EnterSetter(twin *protocols.Param, v value.Value) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if at, found := w.locate(twin); found {
		w.Origin = at.cell().origin
		if at.cell().value != v {
			w.store.runAgain(w.Origin)
		}
	}
}

// Conclude notes whether the Extract or QAction behind the current origin has succeeded.
func (w Writer) Conclude(ok bool) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.conclude(ok)
}

func (w Writer) conclude(ok bool) {
	if w.Origin == 0 {
		return
	}
	s, all := w.store, &w.store.origins
	o, times := all.at(w.Origin), all.timesOf(w.Origin)
	switch {
	case ok && o.failed && o.failedIn == times.count && w.Row.Table != nil:
		s.runAgain(w.Origin) // one row's success does not make up for another's failure on the same reply
	case ok:
		all.setFailed(w.Origin, false)
	case w.Walk.PerRow():
		s.runAgain(w.Origin)
		w.FailedReaders = append(w.FailedReaders, w.Origin) // the row is marked when the operation ends
	default:
		s.runAgain(w.Origin)
		first := !o.failed
		all.setFailed(w.Origin, true)
		o.failedIn = times.count
		if first && !w.Replying && o.readAt == times.latest {
			o.readAt = times.previous // logic after the operation has failed on the reply that readAt has counted
		}
		s.claimUnread(all.rootOf(w.Origin).exchange)
	}
}

// moveOrigin notes that a value is being written by something else than last time. An equal value passes to
// a poll, which will go on confirming it, but not to a set's read-back, which may never run again.
func (w Writer) moveOrigin(at location, c *cell, same bool) {
	confirmed := same && c.origin != 0 && !w.store.isStale(at)
	if same && w.Origin == 0 || confirmed && w.InputLog != nil {
		return
	}
	if !confirmed {
		w.overwrite(c.origin)
	}
	c.origin = w.Origin
	w.store.origins.noteValue(w.Origin)
	if same && c.has(reportedStale) {
		w.store.notifier().postIfFlipped(at, w.Now)
	}
}

// overwrite notes that a value from id is being replaced. If its own operation does not do that, the logic behind
// it runs on the next reply even if that is identical, to put the device's value back.
func (w Writer) overwrite(id Origin) {
	all := &w.store.origins
	if id != 0 && (w.Origin == 0 || all.operationOf(w.Origin) != all.operationOf(id)) {
		w.store.runAgain(id)
	}
}

// runAgain makes the next reply run the logic that leads to id.
func (s *Store) runAgain(id Origin) {
	for ; id != 0; id = s.origins.at(id).parent {
		if p := s.origins.at(id).param; p != nil {
			s.scalars.cells[p.Index].flags |= rerun
		}
	}
}
