package protocols

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/decimal"
	"github.com/pollux-engine/pollux/protocols/schema"
	"github.com/pollux-engine/pollux/protocols/value"
)

// storedDecimals is how many decimals DataMiner keeps of a parameter that does not say.
const storedDecimals = 6

// sequenceLoader reads the calculations on a parameter's value: Scale, Sequence, Factor, OffSet and Rounding.
type sequenceLoader struct{ *loader }

// arithmetic reads all that Interprete calculates with a value.
func (l sequenceLoader) arithmetic(p *Param, n *markup.Node) {
	if scale := n.Child("Scale"); scale != nil {
		p.stages.scale = l.scaleSteps(p, scale,
			number(scale.Attr("lowData")), number(scale.Attr("highData")), number(scale.Attr("low")), number(scale.Attr("high")))
	}
	p.stages.sequence = l.sequence(n.Child("Sequence"), n.Child("Factor"), n.Child("OffSet"))
	p.stages.rounding = l.rounding(p, n)
	p.Sequence = p.stages.steps(p.Type == Write)
}

// scaleSteps maps the device's range on the user's or, for a write parameter, the user's on the device's.
func (l sequenceLoader) scaleSteps(p *Param, at *markup.Node, lowData, highData, low, high value.Value) []Step {
	if slices.ContainsFunc([]value.Value{lowData, highData, low, high}, value.Value.IsEmpty) {
		return nil // that has been reported already
	}
	if lowData == highData || low == high {
		l.Fail(at, schema.CodeBadValue, at.Label()+" has a range that ends where it begins", "let lowData differ from highData, and low from high")
		return nil
	}
	if p.Type == Write {
		lowData, highData, low, high = low, high, lowData, highData
	}
	steps := []Step{
		newStep("min", lowData), newStep("factor", decimal.Sub(high, low)), newStep("div", decimal.Sub(highData, lowData)), newStep("offset", low),
	}
	return slices.DeleteFunc(steps, func(s Step) bool { return s.Operand == value.Int(0) })
}

func newStep(name string, operand value.Value) Step {
	calculate, _ := operation(name)
	return Step{Operation: name, Operand: operand, calculate: calculate}
}

// sequence reads a Sequence, in which factor and offset without an operand use the Factor and OffSet tags. Any of the nodes may be nil.
func (l sequenceLoader) sequence(n, factor, offset *markup.Node) (steps []Step) {
	hasFactor, hasOffset := factor.Value() != "", offset.Value() != "" || offset.Attr("id").Value() != ""
	var usedFactor, usedOffset bool
	for _, text := range n.Split(";") {
		switch {
		case hasFactor && strings.EqualFold(text, "factor"):
			steps, usedFactor = append(steps, newStep("factor", number(factor))), true
		case hasOffset && strings.EqualFold(text, "offset"):
			s := newStep("offset", number(offset))
			s.Param = l.scalarAt(offset.Attr("id"))
			if s.Param != nil && offset.Given() {
				l.NoEffect(offset, "as a number, since it has an id", "remove the number or the id")
			}
			steps, usedOffset = append(steps, s), true
		default:
			if s, ok := l.step(n, text); ok {
				steps = append(steps, s)
			}
		}
	}
	if hasOffset && !usedOffset {
		l.NoEffect(offset, "unless the Sequence names it", "put offset, without a number, in <Sequence>")
	}
	if !hasFactor || usedFactor {
		return steps
	}
	if !onlyScales(steps) {
		l.Fail(factor, schema.CodeUnsupported, "nothing says whether <Factor> comes before or after the Sequence",
			"put factor, without a number, at its place in <Sequence>")
	}
	return append(steps, newStep("factor", number(factor)))
}

// step reads one operation of a Sequence: div:10, div:id:101, div:param:1002 or log10.
func (l sequenceLoader) step(at *markup.Node, text string) (Step, bool) {
	name, operand, _ := strings.Cut(strings.ToLower(strings.Join(strings.Fields(text), "")), ":")
	calculate, binary := operation(name)
	s, ok := Step{Operation: name, calculate: calculate}, calculate != nil
	if source, id, indirect := strings.Cut(operand, ":"); ok && binary && indirect {
		number, err := strconv.Atoi(id)
		ok = err == nil && (source == "id" || source == "param")
		if ok {
			s.Param = l.scalar(at, number)
		}
	} else if ok && binary {
		s.Operand, ok = value.ParseNumber(operand)
	}
	switch {
	case !ok:
		l.BadValue(at, text, "write factor, div, offset, min, pow or rest with :NUMBER or :id:PARAMETER, or log10 or log20")
	case s.Operand == value.Int(0) && calculate(value.Int(1), s.Operand).IsEmpty():
		l.BadValue(at, text, "divide by a number other than 0")
	default:
		return s, true
	}
	return s, false
}

// rounding rounds to the digits that DataMiner would store: none of a set on a whole-number RawType.
func (l sequenceLoader) rounding(p *Param, interprete *markup.Node) []Step {
	n := interprete.Child("Rounding")
	if n.Value() == "" {
		return nil
	}
	if !p.Numeric {
		l.NoEffect(n, "on text", "remove it, or make the parameter's Interprete/Type double")
		return nil
	}
	decimals, stated := interprete.Child("Decimals").Int()
	if isWhole := p.Type == Write && strings.HasSuffix(interprete.Child("RawType").Value(), "signed number"); !stated && !isWhole {
		decimals = storedDecimals
		l.NoEffect(n, "on the first six decimals", "add <Decimals> to <Interprete>: 0 rounds to whole numbers")
	}
	mode := decimal.Rounding(n.Text)
	round := func(v, _ value.Value) value.Value { return decimal.Round(v, decimals, mode) }
	return []Step{{Operation: roundOperation, calculate: round}}
}
