package traprule

import (
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// Tags returns the trap markup in a parameter's <SNMP>.
func Tags() schema.Entries {
	return append(
		schema.Leaf("TrapOID", schema.Text(), "the OID of the traps that the parameter takes; * stands for any text",
			schema.Attr("type", schema.OneOf("complete,wildcard,composed,auto"), "composed and auto begin with VendorOID and DeviceOID"),
			schema.Attr("ipid", schema.Text(), "the parameter that lists the senders, in place of the element's address; or * for any"),
			schema.Attr("checkBindings", schema.Text(), "what bindings must hold, such as 1=*fan*|2=id:102"),
			schema.Attr("setBindings", schema.Text(), "pairs of a binding and the parameter that gets it, such as 1,250;2,251; or allBindingInfo"),
			schema.Attr("mapAlarm", schema.Text(), "the alarm to raise, such as TRUE|Severity:1:Critical,1;Normal,2|Value:input [2] lost|Link:2")),
		schema.List("TrapMappings", schema.Tag("TrapMapping", "the severity or the text of the alarm, for some of the traps",
			schema.Attr("bindingMatch", schema.Text(), "a binding and its values, such as 2:5|6; or * for every trap"),
			schema.Attr("severity", schema.Text(), "a severity; NoAlarm; or id:3 for what the parameter's alarm limits make of the value 3"),
			schema.Attr("value", schema.Text(), "the alarm's text, in which [2] is the second binding")))...)
}

const bindingHelp = "a binding is a position from 1, or an OID"

// loader reads one file's trap markup.
type loader struct {
	*protocols.Builder
	types map[*protocols.Param]convert.Type
}

// Load adds an operation for each parameter that takes traps. hasAgent says whether the protocol has an SNMP connection.
func Load(b *protocols.Builder, hasAgent bool) {
	l := loader{b, map[*protocols.Param]convert.Type{}}
	for p, n := range b.Params.All() {
		if kind, ok := convert.ParseType(n.Child("SNMP", "Type").Value()); ok {
			l.types[p] = kind
		}
	}
	for p, n := range b.Params.All() {
		tag, mappings := n.Child("SNMP", "TrapOID"), n.Child("SNMP", "TrapMappings")
		switch {
		case !n.Child("SNMP", "Enabled").IsTrue():
		case tag == nil && mappings != nil:
			b.NoEffect(mappings, "without a <TrapOID>", "add one, with the OID of the traps")
		case tag == nil:
		case p.Array != nil || p.Table != nil || p.Type == protocols.Write:
			b.WrongParam(tag, p, "which is a table, a column or a write parameter", "let a read or dummy parameter take the trap")
		case !hasAgent && !tag.Attr("ipid").Given():
			b.NoEffect(tag, "without an SNMP connection, whose address the traps come from", "add one, or name the senders with ipid")
		default:
			l.addRule(p, n, tag, mappings)
		}
	}
	b.Finally(l.findSecrets)
}

func (l loader) addRule(p *protocols.Param, paramTag, tag, mappings *protocols.Node) {
	op := l.AddOperation("trap", paramTag)
	op.Name = p.Name
	l.Params.Get(tag, p.ID) // so that it counts as used
	r := &Rule{Exchange: l.AddExchange(op, paramTag), param: p}
	op.Spec = r
	l.readOID(r, tag)
	if ipid := tag.Attr("ipid"); ipid.Value() == "*" {
		r.AnySource = true
	} else if ipid.Given() {
		r.Sources = l.input(r, ipid, ipid.Value(), "write a parameter's id, or *")
	}
	for _, text := range tag.Attr("checkBindings").Split("|") {
		l.readCheck(r, tag.Attr("checkBindings"), text)
	}
	for _, text := range tag.Attr("setBindings").Split(";") {
		l.readSet(r, tag.Attr("setBindings"), text)
	}
	r.alarm = l.readAlarm(p, tag.Attr("mapAlarm"), mappings)
}

func (l loader) readOID(r *Rule, tag *protocols.Node) {
	text, kind := strings.TrimPrefix(tag.Value(), "."), tag.Attr("type").Value()
	if kind == "auto" {
		text = strconv.Itoa(r.param.ID)
	}
	if kind == "auto" || kind == "composed" {
		vendor, device := strings.Trim(l.Root.Child("VendorOID").Value(), "."), l.Root.Child("DeviceOID").Value()
		if vendor == "" || device == "" {
			l.BadValue(tag.Attr("type"), kind, `give the protocol a <VendorOID> and a <DeviceOID>, or write the whole OID with type="complete"`)
			return
		}
		text = vendor + "." + device + "." + text
	}
	if text == "" {
		text = "*"
	}
	var err error
	if strings.ContainsAny(text, "*?") && strings.Trim(text, "0123456789.*?") == "" {
		r.pattern = Wildcards(text)
	} else if r.oid, err = pdu.ParseOID(text); err != nil {
		l.BadValue(tag, text, "write an OID in numbers, such as 1.3.6.1.6.3.1.1.5.3 or 1.3.6.1.4.1.32473.*")
	}
}

// input returns the scalar with an id, whose value the rule reads.
func (l loader) input(r *Rule, at *protocols.Node, text, remedy string) *protocols.Param {
	id, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		l.BadValue(at, text, remedy)
		return nil
	}
	p := l.ScalarByID(at, id)
	switch {
	case p == nil:
	case p.IsColumn():
		l.WrongParam(at, p, "which is a column", "name a parameter that has one value")
	default:
		r.Exchange.Inputs = append(r.Exchange.Inputs, p)
	}
	return p
}

func (l loader) readCheck(r *Rule, at *protocols.Node, text string) {
	const remedy = "write binding=pattern or binding=id:parameter, such as 1=*fan*|2=id:102; " + bindingHelp
	ref, pattern, found := strings.Cut(text, "=")
	binding, ok := parseBindingRef(ref)
	if !found || !ok {
		l.BadValue(at, text, remedy)
		return
	}
	c := check{binding: binding, pattern: Wildcards(pattern)}
	if id, isID := cutWord(pattern, "id:"); isID {
		c.from = l.input(r, at, id, remedy)
	}
	r.checks = append(r.checks, c)
}

func (l loader) readSet(r *Rule, at *protocols.Node, text string) {
	if strings.EqualFold(text, "allBindingInfo") {
		if r.param.Numeric {
			l.WrongParam(at, r.param, "which holds a number", "allBindingInfo is JSON: make its Interprete/Type string")
		}
		r.whole, r.Exchange.Readings = true, append(r.Exchange.Readings, r.param)
		return
	}
	a, id, ok := parseAssignment(text)
	if !ok {
		l.BadValue(at, text, "write binding,parameter such as 1,250, then the bindings that make a row's key, then HEX or OID; "+bindingHelp)
		return
	}
	a.target = l.ScalarByID(at, id)
	switch p := a.target; {
	case p == nil:
	case p.IsColumn() && (len(a.key) == 0 || p.IsKey()):
		l.WrongParam(at, p, "which is a column", "name one other than the key, and add the bindings that make its row's key, such as 1,250,2")
	case !p.IsColumn() && len(a.key) > 0:
		l.WrongParam(at, p, "which is not a column", "remove the bindings after it, or put a semicolon between pairs")
	default:
		a.kind = l.types[p]
		r.sets, r.Exchange.Readings = append(r.sets, a), append(r.Exchange.Readings, p)
		l.Finally(func() {
			if p.Rate != nil || p.Computed != nil {
				l.WrongParam(at, p, "which is a rate or a concatenation", "name a parameter that holds the value as it is")
			}
		})
	}
}

// parseAssignment reads one pair of setBindings, and returns the id of its target.
func parseAssignment(text string) (a assignment, id int, ok bool) {
	words := markup.Split(text, ",")
	if last := len(words) - 1; last >= 2 {
		a.form = map[string]form{"HEX": asHex, "OID": asOID}[strings.ToUpper(words[last])]
		if a.form != asValue {
			words = words[:last]
		}
	}
	if len(words) < 2 {
		return a, 0, false
	}
	id, err := strconv.Atoi(words[1])
	refs, ok := parseBindingRefs(append(words[:1], words[2:]...))
	if err != nil || !ok {
		return a, 0, false
	}
	a.binding, a.key = refs[0], refs[1:]
	return a, id, true
}

func parseBindingRefs(words []string) (refs []bindingRef, ok bool) {
	for _, word := range words {
		ref, ok := parseBindingRef(word)
		if !ok {
			return nil, false
		}
		refs = append(refs, ref)
	}
	return refs, true
}

// findSecrets runs last, when it is known which parameters are secret. One trap may match several rules, so each rule
// hides the secrets of all those whose traps it may share.
func (l loader) findSecrets() {
	rules := Of(l.Protocol)
	for _, r := range rules {
		for _, a := range r.sets {
			for i := 0; a.target.Secret && i < len(rules); i++ {
				if other := rules[i]; r.Takes(other.oid) || other.Takes(r.oid) || r.pattern != nil && other.pattern != nil {
					other.secret = append(other.secret, a.binding)
				}
			}
		}
	}
}

// cutWord returns what follows a word at the start of a text, in any letter case.
func cutWord(text, word string) (rest string, found bool) {
	text = strings.TrimSpace(text)
	if len(text) < len(word) || !strings.EqualFold(text[:len(word)], word) {
		return text, false
	}
	return text[len(word):], true
}
