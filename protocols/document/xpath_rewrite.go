package document

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

const xpathName = `[\pL_][\pL\pN\pM_.-]*`

// xpathToken matches a string, a number, an axis, a name, or punctuation, with the white space before it.
var xpathToken = regexp.MustCompile(`\s*(?:'[^']*'|"[^"]*"|[\d.]+|` + xpathName + `(?:\s*::|:\*|:` + xpathName + `)?|\S)`)

// rewriteXPath returns an expression of the same meaning that avoids what the xpath package gets wrong:
//   - prefix:* matches nothing;
//   - a/b[1], following:: and preceding:: move the context node, so that c in concat(a/b[1], c) is looked for in the
//     wrong place; and a function takes the nearest node of a backward axis instead of the first. A union with the
//     empty /.. puts both right.
//
// The text must have compiled, so that its brackets pair up.
func rewriteXPath(text string) (string, error) {
	r := xpathRewriter{tokens: xpathToken.FindAllString(text, -1)}
	text = r.list()
	return text, r.err
}

type xpathRewriter struct {
	tokens []string // those still to read
	err    error
}

func (r *xpathRewriter) peek() string {
	if len(r.tokens) == 0 {
		return ""
	}
	return strings.TrimSpace(r.tokens[0])
}

func (r *xpathRewriter) take() (token string) {
	if len(r.tokens) > 0 {
		token, r.tokens = r.tokens[0], r.tokens[1:]
	}
	return token
}

func (r *xpathRewriter) closes() bool { return slices.Contains([]string{"", ")", "]"}, r.peek()) }

// list rewrites operands, with the operators and commas between them, up to a closing bracket.
func (r *xpathRewriter) list() string {
	var text strings.Builder
	for !r.closes() {
		if text.WriteString(r.operand()); !r.closes() {
			text.WriteString(r.take())
		}
	}
	return text.String()
}

func (r *xpathRewriter) operand() string {
	var text strings.Builder
	stepped, astray := false, false
	for awaitsName := true; !r.closes() && !isOperator(r.peek(), awaitsName); {
		token := r.peek()
		switch written := r.take(); {
		case token == "(" || token == "[":
			text.WriteString(written + r.list())
			text.WriteString(r.take())
		case strings.HasSuffix(token, ":*"):
			text.WriteString("*[starts-with(name(), '" + strings.TrimSuffix(token, "*") + "')]")
			astray = true
		case token == "processing-instruction" && r.peek() == "(", isAxis(token, "namespace"):
			r.err = errors.New("processing instructions and the namespace axis cannot be selected")
		default:
			text.WriteString(written)
		}
		stepped = stepped || token == "/"
		astray = astray || stepped && token == "[" || isAxis(token, "following", "preceding", "preceding-sibling", "ancestor", "ancestor-or-self")
		awaitsName = token == "/" || token == "@" || strings.HasSuffix(token, "::")
	}
	if astray {
		return " (" + text.String() + " | /..)"
	}
	return text.String()
}

func isAxis(token string, names ...string) bool {
	name, ok := strings.CutSuffix(token, "::")
	return ok && slices.Contains(names, strings.TrimSpace(name))
}

// isOperator follows XPath's rule that * and the operators' words are names where a name is awaited.
func isOperator(token string, awaitsName bool) bool {
	return strings.Contains(",|=!<>+-", token) || !awaitsName && slices.Contains([]string{"*", "and", "or", "div", "mod"}, token)
}
