package engine

import (
	"cmp"
	"maps"
	"sync/atomic"

	"github.com/pollux-engine/pollux/engine/internal/values"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// convert gives v the type of p. Here and in interpret, text that is no number becomes empty only when it is written.
func (x *execution) convert(p *protocols.Param, v value.Value) value.Value {
	converted, ok := p.Convert(v)
	if !ok {
		return x.notANumber(p, v)
	}
	return converted
}

// interpret applies p's exceptions, type and Sequence to a value from the device.
func (x *execution) interpret(p *protocols.Param, v value.Value, operands protocols.Values) value.Value {
	interpreted, _, ok := x.run.interpreters.of(p).Interpret(v, operands)
	if !ok {
		return x.notANumber(p, v)
	}
	return interpreted
}

// notANumber returns what to write for a value that p takes for no number: the text itself, which the values keep as the
// reason why p is empty. Where something else would look at it first, it returns the empty value.
func (x *execution) notANumber(p *protocols.Param, v value.Value) value.Value {
	if x.e.values.FirstWarning(p) {
		x.log("warning: " + p.Name + " takes a number but was given " + x.e.values.Quote(p, v) + ", so it is empty; this is logged once")
	}
	if text := value.Text(v.String()); values.IsNoNumber(p, text) && !p.IsKey() {
		return text
	}
	return value.Value{}
}

// interpreters holds the copies that set info actions have made of parameters, until the element stops.
// The map is replaced and never changed, so reading a value takes no lock.
type interpreters struct {
	copies atomic.Pointer[map[*protocols.Param]*protocols.Param]
}

// of returns the parameter that interprets p's values.
func (i *interpreters) of(p *protocols.Param) *protocols.Param {
	if copies := i.copies.Load(); copies != nil {
		return cmp.Or((*copies)[p], p)
	}
	return p
}

// setInfo gives p another scale or sequence from its next value on. The element's mutex is held.
func (i *interpreters) setInfo(info *protocols.Info, p *protocols.Param) {
	copies := map[*protocols.Param]*protocols.Param{}
	if old := i.copies.Load(); old != nil {
		maps.Copy(copies, *old)
	}
	copies[p] = info.Apply(p, copies[p])
	i.copies.Store(&copies)
}
