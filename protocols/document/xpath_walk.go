package document

import (
	"math"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// XPaths reads several paths at once. The plain ones that start at the same node share one pass over the index.
type XPaths struct {
	paths   []*XPath
	origins []*xmlOrigin
	others  []int // the paths that are not plain
}

// xmlOrigin is the tree of the plain paths that start alike.
type xmlOrigin struct {
	up       int
	descends bool
	slots    []int // its paths
	root     xmlStep
}

type xmlStep struct {
	slots      []int // the paths that end here
	leads      bool  // others go on
	elements   branches[xmlStep]
	attributes branches[xmlStep]
	text       *xmlStep

	// An element's step also stands for those of its name that pass a test.
	byPosition map[int32]*xmlStep
	counter    int // which of its parent's counters counts the positions
	counters   int
	tests      branches[xmlTest]
}

// xmlTest holds steps by the text that a child or an attribute must have.
type xmlTest struct {
	byText branches[xmlStep]
}

// NewXPaths combines compiled paths.
func NewXPaths(paths ...*XPath) *XPaths {
	s := &XPaths{paths: paths}
	for slot, path := range paths {
		if path.plain == nil {
			s.others = append(s.others, slot)
			continue
		}
		origin := s.origin(path.plain)
		step := &origin.root
		for _, next := range path.plain.steps {
			step = step.add(next)
		}
		step.slots, origin.slots = append(step.slots, slot), append(origin.slots, slot)
	}
	return s
}

func (s *XPaths) origin(path *plainPath) *xmlOrigin {
	for _, origin := range s.origins {
		if origin.up == path.up && origin.descends == path.descends {
			return origin
		}
	}
	s.origins = append(s.origins, &xmlOrigin{up: path.up, descends: path.descends})
	return s.origins[len(s.origins)-1]
}

func (s *xmlStep) add(step plainStep) *xmlStep {
	s.leads = true
	switch step.kind {
	case attributeNode:
		return s.attributes.add(step.name)
	case textNode:
		if s.text == nil {
			s.text = &xmlStep{}
		}
		return s.text
	}
	next := s.elements.add(step.name)
	switch position := int32(step.position); {
	case step.test != "":
		return next.tests.add(step.test).byText.add(step.want)
	case position > 0:
		if next.byPosition == nil {
			next.byPosition, next.counter = map[int32]*xmlStep{}, s.counters
			s.counters++
		}
		if next.byPosition[position] == nil {
			next.byPosition[position] = &xmlStep{}
		}
		return next.byPosition[position]
	}
	return next
}

// Read stores each path's Value, counted from n, at the path's index in values.
func (s *XPaths) Read(n XMLNode, values []value.Value) (err error) {
	for slot, index := range s.first(n) {
		values[slot] = n.doc.value(index)
	}
	for _, slot := range s.others {
		if values[slot], err = s.paths[slot].Value(n); err != nil {
			return err
		}
	}
	return nil
}

// notFound comes after every entry.
const notFound = math.MaxInt32

func (d *XML) value(index int32) value.Value {
	if index == notFound {
		return value.Value{}
	}
	return value.Text(XMLNode{d, index}.Text())
}

// first returns the first entry of each plain path, valid until the document's next path.
// A path that starts above n is not followed again for n's siblings, which would take quadratic time on a table.
func (s *XPaths) first(n XMLNode) []int32 {
	w := &n.doc.walk
	if w.paths != s {
		w.paths, w.firsts, w.starts = s, unfound(w.firsts, len(s.paths)), unfound(w.starts, len(s.origins))
	}
	for i, origin := range s.origins {
		if start := origin.start(n); start != w.starts[i] {
			w.starts[i] = start
			for _, slot := range origin.slots {
				w.firsts[slot] = notFound
			}
			w.run(n.doc, origin, start, false)
		}
	}
	return w.firsts
}

func unfound(buffer []int32, size int) []int32 {
	buffer = buffer[:0]
	for range size {
		buffer = append(buffer, notFound)
	}
	return buffer
}

// all returns every entry of a single plain path, in any order and maybe more than once.
func (s *XPaths) all(n XMLNode) []int32 {
	w := &n.doc.walk
	w.every = w.every[:0]
	w.run(n.doc, s.origins[0], s.origins[0].start(n), true)
	return w.every
}

func (o *xmlOrigin) start(n XMLNode) int32 {
	if o.up == fromDocument {
		return 0
	}
	for range o.up {
		if n.index == 0 {
			return notFound
		}
		n.index = n.doc.entries[n.index].parent
	}
	return n.index
}

// xmlWalk follows a tree of paths through a document.
type xmlWalk struct {
	doc    *XML
	paths  *XPaths // whose results firsts holds
	starts []int32 // the entries from which its origins were followed
	firsts []int32
	every  []int32
	counts []int32 // a stack of the counters of positions

	collects bool  // into every, instead of firsts
	missing  int   // paths without an entry in firsts
	furthest int32 // of those entries
	limit    int32 // from here on nothing can be a first
}

func (w *xmlWalk) reset() {
	w.paths, w.firsts, w.every = nil, rewind(w.firsts), rewind(w.every)
}

func (w *xmlWalk) run(d *XML, origin *xmlOrigin, start int32, collects bool) {
	w.doc, w.collects, w.missing, w.furthest, w.limit = d, collects, len(origin.slots), 0, notFound
	switch {
	case start == notFound:
	case origin.descends:
		w.inside(&origin.root, start, true)
	default:
		w.visit(&origin.root, start)
	}
}

func (w *xmlWalk) visit(step *xmlStep, index int32) {
	for _, slot := range step.slots {
		switch {
		case w.collects:
			w.every = append(w.every, index)
		case w.firsts[slot] == notFound:
			w.firsts[slot], w.furthest = index, max(w.furthest, index)
			w.missing--
			if w.missing == 0 {
				w.limit = w.furthest
			}
		default:
			w.firsts[slot] = min(w.firsts[slot], index)
		}
	}
	if step.leads {
		w.inside(step, index, false)
	}
}

// inside takes a step's branches to the attributes and children of a node or, when deep, to all that it holds.
func (w *xmlWalk) inside(step *xmlStep, parent int32, deep bool) {
	d, counters := w.doc, len(w.counts)
	if step.counters > 0 {
		w.counts = append(w.counts, make([]int32, step.counters)...)
	}
	element, attribute := 0, 0 // the indexes at which to look for the next name first
	for i, end := parent+1, d.entries[parent].next; i < end && i < w.limit; {
		e := &d.entries[i]
		switch e.kind {
		case elementNode:
			if index := step.elements.find(d.name(e), element); index >= 0 {
				w.element(step.elements.steps[index], i, counters)
				element = index + 1
			}
		case attributeNode:
			if index := step.attributes.find(d.name(e), attribute); index >= 0 {
				w.visit(step.attributes.steps[index], i)
				attribute = index + 1
			}
		case textNode:
			if step.text != nil {
				w.visit(step.text, i)
			}
		}
		i++
		if !deep {
			i = e.next
		}
	}
	w.counts = w.counts[:counters]
}

// element visits an element with its name's step, and with the steps whose tests it passes.
func (w *xmlWalk) element(step *xmlStep, index int32, counters int) {
	w.visit(step, index)
	if step.byPosition != nil {
		w.counts[counters+step.counter]++
		if next := step.byPosition[w.counts[counters+step.counter]]; next != nil {
			w.visit(next, index)
		}
	}
	for i, test := range step.tests.steps {
		w.test(step.tests.names[i], test, index)
	}
}

func (w *xmlWalk) test(subject string, test *xmlTest, index int32) {
	d, kind := w.doc, elementNode
	name, isAttribute := strings.CutPrefix(subject, "@")
	if isAttribute {
		kind = attributeNode
	}
	passed := make([]int, 0, 4) // several children may have the same text
	for i := index + 1; i < d.entries[index].next; i = d.entries[i].next {
		if e := &d.entries[i]; e.kind == kind && d.name(e) == name {
			if position := test.byText.find(XMLNode{d, i}.Text(), 0); position >= 0 && !slices.Contains(passed, position) {
				passed = append(passed, position)
				w.visit(test.byText.steps[position], index)
			}
		}
	}
}
