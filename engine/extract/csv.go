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

func (csvFormat) table(_ string, columns, keys []string) rows { return csvTable{columns, keys} }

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

type csvTable struct{ names, keys []string }

func (t csvTable) find(s *source) (int, error) {
	doc, err := s.csv.of(s.text)
	if err != nil {
		return 0, err
	}
	for _, key := range t.keys {
		if doc.Column(key) < 0 {
			return 0, fmt.Errorf("the key column %q is not in the CSV header %.200q", key, strings.Join(doc.Header(), ","))
		}
	}
	s.csvPlaces = s.csvPlaces[:0]
	for _, name := range t.names {
		s.csvPlaces = append(s.csvPlaces, doc.Column(name))
	}
	return doc.Len(), nil
}

func (csvTable) read(s *source, row int, values []value.Value) error {
	record := s.csv.doc.Record(row)
	for slot, place := range s.csvPlaces {
		if values[slot] = (value.Value{}); place >= 0 && place < len(record) && record[place] != "" {
			values[slot] = value.Text(record[place])
		}
	}
	return nil
}

func (csvTable) text(s *source, row int) string { return s.csv.doc.Raw(row) }
