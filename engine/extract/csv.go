package extract

import (
	"fmt"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

type csvFormat struct{}

func (csvFormat) check(string, *protocols.Param) ([]document.Doubt, error) { return nil, nil }

func (csvFormat) remedy() string { return "write a name from the header" }

func (csvFormat) fields(paths []string) reader { return csvFields{csvTable{names: paths}} }

func (csvFormat) table(own *protocols.Extract, columns, keys []string) rows {
	return csvTable{columns, keys, own.Where}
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
	names, keys []string
	where       *protocols.Where
}

func (t csvTable) find(s *source) (int, error) {
	doc, err := s.csv.of(s.text)
	if err != nil {
		return 0, err
	}
	for _, key := range t.keys {
		if doc.Column(key) < 0 {
			return 0, notInHeader("key", key, doc)
		}
	}
	s.csvPlaces = s.csvPlaces[:0]
	for _, name := range t.names {
		s.csvPlaces = append(s.csvPlaces, doc.Column(name))
	}
	if t.where != nil {
		return t.selectRecords(s, doc)
	}
	return doc.Len(), nil
}

func notInHeader(role, name string, doc *document.CSV) error {
	return fmt.Errorf("the %s column %q is not in the CSV header %.200q", role, name, strings.Join(doc.Header(), ","))
}

func (t csvTable) selectRecords(s *source, doc *document.CSV) (int, error) {
	place := doc.Column(t.where.Header)
	if place < 0 {
		return 0, notInHeader("where", t.where.Header, doc)
	}
	s.csvRows = s.csvRows[:0]
	for i := range doc.Len() {
		if record := doc.Record(i); place < len(record) && strings.TrimSpace(record[place]) == t.where.Value {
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
	for slot, place := range s.csvPlaces {
		if values[slot] = (value.Value{}); place >= 0 && place < len(record) && record[place] != "" {
			values[slot] = value.Text(record[place])
		}
	}
	return nil
}

func (t csvTable) text(s *source, row int) string { return s.csv.doc.Raw(t.record(s, row)) }
