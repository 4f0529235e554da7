package document

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

const maxAttributes = 100_000

// xmlParser fills an index from the tokenizer's tokens. The tokenizer takes any text, so all checks are here.
// Methods take the offsets of a token, and return false after an error.
type xmlParser struct {
	*XML
	input  *parse.Input
	lexer  *xml.Lexer
	open   int32 // the innermost element that has not ended
	depth  int
	typed  bool            // there has been a DOCTYPE
	rooted bool            // and a root element
	names  map[string]bool // the attributes of a tag that has many
	pruner *xmlPruner      // nil keeps all nodes
	err    error

	declares bool // the DOCTYPE has entities of its own
}

func (p *xmlParser) fail(offset int, message string) bool {
	p.err = errorAt("XML", p.text, offset, message)
	return false
}

func (p *xmlParser) expected(offset int, what string) bool {
	return p.fail(offset, expected(what, p.text[offset:]))
}

func (p *xmlParser) document() error {
	if len(p.text) > maxText {
		return errorAt("XML", p.text, 0, tooLong)
	}
	// The tokenizer writes into its input, and wants room for a NUL after it.
	if cap(p.buffer) <= len(p.text) { // slices.Grow would allocate twice under the race detector
		p.buffer = make([]byte, 0, len(p.text)+len(p.text)/64+1)
	}
	p.buffer = append(p.buffer[:0], p.text...)
	for nul := bytes.IndexByte(p.buffer, 0); nul >= 0 && nul < len(p.buffer); nul++ {
		p.buffer[nul] = max(p.buffer[nul], 1) // it would stop at a NUL
	}
	p.input = parse.NewInputBytes(p.buffer)
	p.lexer = xml.NewLexer(p.input)
	p.entries = append(p.entries, xmlEntry{kind: documentNode})
	for p.token() {
	}
	p.entries[0].next = int32(len(p.entries))
	return p.err
}

func (p *xmlParser) token() bool {
	start := p.input.Offset()
	if len(p.entries) == cap(p.entries) && !p.growIndex(start) {
		return false
	}
	kind, _ := p.lexer.Next()
	end := p.input.Offset()
	switch kind {
	case xml.StartTagToken:
		return p.startTag(start, end)
	case xml.AttributeToken:
		return p.attribute(skipSpace(p.text, start), end)
	case xml.StartTagCloseToken:
		return true
	case xml.StartTagCloseVoidToken:
		return p.close()
	case xml.EndTagToken:
		return p.endTag(start, end)
	case xml.TextToken:
		return p.characters(start, end)
	case xml.CDATAToken:
		return p.cdata(start, end)
	case xml.CommentToken:
		return p.comment(start, end)
	case xml.StartTagPIToken:
		return p.instruction(start)
	case xml.DOCTYPEToken:
		return p.doctype(start, end)
	case xml.StartTagClosePIToken:
		return p.expected(end-len("?>"), ">")
	}
	return p.finish(end)
}

// growIndex enlarges the index when it is full. A token adds one entry at most.
func (p *xmlParser) growIndex(offset int) (ok bool) {
	unfiltered := 0
	if s := p.Selection; p.pruner == nil && s != nil && !s.whole {
		unfiltered = s.unfiltered
		if len(p.entries) >= unfiltered {
			p.pruner, p.entries = newXMLPruner(p.XML, p.open), slices.Grow(p.entries, MaxDepth)
			return true
		}
	}
	p.entries, ok = grow(p.entries, p.text, offset, unfiltered)
	return ok || p.fail(offset, tooManyNodes(p.text))
}

// finish ends the text.
func (p *xmlParser) finish(offset int) bool {
	switch {
	case p.open != 0:
		return p.expected(offset, p.awaited())
	case !p.rooted:
		return p.expected(offset, "a root element")
	}
	return false
}

// awaited names the end tag that has to come next.
func (p *xmlParser) awaited() string {
	return fmt.Sprintf("</%.*s>", maxExcerpt, p.name(&p.entries[p.open]))
}

// add appends a child to the open element. It is valid until the next add.
func (p *xmlParser) add(kind xmlKind) *xmlEntry {
	p.entries = extend(p.entries)
	e := &p.entries[len(p.entries)-1]
	e.kind, e.parent, e.next = kind, p.open, int32(len(p.entries))
	return e
}

func (p *xmlParser) startTag(start, end int) bool {
	switch {
	case !isXMLName(p.text[start+1 : end]):
		return p.expected(start, "a tag")
	case p.open == 0 && p.rooted:
		return p.expected(start, "nothing after the root element")
	case p.depth == MaxDepth:
		return p.fail(start, tooDeep)
	}
	e := p.add(elementNode)
	e.name, e.nameEnd = int32(start+1), int32(end)
	p.open, p.depth, p.rooted = e.next-1, p.depth+1, true
	if p.pruner != nil {
		p.pruner.start(p.name(e), start)
	}
	return true
}

func (p *xmlParser) endTag(start, end int) bool {
	if p.open == 0 {
		return p.outside(start)
	}
	name := start + len("</")
	if p.text[name:name+len(p.lexer.Text())] != p.name(&p.entries[p.open]) || p.text[end-1] != '>' {
		return p.expected(start, p.awaited())
	}
	return p.close()
}

func (p *xmlParser) close() bool {
	e := &p.entries[p.open]
	e.next = int32(len(p.entries))
	if p.pruner != nil && !p.pruner.end() {
		p.entries = p.entries[:p.open]
	}
	p.open, p.depth = e.parent, p.depth-1
	return true
}

// outside refuses content that stands in no element.
func (p *xmlParser) outside(offset int) bool {
	if p.rooted {
		return p.expected(offset, "nothing after the root element")
	}
	return p.expected(offset, "a root element")
}

func (p *xmlParser) attribute(start, end int) bool {
	name, quoted := p.text[start:start+len(p.lexer.Text())], p.text[end-len(p.lexer.AttrVal()):end]
	switch quote := byteAt(quoted, 0); {
	case !isXMLName(name):
		return p.expected(start, "an attribute or >")
	case quote != '"' && quote != '\'' || len(quoted) < 2 || quoted[len(quoted)-1] != quote:
		return p.fail(start, fmt.Sprintf("the attribute %.*s needs a value between quotes", maxExcerpt, name))
	case len(p.entries)-int(p.open) > maxAttributes:
		return p.fail(start, fmt.Sprintf("a tag has more than %d attributes", maxAttributes))
	case p.repeats(name):
		return p.fail(start, fmt.Sprintf("the attribute %.*s is repeated", maxExcerpt, name))
	}
	if p.pruner != nil {
		p.pruner.attribute(name)
	}
	e := p.add(attributeNode)
	if name == "xmlns" || strings.HasPrefix(name, "xmlns:") {
		e.kind = namespaceNode
	}
	e.name, e.nameEnd = int32(start), int32(start+len(name))
	e.start, e.end = int32(end-len(quoted)+1), int32(end-1)
	return p.check(e, int(e.start))
}

// repeats reports whether the open tag already has an attribute of that name.
func (p *xmlParser) repeats(name string) bool {
	const many = 32
	earlier := p.entries[p.open+1:]
	if len(earlier) < many {
		for i := range earlier {
			if p.name(&earlier[i]) == name {
				return true
			}
		}
		return false
	}
	if len(earlier) == many {
		p.names = map[string]bool{}
	}
	for i := len(p.names); i < len(earlier); i++ {
		p.names[p.name(&earlier[i])] = true
	}
	return p.names[name]
}

func (p *xmlParser) characters(start, end int) bool {
	if p.open == 0 {
		for start < end && p.text[start] <= ' ' {
			start++
		}
		return start == end || p.outside(start)
	}
	if p.pruner != nil && !p.pruner.text() {
		return p.check(&xmlEntry{kind: textNode, end: int32(end)}, start)
	}
	return p.check(p.addText(start, end), start)
}

func (p *xmlParser) cdata(start, end int) bool {
	switch {
	case p.open == 0:
		return p.outside(start)
	case !strings.HasSuffix(p.text[start:end], cdataEnd):
		return p.expected(end, cdataEnd)
	}
	if p.pruner == nil || p.pruner.text() {
		p.addText(start, end).encoded = true
	}
	return true
}

// addText adds a text node, or lengthens the one that ends where this one starts.
func (p *xmlParser) addText(start, end int) *xmlEntry {
	e := &p.entries[len(p.entries)-1]
	if e.kind != textNode || int(e.end) != start {
		e = p.add(textNode)
		e.start = int32(start)
	}
	e.end = int32(end)
	return e
}

// check reads the content of a text or attribute from an offset on, and notes whether it needs decoding.
func (p *xmlParser) check(e *xmlEntry, from int) bool {
	text := p.text[:e.end]
	for i := from; i < len(text); i++ {
		switch c := text[i]; {
		case c >= ' ' && c != '&' && c != '<':
		case c == '&':
			if _, size := reference(text[i:]); size == 0 && !p.checkAmpersand(i, text[i:]) {
				return false
			}
			e.encoded = true
		case c == '<':
			return p.fail(i, "an attribute's value holds a <")
		case c == '\r' || e.inTag():
			e.encoded = true
		}
	}
	return true
}

// checkAmpersand refuses an & that starts none of XML's references, if what follows may stand for something unknown.
func (p *xmlParser) checkAmpersand(offset int, rest string) bool {
	switch name, ok := entityName(rest); {
	case ok && characterCode.MatchString(name):
		return p.fail(offset, "&"+name+"; is no character")
	case ok && p.declares && isXMLName(name):
		return p.fail(offset, "&"+name+"; may be one of the DOCTYPE's entities, which are not expanded")
	}
	return true
}

func (p *xmlParser) comment(start, end int) bool {
	start += len("<!--")
	if !strings.HasSuffix(p.text[start:end], "-->") {
		return p.expected(end, "-->")
	}
	if p.pruner == nil {
		e := p.add(commentNode)
		e.start, e.end = int32(start), int32(end-len("-->"))
	}
	return true
}

// instruction skips the XML declaration or a processing instruction, which the tokenizer would read as attributes.
func (p *xmlParser) instruction(start int) bool {
	from := p.input.Offset()
	if !isXMLName(p.text[start+len("<?") : from]) {
		return p.expected(start, "a tag")
	}
	size := strings.Index(p.text[from:], "?>")
	if size < 0 {
		return p.expected(len(p.text), "?>")
	}
	p.input.Move(size)
	p.lexer.Next()
	return true
}

// doctypePattern matches a DOCTYPE, in whose strings and comments the tokenizer would take a bracket for its end.
var doctypePattern = regexp.MustCompile(`^<!DOCTYPE(?:"[^"]*"|'[^']*'|\[(?:<!--(?s:.*?)-->|"[^"]*"|'[^']*'|[^"'\]])*\]|[^"'\[>])*>`)

func (p *xmlParser) doctype(start, end int) bool {
	if p.rooted || p.typed {
		return p.fail(start, "a DOCTYPE must come once, before the root element")
	}
	p.typed = true
	size := len(doctypePattern.FindString(p.text[start:]))
	if size == 0 {
		return p.fail(start, "the DOCTYPE has no end")
	}
	p.declares = strings.Contains(p.text[start:start+size], "<!ENTITY")
	p.input.Move(start + size - end)
	p.input.Skip()
	return true
}
