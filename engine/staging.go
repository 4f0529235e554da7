package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// maxPagedRows is the most rows that the pages of one walk may list for a table, repeats included.
const maxPagedRows = 2 * MaxRows

// pagedTable is what the pages of one walk have given a table so far.
type pagedTable struct {
	origin   originID
	lastPage int // the latest that has filled it without an error
	listed   int // rows, repeats included

	// An Extract's rows are staged: the table gets them after the last page, or never.
	staged stagedRows
	// A script must find the rows that it has written, so those are in the table already.
	written []*row
	seen    map[*row]struct{}
}

// stagedRows holds each row once, at the place where it first came and with its latest cells.
type stagedRows struct {
	fill
	places  map[string]int // by key
	size    int64          // that the rows will have in their table
	charged int64          // to usage.staged
}

// pageRead is when a page was read, and by which event.
type pageRead struct {
	at  time.Time
	seq stream.Seq
}

// The methods below are called with the mutex held.

// pageOf counts a page's rows towards the walk's limit.
func (t *turn) pageOf(f fill) (*pagedTable, error) {
	pages := t.walk.pages
	if pages.tables[f.table] == nil {
		pages.tables[f.table] = new(pagedTable)
	}
	paged := pages.tables[f.table]
	paged.origin = t.origin
	if paged.listed += f.rows(); paged.listed > maxPagedRows {
		return nil, fmt.Errorf("%d pages have listed more than the limit of %d rows, repeats included", pages.count, maxPagedRows)
	}
	return paged, nil
}

// stage keeps an Extract's rows until the last page has come. After an error, the table gets none of the walk's.
func (t *turn) stage(f fill) (err error) {
	defer func() { err = tableError(f.table, err) }()
	t.e.learnUnstored(f)
	paged, err := t.pageOf(f)
	if err != nil {
		return err
	}
	s := &paged.staged
	if s.places == nil {
		s.fill, s.places = fill{table: f.table, replace: f.replace, polled: true}, make(map[string]int, f.rows())
	}
	if err := t.addPage(s, f.cells); err != nil {
		return err
	}
	if len(s.places) > MaxRows {
		return errTooManyRows(len(s.places))
	}
	// The rows that will make way are not counted twice, so a table that has fitted once fits again.
	growth := max(s.size-t.e.table(f.table).size, 0) - s.charged
	if err := t.e.admit(f.table, growth); err != nil {
		return err
	}
	s.charged += growth
	t.e.usage.staged += growth
	paged.lastPage = t.walk.pages.count
	return nil
}

func (t *turn) addPage(s *stagedRows, cells []value.Value) error {
	read, isFirst, width := &pageRead{t.now, t.seq}, len(s.places) == 0, len(s.table.Array.Columns)
	for i := range len(cells) / width {
		row := cells[i*width:][:width]
		if !isFirst { // a row must not keep its whole page; for one page, copying would save nothing
			for column := range row {
				row[column] = row[column].Clone()
			}
		}
		key := row[s.table.Array.Key].String()
		switch place, known := s.places[key]; {
		case key == "":
			return errNoKey(s.table, i)
		case !known:
			s.places[key], s.cells, s.reads = len(s.reads), append(s.cells, row...), append(s.reads, read)
			s.size += t.e.program.param(s.table).rowOverhead + int64(len(key)) + textSize(row)
		case s.reads[place] == read:
			return t.errRepeatedKey(s.table, i, key)
		default: // a row that moved between two requests can be on two pages
			old := s.cells[place*width:][:width]
			s.size += textSize(row) - textSize(old)
			copy(old, row)
			s.reads[place] = read
		}
	}
	return nil
}

func (e *Element) unstage(s *stagedRows) {
	e.usage.staged -= s.charged
	s.charged = 0
}

// admitPage is for a script that replaces a table on each page.
func (t *turn) admitPage(f fill) error {
	paged, err := t.pageOf(f)
	if err == nil && len(paged.written)+f.rows() > MaxRows {
		return errTooManyRows(len(paged.written) + f.rows())
	}
	return err
}

func (p *paging) noteWritten(table *protocols.Param, rows []*row) {
	paged := p.tables[table]
	if paged.lastPage = p.count; paged.seen == nil {
		paged.seen = make(map[*row]struct{}, len(rows))
	}
	for _, r := range rows {
		if _, known := paged.seen[r]; !known {
			paged.seen[r], paged.written = struct{}{}, append(paged.written, r)
		}
	}
}

// completeTable makes the rows of a walk that has reached its last page all that a table holds.
func (t *turn) completeTable(table *protocols.Param, paged *pagedTable) (tableChange, error) {
	if paged.staged.places != nil {
		t.e.unstage(&paged.staged)
		change, err := t.writeRows(paged.staged.fill)
		t.conclude(err == nil)
		return change, err
	}
	change, tb := tableChange{table: table}, t.e.table(table)
	rows := slices.DeleteFunc(paged.written, func(r *row) bool { return r.removed })
	tb.mark++
	for _, r := range rows {
		r.mark, r.provisional = tb.mark, false
	}
	t.keepOnly(&change, rows)
	return change, nil
}

// trimTable follows a walk that did not reach its last page. Of the rows that a script has added in such walks, only
// this one's stay, so that they do not pile up; and none, if its logic failed, which may have been for lack of room.
func (t *turn) trimTable(table *protocols.Param, paged *pagedTable, logicFailed bool) tableChange {
	change := tableChange{table: table}
	if paged.staged.places != nil {
		return change
	}
	for _, r := range t.e.table(table).ordered() {
		if _, seen := paged.seen[r]; r.provisional && (logicFailed || !seen) {
			t.removeRow(&change, r)
		}
	}
	return change
}
