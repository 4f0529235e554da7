package recording_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

func TestEachFormOfAValueIsReadInEachEncodingOfTheFile(t *testing.T) {
	address := pdu.Value{Type: pdu.IPAddress, Data: "\xc0\x00\x02\x01"}
	for line, want := range map[string]pdu.Value{
		"1.3.6.1|2|-7":                             pdu.Int(-7),
		"1.3.6.1|4|a|b ":                           pdu.Octets("a|b "),
		"1.3.6.1|4x|001bFE":                        pdu.Octets("\x00\x1b\xfe"),
		`1.3.6.1|4e|a\x00\n\'\\`:                   pdu.Octets("a\x00\n'\\"),
		"1.3.6.1|6|1.3.6.1.2.1.1.3.0":              pdu.SysUpTime.Value(),
		"1.3.6.1|64|192.0.2.1":                     address,
		"1.3.6.1|64|J}M}":                          {Type: pdu.IPAddress, Data: "J}M}"},
		"1.3.6.1|64x|c0000201":                     address,
		"1.3.6.1|70|18446744073709551615":          pdu.Uint(pdu.Counter64, 1<<64-1),
		"1.3.6.1|65:numeric|rate=5,initial=40":     pdu.Uint(pdu.Counter32, 40),
		"1.3.6.1|4:writecache|value=on":            pdu.Octets("on"),
		".1.3.6.1 = INTEGER: up(1)":                pdu.Int(1),
		".1.3.6.1 = INTEGER: -21.5 degrees (C)":    pdu.Int(-215),
		"iso.3.6.1 = Gauge32: 50 Hz":               pdu.Uint(pdu.Gauge32, 50),
		".1.3.6.1 = Timeticks: (149) 0:00:01.49":   pdu.Uint(pdu.TimeTicks, 149),
		".1.3.6.1 = 149":                           pdu.Uint(pdu.TimeTicks, 149),
		`.1.3.6.1 = ""`:                            pdu.Octets(""),
		".1.3.6.1 = STRING: ":                      pdu.Octets(""),
		".1.3.6.1 = STRING: \"é \\\"\n# b\"":       pdu.Octets("é \"\n# b"),
		".1.3.6.1 = STRING: two\nlines":            pdu.Octets("two\nlines"),
		".1.3.6.1 = STRING: 0:1b:fe:1:2:3":         pdu.Octets("\x00\x1b\xfe\x01\x02\x03"),
		".1.3.6.1 = STRING: 2024-5-6,7:8:9.0,+2:0": pdu.Octets("\x07\xe8\x05\x06\x07\x08\x09\x00+\x02\x00"),
		".1.3.6.1 = Hex-STRING: 00 1B \nFE ":       pdu.Octets("\x00\x1b\xfe"),
		".1.3.6.1 = BITS: 80 40 a(0) ab(9) ":       pdu.Octets("\x80\x40"),
		".1.3.6.1 = OID: iso.3.6.1.2.1.1.3.0":      pdu.SysUpTime.Value(),
		".1.3.6.1 = Network Address: C0:00:02:01":  address,
		".1.3.6.1 = Opaque: Float: 1.500000":       pdu.Float(1.5),
		".1.3.6.1 = NULL":                          {Type: pdu.Null},

		".1.3.6.1 = Wrong Type (should be Counter32): Gauge32: 3":                pdu.Uint(pdu.Gauge32, 3),
		".1.3.6.1 = INTEGER: 1\n.1.3.6.2 = No Such Object available\nEnd of MIB": pdu.Int(1),
	} {
		file := "# a comment\n\n" + line + "\n"
		crlf := strings.ReplaceAll(file, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		for _, text := range []string{file, line, "\ufeff" + crlf, utf16} {
			got, err := recording.Read("device", strings.NewReader(text))
			require.NoError(t, err, line)
			assert.Equal(t, []pdu.Binding{{Name: pdu.MustParseOID("1.3.6.1"), Value: want}}, got, line)
		}
	}
}

func TestLinesMayEndInCR(t *testing.T) {
	for _, text := range []string{"1.3.6|4|a\r1.3.7|2|1\r", ".1.3.6 = STRING: \"a\"\r.1.3.7 = INTEGER: 1\r"} {
		got, err := recording.Read("device", strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, []pdu.Binding{{Name: pdu.MustParseOID("1.3.6"), Value: pdu.Octets("a")}, {Name: pdu.MustParseOID("1.3.7"), Value: pdu.Int(1)}}, got)
	}
}

func TestAnErrorNamesTheFileAndTheLine(t *testing.T) {
	for text, message := range map[string]string{
		"# nothing":                         "device: it holds no values",
		"1.3.6|2|1\n\n1.3.7|2|x":            `device:3: "x" is not a valid Integer`,
		"1.3.6|2|1\n1.3.7|2":                "device:2: expected OID|TYPE|VALUE",
		"1.3.6|65|4294967296":               "device:1: \"4294967296\" is not a valid Counter32",
		"1.3.6|int|1":                       `device:1: "int" is not a type`,
		"1.3.6|4x|0":                        "device:1: the value is not pairs of hex digits",
		"1.3.6|4:sql|snmprec":               `device:1: snmpsim's variation module "sql" is not supported`,
		"9.9|2|1":                           `device:1: "9.9" is not an OID`,
		"<html>":                            "device:1: expected a line of snmpwalk -On",
		"SNMPv2-MIB::sysName.0 = STRING: a": "run snmpwalk with -On",
		".1.3.6 = \"a\nb\"\n.1.3.7 = STRING: \"c": "device:3: the string has no closing quote",
		".1.3.6 = Colour: red":                    `device:1: "Colour" is not a type that snmpwalk prints`,
	} {
		_, err := recording.Read("device", strings.NewReader(text))
		assert.ErrorContains(t, err, message)
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typed := func(kinds ...pdu.Type) *rapid.Generator[pdu.Value] {
			return rapid.Custom(func(t *rapid.T) pdu.Value {
				return pdu.Value{Type: rapid.SampledFrom(kinds).Draw(t, "type"), Data: string(rapid.SliceOf(rapid.Byte()).Draw(t, "data"))}
			})
		}
		v := rapid.OneOf(
			rapid.Map(rapid.Int64(), pdu.Int), rapid.Map(rapid.StringMatching(`[ -~\r\n]*`), pdu.Octets),
			rapid.Map(rapid.Uint64(), func(n uint64) pdu.Value { return pdu.Uint(pdu.Counter32, n) }),
			typed(pdu.OctetString, pdu.ObjectIdentifier, pdu.IPAddress, pdu.Opaque, pdu.Null),
		).Draw(t, "value")
		want := []pdu.Binding{{Name: pdu.SysUpTime, Value: v}}
		var file bytes.Buffer
		require.NoError(t, recording.Write(&file, want))
		got, err := recording.Read("written", &file)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}

func TestAWrittenFileIsInOIDOrder(t *testing.T) {
	at := func(name string, v pdu.Value) pdu.Binding { return pdu.Binding{Name: pdu.MustParseOID(name), Value: v} }
	var file strings.Builder
	require.NoError(t, recording.Write(&file, []pdu.Binding{
		at("1.3.10", pdu.Int(1)), at("1.3.9", pdu.Octets("a\n")), at("1.3.10", pdu.Octets("b")), at("1.3.1", pdu.Value{Type: pdu.NoSuchObject}),
	}))
	assert.Equal(t, "1.3.9|4x|610a\n1.3.10|4|b\n", file.String())
}

func FuzzRead(f *testing.F) {
	f.Add("1.3.6|4e|a\\x00\n1.3.7|2:numeric|min=1")
	f.Add(".1.3.6 = STRING: \"a\nb\"\n.1.3.7 = BITS: 80 a(0)\n.1.3.8 = STRING: 2024-5-6,7:8:9.0")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := recording.Read("device", strings.NewReader(text)); err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "device:"))
		}
	})
}
