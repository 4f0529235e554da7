package protocols

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

// tableLoader reads the ArrayOptions of tables.
type tableLoader struct{ *loader }

// table gives a table its columns, and the columns their table.
func (l tableLoader) table(t *Param, param *markup.Node) {
	if t.Type != Array {
		return
	}
	l.expandOldColumns(param)
	n := param.Child("ArrayOptions")
	t.Array = &ArrayOptions{}
	options := l.columnOptions(n)
	if len(n.All("ColumnOption")) == 0 {
		l.Fail(param, CodeTableColumn, t.Label()+" is a table without columns", `add <ArrayOptions> with a <ColumnOption idx="0" pid="..."/> for each`)
		return
	}
	saveAll, names := t.Saved, map[string]bool{}
	for _, option := range options {
		if column := l.params.Find(option.Attr("pid")); column != nil && l.addColumn(t, column, option, names) {
			column.Saved = (saveAll || column.Saved || hasOption(option, "save")) && !hasOption(option, "volatile") && !hasOption(n, "volatile")
			column.Custom = option.Attr("type").Value() == "custom"
		}
	}
	t.Saved = slices.ContainsFunc(t.Array.Columns, func(column *Param) bool { return column.Saved })
	l.tableKey(t, n, options)
	l.autoIncrement(t, n, options)
	l.addWriteTwins(t, options)
}

// expandOldColumns adds the ColumnOption tags that the old form, <Type id="16;17">array</Type>, stands for.
// A place that has a tag of its own keeps that.
func (l tableLoader) expandOldColumns(param *markup.Node) {
	list, n, kind := param.Child("Type").Attr("id"), param.Child("ArrayOptions"), "retrieved"
	if param.Child("SNMP", "Enabled").IsTrue() {
		kind = "snmp"
	}
	add := func(parent *markup.Node, name string) *markup.Node {
		child := &markup.Node{Name: name, At: list.At, Parent: parent}
		parent.Children = append(parent.Children, child)
		return child
	}
	taken := map[int]bool{}
	for _, option := range n.All("ColumnOption") {
		taken[idx(option)] = true
	}
	for i, id := range list.Split(";") {
		if taken[i] {
			continue
		}
		if _, err := strconv.ParseUint(id, 10, 31); err != nil {
			l.BadValue(list, id, "write the ids of the table's columns, with semicolons between them")
			return
		}
		if n == nil {
			n = add(param, "ArrayOptions")
		}
		option := add(n, "ColumnOption")
		for _, attr := range [][2]string{{"idx", strconv.Itoa(i)}, {"pid", id}, {"type", kind}} {
			option.Attrs = append(option.Attrs, &markup.Node{Name: attr[0], Text: attr[1], At: list.At, Parent: option, IsAttr: true})
		}
	}
}

// columnOptions returns the ColumnOption tags by idx.
func (l tableLoader) columnOptions(n *markup.Node) []*markup.Node {
	all := n.All("ColumnOption")
	options := slices.DeleteFunc(slices.Clone(all), func(option *markup.Node) bool { return idx(option) < 0 })
	slices.SortStableFunc(options, func(a, b *markup.Node) int { return idx(a) - idx(b) })
	next := 0
	for _, option := range options {
		switch at := idx(option); {
		case at < next:
			l.Fail(option.Attr("idx"), CodeTableColumn, fmt.Sprintf("two columns have idx %d", at), "number the columns 0, 1, 2 and so on")
		case at > next && len(options) == len(all):
			l.Fail(option.Attr("idx"), CodeTableColumn, fmt.Sprintf("no column has idx %d", next), "number the columns 0, 1, 2 and so on")
		}
		next = idx(option) + 1
	}
	return options
}

func idx(option *markup.Node) int {
	if at, ok := option.Attr("idx").Int(); ok {
		return at
	}
	return -1
}

// addColumn makes a parameter a part of the table, and reports whether it is one of the columns that hold cells.
func (l tableLoader) addColumn(t, column *Param, option *markup.Node, names map[string]bool) bool {
	fail := func(why, remedy string) bool {
		l.Fail(option.Attr("pid"), CodeTableColumn, column.Label()+" "+why, remedy)
		return false
	}
	switch {
	case column.Table != nil && (column.Type != Write || column.Table != t):
		return fail("is already a column of "+column.Table.Label(), "give each column a parameter of its own")
	case column.Type == Write:
		column.Table = t
		return false
	case column.Type != Read && column.Type != Dummy:
		return fail(fmt.Sprintf("is of type %s, and cannot be a column", column.Type), "make its type read")
	case names[strings.ToLower(column.Name)]:
		fail("has the name of another column of this table", "give it a name of its own")
	}
	names[strings.ToLower(column.Name)] = true
	column.Table, column.Column = t, len(t.Array.Columns)
	t.Array.Columns = append(t.Array.Columns, column)
	return true
}

func (l tableLoader) tableKey(t *Param, n *markup.Node, options []*markup.Node) {
	at, _ := n.Attr("index").Int()
	switch key, found := l.columnAt(options, at); {
	case !found:
		l.Fail(n, CodeTableKey, fmt.Sprintf("the key of %s is column %d, which does not exist", t.Label(), at), "set index to the idx of a column")
	case key == nil || key.Table != t:
	case key.Type == Write:
		l.Fail(n, CodeTableKey, fmt.Sprintf("the key of %s is a write parameter", t.Label()), "set index to the idx of a read column")
	default:
		t.Array.Key, key.Saved = key.Column, t.Saved
	}
	if at, ok := n.Attr("displayColumn").Int(); ok {
		if column, found := l.columnAt(options, at); !found {
			l.Fail(n.Attr("displayColumn"), CodeTableKey, fmt.Sprintf("the display key is column %d, which does not exist", at), "write the idx of a column")
		} else if column != nil && column.Type != Write {
			t.Array.Naming = Template{{Param: column}}
		}
	}
}

// autoIncrement reads a column of that type, which only the key can have.
func (l tableLoader) autoIncrement(t *Param, n *markup.Node, options []*markup.Node) {
	key, _ := n.Attr("index").Int()
	for _, option := range options {
		if option.Attr("type").Value() != "autoincrement" {
			continue
		}
		offset, isNumber := option.Attr("value").Int()
		switch {
		case idx(option) != key:
			l.Fail(option.Attr("type"), CodeTableColumn, "only the key column can be autoincrement", "write retrieved, or set index to this column's idx")
		case option.Attr("value").Given() && (!isNumber || offset < 0):
			l.Fail(option.Attr("value"), CodeTableColumn, "the offset of an autoincrement column is not a whole number from 0", "write the number before the first key, or leave it out")
		case hasOption(option, "groupby"):
			l.Fail(option.Attr("options"), CodeTableColumn, "an autoincrement column cannot count in groups", "remove groupby, or make the keys in a script")
		default:
			t.Array.AutoIncrement, t.Array.KeyOffset = true, offset
		}
	}
}

// addWriteTwins puts the columns' write twins in the table. No write parameter has cells, so one that is listed
// between read columns moves those behind it.
func (l tableLoader) addWriteTwins(t *Param, options []*markup.Node) {
	for _, column := range t.Array.Columns {
		if column.Twin != nil {
			column.Twin.Table, column.Twin.Column = t, column.Column
		}
	}
	for _, option := range options[:len(t.Array.Columns)] {
		id, _ := option.Attr("pid").Int()
		if p := l.params.byID[id]; p != nil && p.Type == Write {
			l.Warn(option, CodeTableColumn, "write "+p.Label()+" has no cell, so in a script's rows the later columns come one place sooner",
				"give it the last idx; the write twin of a column needs no <ColumnOption>")
		}
	}
}

// columnReferences reads what a table says of its columns and writers, once every table has them.
func (l tableLoader) columnReferences(t *Param, param *markup.Node) {
	if t.Array == nil {
		return
	}
	n := param.Child("ArrayOptions")
	t.Array.OnAdd, t.Array.OnDelete = l.rowWriter(n.Attr("onAdd")), l.rowWriter(n.Attr("onDelete"))
	if format := n.Child("NamingFormat"); format.Given() {
		separator, parts := cutSeparator(format.Text)
		t.Array.Naming = l.naming(t, format, strings.Split(parts, separator), "")
	} else if naming, _ := option(n, "naming"); naming != "" {
		separator, ids := cutSeparator(naming)
		if strings.ContainsAny(separator, "0123456789") {
			separator, ids = "/", naming
		}
		t.Array.Naming = l.naming(t, n.Attr("options"), markup.Split(ids, ","), separator)
	}
}

func cutSeparator(text string) (separator, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size], text[size:]
}

// naming returns a display key made of ids and text, or nil if it needs a column of another table.
func (l tableLoader) naming(t *Param, at *markup.Node, parts []string, between string) (key Template) {
	for i, part := range parts {
		if i > 0 && between != "" {
			key = append(key, Part{Text: between})
		}
		id, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			key = append(key, Part{Text: part})
		} else if p := l.scalar(at, int(id)); p != nil && p.Table != nil && p.Table != t {
			l.NoEffect(at, "with "+p.Label()+", a column of another table, so rows show their key", "use this table's own columns")
			return nil
		} else if p != nil {
			key = append(key, Part{Param: p})
		}
	}
	return key
}

func (l tableLoader) rowWriter(n *markup.Node) *Param {
	p := l.params.Find(n)
	if p != nil && p.Type != Write {
		l.WrongParam(n, p, "which is no write parameter", "name the write parameter whose logic handles the row")
		return nil
	}
	return p
}
