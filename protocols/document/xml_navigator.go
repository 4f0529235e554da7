package document

import (
	"strings"

	"github.com/antchfx/xpath"
)

// navigator moves through an index for the xpath package. Its time is limited.
type navigator struct{ XMLNode }

func (n XMLNode) navigator() *navigator {
	n.doc.timeBudget.resume(len(n.doc.entries))
	return &navigator{n}
}

func (n *navigator) entry() *xmlEntry { return &n.doc.entries[n.index] }

func (n *navigator) NodeType() xpath.NodeType {
	switch n.entry().kind {
	case documentNode:
		return xpath.RootNode
	case elementNode:
		return xpath.ElementNode
	case textNode:
		return xpath.TextNode
	case commentNode:
		return xpath.CommentNode
	}
	return xpath.AttributeNode
}

func (n *navigator) splitName() (prefix, local string) {
	name := n.Name()
	if colon := strings.IndexByte(name, ':'); colon > 0 {
		return name[:colon], name[colon+1:]
	}
	return "", name
}

func (n *navigator) LocalName() string {
	_, local := n.splitName()
	return local
}

func (n *navigator) Prefix() string {
	prefix, _ := n.splitName()
	return prefix
}

// NamespaceURL serves namespace-uri().
func (n *navigator) NamespaceURL() string {
	declaration := "xmlns"
	switch prefix := n.Prefix(); {
	case prefix == "xml":
		return "http://www.w3.org/XML/1998/namespace"
	case prefix != "":
		declaration += ":" + prefix
	case n.entry().kind != elementNode:
		return ""
	}
	for at := *n; at.index != 0; at.MoveToParent() {
		n.doc.timeBudget.step()
		if namespace, ok := at.Attr(declaration); ok {
			return namespace
		}
	}
	return ""
}

// Value looks at the clock unless the node is simple, since it may gather the whole document's text.
func (n *navigator) Value() string {
	text := n.Text()
	if len(text) > stepsPerCheck || n.entry().next-n.index > maxScanned {
		n.doc.timeBudget.check()
	}
	return text
}

// Identity lets the xpath package tell nodes apart without counting their siblings.
func (n *navigator) Identity() uint64 { return uint64(n.index) }

func (n *navigator) Copy() xpath.NodeNavigator { return &navigator{n.XMLNode} }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	target, ok := other.(*navigator)
	if ok {
		*n = *target
	}
	return ok
}

func (n *navigator) MoveToRoot() { n.index = 0 }

func (n *navigator) MoveToParent() bool { return n.moveIf(n.index != 0, n.entry().parent) }

func (n *navigator) moveIf(ok bool, index int32) bool {
	if ok {
		n.index = index
	}
	return ok
}

func (n *navigator) MoveToNextAttribute() bool {
	n.doc.timeBudget.step()
	entries, next := n.doc.entries, n.index+1
	for int(next) < len(entries) && entries[next].kind == namespaceNode {
		next++
	}
	return n.moveIf(int(next) < len(entries) && entries[next].kind == attributeNode, next)
}

func (n *navigator) MoveToChild() bool {
	first, end := n.index+1, n.entry().next
	for first < end && n.doc.entries[first].inTag() {
		first++
	}
	return n.moveIf(first < end, first)
}

func (n *navigator) MoveToFirst() bool {
	first := *n
	return !n.entry().inTag() && first.MoveToParent() && first.MoveToChild() && n.moveIf(first.index != n.index, first.index)
}

func (n *navigator) MoveToNext() bool {
	n.doc.timeBudget.step()
	e := n.entry()
	return n.moveIf(!e.inTag() && e.next < n.doc.entries[e.parent].next, e.next)
}

// MoveToPrevious climbs from the entry before this one, which is the last inside the previous sibling.
func (n *navigator) MoveToPrevious() bool {
	n.doc.timeBudget.step()
	entries, parent, previous := n.doc.entries, n.entry().parent, n.index-1
	if previous <= parent {
		return false
	}
	for entries[previous].parent != parent {
		previous = entries[previous].parent
	}
	return n.moveIf(!entries[previous].inTag(), previous)
}
