package protocols

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// ReadNumber returns the number that a value from the device stands for, before any Sequence. Blank text gives the
// empty value and true.
func (p *Param) ReadNumber(v value.Value) (value.Value, bool) {
	if e := p.Extract; e == nil || e.Time == "" && e.Decimal != ',' {
		if number, ok := v.ToNumber(); ok {
			return number, true
		}
	}
	number, err := p.readNumber(v)
	return number, err == nil
}

// WhyNoNumber says why Interpret is not ok with a value, in words that follow the value and never repeat it.
func (p *Param) WhyNoNumber(v value.Value) string {
	_, err := p.readNumber(v)
	switch {
	case err == nil:
		return value.ErrNoNumber.Error()
	case errors.Is(err, value.ErrAmbiguous):
		return err.Error() + `; give the Extract decimal="," or decimal="."`
	}
	return err.Error()
}

func (p *Param) readNumber(v value.Value) (value.Value, error) {
	switch {
	case v.Kind() == value.KindText && strings.TrimSpace(v.String()) == "":
		return value.Value{}, nil
	case p.Extract != nil && p.Extract.Time != "" && (v.IsNumber() || v.Kind() == value.KindText):
		return p.Extract.readTime(v)
	}
	return p.writtenNumber(v)
}

// writtenNumber also takes the parameter's unit after the number, unless a Sequence makes that the unit of another one.
func (p *Param) writtenNumber(v value.Value) (value.Value, error) {
	if v.Kind() != value.KindText {
		return v, nil
	}
	var decimal byte
	scaled, unit := changesUnit(p.Sequence), p.Display.Units
	if p.Extract != nil {
		decimal = p.Extract.Decimal
	}
	if p.Rate != nil {
		scaled = scaled || changesUnit(p.Rate.Scale)
	}
	number, err := value.ParseWritten(v.String(), decimal)
	if !errors.Is(err, value.ErrNoNumber) {
		return number, err
	}
	digits, hasUnit := strings.CutSuffix(strings.TrimSpace(v.String()), unit)
	hasUnit = hasUnit && unit != ""
	switch {
	case hasUnit && scaled:
		return number, fmt.Errorf("%w: with a Sequence no unit may follow it, so take the digits with a regex", err)
	case hasUnit:
		number, err = value.ParseWritten(digits, decimal)
	}
	switch {
	case !errors.Is(err, value.ErrNoNumber):
	case decimal != 0 && strings.ContainsAny(digits, ",."):
		err = fmt.Errorf("%w with the decimal mark %q", err, string(decimal))
	case unit != "" && !scaled:
		err = fmt.Errorf("%w, alone or with the unit %s", err, unit)
	}
	return number, err
}

// changesUnit reports whether the steps do more than round, which comes last.
func changesUnit(steps []Step) bool { return len(steps) > 0 && steps[0].Operation != roundOperation }
