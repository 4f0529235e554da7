package rows

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// formulaStart finds what a spreadsheet would run: at the start of a cell, or of a part of one, since in many
// locales a spreadsheet splits at semicolons or tabs and then disregards the quotes.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@])`)

// CSVCell returns a value as text that no spreadsheet takes for a formula. Numbers stay as they are.
func CSVCell(v value.Value) string {
	text := v.String()
	if _, isNumber := v.ToNumber(); isNumber || !strings.ContainsAny(text, "=+-@") {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}

// WriteCSV writes the columns' names, and then the rows.
func (q *Query) WriteCSV(w io.Writer, rows []Row) error {
	out, record := csv.NewWriter(w), make([]string, len(q.columns))
	for i, name := range q.columnNames() {
		record[i] = CSVCell(value.Text(name))
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for _, row := range rows {
		for i, cell := range row.Cells {
			record[i] = CSVCell(cell)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
