package protocols

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/pollux-engine/pollux/protocols/decimal"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Convert returns v in the parameter's type. Text that is no number gives a number parameter the empty value and
// false; blank text gives it the empty value and true.
func (p *Param) Convert(v value.Value) (value.Value, bool) {
	if !p.Numeric {
		return v.ToText(), true
	}
	number, ok := v.ToNumber()
	return number, ok || strings.TrimSpace(v.String()) == ""
}

// Interpret returns what to store for a value from the device: the Value of the exception that it matches, else
// the value converted and put through the Sequence. ok is as for ReadNumber.
func (p *Param) Interpret(v value.Value, operands Values) (result value.Value, exception, ok bool) {
	if len(p.Exceptions) > 0 {
		if e := p.exceptionFor(v); e != nil {
			return e.Value, true, true
		}
	}
	if (p.Numeric || len(p.Sequence) > 0) && v.Kind() != value.KindKeep {
		v, ok = p.ReadNumber(v)
		if !ok {
			return v, false, false
		}
		for i := range p.Sequence {
			v = p.Sequence[i].apply(v, operands)
		}
		if p.Numeric {
			return v, false, true
		}
	}
	if p.trimLeft && v.Kind() == value.KindText {
		v = value.Text(strings.TrimLeftFunc(v.String(), unicode.IsSpace))
	}
	if p.trimRight && v.Kind() == value.KindText {
		v = value.Text(strings.TrimRightFunc(v.String(), unicode.IsSpace))
	}
	result, ok = p.Convert(v)
	return result, false, ok
}

// Verbatim reports whether Interpret would return v as it is. It is cheap enough to ask for each cell of a table.
func (p *Param) Verbatim(v value.Value) bool {
	return p.Numeric == v.IsNumber() && len(p.Exceptions)+len(p.Sequence) == 0 && !p.trimLeft && !p.trimRight &&
		(p.Extract == nil || p.Extract.Time == "")
}

// exceptionFor matches by text, or by size where the value is a number or is to become one.
func (p *Param) exceptionFor(v value.Value) *Exception {
	number := v
	if p.Numeric {
		number, _ = p.writtenNumber(v)
	}
	for i := range p.Exceptions {
		e := &p.Exceptions[i]
		if number.IsNumber() && number == e.number || v.Kind() == value.KindText && strings.TrimSpace(v.String()) == e.Match {
			return e
		}
	}
	return nil
}

func (s *Step) apply(v value.Value, operands Values) value.Value {
	operand := s.Operand
	if s.Param != nil {
		operand, _ = operands.Value(s.Param).ToNumber()
	}
	return s.calculate(v, operand)
}

func onlyScales(sequence []Step) bool {
	return !slices.ContainsFunc(sequence, func(s Step) bool {
		return s.Param != nil || !slices.Contains([]string{"factor", "*", "div", "/"}, s.Operation)
	})
}

// operation returns the function behind a name in a Sequence, and whether it takes an operand.
func operation(name string) (calculate func(v, operand value.Value) value.Value, binary bool) {
	switch name {
	case "factor", "*":
		return decimal.Mul, true
	case "div", "/":
		return decimal.Div, true
	case "offset", "+":
		return decimal.Add, true
	case "min", "-":
		return decimal.Sub, true
	case "rest", "%":
		return decimal.Rem, true
	case "pow", "^":
		return value.Pow, true
	case "log10":
		return decibels(10), false
	case "log20":
		return decibels(20), false
	}
	return nil, false
}

func decibels(perDecade float64) func(v, _ value.Value) value.Value {
	return func(v, _ value.Value) value.Value {
		decades := math.Log10(v.Float64())
		if whole := math.Round(decades); math.Pow10(int(whole)) == v.Float64() && v.Float64() > 0 {
			decades = whole // math.Log10(1000) is 2.9999999999999996
		}
		return value.Float(perDecade * decades)
	}
}
