// Package aggregate calculates the figures of an aggregate action for one group of rows.
package aggregate

import (
	"math/big"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/decimal"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Total is what a group's rows have added up to so far. The zero Total has no rows.
type Total struct {
	counted, unknown int64
	sum, weights     sum
	least, most      value.Value
}

// Add takes a row that has passed the filters. An empty cell or an exception is no reading, and is left out.
func (t *Total) Add(a *protocols.Aggregation, row protocols.Values) {
	v, weight := row.Value(a.Column), value.Int(1)
	if a.Weight != nil {
		weight = row.Value(a.Weight)
	}
	if !isReading(a.Column, v) || a.Weight != nil && !isReading(a.Weight, weight) {
		t.unknown++
		return
	}
	t.counted++
	if a.Type == protocols.Count {
		return
	}
	if t.counted == 1 || value.Compare(v, t.least) < 0 {
		t.least = v
	}
	if t.counted == 1 || value.Compare(v, t.most) > 0 {
		t.most = v
	}
	if a.Weight != nil {
		v = decimal.Mul(v, weight)
	}
	t.sum.add(v)
	t.weights.add(weight)
}

func isReading(p *protocols.Param, v value.Value) bool {
	return !v.IsEmpty() && v != value.Text("") && !p.IsException(v)
}

// IsEmpty reports whether no row has counted.
func (t *Total) IsEmpty() bool { return t.counted == 0 }

// Figures returns the result for that type of aggregation, its weight, the minimum and the maximum. A figure that does
// not exist is empty.
func (t *Total) Figures(kind protocols.AggregateType) [4]value.Value {
	var figure value.Value
	weight := value.Int(t.counted)
	switch kind {
	case protocols.Count:
		figure = weight
	case protocols.Sum:
		if t.counted > 0 || t.unknown == 0 { // rows without readings do not add up to 0
			figure = t.sum.value()
		}
	case protocols.Minimum:
		figure, weight = t.least, value.Int(min(t.counted, 1))
	case protocols.Maximum:
		figure, weight = t.most, value.Int(min(t.counted, 1))
	default:
		weight = t.weights.value()
		figure = t.sum.over(weight)
	}
	return [...]value.Value{figure, weight, t.least, t.most}
}

// sum adds whole numbers exactly, however large their total gets on the way, and the others as decimals.
type sum struct {
	whole, term big.Int
	rest        value.Value
	hasRest     bool
}

func (s *sum) add(v value.Value) {
	switch {
	case v.Kind() == value.KindInt:
		s.whole.Add(&s.whole, s.term.SetInt64(v.Int64()))
	case v.Kind() == value.KindUint:
		s.whole.Add(&s.whole, s.term.SetUint64(v.Uint64()))
	case s.hasRest:
		s.rest = decimal.Add(s.rest, v)
	default:
		s.rest, s.hasRest = v, true
	}
}

func (s *sum) value() value.Value {
	if s.hasRest {
		return decimal.Add(value.Big(&s.whole), s.rest)
	}
	return value.Big(&s.whole)
}

// over divides the sum, and gives the empty value for a divisor of 0.
func (s *sum) over(divisor value.Value) value.Value {
	if !s.hasRest && divisor.Kind() == value.KindInt && divisor.Int64() != 0 {
		if quotient, rest := new(big.Int).QuoRem(&s.whole, big.NewInt(divisor.Int64()), new(big.Int)); rest.Sign() == 0 {
			return value.Big(quotient)
		}
	}
	return decimal.Div(s.value(), divisor)
}
