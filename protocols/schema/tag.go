// Package schema is the table of the protocol language's tags and attributes. It says of each whether Pollux
// runs it, accepts it in silence or refuses it, checks a parsed file against that, and writes the table as an XSD.
//
// The package has the entries that all connection types share. A driver describes its own in a [Syntax].
package schema

import (
	"slices"
	"strings"
)

// use is what Pollux does with a tag, an attribute or one of their values.
type use uint8

const (
	run      use = iota
	accepted     // only for presentation or a catalogue: allowed with all that it holds
	ignored      // allowed with a warning: DataMiner acts on it, but no request or value depends on it
	refused      // it would change what is polled or computed, and Pollux does not run it
	reserved     // DataMiner's markup for a connection type: see NewTable
)

// Entries describes one or more tags or attributes.
type Entries []entry

// entry is a tag or an attribute.
type entry struct {
	name     string
	isAttr   bool
	use      use
	kind     *Kind // of its text; nil for a tag that only holds others
	required bool
	many     bool
	sent     bool   // its text goes to the device
	note     string // what it means; for one that is not run, what to do instead
	parts    Entries
}

// Tag returns a tag that holds other tags and attributes. The note says what it means: editors show it as help.
func Tag(name, note string, parts ...Entries) Entries { return Leaf(name, nil, note, parts...) }

// Leaf returns a tag that holds text.
func Leaf(name string, k *Kind, note string, parts ...Entries) Entries {
	return Entries{{name: name, kind: k, note: note, parts: slices.Concat(parts...)}}
}

// Attr returns an attribute.
func Attr(name string, k *Kind, note string) Entries {
	return Entries{{name: name, isAttr: true, kind: k, note: note}}
}

// Required makes it an error to leave a tag or attribute out, or to leave it empty.
func Required(e Entries) Entries {
	e[0].required = true
	return e
}

// Many lets a tag be repeated.
func Many(e Entries) Entries {
	e[0].many = true
	return e
}

// Sent marks a tag whose text goes to the device. An unknown tag inside it is an error, since it would not be sent.
func Sent(e Entries) Entries {
	e[0].sent = true
	return e
}

// List returns a tag that holds any number of one other tag.
func List(name string, item Entries, parts ...Entries) Entries {
	return Many(Tag(name, "", append(parts, Many(item))...))
}

// In puts entries into the tag at a path below <Protocol>, such as "Params/Param".
func In(path string, parts ...Entries) Entries {
	entries := slices.Concat(parts...)
	for _, name := range slices.Backward(strings.Split(path, "/")) {
		entries = Tag(name, "", entries)
	}
	return entries
}

// GroupItem returns a tag for a group's Content that holds an id. It has the next attribute of every such tag.
func GroupItem(name, note string, parts ...Entries) Entries {
	return In("Groups/Group/Content", groupMember(name, note, parts...))
}

// Accept returns tags that are allowed with any content, and are not checked. The list has spaces between the names,
// and those that start with @ are attributes.
func Accept(list string) Entries { return names(accepted, list, "") }

// Ignore is Accept with a warning that they have no effect.
func Ignore(list, remedy string) Entries { return names(ignored, list, remedy) }

// Refuse is Accept with an error that Pollux does not run them.
func Refuse(list, remedy string) Entries { return names(refused, list, remedy) }

// forDrivers returns tags and attributes that only a driver can run.
func forDrivers(list string) Entries { return names(reserved, list, "") }

func names(u use, list, note string) (entries Entries) {
	for name := range strings.FieldsSeq(list) {
		name, isAttr := strings.CutPrefix(name, "@")
		entries = append(entries, entry{name: name, isAttr: isAttr, use: u, note: note, many: true})
	}
	return entries
}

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
