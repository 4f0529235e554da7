// Package schema is the one table of the protocol language's tags and attributes. It says of each whether Pollux
// runs it, accepts it in silence or refuses it, checks a parsed file against that, and writes the table as an XSD.
package schema

import "strings"

// use is what Pollux does with a tag, an attribute or one of their values.
type use uint8

const (
	run     use = iota
	silent      // presentation or catalogue: accepted with all that it holds
	idle        // accepted with a warning: DataMiner acts on it, but no request or value depends on it
	refused     // it would change what is polled or computed, and Pollux does not run it
)

// entry is a tag or an attribute.
type entry struct {
	name     string
	isAttr   bool
	use      use
	kind     *kind // of its text; nil for a tag that only holds others
	required bool
	many     bool
	note     string // what it means; for one that is not run, what to do instead
	parts    []entry
}

// tag returns a tag that holds other tags and attributes.
func tag(name, note string, parts ...[]entry) []entry { return leaf(name, nil, note, parts...) }

// leaf returns a tag that holds text.
func leaf(name string, k *kind, note string, parts ...[]entry) []entry {
	e := entry{name: name, kind: k, note: note}
	for _, part := range parts {
		e.parts = append(e.parts, part...)
	}
	return []entry{e}
}

func attr(name string, k *kind, note string) []entry {
	return []entry{{name: name, isAttr: true, kind: k, note: note}}
}

func required(e []entry) []entry {
	e[0].required = true
	return e
}

func many(e []entry) []entry {
	e[0].many = true
	return e
}

// list returns a tag that holds any number of one other.
func list(name string, item []entry, parts ...[]entry) []entry {
	return many(tag(name, "", append(parts, many(item))...))
}

// names returns an entry for each name in a list. Those that start with @ are attributes.
func names(u use, list, note string) (entries []entry) {
	for name := range strings.FieldsSeq(list) {
		name, isAttr := strings.CutPrefix(name, "@")
		entries = append(entries, entry{name: name, isAttr: isAttr, use: u, note: note, many: true})
	}
	return entries
}

func accept(list string) []entry         { return names(silent, list, "") }
func ignore(list, remedy string) []entry { return names(idle, list, remedy) }
func refuse(list, remedy string) []entry { return names(refused, list, remedy) }

// find returns the index among e's parts of a tag or attribute, or -1.
func (e *entry) find(name string, isAttr bool) int {
	for i := range e.parts {
		if e.parts[i].name == name && e.parts[i].isAttr == isAttr {
			return i
		}
	}
	return -1
}

// partNames returns the names of e's attributes, or of its tags.
func (e *entry) partNames(attrs bool) (found []string) {
	for i := range e.parts {
		if e.parts[i].isAttr == attrs {
			found = append(found, e.parts[i].name)
		}
	}
	return found
}
