package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

// rowPosition counts the rows above one, also in a thead.
const rowPosition = "count(preceding-sibling::tr) + count(../preceding-sibling::*/tr)"

// table makes a list of a table with a header, or says why it cannot. Any other table is left to pairs.
func (p *page) table(table document.XMLNode) (problem string) {
	rows := p.all(table, "*/tr")
	top := slices.IndexFunc(rows, func(row document.XMLNode) bool { return len(p.all(row, "*")) > 1 }) // below a title
	if top < 0 || len(p.all(table, ".//table")) > 0 || !p.isHeader(rows[top], rows[top+1:]) {
		return ""
	}
	p.read[table] = true
	header := p.all(rows[top], "*")
	if len(p.all(table, "*/tr[*[2]]/*[@rowspan > 1]"))+len(p.all(rows[top], "*[@colspan > 1]")) > 0 {
		return "its cells span rows or columns"
	}
	// The path names every column in its place, so that a page with other columns gives no wrong values.
	var conditions []string
	for i, cell := range header {
		if name := p.label(cell); name != "" {
			conditions = append(conditions, fmt.Sprintf("normalize-space(*[%d])=%s", i+1, literal(name)))
		}
	}
	if p.err != nil {
		return ""
	}
	isHeader := strings.Join(conditions, " and ")
	path := "//table[*/tr[" + isHeader + "]]"
	if namesakes := p.all(p.doc.Root(), path); len(namesakes) > 1 {
		path = fmt.Sprintf("(%s)[%d]", path, slices.Index(namesakes, table)+1)
	}
	path += fmt.Sprintf("/*/tr[td][*[%d]][not(%s)]", len(header), conditions[0])
	positions := map[document.XMLNode]int{}
	for i, row := range rows {
		positions[row] = i
	}
	items := &node{kind: list, step: step{p.tableName(table, rows[:top]), path}}
	for _, row := range p.all(p.doc.Root(), path) {
		items.children = append(items.children, p.row(row, header, positions[row]))
	}
	if len(items.children) == 0 { // its columns are known all the same
		items.template = p.row(rows[top], header, 0)
		for _, cell := range items.template.children {
			cell.value = value.Value{}
		}
	}
	p.found = append(p.found, items)
	return ""
}

// isHeader reports whether a row names the columns: in th cells, or in three or more that stand over some numbers.
func (p *page) isHeader(row document.XMLNode, below []document.XMLNode) bool {
	cells := p.all(row, "*")
	names := slices.DeleteFunc(slices.Clone(cells), func(cell document.XMLNode) bool {
		return p.label(cell) == "" || strings.HasSuffix(p.label(cell), ":") && cell.Name() == "td"
	})
	switch {
	case len(names) == 0 || len(names) < len(cells)-min(1, len(below)):
		return false
	case len(p.all(row, "td")) == 0 || len(p.all(row, "parent::thead")) > 0:
		return true
	case len(cells) < 3 || len(below) == 0 || len(p.all(row, "th")) > 0 || len(names) < len(cells) && p.text(cells[0]) != "":
		return false
	}
	under := p.all(below[0], "*")
	return len(under) == len(cells) && slices.ContainsFunc(under, func(cell document.XMLNode) bool { return p.text(cell) != "" && p.label(cell) == "" })
}

func (p *page) row(row document.XMLNode, header []document.XMLNode, position int) *node {
	n := &node{kind: record, step: step{name: strconv.Itoa(position)}}
	for i, cell := range header {
		path := fmt.Sprintf("normalize-space(*[%d])", i+1)
		name := cmp.Or(strings.TrimSuffix(p.label(cell), ":"), "column "+strconv.Itoa(i+1))
		n.children = append(n.children, &node{step: step{name, path}, value: p.value(row, path)})
	}
	return n
}

// tableName takes the caption, a title row, the id, or the heading that comes just before.
func (p *page) tableName(table document.XMLNode, titles []document.XMLNode) string {
	heading := "preceding-sibling::*[1][self::h1 or self::h2 or self::h3 or self::h4]"
	for _, n := range slices.Concat(p.all(table, "caption"), titles, p.all(table, "@id"), p.all(table, heading)) {
		if name := p.label(n); name != "" {
			return name
		}
	}
	return "items"
}
