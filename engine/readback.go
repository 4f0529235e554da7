package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/internal/values"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols/value"
)

// readBacks are the writes that a device has answered, and has yet to report. The element's mutex guards them.
type readBacks struct {
	e       *Element
	awaited map[*write]*readBack
	copies  map[values.Address]setterCopy // the latest to each read parameter
}

type readBack struct {
	overdue *time.Timer
	differs bool // the tracker has heard that the device still reports another value
}

// setterCopy is a value that a setter wrote, which therefore says nothing about the device.
type setterCopy struct {
	seq     stream.Seq
	differs bool // from what the device last reported
}

// noteCopy is called before a setter writes v over old, as part of the event seq.
func (r *readBacks) noteCopy(a values.Address, old values.State, v value.Value, seq stream.Seq) {
	if r.copies == nil {
		r.copies = map[values.Address]setterCopy{}
	}
	last := r.copies[a]
	r.copies[a] = setterCopy{seq, old.Value != v || last.differs && last.seq == old.Seq}
}

func (r *readBacks) await(w *write) {
	if r.awaited == nil {
		r.awaited = map[*write]*readBack{}
	}
	e := r.e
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

// checkReadBacks confirms the writes whose values have been read by now, after some work. Both o and by may be nil.
// In a burst of sets it waits for a poll or the last set: a look at all after each would take quadratic time.
func (o *openWrites) checkReadBacks(by *initiator) {
	const burst = 100
	if o == nil || by != nil && len(o.working) > 0 && len(o.readBacks.awaited) > burst {
		return
	}
	for w := range o.readBacks.awaited {
		o.readBacks.confirm(w)
	}
	if o.count() == 0 && o.readBacks.forgetOverwrittenCopies() {
		o.run.writes = nil // an element that is not being set has no cost for each poll
	}
}

// forgetOverwrittenCopies reports whether none is left.
func (r *readBacks) forgetOverwrittenCopies() bool {
	for a, c := range r.copies {
		if state, found := r.e.values.Inspect(a); found && c.differs && state.Seq == c.seq {
			return false
		}
		delete(r.copies, a)
	}
	return true
}

// confirm reports whether the device has reported the write's value, which ends the write.
func (r *readBacks) confirm(w *write) bool {
	reported, read := r.reread(w)
	switch b := r.awaited[w]; {
	case !read:
	case sameValue(reported, w.value):
		r.end(w, Outcome{Status: WriteConfirmed, Detail: "Read back as " + r.display(w, reported), Final: true})
		return true
	case !b.differs:
		b.differs = true
		w.report(Outcome{Status: WriteSent, Detail: "The device still reports " + r.display(w, reported)})
	}
	return false
}

func (r *readBacks) giveUp(w *write) {
	detail := w.answered() + "; nothing read it back"
	if reported, read := r.reread(w); read {
		detail = "The device reports " + r.display(w, reported)
	}
	r.end(w, Outcome{Status: WriteUnconfirmed, Cause: CauseReadBack, Detail: detail, Final: true})
}

func (r *readBacks) end(w *write, o Outcome) {
	r.awaited[w].overdue.Stop()
	delete(r.awaited, w)
	w.report(o)
}

// reread returns the value of the write's read twin, and whether the device has reported that since the request.
func (r *readBacks) reread(w *write) (v value.Value, read bool) {
	a := values.AddressOf(w.target.Param.Twin, w.target.Key)
	state, found := r.e.values.Inspect(a)
	if !found || !state.FromDevice || state.Stale {
		return v, false
	}
	polled := state.ReadAt.After(w.sentAt) // an identical reply need not write the value again
	if c, copied := r.copies[a]; copied && c.seq == state.Seq {
		return state.Value, polled && !c.differs
	}
	return state.Value, polled || state.Seq >= w.response
}

func (r *readBacks) display(w *write, v value.Value) string {
	const longest = 200
	twin := w.target.Param.Twin
	return value.Shorten(twin.Format(r.e.values.Masked(twin, v)), longest)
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
