// Package convert turns SNMP values into the values of parameters, and back.
package convert

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Read returns what a parameter of type t holds for v. The type on the wire decides; t only chooses among the forms of
// an OctetString. A value that the agent does not have is empty. Text may be a slice of v's datagram.
func Read(v pdu.Value, t Type) (value.Value, error) {
	switch v.Type {
	case pdu.Integer, pdu.Counter32, pdu.Gauge32, pdu.TimeTicks, pdu.Counter64, pdu.UInteger32:
		n, ok := integer(v)
		if !ok {
			return value.Value{}, fmt.Errorf("%d bytes are not a valid %v", len(v.Data), v.Type)
		}
		if t == Counter64String {
			return n.ToText(), nil
		}
		return n, nil
	case pdu.OctetString:
		return value.Text(octets(v.Data, t)), nil
	case pdu.ObjectIdentifier:
		if v.Data != "" && !pdu.Instance(v.Data).Valid() {
			return value.Value{}, fmt.Errorf("%.60s is not a valid OID", Hex(v.Data))
		}
		return value.Text(pdu.OID(v.Data).String()), nil
	case pdu.IPAddress:
		if ip, ok := netip.AddrFromSlice([]byte(v.Data)); ok {
			return value.Text(ip.String()), nil
		}
		return value.Text(Hex(v.Data)), nil
	case pdu.Opaque:
		if f, ok := v.Float64(); ok {
			return value.Float(f), nil
		}
		if n, ok := integer(v); ok {
			return n, nil
		}
		return value.Text(octets(v.Data, t)), nil
	case pdu.NsapAddress, pdu.BitString:
		return value.Text(Hex(v.Data)), nil
	case 0, pdu.Null, pdu.NoSuchObject, pdu.NoSuchInstance, pdu.EndOfMibView:
		return value.Value{}, nil
	}
	return value.Value{}, fmt.Errorf("%v is not a type of SNMP", v.Type)
}

func integer(v pdu.Value) (value.Value, bool) {
	if !v.Type.Unsigned() {
		if n, ok := v.Int64(); ok {
			return value.Int(n), true
		}
	}
	n, ok := v.Uint64()
	return value.Uint(n), ok
}

func octets(data string, t Type) string {
	text := strings.TrimRight(data, "\x00")
	switch t {
	case OctetStringHex, NsapAddress:
		return Hex(data)
	case OctetStringDecimal:
		return decimal(data)
	case OctetStringUTF8:
		return strings.ToValidUTF8(text, string(utf8.RuneError))
	case OctetStringASCII:
		decoded, _ := charmap.Windows1252.NewDecoder().String(text) // every byte decodes
		return decoded
	}
	if !isText(text) {
		return Hex(data)
	}
	return text
}

func isText(data string) bool {
	for i := range len(data) {
		c := data[i]
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' || c == 0x7f {
			return false
		}
	}
	return utf8.ValidString(data)
}

// Hex returns bytes in the form 00.1B.FE.
func Hex(data string) string {
	const digits = "0123456789ABCDEF"
	var out strings.Builder
	out.Grow(3 * len(data))
	for i := range len(data) {
		if i > 0 {
			out.WriteByte('.')
		}
		out.WriteByte(digits[data[i]>>4])
		out.WriteByte(digits[data[i]&0xf])
	}
	return out.String()
}

func decimal(data string) string {
	parts := make([]string, len(data))
	for i := range parts {
		parts[i] = strconv.Itoa(int(data[i]))
	}
	return strings.Join(parts, ".")
}
