package convert

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols/value"
)

// Write returns what a Set sends for v. It refuses a value that does not fit t, and never cuts or wraps one. The error
// does not repeat the value, which may be a secret.
func Write(v value.Value, t Type) (pdu.Value, error) {
	if t == Null {
		return pdu.Value{Type: pdu.Null}, nil
	}
	if v.IsEmpty() {
		return pdu.Value{}, errors.New("there is no value to set")
	}
	if t == Unspecified && v.IsNumber() {
		t = Integer
	}
	switch t {
	case Integer:
		n, _ := v.ToNumber()
		if n.Kind() != value.KindInt || n.Int64() < math.MinInt32 || n.Int64() > math.MaxInt32 {
			return pdu.Value{}, fmt.Errorf("an Integer takes a whole number from %d to %d", math.MinInt32, math.MaxInt32)
		}
		return pdu.Int(n.Int64()), nil
	case Gauge32:
		return writeUnsigned(v, pdu.Gauge32, math.MaxUint32)
	case Counter32:
		return writeUnsigned(v, pdu.Counter32, math.MaxUint32)
	case TimeTicks:
		return writeUnsigned(v, pdu.TimeTicks, math.MaxUint32)
	case Counter64, Counter64String:
		return writeUnsigned(v, pdu.Counter64, math.MaxUint64)
	case Opaque:
		return writeOpaque(v)
	}
	return writeText(v.String(), t)
}

func writeUnsigned(v value.Value, t pdu.Type, most uint64) (pdu.Value, error) {
	n, _ := v.ToNumber()
	whole := n.Kind() == value.KindUint || n.Kind() == value.KindInt && n.Int64() >= 0
	if !whole || n.Uint64() > most {
		return pdu.Value{}, fmt.Errorf("a %v takes a whole number from 0 to %d", t, most)
	}
	return pdu.Uint(t, n.Uint64()), nil
}

// writeOpaque sends a number as a float, which is what nearly every Opaque object holds.
func writeOpaque(v value.Value) (pdu.Value, error) {
	if !v.IsNumber() {
		return pdu.Value{Type: pdu.Opaque, Data: v.String()}, nil
	}
	if math.Abs(v.Float64()) > math.MaxFloat32 {
		return pdu.Value{}, fmt.Errorf("an Opaque float takes no number beyond %.2g", math.MaxFloat32)
	}
	return pdu.Float(float32(v.Float64())), nil
}

func writeText(text string, t Type) (pdu.Value, error) {
	switch t {
	case IPAddress:
		ip, err := netip.ParseAddr(strings.TrimSpace(text))
		if err != nil || !ip.Is4() {
			return pdu.Value{}, errors.New("an IpAddress takes an IPv4 address such as 192.0.2.1")
		}
		return pdu.Value{Type: pdu.IPAddress, Data: string(ip.AsSlice())}, nil
	case OID:
		oid, err := pdu.ParseOID(strings.TrimSpace(text))
		if err != nil {
			return pdu.Value{}, errors.New("an OID takes dotted numbers such as 1.3.6.1.2.1")
		}
		return oid.Value(), nil
	case OctetStringHex, NsapAddress:
		return writeHex(text)
	case OctetStringDecimal:
		return writeDecimal(text)
	case OctetStringASCII:
		encoded, err := charmap.Windows1252.NewEncoder().String(text)
		if err != nil {
			return pdu.Value{}, errors.New("an OctetStringASCII takes only the characters of Windows-1252")
		}
		return pdu.Octets(encoded), nil
	}
	return pdu.Octets(text), nil
}

func writeHex(text string) (pdu.Value, error) {
	var data []byte
	for pairs := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(".:- ", r) }) {
		var err error
		data, err = hex.AppendDecode(data, []byte(pairs))
		if err != nil {
			return pdu.Value{}, errors.New("an OctetStringHex takes pairs of hex digits such as 00.1B.FE")
		}
	}
	return pdu.Octets(string(data)), nil
}

func writeDecimal(text string) (pdu.Value, error) {
	if text == "" {
		return pdu.Octets(""), nil
	}
	var data []byte
	for part := range strings.SplitSeq(text, ".") {
		n, err := strconv.ParseUint(part, 10, 8)
		if err != nil {
			return pdu.Value{}, errors.New("an OctetStringDecimal takes dotted numbers from 0 to 255 such as 0.27.254")
		}
		data = append(data, byte(n))
	}
	return pdu.Octets(string(data)), nil
}
