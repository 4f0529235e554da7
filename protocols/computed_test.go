package protocols_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// twoTables has table 100 (a key, a number, a secret and column 104), table 200 (a key and a number), the number 1,
// and an action on parameter 102.
func twoTables(lastColumn, actionType string) []byte {
	return fmt.Appendf(nil, `<Protocol><Name>Test</Name><Params>
		<Param id="1"><Name>total</Name><Type>read</Type>%[1]s</Param>
		<Param id="100"><Name>a</Name><Type>array</Type><ArrayOptions index="0">
			<ColumnOption idx="0" pid="101"/><ColumnOption idx="1" pid="102"/><ColumnOption idx="2" pid="103"/><ColumnOption idx="3" pid="104" %[2]s/>
		</ArrayOptions></Param>
		<Param id="101"><Name>id</Name><Type>read</Type></Param>
		<Param id="102"><Name>rate</Name><Type>read</Type>%[1]s</Param>
		<Param id="103"><Name>pin</Name><Type>read</Type><Measurement><Type options="password">string</Type></Measurement></Param>
		<Param id="104" trending="true"><Name>label</Name><Type>read</Type></Param>
		<Param id="200"><Name>b</Name><Type>array</Type><ArrayOptions index="0"><ColumnOption idx="0" pid="201"/><ColumnOption idx="1" pid="202"/></ArrayOptions></Param>
		<Param id="201"><Name>group</Name><Type>read</Type></Param>
		<Param id="202"><Name>sum</Name><Type>read</Type>%[1]s</Param></Params>
		<Actions><Action id="1"><On id="102">parameter</On>%[3]s</Action></Actions></Protocol>`, double(""), lastColumn, actionType)
}

func aggregate(options string) string { return `<Type options="` + options + `">aggregate</Type>` }

func TestNoOptionOfAnActionIsIgnored(t *testing.T) {
	for kind, want := range map[string]string{
		`<Type>aggregate</Type>`:                                "has no options",
		aggregate("type:sum"):                                   "needs the options type and return",
		aggregate("type:pct;return:1"):                          `does not run an aggregate of type "pct"`,
		aggregate("type:sum;type:avg;return:1"):                 "given twice",
		aggregate("type:sum;return:1;groupbyTable:200"):         `does not run the option "groupbytable"`,
		aggregate("type:sum;return:1;ignore:1"):                 `has no option "ignore"`,
		aggregate("type:sum;return:1;threaded"):                 "has no effect",
		aggregate("type:sum;return:1;equation:regex,1"):         `the operator "regex"`,
		aggregate("type:sum;return:1;equationvalue:==,1,102,a"): "names a row",
		aggregate("type:sum;return:1;equationvalue:==,1,202,"):  "does not follow relations",
		aggregate("type:sum;return:1;weight:102"):               "is for an average",
		aggregate("type:sum;return:1;ignoreValues:off"):         "write a number",
		aggregate("type:sum;return:1;defaultValue:202,0"):       "is not for a result",
		aggregate("type:sum;return:1,1"):                        "two results go to",
		aggregate("type:sum;return:202"):                        "add groupby",
		aggregate("type:sum;return:9"):                          "does not exist",
		aggregate("type:sum;groupby:0;return:1"):                "not in the table of the groups",
		aggregate("type:sum;groupby:0;return:201"):              "filled by itself",
		aggregate("type:sum;groupby:101;return:202"):            "no read column with idx",
		aggregate("type:sum;groupby:0,3;return:202"):            "each of several groupby columns",
		`<Type options="2C-2D;2E">replace data</Type>`:          "in hex",
		`<Type options="2C;2E;all">replace data</Type>`:         "in hex",
		`<Type scale="1;2;3">set info</Type>`:                   "lowData;highData;low;high",
		`<Type>set info</Type>`:                                 "nothing to set",
		`<Type options="type:sum">clear</Type>`:                 `options on a "clear" action`,
		`<Type>replace</Type>`:                                  "HTTP only",
	} {
		_, findings := loadBytes(twoTables("", kind))
		assert.Contains(t, fmt.Sprint(findings), want, kind)
	}
}

func TestFindingsOfComputedColumns(t *testing.T) {
	for attributes, want := range map[string]string{
		`type="concatenation"`:                           "has no columns to join",
		`type="concatenation" value="0,3"`:               `cannot join column "3"`,
		`type="concatenation" value="101"`:               `cannot join column "101"`,
		`type="concatenation" value="1" options=";save"`: "save the columns that it joins",
		`type="displaykey"`:                              "has no trend and no alarm",
	} {
		_, findings := loadBytes(twoTables(attributes, "<Type>clear</Type>"))
		assert.Contains(t, fmt.Sprint(findings), want, attributes)
	}
}

func TestAValueDerivedFromASecretIsSecret(t *testing.T) {
	p, findings := loadBytes(twoTables(`type="concatenation" value="0,2"`, aggregate("type:sum;groupby:2;return:202")))
	require.NotNil(t, p, "%v", findings)
	assert.True(t, p.ParamByID(104).Secret)
	assert.True(t, p.ParamByID(201).Secret)
	assert.False(t, p.ParamByID(202).Secret)

	p, findings = loadBytes(twoTables("", `<Type id="103">copy reverse</Type>`))
	require.NotNil(t, p, "%v", findings)
	assert.True(t, p.ParamByID(102).Secret)
}

func TestAReplyCannotGoToAComputedColumn(t *testing.T) {
	_, findings := loadBytes(bytes.Replace(twoTables(`type="displaykey"`, "<Type>clear</Type>"), []byte("<Actions>"), []byte(`<HTTP><Session id="1">
		<Connection id="1"><Request verb="GET" url="/"/><Response><Content pid="104"/></Response></Connection></Session></HTTP><Actions>`), 1))
	assert.Contains(t, fmt.Sprint(findings), "which is made from other columns")
}
