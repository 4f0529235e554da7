package protocols_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/protocols/value"
)

func TestScaleFactorAndOffSet(t *testing.T) {
	const scale = `<Scale lowData="4" highData="20" low="-50" high="150"/>`
	for _, c := range []struct{ kind, tags, in, want string }{
		{"read", scale, "4", "-50"},
		{"read", scale, "12.1", "51.25"},
		{"read", scale, "22", "175"},
		{"read", scale + "<Sequence>+:1</Sequence>", "20", "151"},
		{"write", scale, "51.25", "12.1"},
		{"write", scale + "<Sequence>-:1</Sequence>", "151", "20"},
		{"read", "<Factor>0.1</Factor>", "3", "0.3"},
		{"read", "<Factor>3</Factor><Sequence>div:2</Sequence>", "4", "6"},
		{"read", "<Factor>3</Factor><OffSet>2</OffSet><Sequence>OffSet;Factor</Sequence>", "4", "18"},
		{"read", `<OffSet id="2"/><Sequence>OffSet</Sequence>`, "4", "11"},
		{"read", "<Rounding>up</Rounding>", "0.1234561", "0.123457"},
		{"write", "<RawType>signed number</RawType><Factor>10</Factor><Rounding>toZero</Rounding>", "-1.29", "-12"},
	} {
		got, _, _ := param(t, c.kind, double(c.tags)).Interpret(value.Text(c.in), values{2: value.Int(7)})
		assert.Equal(t, c.want, got.String(), "%s %s of %s", c.kind, c.tags, c.in)
	}
}

func TestRounding(t *testing.T) {
	for mode, want := range map[string]string{
		"down":           "0.29 2.67 -2.68 1 -1.01 -0.01",
		"up":             "0.29 2.68 -2.67 1.01 -1 0",
		"toZero":         "0.29 2.67 -2.67 1 -1 0",
		"toInfinity":     "0.29 2.68 -2.68 1.01 -1.01 -0.01",
		"halfDown":       "0.29 2.67 -2.68 1 -1.01 0",
		"halfUp":         "0.29 2.68 -2.67 1 -1.01 0",
		"halfToZero":     "0.29 2.67 -2.67 1 -1.01 0",
		"halfToInfinity": "0.29 2.68 -2.68 1 -1.01 0",
	} {
		p := param(t, "read", double("<Decimals>2</Decimals><Rounding>"+mode+"</Rounding>"))
		var got []string
		for _, in := range []float64{0.29, 2.675, -2.675, 1.0049, -1.0051, -0.001} {
			v, _, _ := p.Interpret(value.Float(in), nil)
			got = append(got, v.String())
		}
		assert.Equal(t, want, strings.Join(got, " "), mode)
	}
}

func TestAnOtherTagBecomesAnException(t *testing.T) {
	p := load(t, `<Params><Param id="1"><Name>a</Name><Type>read</Type>`+
		double(`<Factor>2</Factor><Others><Other id="2"><Display>No signal</Display><Value>999</Value></Other></Others>`)+
		`<Alarm><Monitored>true</Monitored><WaH>50</WaH></Alarm></Param>
		<Param id="2"><Name>dashes</Name><Type>fixed</Type><Interprete><Value>0x2D0x2D</Value></Interprete></Param></Params>`).ParamByID(1)
	v, exception, _ := p.Interpret(value.Text("--"), nil)
	assert.True(t, exception)
	assert.Equal(t, value.Int(999), v)
	assert.Equal(t, "No signal", p.Format(v))
}

func TestFindingsOfArithmetic(t *testing.T) {
	for tags, want := range map[string]string{
		`<Scale lowData="1" highData="1" low="0" high="5"/>`:       "ends where it begins",
		`<Scale lowData="1" highData="2" low="0"/>`:                "has no high attribute",
		`<Factor>2</Factor><Sequence>+:1</Sequence>`:               "before or after the Sequence",
		`<Factor>10</Factor>`:                                      "will not read back",
		`<OffSet>1</OffSet>`:                                       "unless the Sequence names it",
		`<Rounding>up</Rounding>`:                                  "first six decimals",
		`<Others><Other id="1"><Value>10</Value></Other></Others>`: "has no fixed value",
		`<Others><Other id="3"><Value>10</Value></Other></Others>`: "fits the parameter's type",
	} {
		_, findings := loadBytes([]byte(`<Protocol><Name>Test</Name><Params>
			<Param id="1"><Name>a</Name><Type>read</Type>` + double(tags) + `</Param>
			<Param id="2" setter="true"><Name>a</Name><Type>write</Type>` + double("<Factor>10</Factor>") + `</Param>
			<Param id="3"><Name>zero</Name><Type>fixed</Type><Interprete><Value>0</Value></Interprete></Param></Params></Protocol>`))
		assert.Contains(t, fmt.Sprint(findings), want, tags)
	}
}

func TestAScaleOnAWriteParameterIsAFinding(t *testing.T) {
	for _, c := range [][2]string{
		{`<Scale lowData="4" highData="20" low="0" high="100"/>`, ""},
		{"", `<Actions><Action id="1"><On id="1">parameter</On><Type scale="4;20;0;100">set info</Type></Action></Actions>`},
	} {
		for kind, want := range map[string]bool{"read": false, "write": true} {
			_, findings := loadBytes([]byte(`<Protocol><Name>a</Name><Params><Param id="1"><Name>a</Name><Type>` + kind + "</Type>" +
				double(c[0]) + "</Param></Params>" + c[1] + "</Protocol>"))
			assert.Equal(t, want, strings.Contains(fmt.Sprint(findings), "a set is mapped back"), "%s %s", kind, c)
		}
	}
}

func TestRoundingAloneLeavesTheUnit(t *testing.T) {
	for tags, want := range map[string]string{"": "6", "<Factor>2</Factor>": ""} {
		p := param(t, "read", double(tags+"<Rounding>up</Rounding><Decimals>0</Decimals>")+"<Display><Units>kWh</Units></Display>")
		got, _, _ := p.Interpret(value.Text("5.5 kWh"), nil)
		assert.Equal(t, want, got.String(), tags)
	}
}
