// Package survey finds the values and tables in one reply of a device, with a name, a type and a path for each.
package survey

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

// MaxFields is how many fields and columns a reply may have.
const MaxFields = 5000

// Survey is what a reply holds.
type Survey struct {
	Format protocols.Format
	Fields []*Field
	Tables []*Table // a table comes before those inside its rows
	Notes  []string // where a person should look
}

// Type is what a field's samples suggest that it holds.
type Type int

// The types. A Secret is text that is never shown.
const (
	Text Type = iota
	Number
	Boolean
	Secret
)

// Field is a single value or a column.
type Field struct {
	Name, Label string
	Type        Type
	Unit        string
	Padded      bool     // its text has white space round it
	Paths       []string // for its Extract; several are joined by KeySeparator

	steps   path
	samples map[int]value.Value // by row
}

// Table is a list in the reply.
type Table struct {
	Name, Label string
	Path        string   // for its Extract; empty when a script fills it
	Script      string   // the statements that do so, given `reply` and `cell`
	Columns     []*Field // the key comes first
	Keys        []string // of the rows, in order

	outer *Table // whose rows hold this table's
	steps path   // from the outer table's row, or from the root
	key   []*Field
	rows  []row
	keyed bool // its rows are the members of an object
}

// Value returns what a parameter of the field's type holds for a row of the reply. A single value is in row 0.
func (f *Field) Value(row int) value.Value {
	v := f.samples[row]
	switch {
	case f.Type == Number || f.Type == Boolean:
		v, _ = v.ToNumber()
	case f.Padded && v.Kind() == value.KindText:
		v = value.Text(strings.TrimSpace(v.String()))
	default:
		v = v.ToText()
	}
	return v
}

var sectionLine = regexp.MustCompile(`^\[[A-Za-z][\w .-]*\]\r?\n`)

// Read surveys JSON, XML, CSV, or lines of `name: value`. The taken names are not given to any field.
// Where a secret has been masked, the field is a Secret.
func Read(text string, taken ...string) (*Survey, error) {
	format, root, err := parse(document.Trim(text))
	if err != nil {
		return nil, err
	}
	w := newWalker(format, taken)
	if err := w.walk(nil, nil, []sample{{node: root}}); err != nil {
		return nil, err
	}
	if len(w.Fields)+len(w.Tables) == 0 {
		return nil, errors.New("the reply holds no values")
	}
	w.finish(root)
	return &w.Survey, nil
}

// parse chooses the format by the text, since devices often send the wrong Content-Type.
func parse(text string) (format protocols.Format, root *node, err error) {
	switch start := strings.TrimSpace(text); {
	case start == "":
		return "", nil, errors.New("the reply is empty")
	case start[0] == '<':
		root, err = parseXML(text)
		return protocols.XPath, root, err
	case start[0] == '{' || start[0] == '[' && !sectionLine.MatchString(start) || new(document.JSON).Parse(text) == nil:
		root, err = parseJSON(text)
		return protocols.JSON, root, err
	}
	if root = parseLines(text); root != nil {
		return protocols.Regex, root, nil
	}
	root, err = parseCSV(text)
	return protocols.CSV, root, err
}

func (s *Survey) note(format string, a ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, a...)) }
