package protocols_test

import (
	"fmt"
	"testing"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

func extracted(attributes string) string { return `<Extract from="2" json="a" ` + attributes + "/>" }

// outcome returns the stored value, or why there is none.
func outcome(p *protocols.Param, v value.Value) string {
	if p.Verbatim(v) {
		return v.String()
	}
	stored, _, ok := p.Interpret(v, values{})
	if !ok {
		return p.WhyNoNumber(v)
	}
	return stored.String()
}

func TestNumbersAsDevicesWriteThem(t *testing.T) {
	const kWh = "<Display><Units>kWh</Units></Display>"
	for _, c := range [][3]string{
		{double("") + kWh, "17.5kWh", "17.5"}, {double("") + kWh, "1.300,25 kWh ", "1300.25"}, {double(""), "0x2A", "42"},
		{double("") + kWh, "17.5 MWh", "is not a number, alone or with the unit kWh"},
		{double("") + kWh, "17.5 kwh", "is not a number, alone or with the unit kWh"},
		{double("") + kWh, "kWh", "is not a number, alone or with the unit kWh"},
		{double("") + kWh, "1,300 kWh", `could have a decimal comma or a comma between thousands; give the Extract decimal="," or decimal="."`},
		{double("<Sequence>div:10</Sequence>"), "20,5", "2.05"},
		{double("<Sequence>div:10</Sequence>") + kWh, "5 kWh", "is not a number: with a Sequence no unit may follow it, so take the digits with a regex"},
		{double("") + extracted(`decimal=","`), "1.300", "1300"}, {double("") + extracted(`decimal="."`), "1,300", "1300"},
		{double("") + extracted(`decimal=","`), "1.5", `is not a number with the decimal mark ","`},
		{double(noSignal), "0xFFFF", "-2"}, {"", "20,5", "20,5"},
	} {
		assert.Equal(t, c[2], outcome(param(t, "read", c[0]), value.Text(c[1])), c)
	}
	assert.Equal(t, "1.5", outcome(param(t, "read", double("")+extracted(`decimal=","`)), value.Float(1.5)), "a number of JSON has one meaning")
	_, err := param(t, "write", double("")).Accept(value.Text("20,5"))
	assert.Error(t, err, "a user's set stays strict")
}

func TestTimes(t *testing.T) {
	const rfc, berlin = `time="RFC3339"`, `time="02.01.2006 15:04" zone="Europe/Berlin"`
	for _, c := range [][3]string{
		{rfc, "2001-09-09T03:46:40+02:00", "1000000000"}, {rfc, "2001-09-09 01:46:40.25z", "1000000000.25"}, {rfc, "2001-09-09T07:16:40+0530", "1000000000"},
		{rfc, " ", ""}, {rfc, "never", "is not a time like 2006-01-02T15:04:05+07:00"},
		{rfc, "2001-09-09T01:46:40", `has no offset from UTC; give the Extract a zone, such as zone="UTC"`},
		{rfc + ` zone="Europe/Berlin"`, "2001-09-09T03:46:40", "1000000000"},
		{`time="unix_ms"`, "1000000000123", "1000000000.123"}, {`time="unix"`, "1000000000", "1000000000"}, {`time="unix_ms"`, "soon", "is not a number"},
		{`time="20060102"`, "20010909", "999993600"}, {berlin, "09.09.2001 03:46", "999999960"},
		{berlin, "25.03.2001 02:30", "never comes in Europe/Berlin, since the clocks go forward"},
		{rfc + ` zone="Europe/Berlin"`, "2001-09-09T01:46:40Z", "1000000000"},
		{berlin, "28.10.2001 02:30", "comes twice in Europe/Berlin, since the clocks go back"}, {berlin, "09/09/2001", "is not a time like 02.01.2006 15:04"},
		{`time="Mon, 02 Jan 2006 15:04:05 MST"`, "Sun, 09 Sep 2001 01:46:40 GMT", "1000000000"},
		{`time="2006-01-02 15:04:05 MST" zone="Europe/Berlin"`, "2001-09-09 03:46:40 CEST", "1000000000"},
		{`time="2006-01-02 15:04:05 MST"`, "2001-09-09 03:46:40 CEST", `has a zone's name that is not known; give the Extract its zone, such as zone="Europe/Berlin"`},
	} {
		p := param(t, "read", double("")+extracted(c[0]))
		assert.Equal(t, c[2], outcome(p, value.Text(c[1])), c)
		if number, ok := value.ParseNumber(c[1]); ok {
			assert.Equal(t, c[2], outcome(p, number), c)
		}
	}
}

func TestTimeDisplays(t *testing.T) {
	for _, c := range []struct {
		options, extract string
		stored           float64
		want             string
	}{
		{"time", "", 123.456, "02m 03s"}, {"time", "", 0, "00s"}, {"time", "", -90061, "-1 day 01h 01m 01s"}, {"time:minute", "", 2.05, "02m 03s"},
		{"time:hour", "", 50.5, "2 days 02h 30m 00s"}, {"time;timeofday", "", 3723, "01:02:03"}, {"time", `time="unix"`, 1e9, "01:46:40 UTC"},
		{"date", "", 1e9, "2001-09-09"}, {"datetime", "", 1e9, "2001-09-09 01:46:40 UTC"}, {"datetime:minute", "", 1e9, "2001-09-09 01:46 UTC"},
		{"datetime", `time="unix" zone="Europe/Berlin"`, 1e9, "2001-09-09 03:46:40 CEST"}, {"datetime", "", 1e12, "1000000000000"},
		{"datetime", "", 37143.75, "2001-09-09 18:00:00"}, {"datetime", `time="unix"`, 37143, "1970-01-01 10:19:03 UTC"},
	} {
		p := param(t, "read", double("")+extracted(c.extract)+`<Measurement><Type options="`+c.options+`">number</Type></Measurement>`)
		assert.Equal(t, c.want, p.Format(value.Float(c.stored)), c)
	}
}

func TestMistakesInHowANumberIsRead(t *testing.T) {
	for tags, want := range map[string]string{
		double("") + extracted(`wrap="32"`): "has wrap, which is for rates", double("") + extracted(`rate="true" wrap="33"`): "33",
		double("<Sequence>offset:1</Sequence>") + extracted(`rate="true" wrap="32"`): "the Sequence changes the counter",
		double("") + extracted(`decimal=";"`):                                        "a comma or a point", extracted(`decimal=","`): "is text", extracted(`time="unix"`): "is text",
		double("") + extracted(`time="yyyy-MM-dd"`): "with the whole date", double("") + extracted(`time="15:04"`): "with the whole date",
		double("") + extracted(`time="unix" zone="Mars"`): "Europe/Berlin", double("") + extracted(`zone="UTC"`): "has zone, which is for times",
		double("") + extracted(`time="unix" decimal=","`): "both time and decimal",
	} {
		p, findings := loadBytes([]byte(`<Protocol><Name>a</Name><Params><Param id="1"><Name>a</Name><Type>read</Type>` + tags +
			`</Param><Param id="2"><Name>b</Name><Type>read</Type></Param></Params></Protocol>`))
		assert.Nil(t, p, tags)
		assert.Contains(t, fmt.Sprint(findings), want)
	}
}
