package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/engine/internal/values"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// clockSkew is how far a device's clock may be ahead before that is worth a warning.
const clockSkew = time.Minute

// scriptHost is an execution as a script sees it.
type scriptHost struct{ x *execution }

var (
	_ qactions.Host        = scriptHost{}
	_ qactions.HistoryHost = scriptHost{}
	_ qactions.KeyHost     = scriptHost{}
)

func (h scriptHost) Value(p *protocols.Param) value.Value { return h.x.logicValue(p) }
func (h scriptHost) RowCount(table *protocols.Param) int  { return h.x.e.values.RowCount(table) }
func (h scriptHost) MostRows() int                        { return h.x.e.values.MostRows() }
func (h scriptHost) Linked(p *protocols.Param) bool       { return h.x.e.plan.Param(p).Linked }

func (h scriptHost) Row(table *protocols.Param, key string) ([]value.Value, bool) {
	cells := h.x.e.values.Row(table, key)
	return cells, cells != nil
}

func (h scriptHost) Rows(table *protocols.Param, visit func(cells []value.Value)) {
	h.x.e.values.Rows(table, visit)
}

func (h scriptHost) NextKey(table *protocols.Param) (value.Value, error) {
	return h.x.e.values.NextKey(table)
}

func (h scriptHost) Set(p *protocols.Param, v value.Value) error { return h.SetAt(p, v, time.Time{}) }

func (h scriptHost) SetAt(p *protocols.Param, v value.Value, when time.Time) error {
	h.updateClock(p)
	return h.result(h.x.events.assignAt(p, h.x.convert(p, v), true, h.notAhead(p, when)))
}

func (h scriptHost) SetCell(column *protocols.Param, key string, v value.Value) error {
	return h.SetCellAt(column, key, v, time.Time{})
}

func (h scriptHost) SetCellAt(column *protocols.Param, key string, v value.Value, when time.Time) error {
	h.updateClock(column)
	x, outer := h.x, h.x.Row
	defer func() { x.Row = outer }()
	if !column.IsColumn() || h.Linked(column) {
		key = strings.Clone(key) // its logic may keep it
	}
	x.Row = values.RowRef{Table: column.Table, Key: key}
	v = x.convert(column, v)
	if column.IsColumn() {
		return h.result(x.events.assignAt(column, v, true, h.notAhead(column, when)))
	}
	if err := checkRow(x.e, column, key); err != nil {
		return err
	}
	if err := x.e.values.Budget().CheckScalar(column, v); err != nil {
		return err
	}
	x.writer.SetScalar(column, v)
	x.events.raise(event{param: column, given: v, row: rowAfterSet(x, column, v)})
	return h.result(nil)
}

func (h scriptHost) WriteRows(table *protocols.Param, cells []value.Value, replace bool) error {
	return h.WriteRowsAt(table, cells, replace, time.Time{})
}

func (h scriptHost) WriteRowsAt(table *protocols.Param, cells []value.Value, replace bool, when time.Time) error {
	h.updateClock(table)
	x, columns := h.x, table.Array.Columns
	for row := cells; len(row) > 0; row = row[len(columns):] {
		for i, column := range columns {
			if v := &row[i]; v.Kind() != value.KindKeep && column.Numeric != v.IsNumber() {
				*v = x.convert(column, *v)
			}
		}
	}
	x.deliverBacklog()
	change, err := x.writer.WriteRows(table, cells, replace, h.notAhead(table, when))
	if err != nil {
		return err
	}
	// Replacing a table is a set on it. Writing some rows is one only if they change,
	// so that the table's own QAction can fill in a computed column and come to rest.
	change.Changed = change.Changed || replace
	x.events.raiseTable(&change, false)
	return h.result(nil)
}

func (h scriptHost) DeleteRows(table *protocols.Param, keys []string) error {
	h.updateClock(table)
	change := h.x.writer.DeleteRows(table, keys)
	h.x.events.raiseTable(&change, false)
	return h.result(nil)
}

func (h scriptHost) CheckTrigger(trigger *protocols.Trigger) error {
	h.x.Now = time.Now()
	h.x.events.perform(protocols.Effect{Trigger: trigger})
	return h.result(nil)
}

func (h scriptHost) Log(text string) {
	h.x.Now = time.Now()
	h.x.log(text)
}

// updateClock moves the execution's clock, which stands still while a script runs, if a write to p will set off events.
// The plain writes that make up most of a poll do not pay for reading the time.
func (h scriptHost) updateClock(p *protocols.Param) {
	if h.Linked(p) {
		h.x.Now = time.Now()
	}
}

// notAhead returns a set's timestamp, or the present if that lies in the future. Zero, for an ordinary set, stays.
func (h scriptHost) notAhead(p *protocols.Param, when time.Time) time.Time {
	if when.IsZero() {
		return when
	}
	now := time.Now()
	if when.Sub(now) > clockSkew {
		h.x.log(fmt.Sprintf("warning: %s was set with the time %s, which is in the future, so it gets the present one", p.Name, when.UTC().Format(time.RFC3339)))
	}
	if when.After(now) {
		return now
	}
	return when
}

// result returns err, unless the script has to end because the logic that it is part of does.
func (h scriptHost) result(err error) error {
	if h.x.unwinding() {
		return fmt.Errorf("its linked logic was cut short: %w", qactions.ErrAbandon)
	}
	return err
}
