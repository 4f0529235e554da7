package engine

import (
	"cmp"
	"fmt"
	"maps"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// reversed returns a value's characters from the last to the first.
func reversed(v value.Value) value.Value {
	if v.IsEmpty() {
		return v
	}
	var out []byte
	for text := v.String(); text != ""; {
		_, size := utf8.DecodeLastRuneInString(text)
		out, text = append(out, text[len(text)-size:]...), text[:len(text)-size]
	}
	return value.Text(string(out))
}

// replaceData rewrites a value, which stays as stale as it is.
func (t *turn) replaceData(r *protocols.Replacement, p *protocols.Param) {
	old := t.Value(p).String()
	text, ok := r.Apply(old, max(len(old), maxAppended))
	if !ok {
		t.failLogic(CauseTooLarge, fmt.Sprintf("nothing was replaced in %s: it would grow beyond %d MiB", describe("parameter", &p.Item), maxAppended>>20))
	}
	if !ok || text == old {
		return
	}
	outer := t.origin
	t.e.locked(func() {
		if at, found := t.locate(p); found {
			t.origin = at.slot().origin
		}
	})
	if v := t.convert(p, value.Text(text)); t.trigger == p {
		// The rest of its event sees the new value. Another event would replace again, and % would become %%%%.
		_, err := t.store(p, v, false, time.Time{})
		t.check(err)
	} else {
		t.check(t.assign(p, v, false))
	}
	t.origin = outer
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

// setInfo gives p another scale or sequence from its next value on.
func (t *turn) setInfo(info *protocols.Info, p *protocols.Param) {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	copies := map[*protocols.Param]*protocols.Param{}
	if old := t.life.interpreters.copies.Load(); old != nil {
		maps.Copy(copies, *old)
	}
	copies[p] = info.Apply(p, copies[p])
	t.life.interpreters.copies.Store(&copies)
}
