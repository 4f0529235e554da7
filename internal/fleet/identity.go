package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/pollux-engine/pollux/internal/fleet/lineage"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/protocols"
)

// identity says which incarnation an element's other records belong to, and what its parameters' ids have meant. Its
// zero value needs no record.
type identity struct {
	Incarnation string `json:"incarnation,omitempty"`
	lineage.Lineage
}

// inherited is what an element takes over from the records under its name.
type inherited struct {
	records     []store.Record
	generations lineage.Generations
	reuses      []lineage.Reuse // since it last ran
}

// identify updates an element's identity record. It deletes the records of a deleted element of the same name, which a
// node that was cut off can leave. It keeps the saved values and state of an element of the file, so that such an
// element can be moved to the API.
func (r *runner) identify(d *Definition, records []store.Record) (inherited, error) {
	var stored identity
	if i := slices.IndexFunc(records, func(record store.Record) bool { return record.Kind == identityKind }); i >= 0 {
		if err := json.Unmarshal(records[i].Data, &stored); err != nil && d.Fault == nil {
			return inherited{}, fmt.Errorf("the stored %s record cannot be read: %w", identityKind, err)
		} else if err != nil {
			return inherited{records: records}, nil
		}
	}
	var changes []store.Record
	now, in := identity{d.Incarnation, stored.Lineage}, inherited{records: records}
	switch stored.Incarnation {
	case d.Incarnation:
	case r.retired.incarnationInFile(d.Name):
		changes, in.records = r.records.deletionsOf(records, savedKind, configuredKind, stateKind)
	default:
		now.Lineage = lineage.Lineage{}
		changes, in.records = r.records.deletionsOf(records)
	}
	if d.Fault == nil {
		now.Lineage, in.reuses = now.Follow(d.Protocol, r.hasData(d))
	}
	if now.Incarnation != stored.Incarnation || !now.Equal(stored.Lineage) {
		r.records.Write(append(changes, store.Record{Kind: identityKind, Owner: d.Name, Data: encode(now)})...)
	}
	in.generations = now.Generations()
	return in, nil
}

// hasData returns a test of whether an element monitors, trends or saves a parameter.
func (r *runner) hasData(d *Definition) func(*protocols.Param) bool {
	watched := r.watch(d)
	var savedByAction []*protocols.Param
	for _, action := range d.Protocol.Actions {
		if action.Type == protocols.Save {
			savedByAction = append(savedByAction, action.Params...)
		}
	}
	return func(p *protocols.Param) bool {
		return p.Saved || watched != nil && watched(p) ||
			slices.ContainsFunc(savedByAction, func(saved *protocols.Param) bool { return saved == p || saved == p.Table || saved.Table == p })
	}
}

// LeftBehind is a parameter whose id a new version of its protocol has given to another.
type LeftBehind struct {
	Protocol string `json:"protocol" doc:"The new version's Name."`
	lineage.Reuse
	Elements int `json:"elements" doc:"How many elements had data for it."`
}

// leftBehind counts elements by what they leave behind. Its keys have no Elements.
type leftBehind map[LeftBehind]int

func (l leftBehind) add(p *protocols.Protocol, reuses []lineage.Reuse) {
	for _, reuse := range reuses {
		l[LeftBehind{Protocol: p.Name, Reuse: reuse}]++
	}
}

func (l leftBehind) list() []LeftBehind {
	list := slices.SortedFunc(maps.Keys(l), func(a, b LeftBehind) int {
		return cmp.Or(cmp.Compare(a.Protocol, b.Protocol), cmp.Compare(a.ID, b.ID), cmp.Compare(a.String(), b.String()))
	})
	for i := range list {
		list[i].Elements = l[list[i]]
	}
	return list
}

// predictLeftBehind uses only the definitions, so it also counts the elements that run on other nodes. It needs mu.
func (f *Fleet) predictLeftBehind(changes map[string]*Definition) []LeftBehind {
	left := leftBehind{}
	for name, d := range changes {
		if old := f.defined[name]; old != nil && d != nil && old.Protocol != d.Protocol {
			before, _ := lineage.Lineage{}.Follow(old.Protocol, f.runner.hasData(old))
			_, reuses := before.Follow(d.Protocol, f.runner.hasData(d))
			left.add(d.Protocol, reuses)
		}
	}
	return left.list()
}
