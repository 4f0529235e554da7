// Package traprule is what a parameter's <TrapOID> and <TrapMappings> say: which traps it takes, which values they set,
// and which alarms they raise.
package traprule

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Rule is the Spec of a trap operation, of which there is one for each parameter with a <TrapOID>.
type Rule struct {
	Exchange *protocols.Exchange

	// With ipid, these take the place of the element's address.
	AnySource bool
	Sources   *protocols.Param

	param   *protocols.Param
	oid     pdu.OID
	pattern *regexp.Regexp // in place of oid
	checks  []check
	sets    []assignment
	whole   bool         // param gets the trap as JSON
	alarm   *alarmMap    // nil if it raises none
	secret  []bindingRef // the bindings that any of the protocol's rules sets in a secret parameter
}

// Of returns a protocol's rules, in file order.
func Of(p *protocols.Protocol) (rules []*Rule) {
	for _, op := range p.Operations {
		if rule, ok := op.Spec.(*Rule); ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Takes reports whether the rule is for a trap's OID.
func (r *Rule) Takes(name pdu.OID) bool {
	if r.pattern == nil {
		return name == r.oid
	}
	return r.pattern.Match(name.AppendText(make([]byte, 0, 64)))
}

// check is one part of checkBindings.
type check struct {
	binding bindingRef
	pattern *regexp.Regexp
	from    *protocols.Param // holds the pattern instead
}

func (c check) holds(in driver.Inputs, bindings []pdu.Binding) bool {
	b, found := c.binding.in(bindings)
	pattern := c.pattern
	if c.from != nil {
		pattern = Wildcards(in.Latest(c.from).String())
	}
	return found && pattern.MatchString(textOf(b))
}

// assignment is one part of setBindings.
type assignment struct {
	binding bindingRef
	target  *protocols.Param
	key     []bindingRef // of a column's row
	form    form
	kind    convert.Type // the target's own SNMP type
}

// form says what an assignment takes of its binding.
type form uint8

const (
	asValue form = iota
	asHex
	asOID
)

func (a *assignment) read(b pdu.Binding) (value.Value, error) {
	switch a.form {
	case asOID:
		return value.Text(b.Name.String()), nil
	case asHex:
		return value.Text(fmt.Sprintf("%X", b.Data)), nil
	}
	return convert.Read(b.Value, a.kind)
}

// Apply stores what a trap says, and runs the logic on that.
func (r *Rule) Apply(h driver.Host, t *trap.Trap) error {
	bindings := withoutCommunity(t.Bindings).Slice()
	for _, c := range r.checks {
		if !c.holds(h, bindings) {
			h.Log(fmt.Sprintf("the trap is ignored: binding %s does not pass checkBindings", c.binding))
			return nil
		}
	}
	var reply driver.Reply
	shown := bindings
	if len(r.secret) > 0 {
		shown = r.Shown(t.Bindings).Slice()
	}
	for i := range r.sets {
		r.sets[i].addTo(&reply, h, bindings)
	}
	if r.whole { // last, so that its QActions run after the logic of the other parameters
		reply.Readings = append(reply.Readings, driver.Reading{Param: r.param, Value: asJSON(t, shown)})
	}
	if r.alarm != nil {
		reply.Alarms = r.alarm.apply(r.param, t.OID, bindings, shown)
	}
	return h.Store(&reply)
}

func (a *assignment) addTo(reply *driver.Reply, h driver.Host, bindings []pdu.Binding) {
	for _, ref := range append([]bindingRef{a.binding}, a.key...) {
		if _, found := ref.in(bindings); !found {
			h.Log(fmt.Sprintf("%s is not set: the trap has no binding %s", a.target.Label(), ref))
			return
		}
	}
	b, _ := a.binding.in(bindings)
	v, err := a.read(b)
	reading, key := driver.Reading{Param: a.target, Value: v}, strings.Join(textsOf(a.key, bindings), ".")
	switch {
	case err != nil:
		reply.Err = driver.Errorf(driver.Cause(port.Malformed), "binding %s: %v", a.binding, err)
	case len(a.key) == 0:
		reply.Readings = append(reply.Readings, reading)
	case h.HasRow(a.target.Table, key):
		reply.Cells = append(reply.Cells, driver.Cell{Reading: reading, Key: key})
	default:
		shape := a.target.Table.Array
		h.Log(fmt.Sprintf("%s is not set: its table has no row %s", a.target.Label(), h.Quote(shape.Columns[shape.Key], value.Text(key))))
	}
}

// Secrets returns the values of the bindings that go to secret parameters.
func (r *Rule) Secrets(list pdu.List) []string {
	if len(r.secret) == 0 {
		return nil
	}
	return textsOf(r.secret, list.Slice())
}

// Shown returns a trap's bindings with asterisks in place of a community, and of the values that go to secret parameters.
func (r *Rule) Shown(list pdu.List) pdu.List {
	list = withoutCommunity(list)
	if len(r.secret) == 0 {
		return list
	}
	bindings := list.Slice()
	for _, ref := range r.secret {
		if i := ref.index(bindings); i >= 0 {
			bindings[i].Value = pdu.Octets(mask.Hidden)
		}
	}
	return pdu.ListOf(bindings...)
}

// asJSON returns what allBindingInfo gives a script.
func asJSON(t *trap.Trap, bindings []pdu.Binding) value.Value {
	type binding struct {
		OID   string      `json:"oid"`
		Type  string      `json:"type"`
		Value value.Value `json:"value"`
	}
	whole := struct {
		OID      string     `json:"oid"`
		Source   netip.Addr `json:"source"`
		Time     time.Time  `json:"time"`
		Bindings []binding  `json:"bindings"`
	}{t.OID.String(), t.Source, t.Time.UTC().Truncate(time.Millisecond), make([]binding, len(bindings))}
	for i, b := range bindings {
		whole.Bindings[i] = binding{b.Name.String(), b.Type.String(), valueOf(b)}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(whole) // a value is never NaN
	return value.Text(strings.TrimSpace(text.String()))
}
