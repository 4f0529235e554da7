package mibprotocol

import (
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/internal/authoring/mib"
	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

const (
	amplifierFile = "testdata/ACME-AMP-MIB.mib"
	acme          = "1.3.6.1.4.1.32473"
)

var update = flag.Bool("update", false, "rewrite testdata/protocol.xml")

// written is the part of a protocol that the tests look at.
type written struct {
	Params []struct {
		ID          int `xml:"id,attr"`
		Name, Type  string
		Information struct{ Subtext string }
		SNMP        struct {
			TrapOID struct {
				MapAlarm string `xml:"mapAlarm,attr"`
			}
			Mappings []struct {
				Severity string `xml:"severity,attr"`
			} `xml:"TrapMappings>TrapMapping"`
		}
	} `xml:"Params>Param"`
}

func (w written) names() (names []string) {
	for _, p := range w.Params {
		names = append(names, p.Name)
	}
	return names
}

func decode(t require.TestingT, r *Result) (w written) {
	require.NoError(t, xml.Unmarshal(r.XML, &w))
	return w
}

func amplifier(t *testing.T) *mib.MIB {
	t.Helper()
	m, err := mib.Load([]string{amplifierFile}, nil)
	require.NoError(t, err)
	require.Empty(t, m.Problems)
	return m
}

// loadBody loads a module in SMIv1 that defines the node acme.
func loadBody(t *testing.T, body string) *mib.MIB {
	t.Helper()
	file := filepath.Join(t.TempDir(), "a.mib")
	require.NoError(t, os.WriteFile(file, []byte("A DEFINITIONS ::= BEGIN acme OBJECT IDENTIFIER ::= { enterprises 32473 }\n"+body+"\nEND"), 0o644))
	m, err := mib.Load([]string{file}, nil)
	require.NoError(t, err)
	return m
}

func generateBody(t *testing.T, body string) written {
	t.Helper()
	r, err := Generate(loadBody(t, body), Options{Name: "a"})
	require.NoError(t, err)
	return decode(t, r)
}

func TestAmplifier(t *testing.T) {
	r, err := Generate(amplifier(t), Options{Name: "amplifier", Type: "snmpv2"})
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile("testdata/protocol.xml", r.XML, 0o644))
	}
	want, err := os.ReadFile("testdata/protocol.xml")
	require.NoError(t, err)
	assert.Equal(t, string(want), string(r.XML))
	assert.Equal(t, []int{12, 2, 7, 4}, []int{r.Values, r.Tables, r.Writes, r.Traps})
}

func TestNothingToGenerate(t *testing.T) {
	_, err := Generate(amplifier(t), Options{Device: &Device{}})
	require.ErrorContains(t, err, "the device has none of the 16 objects of ACME-AMP-MIB")
	_, err = Generate(loadBody(t, "Kind ::= Gauge"), Options{})
	require.ErrorContains(t, err, "there are no objects or traps in A")
	_, err = Generate(loadBody(t, "x OBJECT-TYPE SYNTAX Unknown ::= { acme 1 }"), Options{})
	require.ErrorContains(t, err, "no object of A could be read")
}

func TestObjectsKeepTheirNamesAndDerivedParametersMakeWay(t *testing.T) {
	w := generateBody(t, `drops OBJECT-TYPE SYNTAX Counter ACCESS read-only ::= { acme 1 }
		dropsRate OBJECT-TYPE SYNTAX Gauge ACCESS read-only ::= { acme 2 }
		dRops OBJECT-TYPE SYNTAX Gauge ACCESS read-write ::= { acme 3 }
		size OBJECT-TYPE SYNTAX CounterBasedGauge64 ACCESS read-only ::= { acme 4 }`)
	assert.Equal(t, []string{"drops", "dropsRate2", "dropsRate", "dRops2", "dRops2", "size"}, w.names())
}

func TestLabels(t *testing.T) {
	for name, want := range map[string]string{"rPDULoadStatus": "rPDU Load Status", "iService": "I Service", "ampRFPower": "RF Power", "x": "X"} {
		assert.Equal(t, want, label(name, []string{"Amp"}))
	}
}

func TestTextStaysText(t *testing.T) {
	w := generateBody(t, "x OBJECT-TYPE SYNTAX Gauge UNITS \"</Units>\" DESCRIPTION \"a\x01b <!-- &amp; ]]> \uffff.\" ::= { acme 1 }")
	assert.Equal(t, "ab <!-- &amp; ]]> .", w.Params[0].Information.Subtext)
}

func TestUnits(t *testing.T) {
	for _, c := range []struct {
		units, hint, description string
		want                     unit
	}{
		{units: "0.1 Volt DC", want: unit{"V", 1}},
		{units: ".01dBm", want: unit{"dBm", 2}},
		{units: "1/100ths of a second", want: unit{"s", 2}},
		{units: "TenthdBmV", want: unit{"dBmV", 1}},
		{units: "thousandths of degrees Celsius", want: unit{"°C", 3}},
		{units: "centi-seconds", want: unit{"s", 2}},
		{units: "1/10%", want: unit{"%", 1}},
		{units: "0.125 dB", want: unit{"0.125 dB", 0}},
		{units: "1/1024 s", want: unit{"1/1024 s", 0}},
		{units: "1/10e-n bits", want: unit{"1/10e-n bits", 0}},
		{units: "0.1 to 0.5 dB", want: unit{"0.1 to 0.5 dB", 0}},
		{units: "-dBm", want: unit{"-dBm", 0}},
		{units: "packets", want: unit{"packets", 0}},
		{units: "watts", hint: "d-2", want: unit{"W", 2}},
		{units: "0.1 dB", hint: "d-1", want: unit{"dB", 1}},
		{description: "The line voltage in tenths of VAC. It is sampled.", want: unit{"V", 1}},
		{description: "The delay, in seconds, before a restart.", want: unit{"s", 0}},
		{description: "The number of errors in packets."},
		{description: "The temperature in Celsius. It is multiplied by 10."},
		{description: "The power in watts times ten."},
	} {
		got, _ := unitOf(&mib.Object{Node: mib.Node{Description: c.description}, Syntax: mib.Syntax{DisplayHint: c.hint}, Units: c.units})
		assert.Equal(t, c.want, got, "%+v", c)
	}
	assert.Equal(t, []string{"-0.05", "0", "1.2", "10"}, []string{unit{"", 2}.format(-5), unit{"", 2}.format(0), unit{"", 2}.format(120), unit{}.format(10)})
}

func TestTrapsClearOnlyTheirOwnAlarms(t *testing.T) {
	const objects = `fanNumber OBJECT-TYPE SYNTAX Gauge ACCESS not-accessible ::= { acme 1 }
		text OBJECT-TYPE SYNTAX DisplayString ACCESS not-accessible ::= { acme 2 }
		severity OBJECT-TYPE SYNTAX INTEGER { cleared(0), major(1) } ACCESS not-accessible ::= { acme 3 }
		`
	for _, c := range []struct{ traps, want []string }{
		{[]string{"fanFailed", "fanOkTrap"}, []string{"-1000 Warning", "-1000 Normal"}},
		{[]string{"fanAlarm text fanNumber", "fanAlarmCleared fanNumber"}, []string{"-1000,2 Warning", "-1000,1 Normal"}},
		{[]string{"fanFailed fanNumber", "fanOk"}, []string{"Warning", "Information"}},
		{[]string{"fanFailed text sysName", "fanOk text sysName"}, []string{"Warning", "Information"}},
		{[]string{"fanFailed", "psuOk"}, []string{"Warning", "Information"}},
		{[]string{"linkDownFailure", "linkUpFailure"}, []string{"Warning", "Warning"}},
		{[]string{"userAdded", "userRemoved"}, []string{"Information", "Information"}},
		{[]string{"fanEvent severity fanNumber"}, []string{"-1000,2 Normal Major Information"}},
		{[]string{"fanEvent severity text"}, []string{"Information Major Information"}},
	} {
		body := objects
		for i, trap := range c.traps {
			name, bindings, _ := strings.Cut(trap, " ")
			body += fmt.Sprintf("%s TRAP-TYPE ENTERPRISE acme VARIABLES { %s } ::= %d\n", name, bindings, i)
		}
		var got []string
		for _, p := range generateBody(t, body).Params {
			line := strings.NewReplacer("TRUE", "", "|Link:", "", "|IgnoreSingleClear", "").Replace(p.SNMP.TrapOID.MapAlarm)
			for _, m := range p.SNMP.Mappings {
				line += " " + m.Severity
			}
			got = append(got, strings.TrimSpace(line))
		}
		assert.Equal(t, c.want, got, c.traps)
	}
}

func TestADamagedMIBGivesAnErrorOrWellFormedXML(t *testing.T) {
	original, err := os.ReadFile(amplifierFile)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "a.mib")
	all := strings.Split(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(string(original)), " ")
	all = slices.DeleteFunc(all, func(word string) bool { return word == "" })
	rapid.Check(t, func(t *rapid.T) {
		damaged := slices.Clone(all)
		for range rapid.IntRange(1, 30).Draw(t, "mistakes") {
			word := rapid.OneOf(rapid.Just(""), rapid.SampledFrom(all), rapid.StringN(1, 3, -1)).Draw(t, "word")
			damaged[rapid.Uint32().Draw(t, "place")%uint32(len(all))] = word
		}
		require.NoError(t, os.WriteFile(file, []byte(strings.Join(damaged, " ")), 0o644))
		m, err := mib.Load([]string{file}, nil)
		if err != nil {
			return
		}
		if r, err := Generate(m, Options{Name: "a"}); err == nil {
			ids := map[int]bool{}
			for _, p := range decode(t, r).Params {
				require.False(t, ids[p.ID], "id %d is used twice", p.ID)
				ids[p.ID] = true
			}
		}
	})
}
