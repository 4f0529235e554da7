package document

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// HTML is a page as a browser builds it, with the index of an XML text, so that the same paths and nodes apply.
// Names are in lower case, and html, head, body and tbody are there even where the text leaves them out.
type HTML struct{ XML }

// Parse reads any text, unless it is plainly cut off or passes a limit. The error is a *SyntaxError.
func (d *HTML) Parse(text string) error {
	d.Reset()
	text = Trim(text)
	if err := checkHTML(text); err != nil {
		return err
	}
	root, err := html.ParseWithOptions(strings.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil {
		return errorAt("HTML", text, len(text), strings.TrimPrefix(err.Error(), "html: "))
	}
	indexer := htmlIndexer{entries: d.entries}
	indexer.text.Grow(len(text))
	indexer.node(root, 0)
	d.text, d.entries = indexer.text.String(), indexer.entries
	return nil
}

var (
	xpathString  = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	rowOfTable   = regexp.MustCompile(`\btable(\[[^\]]*\])*/tr\b`)
	capitalsName = regexp.MustCompile(`(^|[/@\[(:])[A-Z]`)
)

// CheckHTMLPath returns the parts of an XPath that match the text of a page, but not the tree that is built of it.
func CheckHTMLPath(path string) (warnings []Warning) {
	path = xpathString.ReplaceAllString(path, "''")
	if rowOfTable.MatchString(path) {
		warnings = append(warnings, Warning{"table/tr matches nothing, since rows are always put in a tbody", "write table//tr"})
	}
	if capitalsName.MatchString(path) {
		warnings = append(warnings, Warning{"a name in capitals matches nothing", "write names in lower case, whatever the page has"})
	}
	return warnings
}

// htmlIndexer writes a tree's names and contents one after the other, and indexes that text.
type htmlIndexer struct {
	text    strings.Builder
	entries []xmlEntry

	inNumber bool // the last text ends like a number
	broken   bool // an element that is set apart has started or ended since
}

func (x *htmlIndexer) add(kind xmlKind, parent int32, name, content string) int32 {
	index, start := int32(len(x.entries)), int32(x.text.Len())
	x.text.WriteString(name)
	x.text.WriteString(content)
	nameEnd := start + int32(len(name))
	x.entries = append(x.entries, xmlEntry{name: start, nameEnd: nameEnd, start: nameEnd, end: int32(x.text.Len()), next: index + 1, parent: parent, kind: kind})
	return index
}

func (x *htmlIndexer) node(n *html.Node, parent int32) {
	switch n.Type {
	case html.DocumentNode:
		x.inside(n, x.add(documentNode, parent, "", ""))
	case html.ElementNode:
		apart := isSetApart(n.DataAtom)
		x.broken = x.broken || apart
		x.inside(n, x.add(elementNode, parent, n.Data, ""))
		x.broken = x.broken || apart
	case html.TextNode:
		if index := x.add(textNode, parent, "", n.Data); n.Data != "" {
			x.entries[index].apart = x.inNumber && x.broken && isOfNumber(n.Data[0])
			x.inNumber, x.broken = isOfNumber(n.Data[len(n.Data)-1]), false
		}
	case html.CommentNode:
		x.add(commentNode, parent, "", n.Data)
	}
}

func (x *htmlIndexer) inside(n *html.Node, index int32) {
	for _, attribute := range n.Attr {
		name := attribute.Key
		if attribute.Namespace != "" {
			name = attribute.Namespace + ":" + name
		}
		x.add(attributeNode, index, name, attribute.Val)
	}
	for child := range n.ChildNodes() {
		x.node(child, index)
	}
	x.entries[index].next = int32(len(x.entries))
}

func isOfNumber(c byte) bool { return '0' <= c && c <= '9' || c == '.' || c == ',' }

// isSetApart reports whether a browser shows an element off the line of the text around it.
func isSetApart(name atom.Atom) bool {
	switch name {
	case atom.Br, atom.Hr, atom.Sup, atom.Sub, atom.Div, atom.P, atom.Pre, atom.Center, atom.Section, atom.Li, atom.Dt, atom.Dd, atom.Option,
		atom.Table, atom.Caption, atom.Td, atom.Th, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}
