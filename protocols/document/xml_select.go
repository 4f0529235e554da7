package document

import (
	"math"
	"slices"
	"strings"
)

// XMLSelection lists the paths that will be read from a document, so that the index of a long text can leave out the
// rest. Once a document has used it, it must not change, and is safe for concurrent use.
type XMLSelection struct {
	root, anywhere      xmlFilter // for the paths that start at the document, and at any depth
	filters, unfiltered int
	whole               bool // some path may need any node
}

// xmlFilter stands for the nodes that a sequence of names leads to.
type xmlFilter struct {
	id                   int
	elements, attributes branches[xmlFilter]
	reach                int  // so many of one parent's elements may matter
	counted              int  // so many are kept, since a path counts them
	reads                int  // so many in the whole document are kept, since a path may end there
	text                 bool // with their text
}

const unlimited = math.MaxInt

// Add selects the values of paths that are read from the document.
func (s *XMLSelection) Add(paths *XPaths) {
	s.unfiltered = max(s.unfiltered, unfilteredNodes)
	for _, path := range paths.paths {
		s.add(path.plain, 1, true)
	}
}

// AddRows selects the first most nodes of a path, perhaps with their text, and the values of paths that are read from them.
func (s *XMLSelection) AddRows(rows *XPath, most int, text bool, columns *XPaths) {
	s.unfiltered = unfilteredNodesForRows
	s.add(rows.plain, most, text)
	if list := rows.plain; list != nil && len(list.steps) > 1 { // for FindsParent
		s.add(&plainPath{descends: list.descends, steps: list.steps[:len(list.steps)-1]}, 1, false)
	}
	for _, column := range columns.paths {
		if rows.plain == nil || column.plain == nil {
			s.whole = true
			return
		}
		s.add(rows.plain.join(column.plain), unlimited, true)
	}
}

// join returns a path from the document that selects at least what relative does from the nodes of p.
func (p *plainPath) join(relative *plainPath) *plainPath {
	switch kept := len(p.steps) - relative.up; {
	case relative.up == fromDocument:
		return relative
	case relative.descends || kept <= 0:
		return &plainPath{descends: true, steps: relative.steps}
	default:
		return &plainPath{descends: p.descends, steps: slices.Concat(p.steps[:kept], relative.steps)}
	}
}

func (s *XMLSelection) add(path *plainPath, reads int, text bool) {
	if path == nil || len(path.steps) == 0 || path.steps[0].kind == textNode {
		s.whole = true
		return
	}
	f := &s.root
	if path.descends {
		f = &s.anywhere
	}
	for _, step := range path.steps {
		if step.kind == textNode {
			reads, text = unlimited, true
			break
		}
		f = s.below(f, step)
		if step.kind == attributeNode {
			break
		}
		if step.position > 0 || step.test != "" { // the filter does not know which nodes pass
			reads = unlimited
		}
		if step.test != "" && !strings.HasPrefix(step.test, "@") { // an element keeps all its attributes
			subject := s.below(f, plainStep{kind: elementNode, name: step.test})
			subject.reads, subject.text = unlimited, true
		}
	}
	f.reads, f.text = max(f.reads, reads), f.text || text
}

func (s *XMLSelection) below(parent *xmlFilter, step plainStep) *xmlFilter {
	from := &parent.elements
	if step.kind == attributeNode {
		from = &parent.attributes
	}
	f := from.add(step.name)
	if f.id == 0 {
		s.filters++
		f.id = s.filters
	}
	f.counted, f.reach = max(f.counted, step.position), max(f.reach, step.position)
	if step.position == 0 {
		f.reach = unlimited
	}
	return f
}

// xmlPruner follows a parser through the elements, and says which of them a selection needs.
type xmlPruner struct {
	selection *XMLSelection
	open      []prunedElement
	filters   []*xmlFilter // of the open elements, one after the other
	counts    []filterCount
}

type prunedElement struct {
	offset     int // tells it from any other
	filters    int // where its own start
	keep, text bool
}

type filterCount struct {
	reads            int
	parent, siblings int
}

// newXMLPruner takes over inside an open element. What it has not counted only makes it keep more.
func newXMLPruner(d *XML, open int32) *xmlPruner {
	if open == 0 {
		s := d.Selection
		return &xmlPruner{s, []prunedElement{{offset: -1}}, []*xmlFilter{&s.anywhere, &s.root}, make([]filterCount, s.filters+1)}
	}
	e := &d.entries[open]
	p := newXMLPruner(d, e.parent)
	p.start(d.name(e), int(e.name))
	p.current().keep = true
	return p
}

func (p *xmlPruner) current() *prunedElement { return &p.open[len(p.open)-1] }

func (p *xmlPruner) start(name string, offset int) {
	parent := p.current()
	e := prunedElement{offset: offset, filters: len(p.filters), keep: len(p.open) == 1, text: parent.text}
	p.filters = append(p.filters, &p.selection.anywhere)
	for _, above := range p.filters[parent.filters:e.filters] {
		index := above.elements.find(name, 0)
		if index < 0 {
			continue
		}
		f := above.elements.steps[index]
		count := &p.counts[f.id]
		if count.parent != parent.offset {
			count.parent, count.siblings = parent.offset, 0
		}
		count.siblings++
		if count.siblings <= f.reach {
			read := p.read(f)
			e.keep, e.text = e.keep || read || count.siblings <= f.counted, e.text || read && f.text
			p.filters = append(p.filters, f)
		}
	}
	p.open = append(p.open, e)
}

func (p *xmlPruner) read(f *xmlFilter) bool {
	p.counts[f.id].reads++
	return p.counts[f.id].reads <= f.reads
}

func (p *xmlPruner) attribute(name string) {
	e := p.current()
	for _, above := range p.filters[e.filters:] {
		if index := above.attributes.find(name, 0); index >= 0 && p.read(above.attributes.steps[index]) {
			e.keep = true
		}
	}
}

// text reports whether the open element's text is needed.
func (p *xmlPruner) text() bool {
	e := p.current()
	e.keep = e.keep || e.text
	return e.text
}

// end reports whether the element that ends is needed, for itself or for something inside it.
func (p *xmlPruner) end() bool {
	e := *p.current()
	p.open, p.filters = p.open[:len(p.open)-1], p.filters[:e.filters]
	p.current().keep = p.current().keep || e.keep
	return e.keep
}
