// Package value defines what a parameter or a cell holds: nothing, text or a number.
package value

import (
	"math"
	"strings"
)

// Kind tells what a Value holds.
type Kind uint8

// Every number has exactly one kind, so == compares two values.
const (
	KindEmpty Kind = iota
	KindText
	KindInt   // any whole number that fits an int64
	KindUint  // a whole number above the largest int64
	KindFloat // a fraction, or a magnitude beyond 2^53 that arrived as a float
	KindKeep  // in a row being written: leave this cell as it is
)

// maxExactFloat is the magnitude up to which a float64 holds every whole number.
const maxExactFloat = 1 << 53

// Value is empty, text or a number. The zero Value is empty.
type Value struct {
	text string
	bits uint64
	kind Kind
}

// Text returns s as a value.
func Text(s string) Value { return Value{kind: KindText, text: s} }

// Int returns n as a value.
func Int(n int64) Value { return Value{kind: KindInt, bits: uint64(n)} }

// Uint returns n as a value.
func Uint(n uint64) Value {
	if n <= math.MaxInt64 {
		return Int(int64(n))
	}
	return Value{kind: KindUint, bits: n}
}

// Float returns f as a value. NaN and the infinities are not readings, so they give the empty value.
func Float(f float64) Value {
	switch {
	case math.Abs(f) <= maxExactFloat && f == float64(int64(f)):
		return Int(int64(f))
	case math.IsNaN(f) || math.IsInf(f, 0):
		return Value{}
	}
	return Value{kind: KindFloat, bits: math.Float64bits(f)}
}

// Keep returns the marker that leaves a cell as it is when a row is written.
func Keep() Value { return Value{kind: KindKeep} }

// Kind tells what v holds.
func (v Value) Kind() Kind { return v.kind }

// IsEmpty reports whether v holds nothing. Neither "" nor 0 is empty.
func (v Value) IsEmpty() bool { return v.kind == KindEmpty }

// IsNumber reports whether v holds a number of any kind.
func (v Value) IsNumber() bool { return v.kind >= KindInt && v.kind <= KindFloat }

// Int64 returns the number of a KindInt value.
func (v Value) Int64() int64 { return int64(v.bits) }

// Uint64 returns the number of a KindUint value.
func (v Value) Uint64() uint64 { return v.bits }

// Float64 returns the nearest float to a number, and 0 for anything else.
func (v Value) Float64() float64 {
	switch v.kind {
	case KindInt:
		return float64(int64(v.bits))
	case KindUint:
		return float64(v.bits)
	case KindFloat:
		return math.Float64frombits(v.bits)
	}
	return 0
}

// Clone returns v with its own copy of the text, so that keeping it does not keep the reply it was cut from.
func (v Value) Clone() Value {
	if v.kind == KindText {
		v.text = strings.Clone(v.text)
	}
	return v
}
