package value

import (
	"cmp"
	"math"
	"math/big"
)

// The functions below take numbers. Whole numbers stay exact while the result fits 64 bits.
// An operand that is no number, or a result that is none (a division by zero), gives the empty value.

// Compare orders two numbers exactly: -1, 0 or 1.
func Compare(a, b Value) int {
	if x, y := a.Float64(), b.Float64(); x != y || math.Abs(x) < maxExactFloat {
		return cmp.Compare(x, y)
	}
	return a.bigInt().Cmp(b.bigInt())
}

// Add returns a + b.
func Add(a, b Value) Value { return combine(a, b, a.Float64()+b.Float64(), (*big.Int).Add) }

// Sub returns a - b.
func Sub(a, b Value) Value { return combine(a, b, a.Float64()-b.Float64(), (*big.Int).Sub) }

// Mul returns a * b.
func Mul(a, b Value) Value { return combine(a, b, a.Float64()*b.Float64(), (*big.Int).Mul) }

// Div returns a / b.
func Div(a, b Value) Value {
	return combine(a, b, a.Float64()/b.Float64(), func(z, x, y *big.Int) *big.Int {
		if _, rest := z.QuoRem(x, y, new(big.Int)); rest.Sign() != 0 {
			return nil
		}
		return z
	})
}

// Rem returns the remainder of a / b, with the sign of a.
func Rem(a, b Value) Value {
	return combine(a, b, math.Mod(a.Float64(), b.Float64()), (*big.Int).Rem)
}

// Pow returns a to the power b.
func Pow(a, b Value) Value {
	return combine(a, b, math.Pow(a.Float64(), b.Float64()), func(z, x, y *big.Int) *big.Int {
		if y.Sign() < 0 {
			return nil
		}
		return z.Exp(x, y, nil)
	})
}

// combine returns the rounded result, unless floats may have lost digits of whole operands.
// exact may return nil when the result is not whole.
func combine(a, b Value, rounded float64, exact func(z, x, y *big.Int) *big.Int) Value {
	if !a.IsNumber() || !b.IsNumber() {
		return Value{}
	}
	size := math.Abs(rounded)
	if a.kind == KindFloat || b.kind == KindFloat || !(size <= 1<<64) ||
		max(size, math.Abs(a.Float64()), math.Abs(b.Float64())) < maxExactFloat {
		return Float(rounded)
	}
	if n := exact(new(big.Int), a.bigInt(), b.bigInt()); n != nil {
		return Big(n)
	}
	return Float(rounded)
}

// Big returns n as a value, rounded to a float when it needs more than 64 bits.
func Big(n *big.Int) Value {
	switch {
	case n.IsInt64():
		return Int(n.Int64())
	case n.IsUint64():
		return Uint(n.Uint64())
	}
	f, _ := n.Float64()
	return Float(f)
}

func (v Value) bigInt() *big.Int {
	switch v.kind {
	case KindInt:
		return big.NewInt(v.Int64())
	case KindUint:
		return new(big.Int).SetUint64(v.bits)
	}
	n, _ := big.NewFloat(v.Float64()).Int(nil)
	return n
}
