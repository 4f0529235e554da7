package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// ValueStore stores saved values.
type ValueStore interface {
	// Keep takes what one piece of linked logic changed. It is called under the element's mutex, and must not block.
	Keep(element string, values []Saved)
	// Sync returns when everything given to Keep is on disk.
	Sync(ctx context.Context) error
}

// Saved is a scalar's value, a table's autoincrement counter or, with Row, one row of the table Param.
// It replaces the one with the same Param and Key.
type Saved struct {
	Param   int                 `json:"param"`
	Value   value.Value         `json:"value,omitzero"`
	Row     bool                `json:"row,omitempty"`
	Key     string              `json:"key,omitempty"`
	Order   int                 `json:"order,omitempty"`
	Cells   map[int]value.Value `json:"cells,omitempty"` // by column id
	Removed bool                `json:"removed,omitempty"`
	// Sessions gives, by parameter id, the session that a value was read by. Once restored, such a value
	// is stale until that session has succeeded.
	Sessions map[int]int `json:"sessions,omitempty"`
	// Secrets are the parts of the values that are copies of secrets. A start would not know them until
	// the device has given those secrets again.
	Secrets []string `json:"secrets,omitempty"`
}

// The methods below are called with the mutex held, except syncAtStop.

// markUnsaved notes that a scalar, or a row of the table at.param, has to be saved.
func (e *Element) markUnsaved(at place) {
	if e.engine.options.ValueStore == nil {
		return
	}
	if at.param.Array != nil {
		if at.row.unsaved {
			return
		}
		at.row.unsaved = true
	}
	box := e.openOutbox()
	box.unsaved = append(box.unsaved, at)
}

func (e *Element) keep(unsaved []place) {
	if len(unsaved) == 0 {
		return
	}
	values := make([]Saved, len(unsaved))
	for i, at := range unsaved {
		at.row.unsaved = false
		values[i] = e.saved(at)
	}
	e.engine.options.ValueStore.Keep(e.name, values)
}

func (e *Element) saved(at place) Saved {
	saved := Saved{Param: at.param.ID}
	read := func(at place) value.Value {
		s := at.slot()
		if s.origin != 0 {
			if saved.Sessions == nil {
				saved.Sessions = map[int]int{}
			}
			saved.Sessions[at.param.ID] = e.origins.sessionOf(s.origin).ID
		}
		saved.Secrets = append(saved.Secrets, e.secretsIn(at.param, s.current())...)
		return s.current()
	}
	switch {
	case at.param.Array != nil && at.row == &e.scalars:
		return e.savedCounter(at.param)
	case at.param.Array != nil:
		saved.Row, saved.Key, saved.Order, saved.Removed = true, at.row.key, at.row.order, at.row.removed
		saved.Cells = map[int]value.Value{}
		for _, column := range at.param.Array.Columns {
			if e.program.param(column).saved && !saved.Removed {
				saved.Cells[column.ID] = read(place{column, at.row})
			}
		}
	case e.program.param(at.param).saved:
		saved.Value = read(at)
	default:
		saved.Value = e.snapshots[at.param]
		saved.Secrets = e.secretsIn(at.param, saved.Value)
	}
	slices.Sort(saved.Secrets)
	saved.Secrets = slices.Compact(saved.Secrets)
	return saved
}

// secretsIn returns the copies of secrets in a value that is not itself one.
func (e *Element) secretsIn(p *protocols.Param, v value.Value) []string {
	if p.Secret || v.Kind() != value.KindText {
		return nil
	}
	return e.journal.SecretsIn(v.String())
}

// allSaved returns what a restart keeps.
func (e *Element) allSaved() (all []Saved) {
	for _, p := range e.protocol.Params {
		_, snapshot := e.snapshots[p]
		switch {
		case !e.program.param(p).saved && !snapshot, p.IsColumn():
		case p.Array != nil:
			if p.Array.AutoIncrement {
				all = append(all, e.savedCounter(p))
			}
			for _, r := range e.table(p).ordered() {
				all = append(all, e.saved(place{p, r}))
			}
		default:
			all = append(all, e.saved(place{p, &e.scalars}))
		}
	}
	return all
}

// resetValues gives every parameter its value at start. None of this raises an event.
func (e *Element) resetValues(saved []Saved) {
	e.journal.ReleaseSecrets()
	e.scalars = row{cells: make([]slot, len(e.protocol.Params))}
	e.usage = usage{}
	old := e.tables
	e.tables = make([]table, len(e.program.tables))
	for i := range old {
		e.tables[i].version = old[i].version + 1
	}
	e.origins = origins{roots: make([]originID, e.program.exchanges), times: make([]replyTimes, e.program.exchanges)}
	now := time.Now().UnixNano()
	for _, p := range e.protocol.Params {
		if p.Array == nil && !p.IsColumn() {
			e.presetDefault(place{p, &e.scalars}, now)
			e.preset(place{p, &e.scalars}, e.fact(p), now)
		}
	}
	for _, c := range e.configured {
		if c.param.Secret {
			e.journal.Pin(c.value.String())
		}
		e.preset(place{c.param, &e.scalars}, c.value, now)
	}
	for _, s := range slices.SortedStableFunc(slices.Values(saved), func(a, b Saved) int { return cmp.Compare(a.Order, b.Order) }) {
		p := e.protocol.ParamByID(s.Param)
		if p != nil && p.Array != nil && p.Array.AutoIncrement {
			e.restoreCounter(p, s)
		}
		// A value that this version of the protocol has no use for stays with the keeper.
		if p != nil && !s.Removed && !p.IsColumn() && s.Row == (p.Array != nil) {
			e.restore(p, s, now)
		}
	}
}

// presetDefault stores a parameter's default. For a device's value that is no reading, so the observer is not told
// of it: it would clear a true alarm at every start. For a setting, it is the value.
func (e *Element) presetDefault(at place, now int64) {
	p := at.param
	if p.Default.IsEmpty() {
		return
	}
	e.preset(at, p.Default, now)
	setting := e.protocol.Virtual || p.Type != protocols.Read || p.Extract == nil && p.Twin != nil && p.Twin.Setter
	at.slot().set(assumed, !setting && e.watches(p))
}

// preset stores v unless it is empty.
func (e *Element) preset(at place, v value.Value, now int64) {
	if v, _ = at.param.Convert(v); !v.IsEmpty() {
		e.replaceSecret(at.param, at.slot().value, v)
		e.grow(at.param, v.Size()-at.slot().value.Size())
		*at.slot() = slot{value: v, changedAt: now}
	}
}

func (e *Element) restore(p *protocols.Param, s Saved, now int64) {
	for _, secret := range s.Secrets {
		e.journal.ReplaceSecret("", secret)
	}
	put := func(at place, v value.Value) {
		e.preset(at, v, now)
		if id, polled := s.Sessions[at.param.ID]; polled && !v.IsEmpty() {
			at.slot().origin = e.restoredOrigin(id)
		}
	}
	switch plan := e.program.param(p); {
	case !plan.saved && !plan.saveAction:
	case p.Array == nil:
		put(place{p, &e.scalars}, s.Value)
		if !plan.saved {
			e.snapshot(p, s.Value)
		}
	case s.Key != "" && e.table(p).byKey[s.Key] == nil:
		tb := e.table(p)
		r := tb.newRow(p, s.Key)
		tb.append(r)
		e.grow(p, e.sizeOf(p, r))
		r.order, tb.nextOrder = s.Order, s.Order+1
		for _, column := range p.Array.Columns {
			e.presetDefault(place{column, r}, now)
			if e.program.param(column).saved && column.Computed == nil {
				put(place{column, r}, s.Cells[column.ID])
			}
		}
		e.preset(place{p.Array.Columns[p.Array.Key], r}, value.Text(s.Key), now)
		for _, column := range plan.concatenations {
			e.preset(place{column, r}, e.concatenation(place{column, r}), now)
		}
	}
}

func (e *Element) snapshot(p *protocols.Param, v value.Value) {
	if e.snapshots == nil {
		e.snapshots = map[*protocols.Param]value.Value{}
	}
	e.snapshots[p] = v
}

// syncAtStop waits until the element's saved values are on disk. The mutex is free.
func (e *Element) syncAtStop() {
	keeper := e.engine.options.ValueStore
	if keeper == nil || !slices.ContainsFunc(e.program.params, func(p paramPlan) bool { return p.saved || p.saveAction }) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	if err := keeper.Sync(ctx); err != nil {
		e.journal.Add(&stream.Entry{Type: stream.Log, Time: time.Now(), Text: "saved values are not on disk yet: " + err.Error()})
	}
}
