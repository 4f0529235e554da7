package traprule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols/value"
)

// bindingRef names a binding by its position, from 1 after sysUpTime and the trap's OID, or by its OID.
type bindingRef struct {
	position int
	oid      pdu.OID
}

func parseBindingRef(text string) (bindingRef, bool) {
	text = strings.TrimSpace(text)
	if position, err := strconv.Atoi(text); err == nil {
		return bindingRef{position: position}, position > 0
	}
	oid, err := pdu.ParseOID(text)
	return bindingRef{oid: oid}, err == nil
}

func (r bindingRef) String() string {
	if r.oid != "" {
		return r.oid.String()
	}
	return strconv.Itoa(r.position)
}

// index returns the binding's place, or -1. An OID also finds a binding that has an instance after it.
func (r bindingRef) index(bindings []pdu.Binding) int {
	if r.oid == "" {
		if r.position > len(bindings) {
			return -1
		}
		return r.position - 1
	}
	if i := slices.IndexFunc(bindings, func(b pdu.Binding) bool { return b.Name == r.oid }); i >= 0 {
		return i
	}
	return slices.IndexFunc(bindings, func(b pdu.Binding) bool {
		_, below := b.Name.Under(r.oid)
		return below
	})
}

func (r bindingRef) in(bindings []pdu.Binding) (pdu.Binding, bool) {
	if i := r.index(bindings); i >= 0 {
		return bindings[i], true
	}
	return pdu.Binding{}, false
}

// valueOf returns a binding's value, or its bytes if they are not valid for its type.
func valueOf(b pdu.Binding) value.Value {
	v, err := convert.Read(b.Value, convert.Unspecified)
	if err != nil {
		return value.Text(convert.Hex(b.Data))
	}
	return v
}

func textOf(b pdu.Binding) string { return valueOf(b).String() }

// textsOf returns the values of some bindings. One that the trap lacks is "".
func textsOf(refs []bindingRef, bindings []pdu.Binding) []string {
	texts := make([]string, len(refs))
	for i, ref := range refs {
		b, _ := ref.in(bindings)
		texts[i] = textOf(b)
	}
	return texts
}

// trapCommunity is snmpTrapCommunity.0, 1.3.6.1.6.3.18.1.4.0. Agents and proxies that turn a v1 trap into v2c add it.
const trapCommunity pdu.OID = "\x2b\x06\x01\x06\x03\x12\x01\x04\x00"

// withoutCommunity returns bindings with asterisks in place of a community among them.
func withoutCommunity(list pdu.List) pdu.List {
	if !strings.Contains(string(list), string(trapCommunity)) {
		return list
	}
	bindings := list.Slice()
	for i := range bindings {
		if bindings[i].Name == trapCommunity {
			bindings[i].Value = pdu.Octets(mask.Hidden)
		}
	}
	return pdu.ListOf(bindings...)
}

// Wildcards matches the texts that equal any of the patterns, in any letter case. In a pattern, * stands for any text
// and ? for any character.
func Wildcards(patterns ...string) *regexp.Regexp {
	expressions, replacer := make([]string, len(patterns)), strings.NewReplacer(`\*`, `.*`, `\?`, `.`)
	for i, pattern := range patterns {
		expressions[i] = replacer.Replace(regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(pattern), "?")))
	}
	compiled, err := regexp.Compile(`(?is)^(?:` + strings.Join(expressions, "|") + `)$`)
	if err != nil { // a pattern of many megabytes, which no trap can match
		return regexp.MustCompile(`[^\s\S]`)
	}
	return compiled
}
