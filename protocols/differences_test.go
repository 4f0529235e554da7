package protocols_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachDifferenceEndsWhenTheFileNoLongerReliesOnIt(t *testing.T) {
	file := readFile(t, filepath.Join("testdata", "findings", "differs", "protocol.xml"))
	_, all := loadBytes([]byte(file))
	for _, edit := range [][2]string{
		{"unsigned number", "numeric text"},
		{"<CL>0</CL>", "<CH>0</CH>"},
		{"0;3000", "3000"},
		{"<Monitored>true</Monitored><Normal>", "<Normal>"},
		{"</Interprete>\n      <Alarm>", `<Exceptions><Exception value="0"/></Exceptions></Interprete><Alarm>`},
		{"<Sequence>div:60</Sequence>", ""},
		{"a%20b", "100% a"},
		{"encodeURIComponent", "String"},
		{"setCell(102", "setRow(100"},
		{";autoAdd", ""},
		{`pid="102"/>`, `pid="102" options=";save"/>`},
		{";naming=/102", ";naming=/101"},
		{";foreignKey=100", ";foreignKey=100;volatile"},
		{"<DefaultValue>spare</DefaultValue>", ""},
		{"HEAD", "GET"},
		{"br;q=0.5", "deflate"},
		{">append<", ">append data<"},
		{"<Display>Off", "<Display>0"},
	} {
		require.Contains(t, file, edit[0])
		_, left := loadBytes([]byte(strings.Replace(file, edit[0], edit[1], 1)))
		assert.Len(t, left, len(all)-1, "%s", edit)
	}
}

func TestIgnoredMarkupGetsAWarningWhereItWouldMatter(t *testing.T) {
	const fileWith = `<Protocol><Name>a</Name>
		<PortSettings><SlowPoll><DefaultValue>3</DefaultValue></SlowPoll>{port}</PortSettings>{root}
		<Params>
			<Param id="1" trending="true" {attributes}><Name>a</Name><Type {type}>read</Type>{read}</Param>
			<Param id="2" setter="true"><Name>a</Name><Type>write</Type><Measurement>{write}</Measurement></Param>
			<Param id="3"><Name>t</Name><Type>array</Type><ArrayOptions {table}><ColumnOption idx="0" pid="4"/></ArrayOptions></Param>
			<Param id="4"><Name>key</Name><Type>read</Type></Param>
		</Params>
		<Timers><Timer id="1"><Time {time}>1000</Time></Timer></Timers></Protocol>`
	const base, choice = `<SlowPollBase><DefaultValue>number</DefaultValue></SlowPollBase>`, `<Discreet dependencyValues="4"><Value>a</Value></Discreet>`
	for _, c := range []struct{ slot, markup, named string }{
		{"time", `dataDisplay="30000"`, "dataDisplay"},
		{"time", `dataDisplay="1000"`, ""},
		{"port", base + `<PingInterval><DefaultValue>60000</DefaultValue></PingInterval>`, "SlowPollBase"},
		{"port", base, ""},
		{"root", `<AlarmLevelLinks><AlarmLevelLink id="1" destination="4"/></AlarmLevelLinks>`, "AlarmLevelLinks"},
		{"root", `<AlarmLevelLinks/>`, ""},
		{"attributes", `verificationTimeout="5000"`, "verificationTimeout"},
		{"type", `alarmRegistration="4"`, "alarmRegistration"},
		{"type", `options="linkAlarmValue=true"`, "linkAlarmValue"},
		{"table", `options=";interruptTrend"`, "interruptTrend"},
		{"read", `<Alarm><Info>5</Info></Alarm>`, "Info"},
		{"read", `<Alarm><Info/><Normal>5</Normal></Alarm>`, ""},
		{"read", `<Alarm options="propertyNames=Site"/>`, "propertyNames"},
		{"read", `<Display><Trending><Type>sum</Type></Trending></Display>`, "trend"},
		{"read", `<Display><Trending><Type>Average</Type></Trending></Display>`, ""},
		{"read", `<Measurement><Threshold>5</Threshold></Measurement>`, "Threshold"},
		{"read", `<Measurement><Type verificationDeviation="0.5">number</Type></Measurement>`, "verificationDeviation"},
		{"read", `<Measurement><Type case="upper">string</Type></Measurement>`, ""},
		{"write", `<Type case="upper">string</Type>`, "case"},
		{"write", `<Type options="number=true">string</Type>`, "number"},
		{"write", `<Type options="custom=disableWrite:4=locked">string</Type>`, "disableWrite"},
		{"write", `<Type options="hscroll" lines="3">string</Type>`, ""},
		{"write", `<Discreets dependencyId="4">` + choice + `</Discreets>`, "dependencyId"},
		{"write", `<Discreets>` + choice + choice + `</Discreets>`, "dependencyValues"},
	} {
		file := strings.Replace(fileWith, "{"+c.slot+"}", c.markup, 1)
		for _, slot := range strings.Fields("port root attributes type read write table time") {
			file = strings.Replace(file, "{"+slot+"}", "", 1)
		}
		_, findings := loadBytes([]byte(file))
		if c.named == "" {
			assert.Empty(t, findings, c.markup)
		} else if assert.Equal(t, []string{"no-effect"}, codes(findings), c.markup) {
			assert.Contains(t, findings[0].Message, c.named)
			assert.Contains(t, findings[0].Source, c.markup)
		}
	}
}
