package document

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// CSV is a header and the records below it.
type CSV struct {
	text    string
	header  []string
	places  map[string]int // of the header's names; empty until Column needs it
	fields  []string       // of all records
	records []csvRecord
	input   bufio.Reader
}

type csvRecord struct {
	first, last int // in fields
	start, end  int // in the text
}

// Parse reads text whose first line names the columns. Fields are separated by commas, or by the semicolons or tabs
// of a header that has more of those. Blank lines are skipped. The error is a *SyntaxError.
func (d *CSV) Parse(text string) error {
	d.Reset()
	if d.text = Trim(text); !strings.Contains(d.text, "\n") {
		d.text = strings.ReplaceAll(d.text, "\r", "\n")
	}
	d.input.Reset(strings.NewReader(d.text))
	defer d.input.Reset(nil)
	reader := csv.NewReader(&d.input)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator(d.text), -1, true
	for named := false; ; {
		start := int(reader.InputOffset())
		fields, err := reader.Read()
		switch {
		case err != nil:
			return csvError(err)
		case len(fields) == 1 && strings.TrimSpace(fields[0]) == "":
		case !named:
			d.setHeader(fields)
			named = true
		default:
			d.records = append(d.records, csvRecord{len(d.fields), len(d.fields) + len(fields), start, int(reader.InputOffset())})
			d.fields = append(d.fields, fields...)
		}
	}
}

func csvError(err error) error {
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return &SyntaxError{"CSV", syntax.Line, syntax.Column, syntax.Err.Error()}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// separator returns the one that the header has most of, outside quotes.
func separator(text string) rune {
	header, _, _ := strings.Cut(strings.TrimLeft(text, " \r\n"), "\n")
	var counts [256]int
	quoted := false
	for i := range len(header) {
		if quoted = quoted != (header[i] == '"'); !quoted {
			counts[header[i]]++
		}
	}
	best := ','
	for _, other := range ";\t" {
		if counts[other] > counts[best] {
			best = other
		}
	}
	return best
}

func (d *CSV) setHeader(fields []string) {
	for _, name := range fields {
		d.header = append(d.header, strings.TrimSpace(name))
	}
	d.header[0] = uncomment(d.header[0])
	if last := len(d.header) - 1; d.header[last] == "" {
		d.header = d.header[:last]
	}
}

// uncomment removes the mark with which HAProxy and others start a header.
func uncomment(name string) string { return strings.TrimSpace(strings.TrimPrefix(name, "# ")) }

// Reset lets go of the text, and of the records' room if that is large.
func (d *CSV) Reset() {
	if clear(d.places); len(d.header) > maxKept {
		d.places = nil
	}
	d.text, d.header, d.fields, d.records = "", Recycle(d.header), Recycle(d.fields), rewind(d.records)
}

// Header returns the columns' names: without white space round them, a "# " before the first, or the nameless column
// that a trailing separator makes.
func (d *CSV) Header() []string { return d.header }

// Column returns the place of the first column of that name, or -1.
func (d *CSV) Column(name string) int {
	if d.places == nil {
		d.places = map[string]int{}
	}
	if len(d.places) == 0 {
		for place := len(d.header) - 1; place >= 0; place-- {
			d.places[d.header[place]] = place
		}
	}
	if place, ok := d.places[name]; ok {
		return place
	}
	if len(d.header) > 0 && d.header[0] == uncomment(name) {
		return 0
	}
	return -1
}

// Len returns the number of records.
func (d *CSV) Len() int { return len(d.records) }

// Record returns the fields of a record, which may be fewer or more than the header's.
func (d *CSV) Record(i int) []string { return d.fields[d.records[i].first:d.records[i].last] }

// Raw returns a record as the text has it.
func (d *CSV) Raw(i int) string {
	return strings.Trim(d.text[d.records[i].start:d.records[i].end], "\r\n")
}
