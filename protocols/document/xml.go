package document

import "strings"

// XML is a well-formed XML text with an index of its nodes. Names are as the text writes them, prefix and all.
type XML struct {
	Selection *XMLSelection // if it is set, only its paths may be read

	text       string
	entries    []xmlEntry
	buffer     []byte  // the tokenizer's copy of the text
	positions  []int32 // by entry, as far as a siblingCount has needed them
	walk       xmlWalk
	timeBudget timeBudget
}

type xmlKind uint8

const (
	documentNode xmlKind = iota
	elementNode
	attributeNode
	namespaceNode // an xmlns attribute, which XPath does not count as one
	textNode      // adjacent text and CDATA sections
	commentNode
)

// xmlEntry locates one node in the text. Entries are in the text's order: an element, its attributes, its children.
type xmlEntry struct {
	name, nameEnd int32
	start, end    int32 // the content of any node but an element
	next          int32 // the entry after this node and all that it holds
	parent        int32
	kind          xmlKind
	encoded       bool // the content is not yet the node's text
	apart         bool // a browser sets the digits that this text starts with apart from those before it
}

func (e *xmlEntry) inTag() bool { return e.kind == attributeNode || e.kind == namespaceNode }

// Parse reads text, whatever encoding it declares, and no DTD. Beyond XML it takes a bare &, HTML's named entities,
// and control characters, which stay in the text. The error is a *SyntaxError.
func (d *XML) Parse(text string) error {
	d.Reset()
	d.text = Trim(text)
	p := xmlParser{XML: d}
	return p.document()
}

// Reset releases the text, and also the index if that is large.
func (d *XML) Reset() {
	d.text, d.entries, d.positions = "", rewind(d.entries), rewind(d.positions)
	if cap(d.buffer) > maxKeptText {
		d.buffer = nil
	}
	d.walk.reset()
	d.timeBudget = timeBudget{}
}

// Root returns the document node, whose child is the root element. The last Parse must have succeeded.
func (d *XML) Root() XMLNode { return XMLNode{doc: d} }

// RootName returns the name of the root element.
func (d *XML) RootName() string {
	i := 1
	for d.entries[i].kind != elementNode {
		i++
	}
	return d.name(&d.entries[i])
}

func (d *XML) name(e *xmlEntry) string { return d.text[e.name:e.nameEnd] }

func (d *XML) content(e *xmlEntry) string {
	if e.encoded {
		return decodeXML(d.text[e.start:e.end], e.inTag())
	}
	return d.text[e.start:e.end]
}

// XMLNode is the document, an element, an attribute, a piece of text or a comment.
type XMLNode struct {
	doc   *XML
	index int32
}

// Name returns the name of an element or attribute, with its prefix.
func (n XMLNode) Name() string { return n.doc.name(&n.doc.entries[n.index]) }

// Text returns what XPath calls the string value: of an element, all the text inside it.
// In HTML a line break keeps apart the digits of two lines or cells, which would else read as one number.
func (n XMLNode) Text() string {
	d := n.doc
	e := &d.entries[n.index]
	if e.kind > elementNode {
		return d.content(e)
	}
	inside := d.entries[n.index+1 : e.next]
	for len(inside) > 0 && inside[0].kind != textNode {
		inside = inside[1:]
	}
	if len(inside) == 1 {
		return d.content(&inside[0])
	}
	var text strings.Builder
	for i := range inside {
		if inside[i].kind == textNode {
			if inside[i].apart && text.Len() > 0 {
				text.WriteByte('\n')
			}
			text.WriteString(d.content(&inside[i]))
		}
	}
	return text.String()
}

// Attr returns the value of an element's attribute, named with its prefix.
func (n XMLNode) Attr(name string) (string, bool) {
	attribute, ok := n.attribute(name)
	if !ok {
		return "", false
	}
	return attribute.Text(), true
}

func (n XMLNode) attribute(name string) (XMLNode, bool) {
	d := n.doc
	for i := n.index + 1; i < d.entries[n.index].next && d.entries[i].inTag(); i++ {
		if d.name(&d.entries[i]) == name {
			return XMLNode{d, i}, true
		}
	}
	return XMLNode{}, false
}
