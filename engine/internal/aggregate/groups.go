package aggregate

import (
	"slices"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Group is the rows that have the same values in the groupby columns.
type Group struct {
	Key   string // those values, with dots between them
	Index int    // its index in Groups.All
	// Ambiguous is set when other values give the same key, as 1.2 and 3 do beside 1 and 2.3. It then has no figures.
	Ambiguous bool

	values []value.Value
	total  Total
}

// Groups sorts rows into groups. Without groupby there is one, whose key is "".
type Groups struct {
	All []*Group // in the order of their first rows

	of     *protocols.Aggregation
	byKey  map[string]*Group
	values []value.Value // a reusable buffer for the groupby values of one row
}

// NewGroups returns the groups of a table without rows.
func NewGroups(a *protocols.Aggregation) *Groups {
	g := &Groups{of: a, byKey: map[string]*Group{}}
	if a.GroupBy == nil {
		g.find("")
	}
	return g
}

// Add takes a row, and returns its group. A row with an empty groupby cell has none.
func (g *Groups) Add(row protocols.Values) *Group {
	g.values = g.values[:0]
	var key string
	for i, by := range g.of.GroupBy {
		v := row.Value(by.Column)
		text := v.String()
		switch {
		case text == "":
			return nil
		case i == 0:
			key = text
		default:
			key += "." + text
		}
		g.values = append(g.values, v)
	}
	group := g.find(key)
	group.Ambiguous = group.Ambiguous || !slices.Equal(group.values, g.values)
	if g.of.Counts(row) {
		group.total.Add(g.of, row)
	}
	return group
}

func (g *Groups) find(key string) *Group {
	group := g.byKey[key]
	if group == nil {
		group = &Group{Key: key, Index: len(g.All), values: slices.Clone(g.values)}
		g.All, g.byKey[key] = append(g.All, group), group
	}
	return group
}

// Get returns the group with a key, or nil.
func (g *Groups) Get(key string) *Group { return g.byKey[key] }

// NeedsRow reports whether a group is worth a new row among the results.
func (g *Groups) NeedsRow(group *Group) bool {
	hasZero := g.of.Type == protocols.Sum || g.of.Type == protocols.Count
	return !group.total.IsEmpty() || hasZero && !g.of.AvoidZero
}

// Results calls set with each result parameter and its value for a group. A nil group stands for one without rows.
func (g *Groups) Results(group *Group, set func(*protocols.Param, value.Value)) {
	total := &Total{}
	if group != nil {
		total = &group.total
		for i, by := range g.of.GroupBy {
			if by.Into != nil {
				v, _ := by.Into.Convert(group.values[i])
				set(by.Into, v)
			}
		}
	}
	figures := total.Figures(g.of.Type)
	if g.of.AvoidZero && total.IsEmpty() || group != nil && group.Ambiguous {
		clear(figures[:])
	}
	for i, result := range g.of.Results {
		v, _ := result.Param.Convert(figures[i])
		if !result.Default.IsEmpty() && (v.IsEmpty() || group == nil) {
			v = result.Default
		}
		set(result.Param, v)
	}
}
