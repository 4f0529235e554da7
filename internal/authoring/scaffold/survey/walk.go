package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// sample is what one row has at some path. Outside tables there is only row 0.
type sample struct {
	row  int
	node *node
}

// row is a row of a table.
type row struct {
	outer    int    // the row of the outer table that holds it
	position string // its position there, or its name in a map
}

// walker merges the rows of each list, to find the fields that any of them has.
type walker struct {
	Survey
	names    codegen.Names
	fields   int
	unmasked map[string][]string // secrets that are not masked, by their name
}

var errTooManyFields = fmt.Errorf("the reply has more than %d different fields; ask the device for a part of it", MaxFields)

func newWalker(taken []string) *walker {
	w := &walker{names: codegen.Names{}, unmasked: map[string][]string{}}
	for _, name := range taken {
		w.names.Unique(name, "")
	}
	return w
}

// walk adds what lies at a path from the rows of a table, or from the root.
func (w *walker) walk(in *Table, at path, samples []sample) error {
	given := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.node.isNull() })
	switch {
	case w.holdsRows(in, at, given):
		return w.table(in, at, given)
	case len(given) > 0 && all(given, func(n *node) bool { return n.kind == record }):
		return w.members(in, at, given)
	}
	return w.field(in, at, samples)
}

func all(samples []sample, holds func(*node) bool) bool {
	return !slices.ContainsFunc(samples, func(s sample) bool { return !holds(s.node) })
}

// holdsRows reports whether a list becomes a table. A row's list of plain values, and a row that is itself a list,
// become a column of JSON text instead.
func (w *walker) holdsRows(in *Table, at path, samples []sample) bool {
	if len(samples) == 0 || in != nil && len(at) == 0 {
		return false
	}
	anyRows := in == nil || !all(samples, func(n *node) bool { return len(n.children) == 0 })
	return anyRows && (all(samples, func(n *node) bool {
		return n.kind == list && (in == nil || !slices.ContainsFunc(n.children, func(item *node) bool { return item.kind != record }))
	}) || w.Format == protocols.JSON && all(samples, func(n *node) bool {
		return n.kind == record && (isMap(n, in != nil) || in != nil && len(n.children) == 0)
	}))
}

func (w *walker) members(in *Table, at path, records []sample) error {
	var order []step
	found, repeated := map[step][]sample{}, map[step]bool{}
	for _, r := range records {
		for _, member := range r.node.children {
			earlier := found[member.step]
			if len(earlier) == 0 {
				order = append(order, member.step)
			} else if earlier[len(earlier)-1].row == r.row {
				repeated[member.step] = true
				continue
			}
			found[member.step] = append(earlier, sample{r.row, member})
		}
	}
	for _, s := range order {
		if s.path == "" || strings.Contains(s.name, mask.Hidden) {
			w.note("The field %.60q is left out, since no path can name it.", s.name)
			continue
		}
		if repeated[s] {
			w.note("Several fields are named %.60q, and only one of them is read.", s.name)
		}
		if err := w.walk(in, at.then(s), found[s]); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) count(fields int) error {
	w.fields += fields
	if w.fields > MaxFields {
		return errTooManyFields
	}
	return nil
}

func (w *walker) field(in *Table, at path, samples []sample) error {
	f := &Field{Format: w.Format, steps: at, samples: make(map[int]value.Value, len(samples))}
	for _, s := range samples {
		f.Format = cmp.Or(s.node.format, f.Format)
		if !s.node.isNull() {
			f.samples[s.row], f.Unit = s.node.value, s.node.unit
		}
	}
	if in == nil {
		w.Fields = append(w.Fields, f)
	} else {
		in.Columns = append(in.Columns, f)
	}
	if unmasked := f.inferType(); len(unmasked) > 0 {
		w.unmasked[at.lastName()] = append(w.unmasked[at.lastName()], unmasked...)
	}
	// A page's text gains and loses white space with its layout.
	f.Padded = f.Type == Text && (f.isPadded() || f.Format == protocols.HTML && in == nil)
	return w.count(1)
}

func (w *walker) table(outer *Table, at path, lists []sample) error {
	t := &Table{outer: outer, steps: at, keyed: lists[0].node.kind == record}
	w.Tables = append(w.Tables, t)
	var items []sample
	for _, l := range lists {
		for i, item := range l.node.children {
			position := item.name
			if !t.keyed && w.Format != protocols.HTML {
				position = strconv.Itoa(i + w.firstPosition())
			}
			items, t.rows = append(items, sample{len(t.rows), item}), append(t.rows, row{l.row, position})
		}
	}
	if template := lists[0].node.template; template != nil {
		items = []sample{{node: template}}
	}
	if err := w.walk(t, nil, items); err != nil {
		return err
	}
	w.findLabelledSecrets(t)
	return nil
}

// firstPosition is 1 in XPath, and 0 in GJSON and in scripts.
func (w *walker) firstPosition() int {
	if w.Format == protocols.XPath {
		return 1
	}
	return 0
}

// finish gives everything its key, name and path.
func (w *walker) finish(root *node) {
	wrappers := w.wrappers(root)
	keepAmbiguousAsText(w.allFields())
	for _, f := range w.Fields {
		f.Name, f.Label = w.name(nil, wordsOf(f.steps, wrappers))
		f.Paths = []string{w.pathFromRoot(f.steps)}
	}
	for _, t := range w.Tables {
		t.chooseKey()
		w.nameTable(t, wrappers)
		w.locate(t)
		for _, f := range t.Columns {
			if f.Type == Secret && !every(f.texts(), func(text string) bool { return text == mask.Hidden }) {
				w.note("Some rows of %s hold a secret, so the whole column is hidden.", f.Name)
			}
		}
		switch {
		case len(t.rows) == 0 && w.Format != protocols.HTML:
			w.note("The list %s is empty in this reply, so its columns are not known.", t.Name)
		case t.key == nil && !t.keyed:
			w.note("No field identifies the rows of %s, so their key is their position.", t.Name)
		}
	}
	w.noteTexts()
}

// allFields returns the single values, and the columns of the tables that have rows or a header.
func (w *walker) allFields() []*Field {
	fields := slices.Clone(w.Fields)
	for _, t := range w.Tables {
		if len(t.rows) > 0 || w.Format == protocols.HTML {
			fields = append(fields, t.Columns...)
		}
	}
	return fields
}

// noteTexts names the fields that are text only for want of evidence, one note for each cause.
func (w *walker) noteTexts() {
	const maxNames = 10
	for _, reason := range []string{noValueReason, commaReason, zoneReason} {
		var names []string
		for _, f := range w.allFields() {
			if f.TextReason == reason {
				names = append(names, f.Name)
			}
		}
		if len(names) > maxNames {
			names = append(names[:maxNames], fmt.Sprintf("and %d more", len(names)-maxNames))
		}
		if len(names) > 0 {
			w.note("Left as text: %s. %s", strings.Join(names, ", "), reason)
		}
	}
}

// wrappers counts the records that enclose everything else, such as an XML root or a SOAP envelope. Their names are
// left out of the fields' names.
func (w *walker) wrappers(n *node) (count int) {
	for ; n.kind == record && len(n.children) == 1 && n.children[0].kind == record; n = n.children[0] {
		count++
	}
	if w.Format == protocols.XPath {
		return max(count, 1)
	}
	return count
}
