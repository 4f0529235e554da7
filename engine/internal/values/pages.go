package values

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

// Pages holds what one walk through the pages of a reply has given the tables so far.
type Pages struct {
	Count int // of pages, the current one included

	writer Writer
	tables map[*protocols.Param]*pagedTable
}

type pagedTable struct {
	origin   Origin
	lastPage int // the latest that has filled it without an error
	listed   int // rows, repeats included

	// Rows from an Extract are staged: the table gets them after the last page, or never.
	staged stagedRows
	// A script must find the rows that it has written, so those are in the table already.
	written []*row
	seen    map[*row]struct{}
}

// stagedRows holds each row once, at the position where it first came and with its latest cells.
type stagedRows struct {
	fill
	positions map[string]int // by key
	size      int64          // that the rows will have in their table
	charged   int64          // to usage.staged
}

// pageRead is when a page was read, and by which event.
type pageRead struct {
	at  time.Time
	seq stream.Seq
}

// NewPages starts a walk. The caller makes it Walk.Pages while it lasts.
func (w Writer) NewPages() *Pages {
	return &Pages{writer: w, tables: map[*protocols.Param]*pagedTable{}}
}

// Origin returns the origin of the rows that the pages have listed for a table, and whether any page has.
func (p *Pages) Origin(table *protocols.Param) (Origin, bool) {
	if paged := p.tables[table]; paged != nil {
		return paged.origin, true
	}
	return 0, false
}

// IsStaged reports whether a table's rows wait for the end of the walk.
func (p *Pages) IsStaged(table *protocols.Param) bool { return p.tables[table].staged.positions != nil }

// IsCurrent reports whether the latest page has filled a table without an error.
func (p *Pages) IsCurrent(table *protocols.Param) bool { return p.tables[table].lastPage == p.Count }

// Commit makes the rows of a walk that has reached its last page all that a table holds.
func (p *Pages) Commit(table *protocols.Param) (TableChange, error) {
	w, paged := p.writer, p.tables[table]
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if p.IsStaged(table) {
		p.unstage(&paged.staged)
		change, err := w.writeRows(paged.staged.fill)
		w.conclude(err == nil)
		return change, err
	}
	change := TableChange{Table: table}
	rw, rows := w.rowsOf(&change), slices.DeleteFunc(paged.written, func(r *row) bool { return r.removed })
	rw.table.mark++
	for _, r := range rows {
		r.mark, r.provisional = rw.table.mark, false
	}
	rw.keepOnly(rows)
	return change, nil
}

// Abandon leaves a table its old rows, after a walk that did not reach its last page. Of the rows that a script has added
// in such walks, only this walk's stay, so that they do not pile up. None stay if its logic has failed, since that may
// have been for lack of room.
func (p *Pages) Abandon(table *protocols.Param, logicFailed bool) TableChange {
	w, paged, change := p.writer, p.tables[table], TableChange{Table: table}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	p.unstage(&paged.staged)
	if rw := w.rowsOf(&change); !p.IsStaged(table) {
		for _, r := range rw.table.ordered() {
			if _, seen := paged.seen[r]; r.provisional && (logicFailed || !seen) {
				rw.remove(r)
			}
		}
	}
	if logicFailed {
		w.conclude(false) // the operation has succeeded, so nothing else makes the old rows stale
	}
	return change
}

// list counts a page's rows towards the walk's limit.
func (p *Pages) list(f fill) (*pagedTable, error) {
	if p.tables[f.table] == nil {
		p.tables[f.table] = new(pagedTable)
	}
	paged := p.tables[f.table]
	paged.origin = p.writer.Origin
	paged.listed += f.rows()
	if paged.listed > maxPagedRows {
		return nil, fmt.Errorf("%d pages have listed more than the limit of %d rows, repeats included", p.Count, maxPagedRows)
	}
	return paged, nil
}

// stage keeps a page's rows until the last page has come. After an error, the table gets none of the walk's.
func (p *Pages) stage(f fill) (err error) {
	defer func() { err = tableError(f.table, err) }()
	s := p.writer.store
	s.learnUnstored(f)
	paged, err := p.list(f)
	if err != nil {
		return err
	}
	staged := &paged.staged
	if staged.positions == nil {
		staged.fill, staged.positions = fill{table: f.table, replace: f.replace, polled: true}, make(map[string]int, f.rows())
	}
	if err := p.merge(staged, f.cells); err != nil {
		return err
	}
	if len(staged.positions) > MaxRows {
		return errTooManyRows(len(staged.positions))
	}
	// The rows that will be replaced are not counted twice, so a table that has fitted once fits again.
	growth := max(staged.size-s.table(f.table).size, 0) - staged.charged
	if err := s.Budget().admit(f.table, growth); err != nil {
		return err
	}
	staged.charged += growth
	s.usage.staged += growth
	paged.lastPage = p.Count
	return nil
}

func (p *Pages) merge(staged *stagedRows, cells []value.Value) error {
	s, table := p.writer.store, staged.table
	read, isFirst, width := &pageRead{p.writer.Now, p.writer.Seq}, len(staged.positions) == 0, len(table.Array.Columns)
	for i := range len(cells) / width {
		row := cells[i*width:][:width]
		if !isFirst { // a row must not keep its whole page in memory; for one page, copying would save nothing
			for column := range row {
				row[column] = row[column].Clone()
			}
		}
		key := row[table.Array.Key].String()
		switch position, known := staged.positions[key]; {
		case key == "":
			return errNoKey(table, i)
		case !known:
			staged.positions[key] = len(staged.reads)
			staged.cells, staged.reads = append(staged.cells, row...), append(staged.reads, read)
			staged.size += s.Budget().rowOverhead(table) + int64(len(key)) + textSize(row)
		case staged.reads[position] == read:
			return s.errRepeatedKey(table, i, key)
		default: // a row that moved between two requests can be on two pages
			old := staged.cells[position*width:][:width]
			staged.size += textSize(row) - textSize(old)
			copy(old, row)
			staged.reads[position] = read
		}
	}
	return nil
}

func (p *Pages) unstage(staged *stagedRows) {
	p.writer.store.usage.staged -= staged.charged
	staged.charged = 0
}

// admit checks the limits for a script that replaces a table on each page.
func (p *Pages) admit(f fill) error {
	paged, err := p.list(f)
	if err == nil && len(paged.written)+f.rows() > MaxRows {
		return errTooManyRows(len(paged.written) + f.rows())
	}
	return err
}

func (p *Pages) noteWritten(table *protocols.Param, rows []*row) {
	paged := p.tables[table]
	paged.lastPage = p.Count
	if paged.seen == nil {
		paged.seen = make(map[*row]struct{}, len(rows))
	}
	for _, r := range rows {
		if _, known := paged.seen[r]; !known {
			paged.seen[r], paged.written = struct{}{}, append(paged.written, r)
		}
	}
}
