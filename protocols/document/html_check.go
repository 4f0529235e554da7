package document

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// MaxHTMLNodes is the most nodes that a page may have. The parser's tree takes about 150 bytes for each.
const MaxHTMLNodes = 500_000

// checkHTML refuses what the parser would take without a word: a page that is cut off, or whose tree is too large.
func checkHTML(text string) error {
	c := htmlCheck{tokens: html.NewTokenizer(strings.NewReader(text))}
	for offset := 0; ; {
		kind := c.tokens.Next()
		raw := text[offset : offset+len(c.tokens.Raw())]
		if kind == html.ErrorToken {
			return c.finish(text, offset)
		}
		c.token(kind, raw)
		if c.nodes > MaxHTMLNodes {
			return errorAt("HTML", text, offset, fmt.Sprintf("the page has more than %d nodes; use a regex, or ask for less", MaxHTMLNodes))
		}
		offset += len(raw)
	}
}

type htmlCheck struct {
	tokens *html.Tokenizer
	nodes  int
	inPage bool // between <html> or <body> and the end tag of either
	tables int  // that are open
	boxes  int  // the div and span elements that are open; their end tags cannot be left out

	// The parser repeats a formatting element, such as <b>, in each block until it ends.
	inline   []formatting   // those that have started since any other tag
	unended  map[string]int // the others, by their start tag
	repeated int            // the nodes of those
}

type formatting struct {
	name  atom.Atom
	tag   string
	nodes int
}

func (c *htmlCheck) finish(text string, offset int) error {
	switch {
	case offset < len(text):
		return errorAt("HTML", text, offset, "the page is cut off inside a tag")
	case c.inPage && c.tables > 0:
		return errorAt("HTML", text, offset, "the page is cut off inside a table")
	case c.inPage && c.boxes > 0:
		return errorAt("HTML", text, offset, "the page is cut off inside a div or span")
	}
	return nil
}

func (c *htmlCheck) token(kind html.TokenType, raw string) {
	if kind != html.StartTagToken && kind != html.SelfClosingTagToken && kind != html.EndTagToken {
		c.nodes++
		return
	}
	name, hasAttributes := c.tokens.TagName()
	tag := formatting{atom.Lookup(name), raw, 1}
	for ; hasAttributes; tag.nodes++ {
		_, _, hasAttributes = c.tokens.TagAttr()
	}
	if kind == html.EndTagToken {
		c.end(tag.name)
	} else {
		c.start(tag)
	}
}

func (c *htmlCheck) start(tag formatting) {
	c.nodes += tag.nodes
	switch tag.name {
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		c.inline = append(c.inline, tag)
		return
	case atom.Br, atom.Img, atom.Input:
		return
	case atom.Html, atom.Body:
		c.inPage = true
	case atom.Table:
		c.tables++
	case atom.Div, atom.Span:
		c.boxes++
	}
	c.leaveInline()
}

func (c *htmlCheck) end(name atom.Atom) {
	last := len(c.inline) - 1
	switch {
	case last >= 0 && c.inline[last].name == name:
		c.inline = c.inline[:last]
		return
	case name == atom.Html || name == atom.Body:
		c.inPage = false
	case name == atom.Table:
		c.tables = max(0, c.tables-1)
	case name == atom.Div || name == atom.Span:
		c.boxes = max(0, c.boxes-1)
	}
	c.leaveInline()
}

// leaveInline counts what the parser may repeat after a tag: of equal tags three, and of links one.
func (c *htmlCheck) leaveInline() {
	for _, tag := range c.inline {
		if c.unended == nil {
			c.unended = map[string]int{}
		}
		if tag.name == atom.A {
			tag.tag = fmt.Sprint(tag.nodes)
		}
		c.unended[tag.tag]++
		if c.unended[tag.tag] <= 3 {
			c.repeated += tag.nodes
		}
	}
	c.inline, c.nodes = c.inline[:0], c.nodes+c.repeated
}
