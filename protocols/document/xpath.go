package document

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"

	"github.com/pollux-engine/pollux/protocols/value"
)

// XPath is a compiled XPath 1.0 expression. A prefix matches as the document writes it, and a name without one
// matches in the default namespace.
type XPath struct {
	text  string
	plain *plainPath // nil when it needs the xpath package
	alone *XPaths    // plain, ready to walk
	union []*XPath   // the operands of a|b, which the xpath package would sort in quadratic time
	count *siblingCount
	// An xpath.Expr keeps its state in itself, so each evaluation borrows one.
	expressions sync.Pool
}

// CompileXPath compiles an expression.
func CompileXPath(text string) (*XPath, error) {
	p := &XPath{text: text, plain: parsePlainPath(text), count: parseSiblingCount(text)}
	if p.plain != nil {
		p.alone = NewXPaths(p)
		return p, nil
	}
	source, err := prepareXPath(text)
	if err != nil {
		return nil, err
	}
	p.expressions.New = func() any { return xpath.MustCompile(source) }
	for _, operand := range unionOperands(text) {
		compiled, err := CompileXPath(operand)
		if err != nil {
			return nil, err
		}
		p.union = append(p.union, compiled)
	}
	return p, nil
}

// prepareXPath checks an expression, and returns what the xpath package is to compile for it.
func prepareXPath(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", errors.New("it is empty")
	}
	if _, err := xpath.Compile(text); err != nil {
		return "", err
	}
	// The compiler stops without a word at what it cannot read, unless it is waiting for a bracket.
	for _, enclosed := range []string{"(" + text + ")", "*[" + text + "]"} {
		if _, err := xpath.Compile(enclosed); err != nil {
			return "", errors.New("it goes on after a complete expression")
		}
	}
	source, err := rewriteXPath(text)
	if err == nil {
		_, err = xpath.Compile(source)
	}
	return source, err
}

// IsPlain reports whether the path is read straight from the index, which cannot fail.
func (p *XPath) IsPlain() bool { return p.plain != nil }

// RootName returns the name that a plain path asks of the root element when it is read from the document, or "".
func (p *XPath) RootName() string {
	if p.plain == nil || p.plain.descends || p.plain.up > 0 || len(p.plain.steps) == 0 || p.plain.steps[0].kind != elementNode {
		return ""
	}
	return p.plain.steps[0].name
}

// Find returns the first node that the path selects from n, in document order.
func (p *XPath) Find(n XMLNode) (found XMLNode, ok bool, err error) {
	if p.plain != nil {
		index := p.alone.first(n)[0]
		return XMLNode{n.doc, index}, index != notFound, nil
	}
	all, err := p.selectNodes(n)
	if len(all) == 0 {
		return XMLNode{}, false, err
	}
	return XMLNode{n.doc, slices.Min(all)}, true, nil
}

// FindAll appends the nodes that the path selects from n, in document order.
func (p *XPath) FindAll(to []XMLNode, n XMLNode) ([]XMLNode, error) {
	all, err := p.selectNodes(n)
	slices.Sort(all)
	to = slices.Grow(to, len(all))
	for _, index := range slices.Compact(all) {
		to = append(to, XMLNode{n.doc, index})
	}
	return to, err
}

// Value returns the Text of the first node, or empty without one. An expression that computes a number, text or
// a truth value gives that, the last as the text true or false.
func (p *XPath) Value(n XMLNode) (value.Value, error) {
	if p.plain != nil {
		return n.doc.value(p.alone.first(n)[0]), nil
	}
	if p.count != nil {
		if count, ok := p.count.from(n); ok {
			return count, nil
		}
	}
	result, err := p.evaluate(n)
	if len(result.nodes) > 0 {
		return n.doc.value(slices.Min(result.nodes)), nil
	}
	return result.scalar, err
}

// selectNodes returns entries in any order, valid until the document's next path.
func (p *XPath) selectNodes(n XMLNode) ([]int32, error) {
	if p.plain != nil {
		return p.alone.all(n), nil
	}
	result, err := p.evaluate(n)
	if result.computed {
		return nil, p.failure(errors.New("it computes a value instead of selecting nodes"))
	}
	return result.nodes, err
}

// failure wraps the cause with the path.
func (p *XPath) failure(cause error) error {
	return fmt.Errorf("the XPath %q cannot be evaluated: %w", p.text, cause)
}

type xpathResult struct {
	nodes    []int32
	scalar   value.Value
	computed bool
}

func (p *XPath) evaluateUnion(n XMLNode) (result xpathResult, err error) {
	for _, operand := range p.union {
		nodes, err := operand.selectNodes(n)
		if err != nil {
			return xpathResult{}, err
		}
		result.nodes = append(result.nodes, nodes...)
	}
	return result, nil
}

func (p *XPath) evaluate(n XMLNode) (result xpathResult, err error) {
	if p.union != nil && n.index == 0 { // from each of many rows, its time has to be measured
		return p.evaluateUnion(n)
	}
	defer func() { // the xpath package panics at arguments of the wrong type, and our navigator when the time is up
		if cause := recover(); cause != nil {
			result, err = xpathResult{}, p.failure(fmt.Errorf("%v", cause))
		}
	}()
	expression := p.expressions.Get().(*xpath.Expr)
	result.computed = true
	switch outcome := expression.Evaluate(n.navigator()).(type) {
	case float64:
		result.scalar = value.Float(outcome)
	case string:
		result.scalar = value.Text(outcome)
	case bool:
		result.scalar = value.Text(strconv.FormatBool(outcome))
	case *xpath.NodeIterator:
		w := &n.doc.walk
		for w.every = w.every[:0]; outcome.MoveNext(); {
			w.every = append(w.every, outcome.Current().(*navigator).index)
		}
		result = xpathResult{nodes: w.every}
	}
	p.expressions.Put(expression)
	n.doc.timeBudget.check()
	return result, nil
}

// maxCachedText bounds an XPathCache by the length of its paths, each of which counts for some more.
const maxCachedText, cachedOverhead = 256 << 10, 64

// XPathCache compiles each path once, for callers that get their paths at run time. Its zero value is ready,
// and it is safe for concurrent use. When it is full it starts again.
type XPathCache struct {
	mu    sync.Mutex
	paths map[string]*XPath
	size  int
}

// Compile is CompileXPath with a memory.
func (c *XPathCache) Compile(text string) (*XPath, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if p := c.paths[text]; p != nil {
		return p, nil
	}
	p, err := CompileXPath(strings.Clone(text)) // the text may be cut from a reply
	if err != nil {
		return nil, err
	}
	if c.paths == nil || c.size > maxCachedText {
		c.paths, c.size = map[string]*XPath{}, 0
	}
	c.paths[p.text], c.size = p, c.size+len(text)+cachedOverhead
	return p, nil
}
