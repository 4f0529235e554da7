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
	Lines  bool // the reply has a JSON document on each line
	Fields []*Field
	Tables []*Table // a table comes before those inside its rows
	Expect string   // a regular expression that tells such a reply from an error page; may be empty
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
	TextReason  string // why it is Text for want of evidence, and what to do
	Unit        string
	Decimal     string // for its Extract, as are Time, Format and Paths
	Time        string
	Padded      bool // its text has white space round it
	Format      protocols.Format
	Paths       []string // several are joined by KeySeparator; none when a script sets it

	written bool // it is a number that only an Extract can read
	steps   path
	samples map[int]value.Value // by row
}

// Table is a list in the reply.
type Table struct {
	Name, Label string
	Path        string   // for its Extract; empty when a script fills it
	Optional    bool     // the reply leaves it out when it has no rows
	Source      string   // the parameter in which Script leaves the rows as JSON, if Extracts read them from there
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
		if number, ok := f.param().ReadNumber(v); ok {
			return number
		}
		return value.Value{}
	case f.Padded && v.Kind() == value.KindText:
		v = value.Text(strings.TrimSpace(v.String()))
	default:
		v = v.ToText()
	}
	return v
}

// param returns what the engine needs of the field to read a number.
func (f *Field) param() *protocols.Param {
	p := &protocols.Param{Extract: &protocols.Extract{Time: f.Time}}
	p.Display.Units = f.Unit
	if f.Decimal != "" {
		p.Extract.Decimal = f.Decimal[0]
	}
	return p
}

var sectionLine = regexp.MustCompile(`^\[[A-Za-z][\w .-]*\]\r?\n`)

// Read surveys JSON, XML, HTML, Prometheus text, CSV, or lines of `name: value`. The taken names are not given to any
// field. Where a secret has been masked, the field is a Secret; where it has not, the error is a *UnmaskedError.
func Read(text string, taken ...string) (*Survey, error) {
	text = document.Trim(text)
	w := newWalker(taken)
	if err := w.read(text); err != nil {
		return nil, err
	}
	if len(w.Fields)+len(w.Tables) == 0 {
		return nil, errors.New("the reply holds no values")
	}
	w.Expect = w.expectation(text)
	return &w.Survey, nil
}

func (w *walker) read(text string) error {
	if IsMetrics(text) {
		w.Format = protocols.Metric
		return w.metrics(text)
	}
	root, err := w.parse(text)
	if err != nil {
		return err
	}
	if err := w.walk(nil, nil, []sample{{node: root}}); err != nil {
		return err
	}
	if len(w.unmasked) > 0 {
		return &UnmaskedError{w.unmasked}
	}
	w.finish(root)
	return nil
}

// parse chooses the format by the text, since devices often send the wrong Content-Type.
func (w *walker) parse(text string) (*node, error) {
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, errors.New("the reply is empty")
	case isPage(start):
		w.Format = protocols.HTML
		return w.parseHTML(text)
	case start[0] == '<':
		w.Format = protocols.XPath
		return parseXML(text)
	case start[0] == '{' || start[0] == '[' && !sectionLine.MatchString(start) || new(document.JSON).Parse(text) == nil:
		w.Format = protocols.JSON
		return w.parseJSON(text)
	}
	if root := parseLines(text); root != nil {
		w.Format = protocols.Regex
		return root, nil
	}
	w.Format = protocols.CSV
	return parseCSV(text)
}

func (s *Survey) note(format string, a ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, a...)) }
