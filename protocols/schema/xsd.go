package schema

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// XSD returns the table as an XML Schema for files in a namespace, or in none if that is "". It allows what Pollux runs or accepts.
func (t *Table) XSD(namespace string) []byte {
	attrs := []string{"xmlns:xs", "http://www.w3.org/2001/XMLSchema"}
	if namespace != "" {
		attrs = append(attrs, "xmlns", namespace, "targetNamespace", namespace, "elementFormDefault", "qualified")
	}
	var w writer
	w.WriteString(xml.Header)
	w.nest("schema", func() {
		w.element(&t.root, false)
		w.nest("complexType", func() {
			w.nest("sequence", func() { w.nest("any", nil, "processContents", "skip", "minOccurs", "0", "maxOccurs", "unbounded") })
			w.nest("anyAttribute", nil, "processContents", "skip")
		}, "name", "accepted", "mixed", "true")
		for _, k := range w.kinds {
			w.simpleType(k)
		}
	}, attrs...)
	return w.Bytes()
}

type writer struct {
	bytes.Buffer
	depth int
	kinds []namedKind // those that the elements so far refer to
}

type namedKind struct {
	name string
	*Kind
}

// nest writes a tag of the schema language, with attributes given as names and values in turn.
func (w *writer) nest(name string, content func(), attrs ...string) {
	indent := strings.Repeat("  ", w.depth)
	w.WriteString(indent + "<xs:" + name)
	for pair := range slices.Chunk(attrs, 2) {
		w.WriteString(" " + pair[0] + `="` + escape(pair[1]) + `"`)
	}
	if content == nil {
		w.WriteString("/>\n")
		return
	}
	w.WriteString(">\n")
	w.depth++
	content()
	w.depth--
	w.WriteString(indent + "</xs:" + name + ">\n")
}

func escape(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;").Replace(text)
}

func (w *writer) document(e *entry) {
	if e.note != "" {
		w.nest("annotation", func() {
			w.WriteString(strings.Repeat("  ", w.depth) + "<xs:documentation>" + escape(e.note) + "</xs:documentation>\n")
		})
	}
}

func (w *writer) element(e *entry, optional bool) {
	attrs := []string{"name", e.name}
	if optional {
		attrs = append(attrs, "minOccurs", "0")
	}
	if e.use != run {
		w.nest("element", nil, append(attrs, "type", "accepted")...)
		return
	}
	w.nest("element", func() {
		w.document(e)
		if tags := e.allowedParts(false); e.kind == nil || len(tags) > 0 {
			w.nest("complexType", func() { w.children(tags); w.attributes(e) }, "mixed", "true")
			return
		}
		w.nest("complexType", func() {
			w.nest("simpleContent", func() { w.nest("extension", func() { w.attributes(e) }, "base", w.typeName(e)) })
		})
	}, attrs...)
}

// children allows tags in any order. Only where none may repeat can a schema also say which are required.
func (w *writer) children(tags []*entry) {
	repeats := slices.ContainsFunc(tags, func(e *entry) bool { return e.many && e.use == run })
	write := func() {
		for _, e := range tags {
			w.element(e, !repeats && !e.required)
		}
	}
	if repeats {
		w.nest("choice", write, "minOccurs", "0", "maxOccurs", "unbounded")
	} else if len(tags) > 0 {
		w.nest("all", write)
	}
}

func (w *writer) attributes(parent *entry) {
	for _, e := range parent.allowedParts(true) {
		attrs := []string{"name", e.name, "type", w.typeName(e)}
		if e.required {
			attrs = append(attrs, "use", "required")
		}
		if e.use == run {
			w.nest("attribute", func() { w.document(e) }, attrs...)
		} else {
			w.nest("attribute", nil, attrs...)
		}
	}
}

func (e *entry) allowedParts(attrs bool) (parts []*entry) {
	for i := range e.parts {
		if part := &e.parts[i]; part.isAttr == attrs && part.use != refused {
			parts = append(parts, part)
		}
	}
	return parts
}

// typeName names the simple type of an entry after the first entry that has it.
func (w *writer) typeName(e *entry) string {
	k := e.kind
	if k == nil || k.options || k.valid == nil && k.words == nil {
		return "xs:string"
	}
	for _, known := range w.kinds {
		if known.fullPattern() == k.fullPattern() {
			return known.name
		}
	}
	name := e.name + strconv.Itoa(len(w.kinds))
	w.kinds = append(w.kinds, namedKind{name, k})
	return name
}

// simpleType lists an enumeration's words for editors to offer, beside a pattern that takes them in any letter case.
func (w *writer) simpleType(k namedKind) {
	restrict := func(facet string, values ...string) {
		w.nest("simpleType", func() {
			w.nest("restriction", func() {
				for _, value := range values {
					w.nest(facet, nil, "value", value)
				}
			}, "base", "xs:token")
		})
	}
	w.nest("simpleType", func() {
		w.nest("union", func() {
			if k.words != nil {
				restrict("enumeration", k.allowed()...)
			}
			restrict("pattern", k.fullPattern())
		})
	}, "name", k.name)
}

// fullPattern matches every value of the kind, and none at all.
func (k *Kind) fullPattern() string {
	var choices []string
	if k.pattern != "" {
		choices = append(choices, k.pattern)
	}
	for _, word := range k.allowed() {
		var anyCase strings.Builder
		for _, r := range regexp.QuoteMeta(word) {
			if unicode.IsLetter(r) {
				anyCase.WriteString(string([]rune{'[', unicode.ToUpper(r), unicode.ToLower(r), ']'}))
			} else {
				anyCase.WriteRune(r)
			}
		}
		choices = append(choices, anyCase.String())
	}
	return "(" + strings.Join(choices, "|") + ")?"
}
