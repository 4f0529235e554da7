package pdu_test

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/gosnmp/gosnmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

func drawArcs(t *rapid.T) []uint32 {
	arc := rapid.OneOf(rapid.Uint32(), rapid.SampledFrom([]uint32{0, 127, 128, 16383, 16384, math.MaxUint32}))
	return append([]uint32{1, 3}, rapid.SliceOfN(arc, 0, 12).Draw(t, "arcs")...)
}

func dotted(arcs []uint32) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(arcs), "[]"), " ", ".")
}

// drawBinding returns one binding in both forms, with gosnmp's as its decoder gives it.
func drawBinding(t *rapid.T) (pdu.Binding, gosnmp.SnmpPDU) {
	types := []pdu.Type{
		pdu.Integer, pdu.OctetString, pdu.Null, pdu.ObjectIdentifier, pdu.IPAddress, pdu.Counter32, pdu.Gauge32,
		pdu.TimeTicks, pdu.Opaque, pdu.Counter64, pdu.NoSuchObject, pdu.NoSuchInstance, pdu.EndOfMibView,
	}
	name, kind := dotted(drawArcs(t)), rapid.SampledFrom(types).Draw(t, "type")
	ours := pdu.Binding{Name: pdu.MustParseOID(name), Value: pdu.Value{Type: kind}}
	theirs := gosnmp.SnmpPDU{Name: "." + name, Type: gosnmp.Asn1BER(kind)}
	n := rapid.Uint64().Draw(t, "number") ^ rapid.SampledFrom([]uint64{0, math.MaxUint64}).Draw(t, "sign")
	switch kind {
	case pdu.Integer:
		ours.Value, theirs.Value = pdu.Int(int64(int32(n))), int(int32(n))
	case pdu.OctetString:
		data := rapid.SliceOfN(rapid.Byte(), 0, 300).Draw(t, "octets")
		ours.Data, theirs.Value = string(data), append([]byte{}, data...)
	case pdu.ObjectIdentifier:
		ours.Value, theirs.Value = ours.Name.Value(), theirs.Name
	case pdu.IPAddress:
		ip := netip.AddrFrom4([4]byte{byte(n), byte(n >> 8), 2, 1})
		ours.Data, theirs.Value = string(ip.AsSlice()), ip.String()
	case pdu.Counter32, pdu.Gauge32:
		ours.Value, theirs.Value = pdu.Uint(kind, n&math.MaxUint32), uint(uint32(n))
	case pdu.TimeTicks:
		ours.Value, theirs.Value = pdu.Uint(kind, n&math.MaxUint32), uint32(n)
	case pdu.Counter64:
		ours.Value, theirs.Value = pdu.Uint(kind, n), n
	case pdu.Opaque:
		ours.Value, theirs.Value, theirs.Type = pdu.Double(float64(n)/8), float64(n)/8, gosnmp.OpaqueDouble
	}
	return ours, theirs
}

func TestMessagesAgreeWithGosnmpInBothDirections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]pdu.Kind{pdu.Get, pdu.GetNext, pdu.Response, pdu.Set, pdu.Inform, pdu.Trap}).Draw(t, "kind")
		version := rapid.SampledFrom([]pdu.Version{pdu.V1, pdu.V2c}).Draw(t, "version")
		community := rapid.StringN(0, 30, 100).Draw(t, "community")
		ours := pdu.PDU{
			Kind: kind, ID: rapid.Int32Min(0).Draw(t, "id"),
			Status: pdu.Status(rapid.Int32Range(0, 18).Draw(t, "status")), Index: rapid.Int32Range(0, 255).Draw(t, "index"),
		}
		theirs := gosnmp.SnmpPacket{
			Version: gosnmp.SnmpVersion(version), Community: community, PDUType: gosnmp.PDUType(kind), RequestID: uint32(ours.ID),
			Error: gosnmp.SNMPError(ours.Status), ErrorIndex: uint8(ours.Index), Variables: []gosnmp.SnmpPDU{},
		}
		var bindings []pdu.Binding
		for range rapid.IntRange(0, 20).Draw(t, "count") {
			b, variable := drawBinding(t)
			bindings, theirs.Variables = append(bindings, b), append(theirs.Variables, variable)
		}
		ours.Bindings = pdu.ListOf(bindings...)

		encoded, err := theirs.MarshalMsg()
		require.NoError(t, err)
		m, ok := pdu.ParseMessage(string(encoded))
		require.True(t, ok)
		read, ok := pdu.Parse(m.Body)
		require.True(t, ok)
		assert.Equal(t, []any{version, community, ours, bindings}, []any{m.Version, m.Community, read, read.Bindings.Slice()})

		decoded, err := new(gosnmp.GoSNMP).SnmpDecodePacket(pdu.AppendMessage(nil, version, community, ours))
		require.NoError(t, err)
		decoded.IsInform = false
		assert.Equal(t, &theirs, decoded)
	})
}

func TestNumbersAreReadAsTheyWereWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		signed, unsigned := rapid.Int64().Draw(t, "signed"), rapid.Uint64().Draw(t, "unsigned")
		i, okSigned := pdu.Int(signed).Int64()
		u, okUnsigned := pdu.Uint(pdu.Counter64, unsigned).Uint64()
		assert.Equal(t, []any{signed, true, unsigned, true}, []any{i, okSigned, u, okUnsigned})
	})
}

func TestOIDsAreOrderedNumberByNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawArcs(t), drawArcs(t)
		first, second := pdu.MustParseOID(dotted(a)), pdu.MustParseOID("."+dotted(b))
		assert.Equal(t, dotted(a), first.String())
		assert.Equal(t, slices.Compare(a, b), first.Compare(second))
		instance, under := first.Under(second)
		assert.Equal(t, len(a) > len(b) && slices.Equal(a[:len(b)], b), under)
		if under {
			assert.Equal(t, dotted(a[len(b):]), instance.String())
			assert.True(t, instance.Valid())
		}
	})
	assert.Equal(t, "2.999.1", pdu.MustParseOID("2.999.1").String())
	assert.Equal(t, "1.3.6", pdu.MustParseOID("1.3.6.70000").Parent().String())
	assert.Equal(t, "1.3.6.1.2.1.1.3.0 1.3.6.1.6.3.1.1.4.1.0", fmt.Sprint(pdu.SysUpTime, " ", pdu.SnmpTrapOID))
}

func TestTextThatIsNoOIDIsRefused(t *testing.T) {
	for _, text := range []string{"", "1", "1..3", "1.3.", "3.1", "1.40", "1.3.x", "1.3.-1", "1.3.4294967296", strings.Repeat(".1", 129)} {
		_, err := pdu.ParseOID(text)
		assert.ErrorContains(t, err, "is not an OID", text)
	}
	for _, encoded := range []pdu.Instance{"", "\x81", "\x80\x01", "\x82\xff\xff\xff\xff\xff\xff\xff\xff\x7f"} {
		assert.False(t, encoded.Valid(), "% x", string(encoded))
	}
}

func TestAV1TrapGetsTheNameOfRFC3584(t *testing.T) {
	for generic, name := range map[int]string{2: "1.3.6.1.6.3.1.1.5.3", 6: "1.3.6.1.4.1.32473.0.300"} {
		packet := gosnmp.SnmpPacket{
			PDUType: gosnmp.Trap, Variables: []gosnmp.SnmpPDU{{Name: "1.3.9", Type: gosnmp.Integer, Value: 7}},
			SnmpTrap: gosnmp.SnmpTrap{Enterprise: "1.3.6.1.4.1.32473", AgentAddress: "192.0.2.1", GenericTrap: generic, SpecificTrap: 300, Timestamp: 55},
		}
		encoded, err := packet.MarshalMsg()
		require.NoError(t, err)
		m, _ := pdu.ParseMessage(string(encoded))
		trap, ok := pdu.Parse(m.Body)
		require.True(t, ok)
		assert.Equal(t, []pdu.Binding{
			{Name: pdu.SysUpTime, Value: pdu.Uint(pdu.TimeTicks, 55)},
			{Name: pdu.SnmpTrapOID, Value: pdu.MustParseOID(name).Value()},
			{Name: pdu.MustParseOID("1.3.9"), Value: pdu.Int(7)},
		}, trap.Bindings.Slice())
	}
}

func TestTheQuirksOfRealAgentsAreTolerated(t *testing.T) {
	for name, list := range map[string]pdu.List{
		"a length in more bytes than needed": "\x30\x82\x00\x09\x06\x01\x2b\x04\x82\x00\x02ab",
		"a string that claims one byte more": "\x30\x07\x06\x01\x2b\x04\x03ab",
	} {
		assert.Equal(t, []pdu.Binding{{Name: "\x2b", Value: pdu.Octets("ab")}}, list.Slice(), name)
	}
	_, ok := pdu.ParseMessage(string(pdu.AppendMessage(nil, pdu.V2c, "public", pdu.PDU{Kind: pdu.Response})) + "\x00\x00")
	assert.True(t, ok, "padding after the message")
}

func sample() []byte {
	bindings := pdu.ListOf(pdu.Binding{Name: pdu.SysUpTime, Value: pdu.Float(1.5)}, pdu.Binding{Name: pdu.SnmpTrapOID, Value: pdu.Int(-4)})
	return pdu.AppendMessage(nil, pdu.V2c, "public", pdu.PDU{Kind: pdu.Response, ID: 7, Bindings: bindings})
}

func TestAMessageThatIsCutShortIsRefused(t *testing.T) {
	whole := string(sample())
	m, _ := pdu.ParseMessage(whole)
	for size := range len(whole) {
		_, ok := pdu.ParseMessage(whole[:size])
		assert.False(t, ok, size)
		_, ok = pdu.Parse(m.Body[:min(size, len(m.Body)-1)])
		assert.False(t, ok, size)
	}
}

// What both readers accept, they must read alike.
func FuzzParse(f *testing.F) {
	f.Add(sample())
	f.Fuzz(func(t *testing.T, data []byte) {
		m, _ := pdu.ParseMessage(string(data))
		scoped, _ := pdu.ParseScoped(m.Body)
		p, ok := pdu.Parse(m.Body)
		bindings := cmp.Or(p.Bindings, scoped.Bindings).Slice()
		for _, b := range bindings {
			_ = fmt.Sprint(b.Name, b.Type, b.Name.Parent(), b.Name.Compare(pdu.OID(b.Data)), pdu.Instance(b.Data).Valid())
			_, _ = b.Float64()
		}
		if !ok || m.Version == pdu.V3 || p.Kind == pdu.TrapV1 {
			return
		}
		theirs, err := new(gosnmp.GoSNMP).SnmpDecodePacket(data)
		if err != nil {
			return
		}
		require.Len(t, theirs.Variables, len(bindings))
		for i, b := range bindings {
			if n, ok := b.Int64(); ok && b.Type == pdu.Integer {
				assert.EqualValues(t, n, theirs.Variables[i].Value)
			}
			if n, ok := b.Uint64(); ok && b.Type == pdu.Counter64 && theirs.Variables[i].Value != nil {
				assert.Equal(t, n, theirs.Variables[i].Value)
			}
		}
	})
}
