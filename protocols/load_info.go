package protocols

import (
	"cmp"
	"slices"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
	"github.com/pollux-engine/pollux/protocols/value"
)

// setInfo reads a set info action. Its targets get a step that changes nothing, so that their values are always
// interpreted.
func (l actionLoader) setInfo(a *Action, kind *markup.Node) {
	scale, sequence := kind.Attr("scale"), kind.Attr("sequence")
	if !scale.Given() && !sequence.Given() {
		l.Fail(kind, schema.CodeMissing, `"set info" has nothing to set`, "add a scale or a sequence attribute")
	}
	a.Info = &Info{setsScale: scale.Given(), setsSequence: sequence.Given(), scales: map[*Param][]Step{}}
	if sequence.Value() != "-" {
		a.Info.sequence = sequenceLoader(l).sequence(sequence, nil, nil)
	}
	ends := l.scaleEnds(scale)
	for _, p := range a.Params {
		if !p.Numeric || p.Rate != nil {
			l.WrongParam(cmp.Or(scale, sequence, kind), p, "which is no plain number", "use set info on a parameter of type double without a rate")
		}
		a.Info.scales[p] = sequenceLoader(l).scaleSteps(p, scale, ends[0], ends[1], ends[2], ends[3])
		if len(p.Sequence) == 0 {
			p.Sequence = []Step{newStep("offset", value.Int(0))}
		}
	}
}

// scaleEnds returns lowData, highData, low and high, which are empty for no scale.
func (l actionLoader) scaleEnds(n *markup.Node) (ends [4]value.Value) {
	if !n.Given() || n.Text == "-" {
		return ends
	}
	if texts := markup.Split(n.Text, ";"); len(texts) == len(ends) {
		for i, text := range texts {
			ends[i], _ = value.ParseNumber(text)
		}
	}
	if slices.ContainsFunc(ends[:], value.Value.IsEmpty) {
		l.BadValue(n, n.Text, "write the numbers lowData;highData;low;high, or - for no scale")
	}
	return ends
}
