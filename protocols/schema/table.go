package schema

import (
	"cmp"
	"slices"
	"strings"
)

// Syntax is what one driver adds to the language.
type Syntax struct {
	// Types are its values of <Type> and of that tag's advanced attribute, in lower case. The first is also its name.
	Types []string

	// Example names its usual operation, such as "an HTTP session". Findings offer it in place of markup that no
	// driver reads. It may be empty.
	Example string

	// Tags are its tags and attributes of <Protocol>; [In] places them deeper. An entry takes the place of one of the
	// same name that is refused, ignored or merely accepted. To an entry that is run it adds its parts and its words.
	Tags []Entries
}

// Table is the whole language for some set of drivers.
type Table struct {
	root  entry
	types []string
}

// NewTable joins the shared entries with those of the drivers. It refuses DataMiner's markup for connection types
// that none of them reads. Without any drivers it accepts that markup instead, and does not check it.
func NewTable(drivers ...Syntax) *Table {
	t := &Table{}
	var names, examples []string
	for _, driver := range drivers {
		t.types = append(t.types, driver.Types...)
		if len(driver.Types) > 0 {
			names = append(names, strings.ToUpper(driver.Types[0]))
		}
		if driver.Example != "" {
			examples = append(examples, driver.Example)
		}
	}
	t.root = protocol(t.typeKind())[0]
	if len(drivers) > 0 {
		remedy := "remove it"
		if len(examples) > 0 {
			remedy += ", or use " + either(examples)
		}
		t.root.refuseReserved(remedy + ": devices are reached over " + either(names) + " only")
	}
	for _, driver := range drivers {
		t.root.merge(&entry{parts: slices.Concat(driver.Tags...)})
	}
	return t
}

// Types lists the drivers' connection types for a message: "http, snmp or toy".
func (t *Table) Types() string { return either(t.types) }

func either(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// typeKind returns the values of <Type>. Of two equal words, the first counts.
func (t *Table) typeKind() *Kind {
	const dataMiners = "http,gpib,opc,serial,serial single,service,sla,smart-serial,smart-serial single,snmp,snmpv2,snmpv3,websocket"
	if len(t.types) == 0 {
		return OneOf(dataMiners + ",virtual")
	}
	return OneOf(strings.Join(t.types, ",")+",virtual").Refusing(dataMiners, "write "+t.Types()+", or virtual for a protocol without a device")
}

// refuseReserved refuses the reserved tags, attributes and words in and below e.
func (e *entry) refuseReserved(remedy string) {
	if e.use == reserved {
		e.use, e.note = refused, remedy
	}
	if e.kind != nil {
		for i := range e.kind.words {
			if w := &e.kind.words[i]; w.use == reserved {
				w.use, w.remedy = refused, remedy
			}
		}
	}
	for i := range e.parts {
		e.parts[i].refuseReserved(remedy)
	}
}

// merge adds a driver's entry to the entry of the same name. It copies what it changes, since that may be another driver's.
func (e *entry) merge(added *entry) {
	if e.use != run {
		*e = *added
		return
	}
	e.note, e.kind, e.parts = cmp.Or(added.note, e.note), e.kind.merged(added.kind), slices.Clone(e.parts)
	for _, part := range added.parts {
		if i := e.find(part.name, part.isAttr); i >= 0 {
			e.parts[i].merge(&part)
		} else {
			e.parts = append(e.parts, part)
		}
	}
}

// merged returns k with the words of added. Either may be nil.
func (k *Kind) merged(added *Kind) *Kind {
	if k == nil || added == nil {
		return cmp.Or(k, added)
	}
	both := *k
	both.words = slices.Clone(k.words)
	for _, w := range added.words {
		if known := both.lookup(w.text); known == nil {
			both.words = append(both.words, w)
		} else if known.use != run {
			*known = w
		}
	}
	return &both
}
