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
//     wrong place. A union with the empty /.. moves it back;
//   - last() counts the siblings anew for each of them, unless another predicate comes first.
//
// The text must have compiled, so that its brackets pair up.
func rewriteXPath(text string) (string, error) {
	r := xpathRewriter{tokens: xpathToken.FindAllString(text, -1)}
	text = r.list().alone
	return text, r.err
}

// unionOperands returns the operands of an expression that is a union as a whole, and else nil.
func unionOperands(text string) (operands []string) {
	r := xpathRewriter{tokens: xpathToken.FindAllString(text, -1)}
	for {
		rest := r.tokens
		r.operand()
		operands = append(operands, strings.TrimSpace(strings.Join(rest[:len(rest)-len(r.tokens)], "")))
		if r.peek() != "|" {
			break
		}
		r.take()
	}
	if len(operands) == 1 || len(r.tokens) > 0 {
		return nil
	}
	return operands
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

// rewritten is a part of an expression in two forms. The union that guards the context node takes quadratic time
// on many siblings, so a part that stands alone, with nothing after it to mislead, goes without.
type rewritten struct{ alone, guarded string }

func (r *rewritten) add(alone, guarded string) { r.alone, r.guarded = r.alone+alone, r.guarded+guarded }

// list rewrites operands, with the operators and commas between them, up to a closing bracket.
func (r *xpathRewriter) list() rewritten {
	list := r.operand()
	for !r.closes() {
		list.guarded += r.take() + r.operand().guarded
		list.alone = list.guarded
	}
	return list
}

func (r *xpathRewriter) operand() (operand rewritten) {
	stepped, strays := false, false
	for awaitsName := true; !r.closes() && !isOperator(r.peek(), awaitsName); {
		token := r.peek()
		operand.add(r.piece())
		stepped = stepped || token == "/"
		strays = strays || stepped && (token == "[" || strings.HasSuffix(token, ":*")) || isAxis(token, "following", "preceding")
		awaitsName = token == "/" || token == "@" || strings.HasSuffix(token, "::")
	}
	if strays {
		operand.guarded = " (" + operand.guarded + " | /..)"
	}
	return operand
}

// piece rewrites a token or, for an opening bracket, all up to its closing one.
func (r *xpathRewriter) piece() (alone, guarded string) {
	token := r.peek()
	text := r.take()
	switch {
	case token == "(":
		inside := r.list()
		closer := r.take()
		return text + inside.alone + closer, text + inside.guarded + closer
	case token == "[": // a predicate has a context of its own
		predicate := r.list().alone
		if strings.Contains(predicate, "last()") {
			text += "true()]["
		}
		text += predicate + r.take()
	case strings.HasSuffix(token, ":*"):
		text = " *[starts-with(name(), '" + strings.TrimSuffix(token, "*") + "')]"
	case token == "processing-instruction" && r.peek() == "(", isAxis(token, "namespace"):
		r.err = errors.New("processing instructions and the namespace axis cannot be selected")
	}
	return text, text
}

func isAxis(token string, names ...string) bool {
	name, ok := strings.CutSuffix(token, "::")
	return ok && slices.Contains(names, strings.TrimSpace(name))
}

// isOperator follows XPath's rule that * and the operators' words are names where a name is awaited.
func isOperator(token string, awaitsName bool) bool {
	switch token {
	case ",", "|", "=", "!", "<", ">", "+", "-":
		return true
	case "*", "and", "or", "div", "mod":
		return !awaitsName
	}
	return false
}
