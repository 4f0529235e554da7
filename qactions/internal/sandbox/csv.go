package sandbox

import (
	"fmt"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/document"
)

// parseCSV returns an object for each record, keyed by the header.
func (s *Sandbox) parseCSV(c goja.FunctionCall) goja.Value {
	var d document.CSV
	if err := d.Parse(s.text(c.Argument(0), "CSV text")); err != nil {
		panic(s.Error("SyntaxError", err.Error()))
	}
	var columns []int
	var repeated *goja.Object // the records' prototype, if a name is repeated
	for i, name := range d.Header() {
		if d.Column(name) == i {
			columns = append(columns, i)
			continue
		}
		if repeated == nil {
			repeated = s.VM.NewObject()
		}
		Rethrow(repeated.DefineAccessorProperty(name, s.VM.ToValue(func(goja.FunctionCall) goja.Value {
			panic(s.Error("Error", fmt.Sprintf("the column %.60q is repeated in the CSV header", name)))
		}), nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	records := make([]any, d.Len())
	for i := range records {
		record := s.csvRecord(d.Header(), d.Record(i), columns)
		if repeated != nil {
			Rethrow(record.SetPrototype(repeated))
		}
		records[i] = record
	}
	return s.VM.NewArray(records...)
}

func (s *Sandbox) csvRecord(header, fields []string, columns []int) *goja.Object {
	members := s.json.reserve(len(columns))
	for _, column := range columns {
		field := goja.Null()
		if column < len(fields) {
			field = s.fromText(fields[column])
		}
		members = append(members, member{key: header[column], value: field})
	}
	return s.json.object(members)
}
