package engine

import (
	"fmt"
	"slices"
	"time"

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
	reads   []*pageRead   // of each row, if they were staged
}

func (f *fill) rows() int { return len(f.cells) / len(f.table.Array.Columns) }

// tableError says which table err, which may be nil, is about.
func tableError(table *protocols.Param, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", table.Name, err)
}

func errTooManyRows(count int) error {
	return fmt.Errorf("%d rows are more than the limit of %d", count, MaxRows)
}

func errNoKey(table *protocols.Param, row int) error {
	return fmt.Errorf("row %d has no key in column %s", row+1, table.Array.Columns[table.Array.Key].Name)
}

func (t *turn) errRepeatedKey(table *protocols.Param, row int, key string) error {
	return fmt.Errorf("row %d repeats the key %s", row+1, t.quote(table.Array.Columns[table.Array.Key], value.Text(key)))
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
	var rows []*row
	err := t.admitRows(f, paged)
	if err == nil {
		rows, err = t.findRows(tb, f)
	}
	if err != nil {
		t.e.learnUnstored(f)
		return change, tableError(f.table, err)
	}
	width, seq, readAt := len(f.table.Array.Columns), t.seq, t.now
	for i, r := range rows {
		if f.reads != nil {
			t.seq, readAt = f.reads[i].seq, f.reads[i].at
		}
		if !r.placed {
			r.provisional = paged || f.polled && !f.replace
		}
		t.writeRow(&change, r, f.cells[i*width:(i+1)*width], f.polled, readAt)
	}
	if t.seq = seq; paged {
		t.walk.pages.noteWritten(f.table, rows)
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

// learnUnstored masks the secrets in rows that their table is not getting, or not yet: the reply shows them all the same.
func (e *Element) learnUnstored(f fill) {
	var secrets []string
	shape, stored := f.table.Array, e.table(f.table).byKey
	for i, column := range shape.Columns {
		if !column.Secret && !column.SecretKey {
			continue
		}
		for cells := range slices.Chunk(f.cells, len(shape.Columns)) {
			if r := stored[cells[shape.Key].String()]; cells[i].Kind() != value.KindKeep && (r == nil || r.cells[i].value != cells[i]) {
				secrets = append(secrets, cells[i].String())
			}
		}
	}
	if len(secrets) > 0 {
		e.journal.Learn(secrets...)
	}
}

// admitRows refuses a fill that is over a limit, before any row is made for it.
func (t *turn) admitRows(f fill, paged bool) error {
	if f.rows() > MaxRows {
		return errTooManyRows(f.rows())
	}
	if paged {
		if err := t.admitPage(f); err != nil {
			return err
		}
	}
	return t.e.admitFill(f.table, f.cells, f.replace && !paged)
}

// findRows returns the row for each key of a fill, and makes the missing ones.
func (t *turn) findRows(tb *table, f fill) ([]*row, error) {
	width, keyColumn := len(f.table.Array.Columns), f.table.Array.Key
	rows := t.targets[:0]
	refuse := func(err error) ([]*row, error) {
		for _, r := range rows {
			if !r.placed {
				delete(tb.byKey, r.key)
			}
		}
		clear(rows)
		return nil, err
	}
	tb.mark++
	for i := range f.rows() {
		key := f.cells[i*width+keyColumn].String()
		if key == "" {
			return refuse(errNoKey(f.table, i))
		}
		var r *row
		if i < len(tb.rows) && tb.rows[i].key == key && !tb.rows[i].removed {
			r = tb.rows[i] // devices mostly list their rows as they did last time
		} else if r = tb.byKey[key]; r == nil {
			r = tb.newRow(f.table, key)
		}
		if r.mark == tb.mark {
			return refuse(t.errRepeatedKey(f.table, i, key))
		}
		r.mark = tb.mark
		rows = append(rows, r)
	}
	if !f.replace && len(tb.byKey) > MaxRows {
		return refuse(errTooManyRows(len(tb.byKey)))
	}
	t.targets = rows
	return rows, nil
}

func (t *turn) writeRow(change *tableChange, r *row, cells []value.Value, polled bool, readAt time.Time) {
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
		case v.Kind() == value.KindKeep && !added, column.Computed != nil:
			continue
		case v.Kind() == value.KindKeep:
			e.presetDefault(at, t.now.UnixNano())
			if e.watches(column) {
				e.post(at, t.now)
			}
			continue
		case polled && column.Rate != nil:
			v = t.rate(at, v, readAt)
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
	if linked { // as every table with a concatenation is
		event.columns = t.concatenate(p, r, event.columns)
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
	if p.Array.AutoIncrement {
		t.e.countRow(p, r.key)
	}
	t.e.grow(p, t.e.sizeOf(p, r))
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
	tb.origin = t.origin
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
	size := e.sizeOf(p, r)
	e.grow(p, -size)
	e.usage.queued += size                          // a waiting group may keep it
	for _, s := range e.program.param(p).askedFor { // a loop forgets a row when it ends, with the rows that came from it
		t.life.forgetRow(s, r.key)
	}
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
	if column.Computed != nil {
		return change, fmt.Errorf("table %s: column %s is made from other columns, and cannot be set", column.Table.Name, column.Name)
	}
	if err := e.admitValue(at, v); err != nil {
		return change, err
	}
	linked, event := e.program.param(column).linked, rowChange{key: at.row.key}
	if linked {
		event.old = at.row.appendValues(nil)
	}
	if change.changed = t.write(at, at.slot(), v, false); change.changed {
		e.table(column.Table).version++
	}
	if linked && (e.scalars.cells[column.Index].takeRerun() || always || change.changed) {
		event.columns = t.concatenate(column.Table, at.row, []*protocols.Param{column})
		event.new = at.row.appendValues(nil)
		change.rows = []rowChange{event}
	}
	return change, nil
}
