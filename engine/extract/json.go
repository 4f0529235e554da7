package extract

import (
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

// keyPath is the column's path for the name of the member that is its row, or for the index of the item.
const keyPath = "@key"

type jsonFormat struct{}

func (jsonFormat) check(path string, param *protocols.Param) ([]document.Doubt, error) {
	if path == keyPath && readsRow(param) {
		return nil, nil
	}
	return document.CheckJSONPath(path)
}

func (jsonFormat) remedy() string {
	return `write a GJSON path, such as ports.0.name, with a backslash before punctuation in a name`
}

func (jsonFormat) fields(paths []string) reader { return jsonFields{document.NewJSONPaths(paths...)} }

func (jsonFormat) table(own *protocols.Extract, columns, _ []string) rows {
	path := own.Paths[0]
	t := &jsonTable{path: path, optional: own.Optional, rows: document.NewJSONPaths(path), columns: document.NewJSONPaths(columns...)}
	for slot, column := range columns {
		if column == keyPath {
			t.keySlots = append(t.keySlots, slot)
		}
	}
	return t
}

type jsonFields struct{ paths *document.JSONPaths }

func (f jsonFields) read(s *source, _ int, values []value.Value) error {
	doc, err := s.json.of(s.text)
	if err != nil {
		return err
	}
	return f.paths.Read(doc.Root(), values)
}

type jsonTable struct {
	path          string
	optional      bool
	rows, columns *document.JSONPaths
	keySlots      []int
}

func (t *jsonTable) find(s *source) (int, error) {
	doc, err := s.json.of(s.text)
	if err != nil {
		return 0, err
	}
	list, ok, err := t.rows.Find(doc.Root(), &s.spareJSON)
	switch {
	case err != nil:
		return 0, fmt.Errorf(`the path "%s" gives %w`, t.path, err)
	case !ok && t.optional:
		return 0, nil
	case !ok:
		return 0, fmt.Errorf(`the document has nothing at the path "%s"`, t.path)
	case list.Kind() != document.Null && list.Kind() != document.Array && list.Kind() != document.Object:
		return 0, fmt.Errorf(`the path "%s" gives a single value instead of a list or an object`, t.path)
	}
	s.jsonRows, s.keyed = s.jsonRows[:0], list.Kind() == document.Object
	if s.keyed && len(t.keySlots) == 0 && isRecord(list) {
		s.jsonRows = append(s.jsonRows, list)
		return 1, nil
	}
	count := list.Len()
	if count <= MaxRows {
		s.jsonRows = slices.Grow(s.jsonRows, count)
		for row := range list.Children() {
			s.jsonRows = append(s.jsonRows, row)
		}
	}
	return count, nil
}

// isRecord tells one row from a map of rows, whose members are all objects.
func isRecord(object document.JSONNode) bool {
	for member := range object.Children() {
		if member.Kind() != document.Object {
			return true
		}
	}
	return false
}

func (t *jsonTable) read(s *source, row int, values []value.Value) error {
	if err := t.columns.Read(s.jsonRows[row], values); err != nil {
		return err
	}
	for _, slot := range t.keySlots {
		if values[slot] = value.Int(int64(row)); s.keyed {
			values[slot] = value.Text(s.jsonRows[row].Key())
		}
	}
	return nil
}

func (*jsonTable) text(s *source, row int) string { return s.jsonRows[row].Text() }
