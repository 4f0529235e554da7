package protocols

import (
	"time"

	"github.com/pollux-engine/pollux/protocols/value"
)

// Rate says how a parameter turns the readings of a counter into their change per second.
type Rate struct {
	Over  time.Duration // the least time that a rate is measured over
	Scale []Step        // the steps of the Sequence that apply to the rate, and not to the counter
	Wrap  int           // the bits after which the counter starts again from 0, or 0
}

// Apply puts a rate through Scale. Scaling the rate gives what scaling the counter would, except that a large counter
// keeps its last digits, which are the ones that change.
func (r *Rate) Apply(v value.Value) value.Value {
	for i := range r.Scale {
		v = r.Scale[i].apply(v, nil)
	}
	return v
}

// makeRate gives a parameter a Rate, and moves the rounding there. The other steps move too if they only scale.
func (p *Param) makeRate() {
	p.Rate = &Rate{}
	if p.Type == Write {
		return
	}
	before := len(p.Sequence) - len(p.stages.rounding)
	if onlyScales(p.Sequence[:before]) {
		before = 0
	}
	p.Sequence, p.Rate.Scale = p.Sequence[:before], p.Sequence[before:]
}
