package pdu

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
)

// Type is the type of a value: its tag on the wire.
type Type byte

// The types. The last three stand in a reply in place of a value that the agent does not have.
const (
	Integer          Type = 0x02
	BitString        Type = 0x03
	OctetString      Type = 0x04
	Null             Type = 0x05
	ObjectIdentifier Type = 0x06
	IPAddress        Type = 0x40
	Counter32        Type = 0x41
	Gauge32          Type = 0x42 // also called Unsigned32
	TimeTicks        Type = 0x43
	Opaque           Type = 0x44
	NsapAddress      Type = 0x45
	Counter64        Type = 0x46
	UInteger32       Type = 0x47 // obsolete
	NoSuchObject     Type = 0x80
	NoSuchInstance   Type = 0x81
	EndOfMibView     Type = 0x82
)

var typeNames = [256]string{
	Integer: "Integer", BitString: "BitString", OctetString: "OctetString", Null: "Null", ObjectIdentifier: "OID",
	IPAddress: "IpAddress", Counter32: "Counter32", Gauge32: "Gauge32", TimeTicks: "TimeTicks", Opaque: "Opaque",
	NsapAddress: "NsapAddress", Counter64: "Counter64", UInteger32: "UInteger32",
	NoSuchObject: "noSuchObject", NoSuchInstance: "noSuchInstance", EndOfMibView: "endOfMibView",
}

func (t Type) String() string {
	if typeNames[t] == "" {
		return fmt.Sprintf("type 0x%02X", byte(t))
	}
	return typeNames[t]
}

// Absent reports whether t says that the agent has no such value.
func (t Type) Absent() bool { return t >= NoSuchObject && t <= EndOfMibView }

// Unsigned reports whether t is a number that is never negative.
func (t Type) Unsigned() bool {
	return t >= Counter32 && t <= TimeTicks || t == Counter64 || t == UInteger32
}

// Value is a typed value. Data is its encoded content: for an OctetString or an IpAddress, the bytes themselves.
type Value struct {
	Type Type
	Data string
}

// Net-SNMP's convention for numbers inside an Opaque: these bytes, a length, and the number.
const (
	opaqueCounter64 = "\x9f\x76"
	opaqueFloat     = "\x9f\x78"
	opaqueDouble    = "\x9f\x79"
	opaqueInt64     = "\x9f\x7a"
	opaqueUint64    = "\x9f\x7b"
)

// Int returns n as an Integer.
func Int(n int64) Value {
	return Value{Integer, string(appendDigits(make([]byte, 0, 8), uint64(n), signedSize(n)))}
}

// Uint returns n as a value of an unsigned type.
func Uint(t Type, n uint64) Value {
	return Value{t, string(appendDigits(make([]byte, 0, 9), n, bits.Len64(n)/8+1))}
}

// Octets returns data as an OctetString.
func Octets(data string) Value { return Value{OctetString, data} }

// Float returns f as an Opaque float.
func Float(f float32) Value {
	return Value{Opaque, string(binary.BigEndian.AppendUint32([]byte(opaqueFloat+"\x04"), math.Float32bits(f)))}
}

// Double returns f as an Opaque double.
func Double(f float64) Value {
	return Value{Opaque, string(binary.BigEndian.AppendUint64([]byte(opaqueDouble+"\x08"), math.Float64bits(f)))}
}

// Value returns o as a value.
func (o OID) Value() Value { return Value{ObjectIdentifier, string(o)} }

// Int64 returns the number in an Integer, or in an Opaque that holds a signed one.
func (v Value) Int64() (int64, bool) {
	if v.Type == Integer {
		return signed(v.Data)
	}
	return signed(v.opaque(opaqueInt64))
}

// Uint64 returns the number in a value of an unsigned type, or in an Opaque that holds one.
func (v Value) Uint64() (uint64, bool) {
	if v.Type.Unsigned() {
		return unsigned(v.Data)
	}
	return unsigned(v.opaque(opaqueCounter64) + v.opaque(opaqueUint64))
}

// Float64 returns the number in an Opaque float or double. A float becomes the double with the same shortest decimal
// form, so 0.1 does not turn into 0.10000000149.
func (v Value) Float64() (float64, bool) {
	if content := v.opaque(opaqueDouble); len(content) == 8 {
		return math.Float64frombits(binary.BigEndian.Uint64([]byte(content))), true
	}
	content := v.opaque(opaqueFloat)
	if len(content) != 4 {
		return 0, false
	}
	single := math.Float32frombits(binary.BigEndian.Uint32([]byte(content)))
	f, err := strconv.ParseFloat(strconv.FormatFloat(float64(single), 'g', -1, 32), 64)
	return f, err == nil
}

// opaque returns the content of an Opaque of the given kind, and "" for any other value.
func (v Value) opaque(kind string) string {
	if v.Type != Opaque || len(v.Data) < 3 || v.Data[:2] != kind || int(v.Data[2]) != len(v.Data)-3 {
		return ""
	}
	return v.Data[3:]
}
