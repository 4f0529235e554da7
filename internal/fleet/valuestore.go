package fleet

import (
	"context"
	"maps"
	"strconv"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet/lineage"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// savedValue is the stored form of engine.Saved.
type savedValue struct {
	Protocol string `json:"protocol"`
	Name     string `json:"name"` // of the parameter
	engine.Saved
	Sessions    map[int]int         `json:"sessions,omitempty"` // those of Saved.Operations that are HTTP sessions, by their ids
	Generations lineage.Generations `json:"generations"`        // the element's at the time; nil if the first release wrote it
}

// sessionKind is the kind of operation that has a field of its own in a savedValue.
const sessionKind = "session"

func newSavedValue(p *protocols.Protocol, saved engine.Saved, generations lineage.Generations) savedValue {
	v := savedValue{Protocol: p.Name, Name: p.ParamByID(saved.Param).Name, Saved: saved, Sessions: map[int]int{}, Generations: generations}
	v.Operations = maps.Clone(saved.Operations)
	for param, op := range saved.Operations {
		if op.Kind == sessionKind {
			v.Sessions[param] = op.ID
			delete(v.Operations, param)
		}
	}
	return v
}

// forProtocol returns the part of the value whose ids still mean the same parameters.
func (v savedValue) forProtocol(p *protocols.Protocol, generations lineage.Generations) (saved engine.Saved, ok bool) {
	param := p.ParamByID(v.Param)
	if param == nil || v.Generations[v.Param] != generations[v.Param] {
		return saved, false
	}
	if v.Generations == nil && v.Name != param.Name { // it may be older than the element's lineage
		if namesake := lineage.Namesake(p, param, v.Name); v.Protocol != p.Name || namesake != nil && namesake != param {
			return saved, false
		}
	}
	maps.DeleteFunc(v.Cells, func(column int, _ value.Value) bool { return v.Generations[column] != generations[column] })
	for param, id := range v.Sessions {
		if v.Operations == nil {
			v.Operations = map[int]engine.OperationID{}
		}
		v.Operations[param] = engine.OperationID{Kind: sessionKind, ID: id}
	}
	return v.Saved, true
}

// valueStore stores the engine's saved values as records.
type valueStore struct{ runner *runner }

func (v valueStore) Keep(element string, values []engine.Saved) {
	e := v.runner.get(element) // an element is listed from before it starts until after it has stopped
	records := make([]store.Record, len(values))
	for i, saved := range values {
		records[i] = v.runner.records.savedRecord(element, e.Protocol(), e.generations, saved)
	}
	v.runner.records.Write(records...)
}

func (v valueStore) Sync(ctx context.Context) error { return v.runner.records.Sync(ctx) }

func (s recordStore) savedRecord(element string, p *protocols.Protocol, generations lineage.Generations, saved engine.Saved) store.Record {
	record := store.Record{Kind: savedKind, Owner: element, Key: strconv.Itoa(saved.Param)}
	if generation := generations[saved.Param]; generation > 0 {
		record.Key += "." + strconv.Itoa(generation)
	}
	if generations == nil {
		generations = lineage.Generations{}
	}
	if saved.Row {
		record.Key += "/" + store.RowOf(saved.Key).String()
	}
	if !saved.Removed {
		record.Data = s.seal(newSavedValue(p, saved, generations))
	}
	return record
}
