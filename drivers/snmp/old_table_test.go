package snmp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATableMayListItsColumnsInItsType(t *testing.T) {
	markup := func(ids, options string) string {
		return `<Params><Param id="100"><Name>ports</Name><Type id="` + ids + `">array</Type>` + options +
			`<SNMP><Enabled>true</Enabled><OID type="complete" options="instance;multipleGetNext"/></SNMP></Param></Params>` + portColumns + polled("", 100)
	}
	for _, form := range []string{
		markup("101;102;103", `<ArrayOptions index="0"/>`),
		markup("101;102;103", ""),
		markup("101;102", `<ArrayOptions index="0"><ColumnOption idx="2" pid="103" type="snmp"/></ArrayOptions>`),
		markup("101;102;103", `<ArrayOptions index="0"><ColumnOption idx="1" pid="102" type="snmp" options=";save"/></ArrayOptions>`),
	} {
		setup{markup: form, values: portRows("1", "7")}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			assert.Equal(t, []string{"1 p1 1", "7 p7 2"}, r.rows(), form)
		})
	}
	_, findings := load(markup("101;x", ""))
	assert.Contains(t, fmt.Sprint(findings), "write the ids of the table's columns")
	_, findings = load(markup("101;999", ""))
	assert.Contains(t, fmt.Sprint(findings), "999")
}
