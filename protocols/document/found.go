package document

import (
	"regexp"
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
			return result.Exists() && !query.assembledNothing(result.Raw)
		})
}

// assembledNothing reports whether the query is a multipath, such as [a,b], none of whose parts is there.
func (q *jsonQuery) assembledNothing(result string) bool {
	return (result == "[]" || result == "{}") && strings.HasPrefix(q.path, result[:1])
}

// Operands returns the paths whose nodes show that an expression was computed from the document that it is meant for.
// Of a list that may well be empty, as in count(/r/alarm), that is its parent. sure is false if such a list has none.
func (p *XPath) Operands() (paths []*XPath, sure bool) {
	sure = true
	r := xpathRewriter{tokens: xpathToken.FindAllString(p.text, -1)}
	r.eachPath(false, func(text string, mayBeEmpty bool) {
		if parent := withoutLastStep(text); mayBeEmpty && parent != "" {
			text = parent
		} else if mayBeEmpty {
			sure = false
		}
		if path, err := CompileXPath(text); err == nil {
			paths = append(paths, path)
		}
	})
	return paths, sure
}

// eachPath visits the location paths outside predicates, up to a closing bracket.
func (r *xpathRewriter) eachPath(mayBeEmpty bool, visit func(text string, mayBeEmpty bool)) {
	for !r.closes() {
		rest := r.tokens
		r.operand()
		operand := rest[:len(rest)-len(r.tokens)]
		text := strings.TrimSpace(strings.Join(operand, ""))
		switch call := xpathCall.FindStringSubmatch(text); {
		case call != nil && !slices.Contains([]string{"text", "node", "comment"}, call[1]):
			opener := slices.IndexFunc(operand, func(token string) bool { return strings.TrimSpace(token) == "(" })
			arguments := xpathRewriter{tokens: operand[opener+1:]}
			arguments.eachPath(mayBeEmpty || slices.Contains([]string{"count", "sum", "boolean", "not"}, call[1]), visit)
		case text != "" && !xpathLiteral.MatchString(text):
			visit(text, mayBeEmpty)
		}
		if !r.closes() {
			r.take() // the operator
		}
	}
}

var (
	xpathCall    = regexp.MustCompile(`^(` + xpathName + `)?\s*\(`)
	xpathLiteral = regexp.MustCompile(`^(['"]|\.?\d)`)
)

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

// String returns the path as it was written.
func (p *XPath) String() string { return p.text }

// Holder returns the path of the element that holds the rows which p selects in a page, or nil if p names none,
// as //tr does. A table without rows has no tbody.
func (p *XPath) Holder() *XPath {
	if p.union != nil {
		return nil
	}
	holder, err := CompileXPath(strings.TrimRight(strings.TrimSuffix(withoutLastStep(p.text), "/tbody"), "/"))
	if err != nil {
		return nil
	}
	return holder
}
