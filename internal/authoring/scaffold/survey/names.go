package survey

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
)

// maxWords bounds a name, which keeps the end of a long path.
const maxWords = 8

// split returns the words of a name in any style, in lower case.
func split(name string) []string {
	words := codegen.Words(name)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// wordsOf returns the words of a path after its first few steps, unless those are all that it has.
func wordsOf(p path, skip int) (words []string) {
	names := p[min(skip, len(p)):].names()
	if len(names) == 0 {
		return split(p.lastName())
	}
	for i, name := range names {
		if i == 0 || !isPlural(names[i-1], name) {
			words = append(words, split(name)...)
		}
	}
	return slices.Compact(words)
}

// singular returns what one row of a list is called.
func singular(words []string) []string {
	words = slices.Clone(words)
	last := len(words) - 1
	switch w := words[last]; {
	case last > 0 && slices.Contains([]string{"list", "table"}, w):
		words = words[:last]
	case len(w) < 4 || strings.HasSuffix(w, "ss") || strings.HasSuffix(w, "us") || w == "series":
	case strings.HasSuffix(w, "ies"):
		words[last] = strings.TrimSuffix(w, "ies") + "y"
	case strings.HasSuffix(w, "sses") || strings.HasSuffix(w, "ches") || strings.HasSuffix(w, "xes"):
		words[last] = strings.TrimSuffix(w, "es")
	default:
		words[last] = strings.TrimSuffix(w, "s")
	}
	return words
}

// isPlural reports whether many is the plural of one, as ports and PortList are of port.
func isPlural(many, one string) bool {
	if len(many) <= len(one) {
		return false
	}
	words, wanted := split(many), split(one)
	return len(words) > 0 && !slices.Equal(words, wanted) && slices.Equal(singular(words), wanted)
}

// name returns a name in camel case that nothing else has, and a label without the prefix.
func (w *walker) name(prefix, words []string) (name, label string) {
	if len(words) == 0 {
		words = []string{"value"}
	}
	words = words[max(0, len(words)-maxWords):]
	parts := slices.Compact(slices.Concat(prefix[max(0, len(prefix)-maxWords):], words))
	if first, _ := utf8.DecodeRuneInString(parts[0]); !unicode.IsLetter(first) { // a number would be taken for an id
		parts = slices.Insert(parts, 0, "field")
	}
	base := parts[0]
	for _, part := range parts[1:] {
		base += codegen.Capitalize(part)
	}
	name = w.names.Unique(base, "")
	return name, strings.TrimSpace(codegen.Capitalize(strings.Join(words, " ")) + " " + name[len(base):])
}

func (w *walker) nameTable(t *Table, wrappers int) {
	words := t.words(wrappers)
	t.Name, t.Label = w.name(nil, words)
	for _, column := range t.Columns {
		column.Name, column.Label = w.name(singular(words), wordsOf(column.steps, 0))
	}
}

func (t *Table) words(wrappers int) []string {
	var words []string
	if t.outer != nil {
		words = append(singular(t.outer.words(wrappers)), wordsOf(t.steps, 0)...)
	} else {
		words = wordsOf(t.steps, wrappers)
	}
	if len(words) == 0 {
		return []string{"items"}
	}
	return words
}
