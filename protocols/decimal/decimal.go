// Package decimal calculates as a person does: 3 times 0.1 is 0.3, where floats give 0.30000000000000004.
//
// A short decimal is a whole number over a power of ten, and floats hold both exactly. Each operation works on those
// and rounds once, at the end. Numbers with too many digits for that get the arithmetic of package value.
package decimal

import (
	"math"

	"github.com/pollux-engine/pollux/protocols/value"
)

// exact is the magnitude below which floats hold every whole number, with room for one sum.
const exact = 1 << 52

// Add returns a + b.
func Add(a, b value.Value) value.Value {
	if x, y, scale, ok := align(a, b); ok {
		return value.Float((x + y) / scale)
	}
	return value.Add(a, b)
}

// Sub returns a - b.
func Sub(a, b value.Value) value.Value {
	if x, y, scale, ok := align(a, b); ok {
		return value.Float((x - y) / scale)
	}
	return value.Sub(a, b)
}

// Mul returns a * b.
func Mul(a, b value.Value) value.Value {
	x, xScale := split(a)
	y, yScale := split(b)
	if scale := xScale * yScale; scale > 1 && scale <= 1e22 && math.Abs(x*y) < exact {
		return value.Float(x * y / scale)
	}
	return value.Mul(a, b)
}

// Div returns a / b.
func Div(a, b value.Value) value.Value {
	if x, y, _, ok := align(a, b); ok {
		return value.Float(x / y)
	}
	return value.Div(a, b)
}

// Rem returns the remainder of a / b, with the sign of a.
func Rem(a, b value.Value) value.Value {
	if x, y, scale, ok := align(a, b); ok {
		return value.Float(math.Mod(x, y) / scale)
	}
	return value.Rem(a, b)
}

// align returns a and b as whole numbers over one power of ten.
func align(a, b value.Value) (x, y, scale float64, ok bool) {
	x, xScale := split(a)
	y, yScale := split(b)
	scale = max(xScale, yScale)
	x, y = x*(scale/xScale), y*(scale/yScale)
	return x, y, scale, xScale*yScale > 0 && math.Abs(x) < exact && math.Abs(y) < exact
}

// split returns v as a whole number over a power of ten, or a scale of 0 when it is no short decimal.
func split(v value.Value) (whole, scale float64) {
	if !v.IsNumber() {
		return 0, 0
	}
	f := v.Float64()
	for scale = 1; scale <= 1e15 && math.Abs(f*scale) < 1e15; scale *= 10 {
		whole = math.Round(f * scale)
		if whole/scale == f {
			return whole, scale
		}
	}
	return 0, 0
}
