package values

import (
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Row is a view of one row, masked like a Reading. It is valid only during the visit.
type Row struct {
	reader Reader
	table  *protocols.Param
	row    *row
}

// Key returns the row's key or, if that holds a secret, a stand-in that names the row wherever a key is asked for.
func (r Row) Key() string {
	journal := r.reader.store.config.Journal
	shown := journal.Key(r.table, r.row.key)
	if shown != r.row.key {
		r.row.secretKey = true
	} else if r.row.secretKey { // the stream has forgotten the secret
		shown = journal.StandIn(r.row.key, mask.Hidden)
	}
	return shown
}

// DisplayKey returns the row's name for people: its key, unless the table has a naming.
func (r Row) DisplayKey() string {
	if naming := r.table.Array.Naming; naming != nil {
		return naming.Render(shownRow(r), nil)
	}
	return r.Key()
}

// Value returns the cell at a position in the table's columns.
func (r Row) Value(column int) value.Value {
	if r.table.Array.Columns[column].ShowsKey {
		return value.Text(r.DisplayKey())
	}
	if standIn := r.standIn(column); standIn != "" {
		return value.Text(standIn)
	}
	return r.reader.store.Masked(r.table.Array.Columns[column], r.row.cells[column].shown())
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
func (r Row) Stale(column int) bool { return r.reader.store.isStale(r.at(column)) }

// Reading returns a cell with all that is known of it.
func (r Row) Reading(column int) Reading {
	raw := r.reader.raw(r.at(column))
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
	return r.reader.present(raw)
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
	return r.reader.presentShort(r.reader.raw(r.at(column)))
}

func (r Row) at(column int) location { return location{r.table.Array.Columns[column], r.row} }

// standIn returns what the key column shows of a key that holds a secret, and "" for any other cell.
func (r Row) standIn(column int) string {
	if column == r.table.Array.Key {
		if shown := r.Key(); shown != r.row.key {
			return shown
		}
	}
	return ""
}

// shownRow gives the cells of a row, and the scalars, as users see them.
type shownRow Row

func (r shownRow) Value(p *protocols.Param) value.Value {
	if p.IsColumn() && p.Table == r.table {
		return Row(r).Value(p.Column)
	}
	s := r.reader.store
	return s.Masked(p, s.scalars.cells[p.Index].shown())
}
