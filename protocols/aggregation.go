package protocols

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// AggregateType is what an aggregate action calculates.
type AggregateType string

// Each type gives its figure and then a weight. AverageExtended adds the minimum and the maximum.
const (
	Sum             AggregateType = "sum"
	Average         AggregateType = "avg"
	AverageExtended AggregateType = "avg extended"
	Minimum         AggregateType = "min"
	Maximum         AggregateType = "max"
	Count           AggregateType = "count"
)

// Aggregation is what the options of an aggregate action say.
type Aggregation struct {
	Type    AggregateType
	Column  *Param
	Weight  *Param // the column that says how often each value counts in an average, or nil
	GroupBy []Grouping
	Results []Result // scalars or, with GroupBy, columns of another table
	Status  *Param   // is set to 1 while the action runs, and then to 0, or 2 after a failure

	// A row counts if it passes all of Where, one of Allow if there are any, and none of Ignore.
	Where, Allow, Ignore []Filter
	AvoidZero            bool // a group in which no row counts is treated as if it had no rows
}

// Grouping is a column whose equal values make a group.
type Grouping struct {
	Column *Param
	Into   *Param // the column of the results that shows the value, or nil
}

// Result is where one of an aggregation's figures goes.
type Result struct {
	Param   *Param
	Default value.Value // for a group that has no rows or no figure
}

// Filter compares a cell, or a scalar, with a value.
type Filter struct {
	Param    *Param
	Operator string // ==, !=, <, <=, > or >=
	Value    value.Value
	Operand  *Param // holds the value instead
}

// Inputs returns the columns and scalars that the results depend on, each once.
func (a *Aggregation) Inputs() []*Param {
	all := []*Param{a.Column, a.Weight}
	for _, g := range a.GroupBy {
		all = append(all, g.Column)
	}
	for _, f := range slices.Concat(a.Where, a.Allow, a.Ignore) {
		all = append(all, f.Param, f.Operand)
	}
	var inputs []*Param
	for _, p := range all {
		if p != nil && !slices.Contains(inputs, p) {
			inputs = append(inputs, p)
		}
	}
	return inputs
}

// Counts reports whether the filters let a row through.
func (a *Aggregation) Counts(row Values) bool {
	holds := func(f Filter) bool { return f.holds(row) }
	fails := func(f Filter) bool { return !f.holds(row) }
	return !slices.ContainsFunc(a.Where, fails) && !slices.ContainsFunc(a.Ignore, holds) &&
		(len(a.Allow) == 0 || slices.ContainsFunc(a.Allow, holds))
}

// holds tests text for equality as text. An order is between numbers, and an exception is neither greater nor less.
func (f *Filter) holds(row Values) bool {
	v, other := row.Value(f.Param), f.Value
	if f.Operand != nil {
		other = row.Value(f.Operand)
	}
	if f.Operator == "==" || f.Operator == "!=" {
		other, _ = f.Param.Convert(other)
		return (v == other) == (f.Operator == "==")
	}
	x, _ := v.ToNumber()
	y, _ := other.ToNumber()
	if !x.IsNumber() || !y.IsNumber() || f.Param.IsException(v) {
		return false
	}
	order := value.Compare(x, y)
	return order < 0 && f.Operator[0] == '<' || order > 0 && f.Operator[0] == '>' || order == 0 && strings.HasSuffix(f.Operator, "=")
}
