package terminal

import (
	"fmt"
	"io"
	"math"
	"os"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

// WriteWideTable is WriteTable for a device's table, which may have any number of columns. What a terminal cannot
// show side by side follows in further parts, each of which repeats the key column.
func WriteWideTable(w io.Writer, headings []string, rows [][]string, key int) error {
	width := math.MaxInt
	if file, ok := w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			width = columns
		}
	}
	return writeParts(w, append([][]string{headings}, rows...), key, width)
}

func writeParts(w io.Writer, lines [][]string, key, width int) error {
	for i, part := range divide(lines, key, width) {
		cells := make([][]string, len(lines))
		for r, line := range lines {
			for _, c := range part {
				cells[r] = append(cells[r], line[c])
			}
		}
		if i > 0 {
			fmt.Fprintln(w)
		}
		if err := WriteTable(w, cells[0], cells[1:]); err != nil {
			return err
		}
	}
	return nil
}

// divide returns the columns of each part. The key comes first in all of them.
func divide(lines [][]string, key, width int) [][]int {
	widths := make([]int, len(lines[0]))
	for _, line := range lines {
		for c, cell := range line {
			widths[c] = max(widths[c], uniseg.StringWidth(Shorten(cell, maxCell)))
		}
	}
	parts, used := [][]int{{key}}, widths[key]
	for c, more := range widths {
		if c == key {
			continue
		}
		used += len(gap) + more
		if used > width && len(parts[len(parts)-1]) > 1 {
			parts, used = append(parts, []int{key}), widths[key]+len(gap)+more
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], c)
	}
	return parts
}
