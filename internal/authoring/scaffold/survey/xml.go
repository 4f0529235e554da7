package survey

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols/document"
	"github.com/pollux-engine/pollux/protocols/value"
)

const (
	ownText   = "."                                // the path from an element without child elements to its text
	mixedText = "text()[normalize-space(.) != '']" // and from one that may have some
)

func parseXML(text string) (*node, error) {
	var doc document.XML
	if err := doc.Parse(text); err != nil {
		return nil, err
	}
	r := xmlReader{elements: compile("*"), attributes: compile("@*"), texts: compile("text()"), mixed: compile(mixedText)}
	root := r.node(doc.Root())
	groupRepeats([]*node{root}, true)
	return root, nil
}

type xmlReader struct{ elements, attributes, texts, mixed *document.XPath }

// compile and findAll take only the reader's own paths, which cannot fail.
func compile(path string) *document.XPath {
	compiled, _ := document.CompileXPath(path)
	return compiled
}

func findAll(path *document.XPath, from document.XMLNode) []document.XMLNode {
	found, _ := path.FindAll(nil, from)
	return found
}

// node makes every element a record, of its attributes, its text and its elements.
func (r xmlReader) node(element document.XMLNode) *node {
	n := &node{kind: record, step: step{localName(element), element.Name()}}
	add := func(s step, from document.XMLNode) {
		n.children = append(n.children, &node{step: s, value: value.Text(from.Text())})
	}
	for _, attribute := range findAll(r.attributes, element) {
		if !strings.HasPrefix(attribute.Name(), "xsi:") {
			add(step{localName(attribute), "@" + attribute.Name()}, attribute)
		}
	}
	elements := findAll(r.elements, element)
	firstText := r.firstText(element)
	if len(elements) == 0 {
		add(step{path: ownText}, element)
		n.children[len(n.children)-1].firstText = firstText
	} else if !firstText.IsEmpty() {
		n.children = append(n.children, &node{step: step{path: mixedText}, value: firstText})
	}
	for _, child := range elements {
		n.children = append(n.children, r.node(child))
	}
	return n
}

// firstText returns what mixedText gives. That path is slow, so it only decides about unusual white space.
func (r xmlReader) firstText(element document.XMLNode) (v value.Value) {
	for _, piece := range findAll(r.texts, element) {
		if text := piece.Text(); strings.TrimSpace(text) != "" {
			return value.Text(text)
		} else if strings.Trim(text, " \t\r\n") != "" {
			v, _ = r.mixed.Value(element)
			break
		}
	}
	return v
}

func localName(n document.XMLNode) string { return n.Name()[strings.IndexByte(n.Name(), ':')+1:] }

// groupRepeats takes all the elements at one path. A child that repeats in any of them becomes a list in each, and so
// does one that may repeat in another reply: it is named like its parent's singular, or an attribute identifies it.
func groupRepeats(elements []*node, isDocument bool) {
	namesakes, repeats := map[step][]*node{}, map[step]bool{}
	for _, element := range elements {
		seen := map[step]bool{}
		for _, child := range element.children {
			if child.kind == record {
				repeats[child.step] = repeats[child.step] || seen[child.step] || isPlural(element.name, child.name) || !isDocument && isIdentified(child)
				seen[child.step], namesakes[child.step] = true, append(namesakes[child.step], child)
			}
		}
	}
	for _, children := range namesakes {
		groupRepeats(children, false)
	}
	dropBlankText(elements, len(namesakes) > 0)
	for _, element := range elements {
		element.children = grouped(element.children, repeats)
	}
}

func isIdentified(element *node) bool {
	identifiers := []string{"@id", "@uuid", "@guid", "@key", "@index", "@idx", "@name", "@number", "@nr", "@mount", "@slot", "@channel"}
	return slices.ContainsFunc(element.children, func(n *node) bool { return slices.Contains(identifiers, strings.ToLower(n.path)) })
}

// dropBlankText removes the blank text of elements that hold only attributes or other elements.
func dropBlankText(elements []*node, haveElements bool) {
	haveText, haveAttributes := false, false
	for _, element := range elements {
		for _, child := range element.children {
			haveText = haveText || child.path == ownText && strings.TrimSpace(child.value.String()) != ""
			haveAttributes = haveAttributes || strings.HasPrefix(child.path, "@")
		}
	}
	for _, element := range elements {
		last := len(element.children) - 1
		switch text := element.children[last]; {
		case text.path != ownText:
		case haveElements && !text.firstText.IsEmpty():
			text.path, text.value = mixedText, text.firstText
		case haveElements || haveAttributes && !haveText:
			element.children = element.children[:last]
		}
	}
}

func grouped(children []*node, repeats map[step]bool) (members []*node) {
	lists := map[step]*node{}
	for _, child := range children {
		if !repeats[child.step] {
			members = append(members, child)
			continue
		}
		if lists[child.step] == nil {
			lists[child.step] = &node{kind: list, step: child.step}
			members = append(members, lists[child.step])
		}
		lists[child.step].children = append(lists[child.step].children, child)
	}
	return members
}

func xmlPath(p path) string { return strings.TrimSuffix(joinSteps(p, "/"), "/"+ownText) }
