package values

import (
	"slices"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/decimal"
	"github.com/pollux-engine/pollux/protocols/value"
)

// counter is the last reading behind a rate.
type counter struct {
	last   value.Value
	at     time.Time
	breaks uint32      // of its exchange, at that time
	before value.Value // what it read before it fell to 0
}

// rate turns a counter's reading at some time into its change per second.
func (w Writer) rate(at location, v value.Value, now time.Time) value.Value {
	if at.row.counters == nil {
		at.row.counters = make([]counter, len(at.row.cells))
	}
	c := &at.row.counters[at.index()]
	if at.param.IsException(v) || IsNoNumber(at.param, v) {
		*c = counter{}
		return v
	}
	var breaks uint32
	if w.Origin != 0 {
		breaks = w.store.origins.rootOf(w.Origin).breaks
	}
	v = AsNumber(at.param, v)
	if bits := at.param.Rate.Wrap; bits > 0 {
		c.unwrap(v, bits, false)
	} else if slices.Contains(w.Counters32, at.param) {
		c.unwrap(v, 32, true)
	}
	if c.continues(v, breaks) && now.Sub(c.at) < at.param.Rate.Over {
		return at.cell().current()
	}
	rate, _ := at.param.Convert(at.param.Rate.Apply(c.advance(v, now, breaks)))
	return rate
}

// unwrap lowers the last reading by the counter's range if v has wrapped. A fall that would mean more than half the
// range is left to count as a reset. So is one to exactly 0, which devices also give for a glitch, unless the top was near.
// With always, every fall is a wrap, because the driver reports restarts itself.
func (c *counter) unwrap(v value.Value, bits int, always bool) {
	if !fitsCounter(v, bits) || !fitsCounter(c.last, bits) || value.Compare(v, c.last) >= 0 {
		return
	}
	step, most := (v.Uint64()-c.last.Uint64())<<(64-bits)>>(64-bits), uint64(1)<<(bits-1)
	if v == value.Int(0) {
		most >>= 7
	}
	if always || step < most {
		c.last = value.Sub(v, value.Uint(step))
	}
}

// fitsCounter also takes a counter that the device prints as a signed number.
func fitsCounter(v value.Value, bits int) bool {
	if v.Kind() == value.KindInt && v.Int64() < 0 {
		return v.Int64()>>(bits-1) == -1
	}
	return (v.Kind() == value.KindInt || v.Kind() == value.KindUint) && v.Uint64()>>bits == 0
}

// continues reports whether a reading follows on from the last, with no failure, restart or reset between them.
func (c *counter) continues(v value.Value, breaks uint32) bool {
	return v.IsNumber() && c.last.IsNumber() && c.breaks == breaks && value.Compare(v, c.last) >= 0
}

// advance takes a reading, and returns the rate since the one before, or empty if there is none to trust.
func (c *counter) advance(v value.Value, now time.Time, breaks uint32) value.Value {
	old := *c
	*c = counter{last: v, at: now, breaks: breaks}
	zero := value.Int(0)
	if v == zero {
		c.before = old.before
		if old.last.IsNumber() && value.Compare(old.last, zero) > 0 {
			c.before = old.last
		}
	}
	switch {
	case !old.continues(v, breaks) || !now.After(old.at):
		return value.Value{}
	case old.before.IsNumber() && value.Compare(v, old.before) >= 0:
		return value.Value{} // the 0 was a glitch, not a reset: the step back up is no traffic
	}
	return value.Float(decimal.Sub(v, old.last).Float64() / now.Sub(old.at).Seconds())
}

// AsNumber reads a device's text as p would. A number may have been through Interpret already.
func AsNumber(p *protocols.Param, v value.Value) value.Value {
	if v.Kind() == value.KindText {
		v, _ = p.ReadNumber(v)
	}
	return v
}
