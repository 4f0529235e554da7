package simulator

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/lib/wildcard"
)

// AnyRequest is the method of a Pattern that every SNMP request fits.
const AnyRequest = "SNMP"

const bindingSeparator = ", "

// Pattern describes requests. Its target, in which * stands for any text, must fit all of a request's bindings
// together, or one of them with or without its value. An empty target fits any.
type Pattern struct{ Method, Target string }

var patternSyntax = regexp.MustCompile(`(?s)^(SNMP|Get|GetNext|GetBulk|Set)(?:\s+\.?([0-9*].*))?$`)

// ParsePattern reads a text such as "Get", "Set 1.3.6.1.2.1.1.5.0" or "Set 1.3.6.1.2.1.1.5.0 = OctetString ird-*".
// It reports false for any other text, such as an HTTP request.
func ParsePattern(text string) (Pattern, bool) {
	parts := patternSyntax.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Pattern{}, false
	}
	return Pattern{parts[1], parts[2]}, true
}

// Matches reports whether a request fits.
func (p Pattern) Matches(r driver.Request) bool {
	if r.Host != "" || p.Method != AnyRequest && p.Method != r.Method { // only HTTP names a host
		return false
	}
	fits := func(binding string) bool {
		name, _, _ := strings.Cut(binding, " ")
		return wildcard.Match(p.Target, "*", binding) || wildcard.Match(p.Target, "*", name)
	}
	return p.Target == "" || wildcard.Match(p.Target, "*", r.Target) || slices.ContainsFunc(strings.Split(r.Target, bindingSeparator), fits)
}

// describeRequest returns a request as a test file writes it.
func describeRequest(request pdu.PDU) driver.Request {
	var bindings []string
	for b := range request.Bindings.All() {
		if request.Kind != pdu.Set {
			bindings = append(bindings, b.Name.String())
			continue
		}
		v, err := convert.Read(b.Value, convert.Unspecified)
		text := v.String()
		if err != nil {
			text = convert.Hex(b.Data)
		}
		bindings = append(bindings, fmt.Sprintf("%v = %v %s", b.Name, b.Type, text))
	}
	return driver.Request{Method: request.Kind.String(), Target: strings.TrimSpace(strings.Join(bindings, bindingSeparator))}
}

// summarizeRequest returns a request as one short line. It leaves out values, which may be passwords.
func summarizeRequest(request pdu.PDU) driver.Request {
	summary := driver.Request{Method: request.Kind.String()}
	if bindings := request.Bindings.Slice(); len(bindings) == 1 {
		summary.Target = bindings[0].Name.String()
	} else if len(bindings) > 1 {
		summary.Target = fmt.Sprintf("%v and %d more", bindings[0].Name, len(bindings)-1)
	}
	return summary
}
