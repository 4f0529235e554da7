package document

import (
	"slices"
	"strings"
)

// FindsAny reports whether one of the paths, counted from n, leads to a value. A null is one.
func (p *JSONPaths) FindsAny(n JSONNode) bool {
	found := make([]int32, len(p.plain)+len(p.others))
	p.walk(n, found)
	return slices.ContainsFunc(found, func(entry int32) bool { return entry > 0 }) ||
		slices.ContainsFunc(p.others, func(query jsonQuery) bool {
			result, _ := query.get(n) // a path that fails finds nothing
			return result.Exists()
		})
}

// FindsParent reports whether the path without its last step selects a node from n. //port has no such part.
func (p *XPath) FindsParent(n XMLNode) bool {
	if p.union != nil {
		return slices.ContainsFunc(p.union, func(operand *XPath) bool { return operand.FindsParent(n) })
	}
	parent, err := CompileXPath(withoutLastStep(p.text))
	if err != nil {
		return false
	}
	_, found, _ := parent.Find(n) // a path that fails finds nothing
	return found
}

// withoutLastStep cuts a path at its last slash outside brackets and quotes.
func withoutLastStep(path string) string {
	var quote rune
	depth, end := 0, 0
	for i, c := range path {
		switch {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '\'' || c == '"':
			quote = c
		case c == '[' || c == '(':
			depth++
		case c == ']' || c == ')':
			depth--
		case c == '/' && depth == 0:
			end = i
		}
	}
	if parent := strings.TrimRight(path[:end], "/"); parent != "." {
		return parent
	}
	return ""
}
