package rows

import (
	"slices"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols/value"
)

func (q *Query) readOrdered(e *engine.Element, w Window) (page Page) {
	places := q.places(e)
	if w.After != nil {
		places = slices.DeleteFunc(places, func(p sortKey) bool { return q.compareKeys(p, sortKey{key: w.After.Key, cells: w.After.Sort}) <= 0 })
	}
	more := len(places)-w.Offset > w.Limit
	places = window(places, w.Offset, w.Limit, q.compareKeys)
	for _, place := range places {
		if row, found := q.fetch(e, place, w); found {
			page.Rows = append(page.Rows, row)
		}
	}
	if more {
		last := places[len(places)-1]
		page.Next = &Place{Key: last.key, Sort: last.cells}
	}
	return page
}

// fetch looks where the row was, since finding it by a stand-in takes a scan. If it has moved, its key must do.
func (q *Query) fetch(e *engine.Element, place sortKey, w Window) (one Row, found bool) {
	e.ScanRows(q.table, place.index, func(row engine.Row) bool {
		if found = row.Key() == place.key; found {
			one = q.copyOf(row, w)
		}
		return false
	})
	if found {
		return one, true
	}
	found = e.VisitRow(q.table, place.key, func(row engine.Row) { one = q.copyOf(row, w) })
	return one, found
}

// sortKey is what decides a row's place in an order.
type sortKey struct {
	key   string
	cells []value.Value
	index int // in the table
}

func (q *Query) places(e *engine.Element) []sortKey {
	count := e.RowCount(q.table)
	places, cells := make([]sortKey, 0, count), make([]value.Value, 0, count*len(q.order))
	index := -1
	e.ScanRows(q.table, 0, func(row engine.Row) bool {
		if index++; q.matches(row) {
			for _, o := range q.order {
				cells = append(cells, row.Value(o.column))
			}
			places = append(places, sortKey{row.Key(), cells[len(cells)-len(q.order):], index})
		}
		return true
	})
	return places
}

// compareKeys puts empty cells last in either direction, and settles a tie by key.
func (q *Query) compareKeys(a, b sortKey) int {
	for i, o := range q.order {
		order := compare(a.cells[i], b.cells[i])
		if o.descending && !a.cells[i].IsEmpty() && !b.cells[i].IsEmpty() {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return compareText(a.key, b.key)
}
