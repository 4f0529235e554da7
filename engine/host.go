package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// host is a turn as a script sees it.
type host turn

var _ qactions.Host = (*host)(nil)

func (h *host) Value(p *protocols.Param) value.Value { return (*turn)(h).recalled(p) }

func (h *host) Row(table *protocols.Param, key string) ([]value.Value, bool) {
	h.e.mu.Lock()
	defer h.e.mu.Unlock()
	r := h.e.table(table).byKey[key]
	if r == nil {
		return nil, false
	}
	return r.appendValues(make([]value.Value, 0, len(r.cells))), true
}

func (h *host) Rows(table *protocols.Param, visit func(cells []value.Value)) {
	h.e.mu.Lock()
	defer h.e.mu.Unlock()
	var cells []value.Value
	for _, r := range h.e.table(table).ordered() {
		cells = r.appendValues(cells[:0])
		visit(cells)
	}
}

func (h *host) RowCount(table *protocols.Param) int {
	h.e.mu.Lock()
	defer h.e.mu.Unlock()
	return len(h.e.table(table).byKey)
}

func (h *host) MostRows() (most int) {
	if len(h.e.program.tables) == 0 {
		return 0
	}
	h.e.mu.Lock()
	defer h.e.mu.Unlock()
	for i := range h.e.tables {
		most = max(most, len(h.e.tables[i].byKey))
	}
	return most
}

func (h *host) Linked(p *protocols.Param) bool { return h.e.program.param(p).linked }

// catchUp moves the turn's clock, which stands still while a script runs, if a write to p will set off events.
// The plain writes that make up most of a poll do not pay for reading it.
func (h *host) catchUp(p *protocols.Param) {
	if h.Linked(p) {
		h.now = time.Now()
	}
}

func (h *host) Set(p *protocols.Param, v value.Value) error { return h.SetAt(p, v, time.Time{}) }

func (h *host) SetAt(p *protocols.Param, v value.Value, when time.Time) error {
	h.catchUp(p)
	t := (*turn)(h)
	return h.unwound(t.assignAt(p, t.convert(p, v), true, t.notAhead(p, when)))
}

func (h *host) SetCell(column *protocols.Param, key string, v value.Value) error {
	return h.SetCellAt(column, key, v, time.Time{})
}

func (h *host) SetCellAt(column *protocols.Param, key string, v value.Value, when time.Time) error {
	h.catchUp(column)
	t, outer := (*turn)(h), h.row
	defer func() { t.row = outer }()
	t.row = rowContext{column.Table, key}
	v = t.convert(column, v)
	if column.IsColumn() {
		if t.e.program.param(column).linked {
			t.row.key = strings.Clone(key) // its logic may keep it
		}
		return h.unwound(t.assignAt(column, v, true, t.notAhead(column, when)))
	}
	if err := t.e.checkRow(column, key); err != nil {
		return err
	}
	var row *rowChange
	var err error
	t.e.locked(func() {
		err = t.writeScalar(column, v, false)
		row = t.rowAfterSet(column, v)
	})
	if err != nil {
		return err
	}
	if row != nil {
		t.row.key = row.key
	}
	t.raise(event{param: column, given: v, row: row})
	return h.unwound(nil)
}

func (h *host) WriteRows(table *protocols.Param, cells []value.Value, replace bool) error {
	return h.WriteRowsAt(table, cells, replace, time.Time{})
}

func (h *host) WriteRowsAt(table *protocols.Param, cells []value.Value, replace bool, when time.Time) error {
	h.catchUp(table)
	t, columns := (*turn)(h), table.Array.Columns
	for row := cells; len(row) > 0; row = row[len(columns):] {
		for i, column := range columns {
			if v := &row[i]; v.Kind() != value.KindKeep && column.Numeric != v.IsNumber() {
				*v = t.convert(column, *v)
			}
		}
	}
	var change tableChange
	var err error
	f, when := fill{table: table, cells: cells, replace: replace}, t.notAhead(table, when)
	t.e.locked(func() {
		t.e.deliverIfLarge()
		if !when.IsZero() {
			defer t.backdate(when).endRows(f)
		}
		change, err = t.writeRows(f)
	})
	if err != nil {
		return err
	}
	// Replacing a table is a set on it. Writing some rows is one only if they change,
	// so that the table's own QAction can fill in a computed column and come to rest.
	change.changed = change.changed || replace
	t.raiseTable(&change)
	return h.unwound(nil)
}

func (h *host) DeleteRows(table *protocols.Param, keys []string) error {
	h.catchUp(table)
	t, change := (*turn)(h), tableChange{table: table}
	t.e.locked(func() {
		for _, key := range keys {
			if r := t.e.table(table).byKey[key]; r != nil {
				t.removeRow(&change, r)
			}
		}
	})
	t.raiseTable(&change)
	return h.unwound(nil)
}

func (h *host) CheckTrigger(trigger *protocols.Trigger) error {
	h.now = time.Now()
	(*turn)(h).perform(protocols.Effect{Trigger: trigger})
	return h.unwound(nil)
}

func (h *host) Log(text string) {
	h.now = time.Now()
	(*turn)(h).log(text)
}

// unwound returns err, unless the script has to end because the logic that it is part of does.
func (h *host) unwound(err error) error {
	if (*turn)(h).unwinding() {
		return fmt.Errorf("its linked logic was cut short: %w", qactions.ErrAbandon)
	}
	return err
}
