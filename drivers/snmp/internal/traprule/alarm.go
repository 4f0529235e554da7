package traprule

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// noAlarm is the severity NoAlarm or NoTrap.
const noAlarm driver.Severity = "none"

// alarmMap turns a trap into an alarm.
type alarmMap struct {
	mappings          []mapping // the TrapMappings
	levels            []mapping // mapAlarm's Severity; they have no text
	text              template  // mapAlarm's Value, or nil
	link, nextLink    *link     // nil without Link
	ignoreSingleClear bool
}

// mapping gives the traps that it matches a severity, a text or both.
type mapping struct {
	binding  bindingRef
	pattern  *regexp.Regexp // nil matches every trap
	severity driver.Severity
	level    value.Value // with driver.ByLimits
	text     template
}

func (m *mapping) matches(bindings []pdu.Binding) bool {
	if m.pattern == nil {
		return true
	}
	b, _ := m.binding.in(bindings) // one that is absent counts as empty, so * matches also a trap without bindings
	return m.pattern.MatchString(textOf(b))
}

// link says which traps are about the same alarm, whichever parameter takes them.
type link struct {
	group    int // 0, or negative
	bindings []bindingRef
}

func (l *link) key(bindings []pdu.Binding) string {
	return fmt.Sprintf("link %d %q", l.group, textsOf(l.bindings, bindings))
}

// template is an alarm's text: each part is literal text, followed by a binding unless that is the zero one.
type template []templatePart

type templatePart struct {
	text    string
	binding bindingRef
}

// apply returns the trap's alarm, or nothing. The text is made of shown, which are the bindings without their secrets.
func (m *alarmMap) apply(p *protocols.Param, name pdu.OID, bindings, shown []pdu.Binding) []driver.Alarm {
	found := m.find(bindings)
	if found.severity == "" || found.severity == noAlarm {
		return nil
	}
	alarm := driver.Alarm{
		Param: p, Severity: found.severity, Level: found.level, Text: found.text.fill(name, shown), IgnoreSingleClear: m.ignoreSingleClear,
	}
	if m.link != nil {
		alarm.Link, alarm.NextLink = m.link.key(bindings), m.nextLink.key(bindings)
	} else { // a trap that is sent again and again must not raise an alarm each time
		alarm.Link = fmt.Sprintf("parameter %d %s", p.ID, alarm.Text)
		alarm.NextLink = alarm.Link
	}
	return []driver.Alarm{alarm}
}

// find reads the mappings from the top until it has a severity and a text. mapAlarm supplies what is then missing.
func (m *alarmMap) find(bindings []pdu.Binding) (found mapping) {
	for i := 0; i < len(m.mappings) && (found.severity == "" || found.text == nil); i++ {
		next := &m.mappings[i]
		if !next.matches(bindings) {
			continue
		}
		if found.severity == "" || next.severity == driver.Information {
			found.severity, found.level = next.severity, next.level
		}
		if found.text == nil {
			found.text = next.text
		}
	}
	for i := 0; i < len(m.levels) && found.severity == ""; i++ {
		if m.levels[i].matches(bindings) {
			found.severity = m.levels[i].severity
		}
	}
	if found.text == nil {
		found.text = m.text
	}
	return found
}

// fill returns the text for a trap. A nil template lists the bindings.
func (t template) fill(name pdu.OID, bindings []pdu.Binding) string {
	var text strings.Builder
	if t == nil {
		text.WriteString("trap " + name.String())
		for _, b := range bindings {
			fmt.Fprintf(&text, "; %s = %s", b.Name, textOf(b))
		}
	}
	for _, part := range t {
		text.WriteString(part.text)
		if b, found := part.binding.in(bindings); found {
			text.WriteString(textOf(b))
		}
	}
	return text.String()
}
