package engine

import (
	"cmp"
	"slices"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// source is all that decides whether a polled value is stale.
type source struct {
	origin originID
	row    string // the key of the row that the request was for, or ""
}

// sources are those of the values that another was calculated from.
type sources []source

// with adds a source. It drops only the repeats that are cheap to find; compact drops the rest.
func (list sources) with(s source) sources {
	const recent = 8
	if s.origin == 0 || slices.Contains(list[max(len(list)-recent, 0):], s) {
		return list
	}
	return append(list, s)
}

func (list sources) compact() sources {
	slices.SortFunc(list, func(a, b source) int { return cmp.Or(cmp.Compare(a.origin, b.origin), cmp.Compare(a.row, b.row)) })
	return slices.Compact(list)
}

// derivation says what the results of one run of an aggregate action came from.
type derivation struct {
	seq    stream.Seq // the event that wrote them; a result that another has written since is no longer the action's
	shared sources    // of all results
	byKey  map[string]sources
}

// The methods below are called with the mutex held.

// derivationOf returns nil unless an aggregate action has written the value.
func (e *Element) derivationOf(at place) *derivation {
	if len(e.origins.derivations) == 0 {
		return nil
	}
	if d := e.origins.derivations[at.param]; d != nil && d.seq == at.slot().seq {
		return d
	}
	return nil
}

// stale reports whether a value may no longer be what the device says. A calculated one is stale while an input is.
func (e *Element) stale(at place) bool {
	if at.param.Computed != nil {
		return slices.ContainsFunc(at.param.Computed, func(part protocols.Part) bool {
			return part.Param != nil && e.stale(e.placeBeside(part.Param, at.row))
		})
	}
	if d := e.derivationOf(at); d != nil {
		return slices.ContainsFunc(d.shared, e.staleSource) || slices.ContainsFunc(d.byKey[at.row.key], e.staleSource)
	}
	id := at.slot().origin
	return id != 0 && e.staleSource(source{id, e.origins.rootOf(id).rowKey(at)})
}

// addSources adds those that stale would look at.
func (e *Element) addSources(list sources, at place) sources {
	if at.param.Computed != nil {
		for _, part := range at.param.Computed {
			if part.Param != nil {
				list = e.addSources(list, e.placeBeside(part.Param, at.row))
			}
		}
		return list
	}
	if d := e.derivationOf(at); d != nil {
		for _, s := range slices.Concat(d.shared, d.byKey[at.row.key]) {
			list = list.with(s)
		}
		return list
	}
	s := source{origin: at.slot().origin}
	if s.origin != 0 {
		if root := e.origins.rootOf(s.origin); root.session.ForEach != nil || e.program.sessions[root.session.Index].rowsOf != nil {
			s.row = root.rowKey(at)
		}
	}
	return list.with(s)
}

// placeBeside returns the place of a column's cell in a row, or that of a scalar.
func (e *Element) placeBeside(p *protocols.Param, r *row) place {
	if !p.IsColumn() {
		r = &e.scalars
	}
	return place{p, r}
}

// logicRow gives the cells of a row, and the scalars, as logic sees them.
type logicRow struct {
	e   *Element
	row *row
}

func (r *logicRow) Value(p *protocols.Param) value.Value {
	return r.e.placeBeside(p, r.row).slot().current()
}
