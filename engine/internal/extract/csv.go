package extract

import (
	"fmt"
	"math"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

type csvFormat struct{}

func (csvFormat) check(string, *protocols.Param) ([]document.Warning, error) { return nil, nil }

func (csvFormat) remedy() string { return "write a name from the header" }

func (csvFormat) fields(b *batch, s *selections) reader {
	return csvFields{csvTable{names: b.paths, owners: b.owners, columns: s.csv.Add(b.paths, 1)}}
}

func (csvFormat) table(own *protocols.Extract, columns *batch, _ bool, s *selections) rows {
	t := csvTable{names: columns.paths, owners: columns.owners, columns: s.csv.Add(columns.paths, MaxRows+1), optional: own.Optional, where: own.Where}
	if t.where != nil {
		t.whereColumn = s.csv.Add([]string{t.where.Header}, math.MaxInt)
	}
	return t
}

// csvFields reads the first record.
type csvFields struct{ table csvTable }

func (f csvFields) read(s *source, _ int, values []value.Value) error {
	count, err := f.table.find(s)
	if count == 0 {
		clear(values)
		return err
	}
	return f.table.read(s, 0, values)
}

type csvTable struct {
	names       []string
	owners      []*protocols.Extract
	columns     document.CSVColumns
	optional    bool
	where       *protocols.Where
	whereColumn document.CSVColumns
}

func (t csvTable) find(s *source) (int, error) {
	doc, err := s.csv.of(s.text)
	if err != nil || t.optional && len(doc.Header()) == 0 {
		return 0, err
	}
	s.csvColumns = doc.Columns(t.columns)
	for slot, index := range s.csvColumns {
		if index == document.RepeatedColumn || index == document.MissingColumn && !t.owners[slot].Optional {
			return 0, badColumn(t.names[slot], index, doc)
		}
	}
	if t.where != nil {
		return t.selectRecords(s, doc)
	}
	return doc.Len(), nil
}

func badColumn(name string, index int, doc *document.CSV) error {
	if index == document.RepeatedColumn {
		return fmt.Errorf("the column %q is repeated in the CSV header %.200q", name, doc.HeaderLine())
	}
	return fmt.Errorf("the column %q is not in the CSV header %.200q", name, doc.HeaderLine())
}

func (t csvTable) selectRecords(s *source, doc *document.CSV) (int, error) {
	index := doc.Columns(t.whereColumn)[0]
	if index < 0 {
		return 0, badColumn(t.where.Header, index, doc)
	}
	s.csvRows = s.csvRows[:0]
	for i := range doc.Len() {
		if record := doc.Record(i); index < len(record) && strings.TrimSpace(record[index]) == t.where.Value {
			s.csvRows = append(s.csvRows, i)
		}
	}
	return len(s.csvRows), nil
}

// record returns the number of a row's record.
func (t csvTable) record(s *source, row int) int {
	if t.where != nil {
		return s.csvRows[row]
	}
	return row
}

func (t csvTable) read(s *source, row int, values []value.Value) error {
	record := s.csv.doc.Record(t.record(s, row))
	for slot, index := range s.csvColumns {
		if uint(index) < uint(len(record)) && record[index] != "" {
			values[slot] = value.Text(record[index])
		} else {
			values[slot] = value.Value{}
		}
	}
	return nil
}

func (t csvTable) text(s *source, row int) string { return s.csv.doc.Raw(t.record(s, row)) }
