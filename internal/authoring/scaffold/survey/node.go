package survey

import (
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

type kind int

const (
	leaf   kind = iota
	record      // its children are members, each with a step of its own
	list        // its children are items
)

// node is a part of a document, in terms that all formats share.
type node struct {
	step
	kind     kind
	value    value.Value // of a JSON object or list, its text
	unit     string
	children []*node

	format     protocols.Format // of its path, where that is not the reply's
	unanchored bool             // its path is a pattern that may match elsewhere first
	template   *node            // of an empty list: a record with the fields that its rows would have
	firstText  value.Value      // of an XML element's own text: its first piece that is not blank
}

// step leads from a record to one of its members.
type step struct {
	name string // as the document has it; empty for an XML element's own text
	path string // in the language of the format; empty if that cannot name it
}

type path []step

// then returns a longer path, and leaves p as it is.
func (p path) then(s step) path { return append(p[:len(p):len(p)], s) }

// lastName returns the name that a value stands under.
func (p path) lastName() string {
	for i := len(p) - 1; i >= 0; i-- {
		if p[i].name != "" {
			return p[i].name
		}
	}
	return ""
}

func (p path) names() (names []string) {
	for _, s := range p {
		if s.name != "" {
			names = append(names, s.name)
		}
	}
	return names
}

func (n *node) isNull() bool { return n.kind == leaf && n.value.IsEmpty() }
