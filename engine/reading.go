package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Reading is a scalar or a cell as users see it. A secret's Value is empty, and secrets in text are masked.
// Reading never waits for an entry point.
type Reading struct {
	Param             *protocols.Param
	Value             value.Value
	Display           string
	Stale             bool
	ReadAt, ChangedAt time.Time  // zero if never
	Seq               stream.Seq // the event that last wrote it
	Reason            string     // why a number is empty: the text that it was given, and what is wrong with that
	Cut               bool       // Value is only the start of a long text
}

// ShortText is how many bytes of a text ShortReadings and Row.ShortReading give.
const ShortText = 4096

// secretDisplay is the display text of a secret that has a value.
const secretDisplay = "********"

// has reports whether p, which may be nil, belongs to the element's protocol.
func (e *Element) has(p *protocols.Param) bool {
	return p != nil && p.Index >= 0 && p.Index < len(e.protocol.Params) && e.protocol.Params[p.Index] == p
}

func (e *Element) hasTable(p *protocols.Param) bool { return e.has(p) && p.Array != nil }

// Reading returns a scalar's reading. That of a table, a column or no parameter of the element's protocol is empty.
func (e *Element) Reading(p *protocols.Param) Reading {
	if !e.has(p) || p.IsColumn() {
		return Reading{Param: p}
	}
	var raw Reading
	e.read(func() { raw = e.rawReading(place{p, &e.scalars}) })
	return e.present(raw)
}

// Readings returns the readings of all scalars at one instant, in file order.
func (e *Element) Readings() []Reading { return e.readings(e.present) }

// ShortReadings is Readings with long text, such as a whole reply, cut. It costs little however long that is.
func (e *Element) ShortReadings() []Reading { return e.readings(e.presentShort) }

func (e *Element) readings(present func(Reading) Reading) []Reading {
	readings := make([]Reading, 0, len(e.protocol.Params))
	e.read(func() {
		for _, p := range e.protocol.Params {
			if p.Array == nil && p.Table == nil {
				readings = append(readings, e.rawReading(place{p, &e.scalars}))
			}
		}
	})
	for i := range readings {
		readings[i] = present(readings[i])
	}
	return readings
}

// rawReading is called with the mutex held.
func (e *Element) rawReading(at place) Reading {
	s := at.slot()
	return Reading{
		Param: at.param, Value: s.shown(), Stale: e.stale(at), Reason: e.whyEmpty(at),
		ReadAt: e.readAt(at), ChangedAt: fromNanos(s.changedAt), Seq: s.seq,
	}
}

func (e *Element) present(r Reading) Reading {
	isSet := !r.Value.IsEmpty()
	r.Value = e.masked(r.Param, r.Value)
	if r.Display = r.Param.Format(r.Value); r.Param.Secret && isSet {
		r.Display = secretDisplay
	}
	return r
}

func (e *Element) presentShort(r Reading) Reading {
	if !isLong(r.Param, r.Value) {
		return e.present(r)
	}
	r.Display = e.journal.MaskStart(r.Value.String(), ShortText)
	r.Value, r.Cut = value.Text(r.Display), true
	return r
}

// isLong reports whether lists cut a value. A key is whole, since it names its row.
func isLong(p *protocols.Param, v value.Value) bool {
	return v.Kind() == value.KindText && len(v.String()) > ShortText && !p.Secret && !p.IsKey()
}

// IsLong reports whether ShortReadings cuts a scalar.
func (e *Element) IsLong(p *protocols.Param) (long bool) {
	if e.has(p) && !p.IsColumn() {
		e.read(func() { long = isLong(p, e.scalars.cells[p.Index].shown()) })
	}
	return long
}

func (e *Element) masked(p *protocols.Param, v value.Value) value.Value {
	switch {
	case p.Secret:
		return value.Value{}
	case v.Kind() == value.KindText:
		return value.Text(e.journal.Mask(v.String()))
	}
	return v
}

// RowCount returns how many rows a table has. Here and below, what is no table of the element's protocol has none.
func (e *Element) RowCount(table *protocols.Param) int {
	if !e.hasTable(table) {
		return 0
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.table(table).byKey)
}

// TableVersion grows whenever a table's rows or values change, or may have become stale or fresh.
func (e *Element) TableVersion(table *protocols.Param) uint64 {
	if !e.hasTable(table) {
		return 0
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.table(table).version + e.flips
}

// ScanRows visits a table's rows in order, from the one at that place, until visit returns false.
// The table stands still meanwhile: visit must not block, and may call only the Row.
func (e *Element) ScanRows(table *protocols.Param, from int, visit func(Row) bool) {
	if !e.hasTable(table) {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.crashOnPanic()
	rows := e.table(table).ordered()
	for _, r := range rows[min(max(from, 0), len(rows)):] {
		if !visit(Row{e, table, r}) {
			return
		}
	}
}

// VisitRow visits one row as ScanRows would, and reports whether it exists.
func (e *Element) VisitRow(table *protocols.Param, key string, visit func(Row)) bool {
	if !e.hasTable(table) {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.crashOnPanic()
	r := e.findRow(table, key)
	if r != nil {
		visit(Row{e, table, r})
	}
	return r != nil
}

// Row is a view of one row, masked like a Reading. It is valid only during the visit.
type Row struct {
	e     *Element
	table *protocols.Param
	row   *row
}

// DisplayKey returns the row's name for people: its key, unless the table has a naming.
func (r Row) DisplayKey() string {
	if naming := r.table.Array.Naming; naming != nil {
		return naming.Render(rowValues(r), nil)
	}
	return r.Key()
}

// Value returns the cell at a place in the table's columns.
func (r Row) Value(column int) value.Value {
	if r.table.Array.Columns[column].ShowsKey {
		return value.Text(r.DisplayKey())
	}
	if standIn := r.standIn(column); standIn != "" {
		return value.Text(standIn)
	}
	return r.e.masked(r.table.Array.Columns[column], r.row.cells[column].shown())
}

// Values returns all cells, in a new slice.
func (r Row) Values() []value.Value {
	values := make([]value.Value, len(r.row.cells))
	for i := range values {
		values[i] = r.Value(i)
	}
	return values
}

// Stale reports whether a cell is stale.
func (r Row) Stale(column int) bool { return r.e.stale(place{r.table.Array.Columns[column], r.row}) }

// Reading returns a cell with all that is known of it.
func (r Row) Reading(column int) Reading {
	raw := r.e.rawReading(place{r.table.Array.Columns[column], r.row})
	if raw.Param.ShowsKey {
		key := r.Reading(r.table.Array.Key)
		raw.Value, raw.ReadAt, raw.Seq = r.Value(column), key.ReadAt, key.Seq
		raw.Display = raw.Value.String()
		return raw
	}
	if standIn := r.standIn(column); standIn != "" {
		raw.Value, raw.Display = value.Text(standIn), standIn
		return raw
	}
	return r.e.present(raw)
}

// IsLong reports whether ShortReading cuts a cell.
func (r Row) IsLong(column int) bool {
	return isLong(r.table.Array.Columns[column], r.row.cells[column].shown())
}

// ShortReading is Reading with a long text cut.
func (r Row) ShortReading(column int) Reading {
	if !r.IsLong(column) {
		return r.Reading(column)
	}
	return r.e.presentShort(r.e.rawReading(place{r.table.Array.Columns[column], r.row}))
}

type rowValues Row

func (r rowValues) Value(p *protocols.Param) value.Value {
	if p.IsColumn() && p.Table == r.table {
		return Row(r).Value(p.Column)
	}
	return r.e.masked(p, r.e.scalars.cells[p.Index].shown())
}
