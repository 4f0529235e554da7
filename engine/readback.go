package engine

import (
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// readsBack reports whether a set on the write parameter w can be compared with what the device reports.
func (p *program) readsBack(w *protocols.Param) bool {
	return w.Twin != nil && !w.Secret && !w.Twin.Secret && w.Display.Control != "button" &&
		!slices.ContainsFunc(p.tables, func(t *protocols.Param) bool { return t.Array.OnAdd == w || t.Array.OnDelete == w })
}

// readBacks are the writes that a device has answered, and has yet to report. The element's mutex guards them.
type readBacks struct {
	awaited map[*write]*readBack
	copies  map[address]setterCopy // the latest to each read parameter
}

type readBack struct {
	overdue *time.Timer
	differs bool // the tracker has heard that the device still reports another value
}

// setterCopy is a value that a setter wrote, which therefore says nothing about the device.
type setterCopy struct {
	seq     stream.Seq
	differs bool // from the device's last word
}

// noteCopy is called before a setter writes v, as part of the event seq.
func (r *readBacks) noteCopy(at place, v value.Value, seq stream.Seq) {
	if r.copies == nil {
		r.copies = map[address]setterCopy{}
	}
	a, s := address{at.param, at.row.key}, at.slot()
	last := r.copies[a]
	r.copies[a] = setterCopy{seq, s.value != v || last.differs && last.seq == s.seq}
}

func (r *readBacks) await(w *write) {
	if r.awaited == nil {
		r.awaited = map[*write]*readBack{}
	}
	e := w.owner.life.e
	r.awaited[w] = &readBack{overdue: time.AfterFunc(ReadBackTime, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.contain(func() {
			if r.awaited[w] != nil && !r.confirm(w) {
				r.giveUp(w)
			}
		})
	})}
	if !r.confirm(w) && w.outcome.Busy {
		w.report(Outcome{Status: WriteSent, Detail: w.answered() + "; waiting for a read-back"})
	}
}

// checkReadBacks confirms the writes whose values have been read by now, after some work for c. Both o and c may be nil.
// In a burst of sets it waits for a poll or the last set: a look at all after each would take quadratic time.
func (o *openWrites) checkReadBacks(c *cause) {
	const burst = 100
	if o == nil || c != nil && len(o.working) > 0 && len(o.readBacks.awaited) > burst {
		return
	}
	for w := range o.readBacks.awaited {
		o.readBacks.confirm(w)
	}
	if o.count() == 0 {
		o.forgetOverwrittenCopies()
	}
}

// forgetOverwrittenCopies leaves an element that is not being set without any cost for each poll.
func (o *openWrites) forgetOverwrittenCopies() {
	e := o.life.e
	for a, c := range o.readBacks.copies {
		if at, found := e.placeOf(a); found && c.differs && at.slot().seq == c.seq {
			return
		}
		delete(o.readBacks.copies, a)
	}
	o.life.writes = nil
}

// confirm reports whether the device has reported the write's value, which ends the write.
func (r *readBacks) confirm(w *write) bool {
	at, read := r.reread(w)
	switch b := r.awaited[w]; {
	case !read:
	case sameValue(at.slot().value, w.value):
		r.end(w, Outcome{Status: WriteConfirmed, Detail: "Read back as " + w.display(at), Final: true})
		return true
	case !b.differs:
		b.differs = true
		w.report(Outcome{Status: WriteSent, Detail: "The device still reports " + w.display(at)})
	}
	return false
}

func (r *readBacks) giveUp(w *write) {
	detail := w.answered() + "; nothing read it back"
	if at, read := r.reread(w); read {
		detail = "The device reports " + w.display(at)
	}
	r.end(w, Outcome{Status: WriteUnconfirmed, Cause: CauseReadBack, Detail: detail, Final: true})
}

func (r *readBacks) end(w *write, o Outcome) {
	r.awaited[w].overdue.Stop()
	delete(r.awaited, w)
	w.report(o)
}

// reread finds the write's read twin, and reports whether that holds what the device has said since the request.
func (r *readBacks) reread(w *write) (at place, read bool) {
	e, a := w.owner.life.e, addressOf(w.target.param.Twin, w.target.key)
	at, found := e.placeOf(a)
	if !found || at.slot().origin == 0 || e.stale(at) {
		return at, false
	}
	seq := at.slot().seq
	polled := e.readAt(at).After(w.sentAt) // an identical reply need not write the value again
	if c, copied := r.copies[a]; copied && c.seq == seq {
		return at, polled && !c.differs
	}
	return at, polled || seq >= w.response
}

func (e *Element) placeOf(a address) (place, bool) {
	if !a.param.IsColumn() {
		return place{a.param, &e.scalars}, true
	}
	r := e.table(a.param.Table).byKey[a.key]
	return place{a.param, r}, r != nil
}

func (w *write) display(at place) string {
	const longest = 200
	return value.Shorten(at.param.Format(w.owner.life.e.masked(at.param, at.slot().value)), longest)
}

// sameValue compares two texts letter for letter, and anything else as numbers.
func sameValue(a, b value.Value) bool {
	if a == b || !a.IsNumber() && !b.IsNumber() {
		return a.String() == b.String()
	}
	x, _ := a.ToNumber()
	y, _ := b.ToNumber()
	return x.IsNumber() && y.IsNumber() && value.Compare(x, y) == 0
}
