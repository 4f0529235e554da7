package document

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
)

// xmlTree is a document as xmlquery's nodes, which is only built for a path that needs all of XPath.
// A node has the place of its entry, both in nodes and as its LineNumber.
type xmlTree struct {
	nodes      []xmlquery.Node
	attributes []xmlquery.Attr
	steps      int64 // that paths may still take
}

// An evaluation cannot be cancelled and holds the device's port, and some expressions take quadratic time. So all
// paths on one document share a number of steps: a few seconds' worth, and more than linear ones need on any size.
const baseSteps, stepsPerEntry = 1_500_000_000, 500

func (t *xmlTree) spend(steps int) {
	if t.steps -= int64(steps); t.steps < 0 {
		panic("it takes too many steps on this document; avoid looking at all siblings, or the whole document, from each node")
	}
}

func (t *xmlTree) reset() { t.nodes, t.attributes = Recycle(t.nodes), Recycle(t.attributes) }

func (t *xmlTree) build(d *XML) {
	t.nodes = slices.Grow(t.nodes, len(d.entries))[:len(d.entries)]
	t.steps = baseSteps + stepsPerEntry*int64(len(d.entries))
	t.nodes[0].Type = xmlquery.DocumentNode
	t.addChildren(d, 0, map[string]string{"xml": "http://www.w3.org/XML/1998/namespace"})
}

// addChildren builds what a node holds. Namespaces are those in scope, by prefix.
func (t *xmlTree) addChildren(d *XML, parent int32, namespaces map[string]string) {
	for i := parent + 1; i < d.entries[parent].next; i = d.entries[i].next {
		e, node := &d.entries[i], &t.nodes[i]
		switch e.kind {
		case elementNode:
			t.addElement(d, i, namespaces)
		case textNode: // xmlquery would skip some of the white space in a TextNode
			node.Type, node.Data = xmlquery.CharDataNode, d.content(e)
		case commentNode:
			node.Type, node.Data = xmlquery.CommentNode, d.content(e)
		default:
			continue
		}
		node.LineNumber = int(i)
		xmlquery.AddChild(&t.nodes[parent], node)
	}
}

func (t *xmlTree) addElement(d *XML, index int32, namespaces map[string]string) {
	tag := d.entries[index+1 : d.entries[index].next]
	if end := slices.IndexFunc(tag, func(e xmlEntry) bool { return !e.inTag() }); end >= 0 {
		tag = tag[:end]
	}
	var outer [][2]string // the prefixes that this element binds, with what they meant before
	for i := range tag {
		if tag[i].kind == namespaceNode {
			_, prefix, _ := strings.Cut(d.name(&tag[i]), ":")
			outer = append(outer, [2]string{prefix, namespaces[prefix]})
			namespaces[prefix] = d.content(&tag[i])
		}
	}
	node, name := &t.nodes[index], splitName(d.name(&d.entries[index]))
	node.Type, node.Prefix, node.Data, node.NamespaceURI = xmlquery.ElementNode, name.Space, name.Local, namespaces[name.Space]
	node.Attr = t.addAttributes(d, tag, namespaces)
	t.addChildren(d, index, namespaces)
	for _, binding := range slices.Backward(outer) {
		namespaces[binding[0]] = binding[1]
	}
}

func (t *xmlTree) addAttributes(d *XML, tag []xmlEntry, namespaces map[string]string) []xmlquery.Attr {
	first := len(t.attributes)
	for i := range tag {
		attribute := xmlquery.Attr{Name: splitName(d.name(&tag[i])), Value: d.content(&tag[i])}
		if attribute.Name.Space != "" {
			attribute.NamespaceURI = namespaces[attribute.Name.Space]
		}
		t.attributes = append(t.attributes, attribute)
	}
	return t.attributes[first:]
}

func splitName(name string) xml.Name {
	if prefix, local, ok := strings.Cut(name, ":"); ok && prefix != "" {
		return xml.Name{Space: prefix, Local: local}
	}
	return xml.Name{Local: name}
}

// navigator is xmlquery's, except that / is the document wherever it started, and that it counts its steps.
type navigator struct {
	xmlquery.NodeNavigator
	doc *XML
}

func (n XMLNode) navigator() *navigator {
	d := n.doc
	if len(d.tree.nodes) == 0 {
		d.tree.build(d)
	}
	e := &d.entries[n.index]
	if !e.inTag() {
		return &navigator{*xmlquery.CreateXPathNavigator(&d.tree.nodes[n.index]), d}
	}
	at := XMLNode{d, e.parent}.navigator()
	for i := e.parent + 1; i <= n.index; i++ {
		if d.entries[i].kind == attributeNode {
			at.MoveToNextAttribute()
		}
	}
	return at
}

// index returns the entry of the current node.
func (n *navigator) index() int32 {
	index := int32(n.Current().LineNumber)
	if n.NodeType() != xpath.AttributeNode {
		return index
	}
	name := xml.Name{Space: n.Prefix(), Local: n.LocalName()}
	return index + 1 + int32(slices.IndexFunc(n.Current().Attr, func(a xmlquery.Attr) bool { return a.Name == name }))
}

func (n *navigator) Copy() xpath.NodeNavigator {
	copied := *n
	return &copied
}

func (n *navigator) MoveToRoot() {
	for n.MoveToParent() {
	}
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	target, ok := other.(*navigator)
	if ok {
		*n = *target
	}
	return ok
}

func (n *navigator) MoveToPrevious() bool {
	n.doc.tree.spend(1)
	return n.NodeNavigator.MoveToPrevious()
}

// A step forward counts for more: each is followed by a test of the node.
const forwardSteps = 8

func (n *navigator) MoveToNext() bool {
	n.doc.tree.spend(forwardSteps)
	return n.NodeNavigator.MoveToNext()
}

func (n *navigator) MoveToChild() bool {
	n.doc.tree.spend(forwardSteps)
	return n.NodeNavigator.MoveToChild()
}

func (n *navigator) MoveToNextAttribute() bool {
	n.doc.tree.spend(forwardSteps)
	return n.NodeNavigator.MoveToNextAttribute()
}

func (n *navigator) Value() string {
	text, at, nodes := n.NodeNavigator.Value(), n.Current().LineNumber, 1
	if n.NodeType() != xpath.AttributeNode {
		nodes = int(n.doc.entries[at].next) - at
	}
	n.doc.tree.spend(nodes + len(text)/8)
	return text
}
