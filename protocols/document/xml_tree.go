package document

import (
	"encoding/xml"
	"slices"
	"strings"
	"time"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"
)

// xmlTree is a document as xmlquery's nodes, which is only built for a path that needs all of XPath.
// A node has the place of its entry, both in nodes and as its LineNumber.
type xmlTree struct {
	nodes      []xmlquery.Node
	attributes []xmlquery.Attr
	allowance  allowance
}

func (t *xmlTree) reset() { t.nodes, t.attributes = Recycle(t.nodes), Recycle(t.attributes) }

func (t *xmlTree) build(d *XML) {
	t.nodes = slices.Grow(t.nodes, len(d.entries))[:len(d.entries)]
	t.allowance = allowance{left: baseTime + timePerEntry*time.Duration(len(d.entries))}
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

// navigator is xmlquery's, except that / is the document wherever it started, and that its time is limited.
type navigator struct {
	xmlquery.NodeNavigator
	allowance *allowance
}

func (n XMLNode) navigator() *navigator {
	d := n.doc
	if len(d.tree.nodes) == 0 {
		d.tree.build(d)
	}
	e := &d.entries[n.index]
	if !e.inTag() {
		d.tree.allowance.resume()
		return &navigator{*xmlquery.CreateXPathNavigator(&d.tree.nodes[n.index]), &d.tree.allowance}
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
