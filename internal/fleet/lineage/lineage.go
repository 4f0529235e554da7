// Package lineage tells, from one version of a protocol to the next, whether an id still means the same parameter.
//
// Each parameter that has had an id is a generation of that id, counted from 0. Masks, trends, alarms and saved values
// are stored with their generation, so those of one parameter never pass to another.
package lineage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
)

// Lineage is what is known of an element's parameters. Its zero value knows none.
type Lineage struct {
	Protocol string  `json:"protocol,omitempty"` // the Name of the last one
	Current  []Param `json:"current,omitempty"`  // in the last protocol
	Former   []Param `json:"former,omitempty"`   // in earlier ones only, so that going back finds their data again
}

// Param is a parameter as it was last seen.
type Param struct {
	ID         int    `json:"id"`
	Name       string `json:"name"`
	Table      string `json:"table,omitempty"` // the name of a column's
	Type       string `json:"type"`
	Generation int    `json:"generation,omitempty"`
}

func (p Param) resembles(other Param) bool {
	return p.Type == other.Type && strings.EqualFold(p.Name, other.Name) && strings.EqualFold(p.Table, other.Table)
}

// Generations gives the generation of each id that is past its first.
type Generations map[int]int

// Reuse is an id that has been given to another parameter.
type Reuse struct {
	ID     int    `json:"id"`
	Old    string `json:"old" doc:"The name of the parameter whose masks, trend, alarms and saved value are left behind."`
	New    string `json:"new" doc:"The name of the one that now has the id."`
	Reason string `json:"reason" doc:"Why that is another parameter."`
}

func (r Reuse) String() string {
	return fmt.Sprintf("id %d now means %s (%s); the masks, trend, alarms and saved value of %s do not pass to it", r.ID, r.New, r.Reason, r.Old)
}

// Compare returns the ids that a new version gives to other parameters.
func Compare(before, after *protocols.Protocol) []Reuse {
	all := func(*protocols.Param) bool { return true }
	first, _ := Lineage{}.Follow(before, all)
	_, reuses := first.Follow(after, all)
	return reuses
}

// Follow returns the lineage once an element runs a protocol, and the ids that it reuses. A parameter under an id that
// is not known yet is added only if hasData accepts it, which keeps the lineages of a large fleet small.
func (l Lineage) Follow(protocol *protocols.Protocol, hasData func(*protocols.Param) bool) (next Lineage, reuses []Reuse) {
	next.Former = slices.Clone(l.Former)
	current := make(map[int]Param, len(l.Current))
	for _, was := range l.Current {
		if protocol.ParamByID(was.ID) == nil {
			next.Former = append(next.Former, was)
		}
		current[was.ID] = was
	}
	for _, p := range protocol.Params {
		now := describe(p)
		was, known := current[p.ID]
		if !known {
			now.Generation, known = next.formerGeneration(now)
			if !known && !hasData(p) {
				continue
			}
		} else if reason := l.difference(was, protocol, p); reason == "" {
			now.Generation = was.Generation
		} else {
			next.Former, reuses = append(next.Former, was), append(reuses, Reuse{p.ID, was.Name, p.Name, reason})
			now.Generation, _ = next.formerGeneration(now)
		}
		next.Protocol, next.Current = protocol.Name, append(next.Current, now)
	}
	return next, reuses
}

// formerGeneration returns the generation of a parameter that the last protocol did not have, and whether its id has been used.
// One that comes back is taken out of Former.
func (l *Lineage) formerGeneration(now Param) (generation int, used bool) {
	for i, was := range l.Former {
		if was.ID != now.ID {
			continue
		}
		if now.resembles(was) {
			l.Former = slices.Delete(l.Former, i, i+1)
			return was.Generation, true
		}
		generation, used = max(generation, was.Generation+1), true
	}
	return generation, used
}

// difference says why p is not the parameter that had its id, or is empty if it is.
func (l Lineage) difference(was Param, protocol *protocols.Protocol, p *protocols.Param) string {
	now := describe(p)
	renamed := !strings.EqualFold(was.Name, now.Name)
	if now.Type != was.Type {
		return fmt.Sprintf("it is %s, and %s was %s", now.Type, was.Name, was.Type)
	}
	if !strings.EqualFold(was.Table, now.Table) {
		if table := find(protocol, func(q *protocols.Param) bool { return q.Array != nil }, was.Table); table != nil {
			return fmt.Sprintf("it is in %s, and %s was in %s", now.Table, was.Name, was.Table)
		}
	}
	if !renamed {
		return ""
	}
	if moved := Namesake(protocol, p, was.Name); moved != nil {
		return fmt.Sprintf("%s now has id %d", was.Name, moved.ID)
	}
	if i := slices.IndexFunc(l.Current, now.resembles); i >= 0 {
		return fmt.Sprintf("%s had id %d", now.Name, l.Current[i].ID)
	}
	if slices.ContainsFunc(l.Former, func(former Param) bool { return former.ID == now.ID && now.resembles(former) }) {
		return fmt.Sprintf("%s had it before %s", now.Name, was.Name)
	}
	if l.Protocol != protocol.Name {
		return fmt.Sprintf("%s was in the protocol %s", was.Name, l.Protocol)
	}
	return ""
}

// Namesake returns the parameter beside p that has a name, or nil. A write twin, or a column of another table,
// may share a name without being the same thing.
func Namesake(protocol *protocols.Protocol, p *protocols.Param, name string) *protocols.Param {
	return find(protocol, func(q *protocols.Param) bool {
		return q.Table == p.Table && (q.Type == protocols.Write) == (p.Type == protocols.Write)
	}, name)
}

func find(protocol *protocols.Protocol, accept func(*protocols.Param) bool, name string) *protocols.Param {
	for _, p := range protocol.Params {
		if accept(p) && strings.EqualFold(p.Name, name) {
			return p
		}
	}
	return nil
}

// describe returns a parameter's lineage entry. The words for types are stored, and must not change.
func describe(p *protocols.Param) Param {
	d := Param{ID: p.ID, Name: p.Name, Type: "text"}
	if p.Array != nil {
		d.Type = "a table"
	} else if p.Numeric {
		d.Type = "a number"
	}
	if p.Table != nil {
		d.Table = p.Table.Name
	}
	if p.Type == protocols.Write {
		d.Type += " to write"
	} else if p.Table != nil {
		d.Type += " in a column"
	}
	return d
}

// Equal reports whether two lineages say the same.
func (l Lineage) Equal(other Lineage) bool {
	return l.Protocol == other.Protocol && slices.Equal(l.Current, other.Current) && slices.Equal(l.Former, other.Former)
}

// Generations returns those of the current parameters. It is nil for most elements.
func (l Lineage) Generations() (generations Generations) {
	for _, p := range l.Current {
		if p.Generation > 0 {
			if generations == nil {
				generations = Generations{}
			}
			generations[p.ID] = p.Generation
		}
	}
	return generations
}
