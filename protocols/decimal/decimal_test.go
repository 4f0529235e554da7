package decimal_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
	"github.com/pollux-engine/pollux/protocols/decimal"
	"github.com/pollux-engine/pollux/protocols/value"
)

func nearest(exact *big.Rat) value.Value {
	f, _ := exact.Float64()
	return value.Float(f)
}

func TestShortDecimalsAreRoundedOnce(t *testing.T) {
	short := rapid.Custom(func(t *rapid.T) *big.Rat {
		return big.NewRat(rapid.Int64Range(-9_999_999, 9_999_999).Draw(t, "digits"), int64(math.Pow10(rapid.IntRange(0, 7).Draw(t, "places"))))
	})
	rapid.Check(t, func(t *rapid.T) {
		x, y := short.Draw(t, "x"), short.Draw(t, "y")
		a, b := nearest(x), nearest(y)
		assert.Equal(t, nearest(new(big.Rat).Add(x, y)), decimal.Add(a, b))
		assert.Equal(t, nearest(new(big.Rat).Sub(x, y)), decimal.Sub(a, b))
		assert.Equal(t, nearest(new(big.Rat).Mul(x, y)), decimal.Mul(a, b))
		if y.Sign() != 0 {
			assert.Equal(t, nearest(new(big.Rat).Quo(x, y)), decimal.Div(a, b))
		}
	})
}

func TestOtherOperands(t *testing.T) {
	assert.Equal(t, value.Uint(math.MaxUint64), decimal.Add(value.Uint(math.MaxUint64-1), value.Int(1)))
	assert.Equal(t, value.Float(2*math.Pi), decimal.Mul(value.Float(math.Pi), value.Int(2)))
	assert.Equal(t, value.Int(0), decimal.Rem(value.Float(0.3), value.Float(0.1)))
	assert.True(t, decimal.Div(value.Int(1), value.Int(0)).IsEmpty())
	assert.True(t, decimal.Add(value.Value{}, value.Int(1)).IsEmpty())
}
