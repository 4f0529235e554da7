package decimal

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// Rounding is a direction to round in: down, up, toZero or toInfinity. With half before it, as in halfUp,
// the nearest number wins, and the direction only decides a tie.
type Rounding string

// Round rounds a number to so many decimals. It works on the digits that people see, so 0.29 rounded down to two
// decimals stays 0.29, although the nearest float lies just below it.
func Round(v value.Value, decimals int, mode Rounding) value.Value {
	if v.Kind() != value.KindFloat {
		return v
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(v.Float64(), 'f', -1, 64), ".")
	if len(fraction) <= decimals {
		return v
	}
	units, _ := new(big.Int).SetString(whole+fraction[:decimals], 10)
	if negative := v.Float64() < 0; mode.awayFromZero(fraction[decimals:], negative) {
		step := int64(1)
		if negative {
			step = -1
		}
		units.Add(units, big.NewInt(step))
	}
	rounded, _ := strconv.ParseFloat(units.String()+"e-"+strconv.Itoa(decimals), 64)
	return value.Float(rounded)
}

// awayFromZero takes the digits that are cut off, which do not end in 0.
func (r Rounding) awayFromZero(digits string, negative bool) bool {
	direction, nearest := strings.CutPrefix(strings.ToLower(string(r)), "half")
	switch {
	case nearest && digits != "5":
		return digits > "5"
	case direction == "down":
		return negative
	case direction == "up":
		return !negative
	}
	return direction == "toinfinity"
}
