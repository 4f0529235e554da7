package markup

import (
	"strconv"
	"strings"
	"time"
)

// Node is a tag or an attribute. Its methods take a nil Node as one that is not there.
type Node struct {
	Name     string // without its namespace prefix
	Text     string // a tag's own text and CDATA, or an attribute's value
	At       int    // the offset of its first character
	Attrs    []*Node
	Children []*Node
	Parent   *Node
	IsAttr   bool
	Rejected bool // its text was reported as wrong, and has been removed

	BodyAt int // the offset of the first piece of text or CDATA that is not blank; 0 without one
	Lead   int // the number of bytes of Text before that piece
}

// Attr returns the attribute of that name.
func (n *Node) Attr(name string) *Node {
	if n == nil {
		return nil
	}
	return first(n.Attrs, name)
}

// Child returns the first tag at the end of a path of names.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		if n == nil {
			return nil
		}
		n = first(n.Children, name)
	}
	return n
}

func first(nodes []*Node, name string) *Node {
	for _, node := range nodes {
		if node.Name == name {
			return node
		}
	}
	return nil
}

// All returns every tag at the end of a path of names, in file order.
func (n *Node) All(path ...string) []*Node { return n.appendAll(nil, path) }

func (n *Node) appendAll(found []*Node, path []string) []*Node {
	if n == nil {
		return found
	}
	if len(path) == 0 {
		return append(found, n)
	}
	for _, child := range n.Children {
		if child.Name == path[0] {
			found = child.appendAll(found, path[1:])
		}
	}
	return found
}

// Value returns the text.
func (n *Node) Value() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// Given reports whether the author wrote a value here, right or wrong.
func (n *Node) Given() bool { return n != nil && (n.Text != "" || n.Rejected) }

// Int returns the text as a whole number, if it is one.
func (n *Node) Int() (int, bool) {
	if n.Value() == "" {
		return 0, false
	}
	number, err := strconv.Atoi(n.Text)
	return number, err == nil
}

// IsTrue reports whether the text is true.
func (n *Node) IsTrue() bool { return n.Value() == "true" }

// Milliseconds returns the text as a number of milliseconds. It is 0 for any other text.
func (n *Node) Milliseconds() time.Duration {
	ms, _ := n.Int()
	return time.Duration(ms) * time.Millisecond
}

// Split is the function Split on the text.
func (n *Node) Split(separators string) []string { return Split(n.Value(), separators) }

// Split cuts text at any of the separators, and returns the pieces that are not blank, trimmed.
func Split(text, separators string) (pieces []string) {
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		piece = strings.TrimSpace(piece)
		if piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// Label names the node for a message: <Type>, or <Request> url for an attribute.
func (n *Node) Label() string {
	if n.IsAttr {
		return n.Parent.Label() + " " + n.Name
	}
	return "<" + n.Name + ">"
}
