package convert_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols/value"
)

func raw(t pdu.Type, data string) pdu.Value { return pdu.Value{Type: t, Data: data} }

func named(t *testing.T, name string) convert.Type {
	parsed, ok := convert.ParseType(name)
	require.Equal(t, name != "", ok, name)
	return parsed
}

type conversion struct {
	typeName string
	wire     pdu.Value
	value    value.Value
}

var bothWays = []conversion{
	{"", pdu.Int(-40), value.Int(-40)},
	{"", pdu.Octets("Zürich\t1\r\n"), value.Text("Zürich\t1\r\n")},
	{"", pdu.Octets(""), value.Text("")},
	{"Integer", pdu.Int(math.MinInt32), value.Int(math.MinInt32)},
	{"integer32", pdu.Int(math.MaxInt32), value.Int(math.MaxInt32)},
	{"gauge32", pdu.Uint(pdu.Gauge32, math.MaxUint32), value.Int(math.MaxUint32)},
	{"UInteger32", pdu.Uint(pdu.Gauge32, 5), value.Int(5)},
	{"counter32", pdu.Uint(pdu.Counter32, 0), value.Int(0)},
	{"timeticks", pdu.Uint(pdu.TimeTicks, 12345), value.Int(12345)},
	{"counter64", pdu.Uint(pdu.Counter64, math.MaxUint64), value.Uint(math.MaxUint64)},
	{"counter64String", pdu.Uint(pdu.Counter64, math.MaxUint64), value.Text("18446744073709551615")},
	{"ipaddress", raw(pdu.IPAddress, "\xc0\x00\x02\x09"), value.Text("192.0.2.9")},
	{"oid", pdu.MustParseOID("1.3.6.300").Value(), value.Text("1.3.6.300")},
	{"objectid", pdu.MustParseOID("0.0").Value(), value.Text("0.0")},
	{"null", raw(pdu.Null, ""), value.Value{}},
	{"opaque", pdu.Float(0.1), value.Float(0.1)},
	{"opaque", raw(pdu.Opaque, "abc"), value.Text("abc")},
	{"nsapaddress", pdu.Octets("AB"), value.Text("41.42")},
	{"OctetStringHex", pdu.Octets("AB\x00"), value.Text("41.42.00")},
	{"octetstringdecimal", pdu.Octets("\xc0\x00\x02"), value.Text("192.0.2")},
	{"octetstringascii", pdu.Octets("caf\xe9"), value.Text("café")},
	{"octetstringutf8", pdu.Octets("é\x01"), value.Text("é\x01")},
}

func TestRead(t *testing.T) {
	for _, c := range append([]conversion{
		{"", pdu.Octets("text\x00\x00"), value.Text("text")},
		{"", pdu.Octets("\x00\x1b\xfe"), value.Text("00.1B.FE")},
		{"", pdu.Octets("a\x00b\x00"), value.Text("61.00.62.00")},
		{"", pdu.Octets("caf\xe9"), value.Text("63.61.66.E9")},
		{"octetstringutf8", pdu.Octets("caf\xe9"), value.Text("caf\ufffd")},
		{"", raw(pdu.Counter32, "\xff\xff\xff\xff"), value.Int(math.MaxUint32)},
		{"", raw(pdu.Integer, "\x00\xff\xff\xff\xff"), value.Int(math.MaxUint32)},
		{"", raw(pdu.IPAddress, "\x01\x02\x03\x04\x05"), value.Text("01.02.03.04.05")},
		{"", pdu.Double(-1.25), value.Float(-1.25)},
		{"", pdu.Double(math.NaN()), value.Value{}},
		{"", raw(pdu.Opaque, "\x9f\x7a\x01\xff"), value.Int(-1)},
		{"", raw(pdu.Opaque, "\x9f\x7b\x01\xff"), value.Int(255)},
		{"integer", pdu.Octets("7"), value.Text("7")},
		{"", raw(pdu.NoSuchInstance, ""), value.Value{}},
		{"", pdu.Value{}, value.Value{}},
	}, bothWays...) {
		got, err := convert.Read(c.wire, named(t, c.typeName))
		require.NoError(t, err)
		assert.Equal(t, c.value, got, "%s %q", c.typeName, c.wire)
	}
}

func TestAValueThatCannotBeReadIsAnError(t *testing.T) {
	for wire, message := range map[pdu.Value]string{
		raw(pdu.Integer, ""): "0 bytes are not a valid Integer",
		raw(pdu.Counter64, "\x01\x00\x00\x00\x00\x00\x00\x00\x00"): "9 bytes are not a valid Counter64",
		raw(pdu.ObjectIdentifier, "\x2b\x81"):                      "2B.81 is not a valid OID",
		raw(0x55, "x"):                                             "type 0x55 is not a type of SNMP",
	} {
		_, err := convert.Read(wire, convert.Unspecified)
		assert.EqualError(t, err, message)
	}
}

func TestWrite(t *testing.T) {
	for _, c := range append([]conversion{
		{"integer", pdu.Int(12), value.Text(" 12")},
		{"octetstring", pdu.Octets("21.5"), value.Float(21.5)},
		{"octetstringhex", pdu.Octets("\x00\x1b\xfe\x01\x02"), value.Text("00:1b-FE 0102")},
	}, bothWays...) {
		got, err := convert.Write(c.value, named(t, c.typeName))
		require.NoError(t, err)
		assert.Equal(t, c.wire, got, "%s %v", c.typeName, c.value)
	}
}

func TestAValueThatDoesNotFitIsNotWritten(t *testing.T) {
	for name, values := range map[string][]value.Value{
		"":                   {{}, value.Float(1.5)},
		"integer":            {value.Int(1 << 31), value.Int(-1<<31 - 1), value.Float(1.5), value.Text("on"), value.Text("")},
		"gauge32":            {value.Int(-1), value.Int(1 << 32), value.Float(0.5)},
		"counter64":          {value.Int(-1), value.Float(1e30)},
		"opaque":             {value.Float(1e39)},
		"ipaddress":          {value.Text("::1"), value.Text("1.2.3")},
		"oid":                {value.Text("sysName")},
		"octetstringhex":     {value.Text("0.1"), value.Text("GG")},
		"octetstringdecimal": {value.Text("1.256")},
		"octetstringascii":   {value.Text("Ж")},
	} {
		for _, v := range values {
			_, err := convert.Write(v, named(t, name))
			assert.Error(t, err, "%s %v", name, v)
		}
	}
}
