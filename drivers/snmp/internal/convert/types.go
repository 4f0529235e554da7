package convert

import (
	"maps"
	"slices"
	"strings"
)

// Type is the SNMP type that a protocol gives a parameter.
type Type uint8

// The types. Unspecified writes a number as an Integer and text as an OctetString.
const (
	Unspecified Type = iota
	Integer
	Gauge32
	Counter32
	Counter64
	Counter64String
	TimeTicks
	IPAddress
	NsapAddress
	OID
	Null
	Opaque
	OctetString
	OctetStringHex
	OctetStringASCII
	OctetStringUTF8
	OctetStringDecimal
)

// Unsigned32 and Gauge32 are one type on the wire. Agents answer wrongType to the obsolete tag named UInteger32.
var typesByName = map[string]Type{
	"integer": Integer, "integer32": Integer, "gauge32": Gauge32, "uinteger32": Gauge32, "counter32": Counter32,
	"counter64": Counter64, "counter64string": Counter64String, "timeticks": TimeTicks, "ipaddress": IPAddress,
	"nsapaddress": NsapAddress, "objectid": OID, "oid": OID, "null": Null, "opaque": Opaque,
	"octetstring": OctetString, "octetstringhex": OctetStringHex, "octetstringascii": OctetStringASCII,
	"octetstringutf8": OctetStringUTF8, "octetstringdecimal": OctetStringDecimal,
}

// ParseType returns the type with one of DataMiner's names, in any letter case.
func ParseType(name string) (Type, bool) {
	t, ok := typesByName[strings.ToLower(name)]
	return t, ok
}

// TypeNames returns the names that ParseType takes, in lower case.
func TypeNames() []string { return slices.Sorted(maps.Keys(typesByName)) }
