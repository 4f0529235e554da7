package mibprotocol

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/mib"
)

// decoder is a case of the protocol's script. It makes readable values of a parameter's bytes, or of a row's instance.
type decoder struct {
	From    int
	Outputs []output
}

// output is a JavaScript expression and the parameter that it fills. With ID 0, it only skips a part of the instance.
type output struct {
	ID   int
	Call string
}

// Calls reports whether the script needs one of its functions.
func (d *draft) Calls(function string) bool {
	return slices.ContainsFunc(d.Decoders, func(decoder decoder) bool {
		return slices.ContainsFunc(decoder.Outputs, func(o output) bool { return strings.Contains(o.Call, function+"(") })
	})
}

// decoderOf returns the expression that makes text of an object's bytes, or "" if the markup can show the object.
func decoderOf(o *mib.Object) string {
	switch {
	case isSecret(o):
	case o.Base == mib.Bits && len(o.Enum) > 0:
		var names []string
		for _, bit := range discreets(o.Enum) {
			names = append(names, fmt.Sprintf("%d: %q", bit.Value, bit.Display))
		}
		return "bits(bytes(), { " + strings.Join(names, ", ") + " })"
	case o.Base != mib.OctetString:
	case o.Is("DateAndTime"):
		return "dateAndTime(bytes())"
	case isAddress(o):
		return "address(bytes())"
	}
	return ""
}

func isAddress(o *mib.Object) bool { return o.Is("InetAddress", "InetAddressIPv6", "Ipv6Address") }

// indexDecoderOf returns the expression that takes one part from the start of an instance, by the rules of RFC 2578, section 7.7.
func indexDecoderOf(part mib.Index) string {
	length := "next()"
	switch b := part.Bounds; {
	case isNumber(part.Object):
		return "next()"
	case part.Is("NetworkAddress"): // it starts with the kind of address
		return `take(5).slice(1).join(".")`
	case part.Base == mib.IPAddress:
		length = "4"
	case b != nil && b.Low == b.High:
		length = fmt.Sprint(b.Low)
	case part.Implied:
		length = "Infinity"
	}
	switch taken := "take(" + length + ")"; {
	case isAddress(part.Object):
		return "address(" + taken + ")"
	case snmpType(part.Object) == "octetstringhex":
		return "hex(" + taken + ")"
	case snmpType(part.Object) == "octetstring":
		return "text(" + taken + ")"
	default:
		return taken + `.join(".")`
	}
}
