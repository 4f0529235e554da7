package extract

import (
	"fmt"

	"github.com/pollux-engine/pollux/protocols/value"
)

// The most that one table can take from one document.
const (
	MaxRows  = 1_000_000
	MaxCells = 10_000_000 // unless ReadWithin is given another limit

	// Each row may read the same long text, such as its parent's, so cells can hold far more than the document.
	maxCellText = 256 << 20
)

// The keys of a large fill are checked before its cells are allocated. A fill is large if it has more than manyCells
// cells, or more than fewCells and more than its text could hold.
const fewCells, manyCells = 1 << 16, 1 << 20

var errTooManyRows = fmt.Errorf("the document has more than %d rows", MaxRows)

// checkSize refuses, before its cells are allocated, a large fill that could not be stored.
func (r *Result) checkSize(t *table, count, maxCells int) error {
	width := len(t.param.Array.Columns)
	switch cells := count * width; {
	case count > MaxRows:
		return errTooManyRows
	case cells > maxCells:
		return fmt.Errorf("table %s: %d rows of %d columns are more than the limit of %d cells", t.param.Name, count, width, maxCells)
	case cells > manyCells, cells > max(fewCells, len(r.source.text)/2):
		return r.checkKeys(t, count)
	}
	return nil
}

func (r *Result) checkKeys(t *table, count int) error {
	shape := t.param.Array
	column, cells, seen := shape.Columns[shape.Key], make([]value.Value, len(shape.Columns)), map[string]int32{}
	size := r.newTextSize(t)
	for i := range count {
		if err := r.readRow(t, i, cells); err != nil {
			return err
		}
		if err := size.add(cells); err != nil {
			return err
		}
		key := cells[shape.Key].String()
		if key == "" && len(column.Exceptions) == 0 {
			return fmt.Errorf("table %s: row %d has no key in column %s", t.param.Name, i+1, column.Name)
		}
		if earlier := seen[key]; earlier > 0 {
			return fmt.Errorf("table %s: row %d repeats the key of row %d", t.param.Name, i+1, earlier)
		}
		seen[key] = int32(i + 1)
	}
	return nil
}

// textSize adds up the text in a fill's cells.
type textSize struct {
	table       *table
	bytes, most int
}

func (r *Result) newTextSize(t *table) textSize {
	return textSize{table: t, most: max(maxCellText, 2*len(r.source.text))}
}

func (s *textSize) add(cells []value.Value) error {
	for i := range cells {
		if cells[i].Kind() == value.KindText {
			s.bytes += len(cells[i].String())
		}
	}
	if s.bytes > s.most {
		return fmt.Errorf("table %s: its cells hold more than the limit of %d MiB of text", s.table.param.Name, s.most>>20)
	}
	return nil
}
