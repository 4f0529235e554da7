package survey

import (
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/protocols/document"
)

// parseJSON takes a text whose first line is a whole document, and that goes on, for one document on each line.
func (w *walker) parseJSON(text string) (*node, error) {
	var doc document.JSON
	err := doc.Parse(text)
	if first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n"); err != nil && rest != "" && doc.Parse(first) == nil {
		w.Lines, doc.Lines = true, true
		err = doc.Parse(text)
	}
	if err != nil {
		return nil, err
	}
	return jsonNode(doc.Root()), nil
}

func jsonNode(from document.JSONNode) *node {
	n := &node{value: from.Value()}
	switch from.Kind() {
	case document.Object:
		n.kind = record
	case document.Array:
		n.kind = list
	}
	positions := map[string]int{}
	for child := range from.Children() {
		member := jsonNode(child)
		if n.kind == record {
			member.step = jsonStep(child.Key())
			if position, repeated := positions[member.name]; repeated { // the last counts
				n.children[position] = member
				continue
			}
			positions[member.name] = len(n.children)
		}
		n.children = append(n.children, member)
	}
	return n
}

func jsonStep(name string) step {
	if !isWritable(name) {
		return step{name: name}
	}
	return step{name, gjson.Escape(name)}
}

// isWritable reports whether a name can stand in an attribute of a protocol.
func isWritable(name string) bool {
	return strings.TrimSpace(name) != "" && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// jsonPath protects white space at either end of a path, which a protocol's attributes would trim.
func jsonPath(p path) string {
	text := joinSteps(p, ".")
	switch {
	case text == "":
		return "@this"
	case strings.TrimLeftFunc(text, unicode.IsSpace) != text:
		text = `\` + text
	}
	if strings.TrimRightFunc(text, unicode.IsSpace) != text {
		text += ".@this"
	}
	return text
}

// isMap reports whether an object holds rows under their ids, and not fields under their names. Inside a row that
// takes numbered members, since a few more columns serve better than another table.
func isMap(object *node, inRow bool) bool {
	numbers, numbered, records := true, true, true
	ids, fields, fewest := map[string]bool{}, map[string]bool{}, MaxFields
	for _, member := range object.children {
		if member.name == "" || ids[member.name] {
			return false
		}
		ids[member.name] = true
		numbers = numbers && strings.Trim(member.name, digits) == ""
		numbered = numbered && strings.ContainsAny(member.name, digits)
		records, fewest = records && member.kind == record, min(fewest, len(member.children))
		for _, field := range member.children {
			fields[field.name] = true
		}
	}
	alike := records && len(ids) > 1 && fewest > 0 && 2*len(fields) <= 3*fewest
	return len(ids) > 0 && (numbers || alike && (numbered || !inRow))
}

const digits = "0123456789"
