package survey

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

const maxLabel = 60 // longer text is prose

var (
	webPage      = regexp.MustCompile(`(?is)^\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype html|html)\b`)
	pageFragment = regexp.MustCompile(`(?i)^\s*<(head|body|meta|title|script|center|form|div|span|p|pre|b|h[1-6]|ul|dl|table)[\s>]`)
	tableCell    = regexp.MustCompile(`(?i)<td[\s>]`)
	labelledText = codegen.LazyRegexp(`^(\pL[^:]*:) \S`)
)

// isPage reports whether a text is an HTML page, or a fragment of one that does not parse well as XML.
func isPage(text string) bool {
	return webPage.MatchString(text) || pageFragment.MatchString(text) && (tableCell.MatchString(text) || new(document.XML).Parse(text) != nil)
}

// page finds what a web page shows as data. A value is found by its label, which outlasts changes to the layout.
type page struct {
	doc   document.HTML
	paths map[string]*document.XPath
	read  map[document.XMLNode]bool // elements whose text is taken
	found []*node
	err   error // the first; after it nothing more is found
}

func (w *walker) parseHTML(text string) (*node, error) {
	p := &page{paths: map[string]*document.XPath{}, read: map[document.XMLNode]bool{}}
	if err := p.doc.Parse(text); err != nil {
		return nil, err
	}
	root := p.doc.Root()
	for _, table := range p.all(root, "//table") {
		if problem := p.table(table); problem != "" {
			w.note("The table that starts with %.60q is left out, since %s.", p.text(table), problem)
		}
	}
	p.pairs()
	p.identified()
	p.texts()
	for _, script := range p.all(root, "//script") {
		p.found = append(p.found, variables(script.Text())...)
	}
	signIn := len(p.all(root, "//input[@type='password']")) > 0 && len(p.all(root, "//input[not(@type='hidden')]")) <= 4
	switch {
	case p.err != nil:
		return nil, fmt.Errorf("the page has too much to read, so save a part of it in a file: %w", p.err)
	case signIn && len(p.read) <= 1:
		return nil, errors.New("the reply is a web page that asks for a password; give --username, or the --header that a signed-in browser sends")
	case len(p.found) == 0:
		return nil, errors.New("the reply is a web page without tables or labelled values; the browser's network panel shows where such a page gets its data")
	}
	return &node{kind: record, children: checkPatterns(p.found, text)}, nil
}

func (p *page) compile(path string) *document.XPath {
	if p.paths[path] == nil && p.err == nil {
		p.paths[path], p.err = document.CompileXPath(path)
	}
	return p.paths[path]
}

func (p *page) all(from document.XMLNode, path string) (nodes []document.XMLNode) {
	if compiled := p.compile(path); p.err == nil {
		nodes, p.err = compiled.FindAll(nil, from)
	}
	return nodes
}

func (p *page) value(from document.XMLNode, path string) (v value.Value) {
	if compiled := p.compile(path); p.err == nil {
		v, p.err = compiled.Value(from)
	}
	return v
}

func (p *page) text(n document.XMLNode) string { return p.value(n, "normalize-space(.)").String() }

// label returns a node's text if that can name a value.
func (p *page) label(n document.XMLNode) string {
	if text := p.text(n); isLabel(text) {
		return text
	}
	return ""
}

func isLabel(text string) bool {
	digits, _ := cutUnit(text)
	return len(text) <= maxLabel && isWritable(text) && literal(text) != "" && len(split(text)) > 0 &&
		strings.Trim(digits, "0123456789+-.,:/ ") != ""
}

// literal quotes a text for XPath, which has no escapes. It returns "" for one with both kinds of quotes.
func literal(text string) string {
	for _, quote := range []string{`'`, `"`} {
		if !strings.Contains(text, quote) {
			return quote + text + quote
		}
	}
	return ""
}

// only narrows a path to the wanted one of the nodes that it selects, and returns its place among them.
func (p *page) only(path string, wanted document.XMLNode) (string, int) {
	position := slices.Index(p.all(p.doc.Root(), path), wanted)
	if position > 0 {
		path = fmt.Sprintf("(%s)[%d]", path, position+1)
	}
	return path, position
}

// add takes the value that format leads to from the wanted node of a path.
func (p *page) add(name, path string, wanted document.XMLNode, format string) {
	if len(p.found) > MaxFields {
		p.err = cmp.Or(p.err, errTooManyFields)
	}
	if path, position := p.only(path, wanted); position >= 0 {
		path = strings.Replace(format, "%s", path, 1)
		p.found = append(p.found, &node{step: step{strings.TrimSpace(strings.TrimSuffix(name, ":")), path}, value: p.value(p.doc.Root(), path)})
	}
}

// isRead reports whether a node's text is part of a value that has been found.
func (p *page) isRead(n document.XMLNode) bool {
	for nodes := []document.XMLNode{n}; len(nodes) > 0; nodes = p.all(nodes[0], "..") {
		if p.read[nodes[0]] {
			return true
		}
	}
	return false
}

// isPlain reports whether an element holds only text to read.
func (p *page) isPlain(n document.XMLNode) bool {
	return len(p.all(n, "descendant-or-self::*[self::table or self::input or self::select or self::button or self::script or self::dl or self::ul]")) == 0
}

// pairs finds the values beside a label: in the next cell, in a definition list, or after text that ends in a colon.
func (p *page) pairs() {
	for _, label := range p.all(p.doc.Root(), "//*") { // with a predicate, it takes quadratic time on a long table
		if slices.Contains([]string{"html", "head", "title", "script", "style", "option"}, label.Name()) {
			continue
		}
		next, isCell := "following-sibling::node()[self::* or normalize-space(.) != ''][1]", label.Name() == "td" || label.Name() == "th"
		if isCell || label.Name() == "dt" {
			next = "following-sibling::*[1]"
		} else if !strings.HasSuffix(strings.TrimSpace(label.Text()), ":") {
			continue
		}
		if p.isRead(label) {
			continue
		}
		name, beside := p.label(label), p.all(label, next)
		if name == "" || len(beside) == 0 || !p.isPlain(label) || !p.isPlain(beside[0]) ||
			strings.HasSuffix(p.text(beside[0]), ":") || label.Name() == "dt" && beside[0].Name() != "dd" ||
			isCell && !strings.HasSuffix(name, ":") && p.isHeading(label, beside[0]) {
			continue
		}
		p.add(name, fmt.Sprintf("//%s[normalize-space(.)=%s]", label.Name(), literal(name)), label, "%s/"+next)
		p.read[label], p.read[beside[0]] = true, true
	}
}

// isHeading reports whether a cell and the next are no label and value: they head columns, or lay out the page.
func (p *page) isHeading(cell, next document.XMLNode) bool {
	return next.Name() == "th" || len(p.all(cell, "preceding-sibling::*"))%2 == 1 || len(p.all(next, ".//a | .//p")) > 0
}

// identified finds the short texts in elements with an id, and the values in form fields.
func (p *page) identified() {
	const shown = "self::span or self::div or self::td or self::p or self::b or self::strong or self::output or self::dd or self::li"
	for _, n := range p.all(p.doc.Root(), "//body//*[@id][not(*)]["+shown+"]") {
		if id, _ := n.Attr("id"); isLabel(id) && p.text(n) != "" && len(p.text(n)) <= maxLabel && !p.isRead(n) && !p.followsLabel(n) {
			p.add(id, "//*[@id="+literal(id)+"]", n, "%s")
			p.read[n] = true
		}
	}
	for _, n := range p.all(p.doc.Root(), "//input[@value != ''][not(@type) or @type='text' or @type='number']") {
		for _, attribute := range []string{"name", "id"} {
			if name, _ := n.Attr(attribute); isLabel(name) {
				p.add(name, fmt.Sprintf("//input[@%s=%s]", attribute, literal(name)), n, "%s/@value")
				break
			}
		}
	}
}

// followsLabel reports whether texts will find an element, under a label that may say that it is a secret.
func (p *page) followsLabel(n document.XMLNode) bool {
	before := p.all(n, "preceding-sibling::node()[1][self::text()]")
	return len(before) > 0 && strings.HasSuffix(p.label(before[0]), ":")
}

// texts finds `Label: value` in running text, also where the value has an element of its own.
func (p *page) texts() {
	for _, n := range p.all(p.doc.Root(), "//body//text()[contains(., ':')][not(parent::script or parent::style or parent::option)]") {
		text := p.text(n)
		if len(text) > 2*maxLabel || p.isRead(n) || strings.Contains(strings.TrimSpace(n.Text()), "\n") {
			continue
		}
		beside := p.all(n, "following-sibling::node()[1][self::*][not(self::br)]")
		if match := labelledText().FindStringSubmatch(text); match != nil && isLabel(match[1]) && strings.Count(text, ": ") == 1 {
			p.add(match[1], "//text()[starts-with(normalize-space(.), "+literal(match[1])+")]", n, "substring-after(%s, ':')")
		} else if strings.HasSuffix(text, ":") && isLabel(text) && len(beside) > 0 && p.isPlain(beside[0]) && !p.read[beside[0]] {
			p.add(text, "//text()[normalize-space(.)="+literal(text)+"]", n, "%s/following-sibling::*[1]")
		}
	}
}

// variables returns the values that a page's script declares.
func variables(script string) (found []*node) {
	for line := range strings.Lines(script) {
		for _, n := range assignments(line, declared) {
			if n.path != "" {
				n.format, found = protocols.Regex, append(found, n)
			}
		}
	}
	return found
}
