package terminal

import (
	"bufio"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/pollux-engine/pollux/protocols/value"
)

// maxCell is the width, in columns, at which a cell is cut.
const maxCell = 100

// gap stands between columns.
const gap = "  "

// column is the layout of one column of a table.
type column struct {
	width int
	text  bool // it holds something other than numbers, so it is aligned to the left
}

// WriteTable writes rows in aligned columns, under their headings unless those are nil.
// Columns of numbers are aligned to the right, and very long cells are cut.
func WriteTable(w io.Writer, headings []string, rows [][]string) error {
	if headings != nil {
		rows = append([][]string{headings}, rows...)
	}
	var columns []column
	cells := make([][]string, len(rows))
	for r, row := range rows {
		for c, cell := range row {
			if c == len(columns) {
				columns = append(columns, column{})
			}
			cell = Shorten(cell, maxCell)
			cells[r] = append(cells[r], cell)
			columns[c].width = max(columns[c].width, uniseg.StringWidth(cell))
			if !columns[c].text && cell != "" && (r > 0 || headings == nil) {
				_, number := value.ParseNumber(cell)
				columns[c].text = !number
			}
		}
	}
	out := bufio.NewWriter(w)
	for r, row := range cells {
		line := align(row, columns)
		if r == 0 && headings != nil {
			line = painter(WantsColor(w)).paint(bold, line)
		}
		if _, err := out.WriteString(line + "\n"); err != nil {
			return err
		}
	}
	return out.Flush()
}

func align(cells []string, columns []column) string {
	var line strings.Builder
	for c, cell := range cells {
		padding := strings.Repeat(" ", columns[c].width-uniseg.StringWidth(cell))
		if columns[c].text {
			line.WriteString(cell + padding + gap)
		} else {
			line.WriteString(padding + cell + gap)
		}
	}
	return strings.TrimRight(line.String(), " ")
}
