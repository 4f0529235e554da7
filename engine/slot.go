package engine

import (
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// slot holds one scalar or cell. The element's mutex guards it.
type slot struct {
	value     value.Value
	changedAt int64      // Unix nanoseconds; 0 if never
	seq       stream.Seq // the event that last wrote it
	origin    originID
	flags     slotFlags
}

type slotFlags uint8

const (
	cleared   slotFlags = 1 << iota // logic sees empty; users still see the value
	hidden                          // users see empty; logic still sees the value
	rerun                           // the next write raises an event even if the value is the same
	warned                          // text that is no number has been logged
	toldStale                       // the observer believes it is stale
	onDisk                          // the keeper has it
	assumed                         // it holds the default of something that a device has yet to report
)

func (s *slot) has(flag slotFlags) bool { return s.flags&flag != 0 }

func (s *slot) set(flag slotFlags, on bool) {
	if s.flags &^= flag; on {
		s.flags |= flag
	}
}

// takeRerun returns the flag rerun, and turns it off.
func (s *slot) takeRerun() bool {
	was := s.has(rerun)
	s.flags &^= rerun
	return was
}

// current returns the value that logic sees.
func (s *slot) current() value.Value {
	if s.has(cleared) {
		return value.Value{}
	}
	return s.value
}

// shown returns the value that users see.
func (s *slot) shown() value.Value {
	if s.has(hidden) {
		return value.Value{}
	}
	return s.value
}

// write stores a converted value, and reports whether logic will see another value than before.
// Text is copied unless the caller owns all of it. The mutex is held.
func (t *turn) write(at place, s *slot, v value.Value, owned bool) bool {
	e, p, plan := t.e, at.param, t.e.program.param(at.param)
	if at.row.noNumbers != nil || p.Numeric && v.Kind() == value.KindText {
		v = e.noteNoNumber(at, v)
	}
	same := s.value == v
	s.seq = t.seq
	if t.cause != nil && (plan.requested || t.cause.param == p) {
		t.remember(at, v)
	}
	if s.origin != t.origin && p.Type != protocols.Write {
		t.moveOrigin(at, s, same)
	}
	if plan.saved {
		t.save(at, s, same && !s.has(cleared))
	}
	if same && !s.has(cleared|hidden|assumed) {
		return false
	}

	differs, visible := s.current() != v, s.shown() != v || s.has(assumed)
	s.flags &^= cleared | hidden | assumed
	if !same {
		if growth := v.Size() - s.value.Size(); growth != 0 {
			e.grow(p, growth)
		}
		e.replaceSecret(p, s.value, v)
		if s.value = v; !owned && v.Kind() == value.KindText {
			s.value = v.Clone()
		}
		if plan.credential && !t.loggingIn {
			t.noteNewCredentials()
		}
	}
	if visible {
		t.announce(at, s)
	}
	return differs
}

// writeScalar is write for a scalar, or for a column's write twin. The mutex is held.
func (t *turn) writeScalar(p *protocols.Param, v value.Value, owned bool) error {
	at := place{p, &t.e.scalars}
	err := t.e.admitValue(at, v)
	if err == nil {
		t.write(at, at.slot(), v, owned)
	}
	return err
}

// replaceSecret tells the stream of a secret parameter's or cell's new value, so that its copies are masked.
func (e *Element) replaceSecret(p *protocols.Param, old, current value.Value) {
	if p.Secret || p.SecretKey {
		e.journal.ReplaceSecret(old.String(), current.String())
	}
}

// announce tells the stream and the observer that users see another value. The mutex is held.
func (t *turn) announce(at place, s *slot) {
	s.changedAt = t.now.UnixNano()
	if t.changes.wantsMore() {
		t.changes.list = append(t.changes.list, stream.Change{Param: at.param, Key: at.row.key, Value: s.shown()})
	}
	t.changes.count++
	if t.e.watches(at.param) {
		t.e.post(at, t.now)
	}
	for _, table := range t.e.program.param(at.param).names {
		t.postRenamed(table, at)
	}
}

// save passes a written value on to the keeper, unless the keeper has it already. The mutex is held.
func (t *turn) save(at place, s *slot, same bool) {
	t.saves = true
	if same && s.has(onDisk) {
		return
	}
	s.flags |= onDisk
	if at.param.IsColumn() {
		at.param = at.param.Table
	}
	t.e.markUnsaved(at)
}

// Value returns p's value as logic sees it: for a column, the cell in the current row.
func (t *turn) Value(p *protocols.Param) value.Value {
	switch p.Type {
	case protocols.Username:
		return optionalText(t.identity.username)
	case protocols.Password:
		return optionalText(t.identity.password)
	}
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	if at, found := t.locate(p); found {
		return at.slot().current()
	}
	return value.Value{}
}

// locate finds p's value. A column has one only in the current row. The mutex is held.
func (t *turn) locate(p *protocols.Param) (place, bool) {
	if !p.IsColumn() {
		return place{p, &t.e.scalars}, true
	}
	if t.row.table != p.Table {
		return place{}, false
	}
	r := t.e.table(p.Table).byKey[t.row.key]
	return place{p, r}, r != nil
}

func optionalText(s string) value.Value {
	if s == "" {
		return value.Value{}
	}
	return value.Text(s)
}

// convert gives v the type of p. Here and in interpret, text that is no number becomes empty only when it is written.
func (t *turn) convert(p *protocols.Param, v value.Value) value.Value {
	converted, ok := p.Convert(v)
	if !ok {
		return t.unreadable(p, v)
	}
	return converted
}

// interpret applies p's exceptions, type and Sequence to a value from the device.
func (t *turn) interpret(p *protocols.Param, v value.Value, operands protocols.Values) value.Value {
	interpreted, _, ok := t.life.interpreters.of(p).Interpret(v, operands)
	if !ok {
		return t.unreadable(p, v)
	}
	return interpreted
}

// quote shows a value in a message: masked before it is cut, so that no half of a secret remains.
func (t *turn) quote(p *protocols.Param, v value.Value) string { return t.e.quote(p, v) }

func (e *Element) quote(p *protocols.Param, v value.Value) string {
	const longest = 80
	if p.Secret {
		return "a secret"
	}
	return `"` + value.Shorten(e.masked(p, v).String(), longest) + `"`
}
