package engine

import (
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// fill is a write of rows to a table.
type fill struct {
	table   *protocols.Param
	cells   []value.Value // converted; row after row
	replace bool          // the other rows go
	polled  bool          // they come from an Extract, so rates apply
}

// tableChange is what a write did to a table, as far as its linked logic needs to know.
type tableChange struct {
	table    *protocols.Param
	changed  bool
	rejected bool // it stores part of a failed reply, which Extracts do not read
	rows     []rowChange
}

type rowChange struct {
	key      string
	old, new []value.Value      // old is nil for a new row
	columns  []*protocols.Param // those with a change event to raise
}

// The methods below are called with the mutex held.

// writeRows applies a fill in one step or, with an error, not at all.
func (t *turn) writeRows(f fill) (tableChange, error) {
	tb, change := t.e.table(f.table), tableChange{table: f.table}
	paged := f.replace && t.walk.pages != nil
	rows, err := t.findRows(tb, f, f.replace && !paged)
	if err != nil {
		return change, err
	}
	width := len(f.table.Array.Columns)
	for i, r := range rows {
		t.writeRow(&change, r, f.cells[i*width:(i+1)*width], f.polled)
	}
	if paged {
		t.walk.pages[f.table] = append(t.walk.pages[f.table], rows...)
	} else if f.replace {
		t.keepOnly(&change, rows)
	}
	if t.e.program.param(f.table).linked {
		for _, column := range f.table.Array.Columns {
			t.e.scalars.cells[column.Index].takeRerun()
		}
	}
	change.changed = t.e.scalars.cells[f.table.Index].takeRerun() || change.changed
	clear(rows)
	return change, nil
}

// findRows returns the row for each key of a fill, and makes the missing ones.
func (t *turn) findRows(tb *table, f fill, alone bool) ([]*row, error) {
	width, keyColumn := len(f.table.Array.Columns), f.table.Array.Key
	rows := t.targets[:0]
	refuse := func(format string, args ...any) ([]*row, error) {
		for _, r := range rows {
			if !r.placed {
				delete(tb.byKey, r.key)
			}
		}
		clear(rows)
		return nil, fmt.Errorf("table %s: %s", f.table.Name, fmt.Sprintf(format, args...))
	}
	if len(f.cells)/width > MaxRows {
		return refuse("%d rows are more than the limit of %d", len(f.cells)/width, MaxRows)
	}
	tb.mark++
	for i := range len(f.cells) / width {
		key := f.cells[i*width+keyColumn].String()
		if key == "" {
			return refuse("row %d has no key in column %s", i+1, f.table.Array.Columns[keyColumn].Name)
		}
		var r *row
		if i < len(tb.rows) && tb.rows[i].key == key && !tb.rows[i].removed {
			r = tb.rows[i] // devices mostly list their rows as they did last time
		} else if r = tb.byKey[key]; r == nil {
			r = tb.newRow(f.table, key)
		}
		if r.mark == tb.mark {
			return refuse("row %d repeats the key %s", i+1, t.quote(f.table.Array.Columns[keyColumn], value.Text(key)))
		}
		r.mark = tb.mark
		rows = append(rows, r)
	}
	if !alone && len(tb.byKey) > MaxRows {
		return refuse("%d rows are more than the limit of %d", len(tb.byKey), MaxRows)
	}
	t.targets = rows
	return rows, nil
}

func (t *turn) writeRow(change *tableChange, r *row, cells []value.Value, polled bool) {
	e, p := t.e, change.table
	added, linked := !r.placed, e.program.param(p).linked
	var event rowChange
	if added {
		t.place(p, r)
	} else if linked {
		event.old = r.appendValues(nil)
	}
	if t.walk.perRow() && t.walk.row.table != p {
		r.owner, r.parent, r.walk = t.walk.session, t.walk.row.key, t.walk.number
	}
	changed := added
	for i, column := range p.Array.Columns {
		v, at := cells[i], place{column, r}
		switch {
		case v.Kind() == value.KindKeep && !added:
			continue
		case v.Kind() == value.KindKeep:
			e.presetDefault(at, t.now.UnixNano())
			if e.watches(column) {
				e.post(at, t.now)
			}
			continue
		case polled && column.Extract != nil && column.Extract.Rate:
			v = t.rate(at, v)
		}
		differs := t.write(at, &r.cells[i], v, false)
		if added && !differs && e.watches(column) {
			e.post(at, t.now)
		}
		if linked && e.program.param(column).logic && (differs || e.scalars.cells[column.Index].has(rerun)) {
			event.columns = append(event.columns, column)
		}
		changed = changed || differs
	}
	if changed {
		change.changed = true
		e.table(p).version++
	}
	if linked && (changed || event.columns != nil || e.scalars.cells[p.Index].has(rerun)) {
		event.key, event.new = r.key, r.appendValues(nil)
		change.rows = append(change.rows, event)
	}
}

// place puts a new row at the end of its table.
func (t *turn) place(p *protocols.Param, r *row) {
	t.e.table(p).append(r)
	t.saveRow(p, r)
}

func (t *turn) saveRow(p *protocols.Param, r *row) {
	if t.e.program.param(p).saved {
		t.saves = true
		t.e.markUnsaved(place{p, r})
	}
}

// keepOnly makes rows, which are marked and in the table, all that it holds, in their order.
func (t *turn) keepOnly(change *tableChange, rows []*row) {
	tb := t.e.table(change.table)
	if !slices.Equal(tb.ordered(), rows) {
		for _, r := range tb.rows {
			if r.mark != tb.mark {
				t.removeRow(change, r)
			}
		}
		clear(tb.rows)
		tb.rows = append(tb.rows[:0], rows...)
		t.renumber(change.table, tb)
		change.changed = true
		tb.version++
	}
	t.noteFilled(change.table)
}

// renumber makes the rows' order numbers rise again. A row keeps its number where it can, so it need not be saved.
func (t *turn) renumber(p *protocols.Param, tb *table) {
	last := -1
	for _, r := range tb.rows {
		if r.order <= last {
			r.order = last + 1
			t.saveRow(p, r)
		}
		last = r.order
	}
	tb.nextOrder = max(tb.nextOrder, last+1)
}

func (t *turn) noteFilled(p *protocols.Param) {
	if tb := t.e.table(p); !tb.filled {
		tb.filled = true
		if t.e.watches(p) {
			t.e.postFilled(p, t.now)
		}
	}
}

func (t *turn) removeRow(change *tableChange, r *row) {
	e, p := t.e, change.table
	delete(e.table(p).byKey, r.key)
	e.table(p).version++
	r.removed, change.changed = true, true
	for i, column := range p.Array.Columns {
		t.overwrite(r.cells[i].origin)
		e.replaceSecret(column, r.cells[i].value, value.Value{})
		r.cells[i].seq = t.seq
		if e.watches(column) {
			e.post(place{column, r}, t.now)
		}
	}
	if t.changes.wantsMore() {
		t.changes.list = append(t.changes.list, stream.Change{Param: p, Key: r.key, Removed: true})
	}
	t.changes.count++
	t.saveRow(p, r)
}

// writeCell stores one cell. With always, it has a change event even if it stays the same.
func (t *turn) writeCell(at place, v value.Value, always bool) (tableChange, error) {
	e, column := t.e, at.param
	change := tableChange{table: column.Table}
	if column.Column == column.Table.Array.Key && v.String() != at.row.key {
		return change, fmt.Errorf("table %s: a row's key cannot change; delete the row and add another", column.Table.Name)
	}
	linked, event := e.program.param(column).linked, rowChange{key: at.row.key}
	if linked {
		event.old = at.row.appendValues(nil)
	}
	if change.changed = t.write(at, at.slot(), v, false); change.changed {
		e.table(column.Table).version++
	}
	if linked && (e.scalars.cells[column.Index].takeRerun() || always || change.changed) {
		event.new, event.columns = at.row.appendValues(nil), []*protocols.Param{column}
		change.rows = []rowChange{event}
	}
	return change, nil
}
