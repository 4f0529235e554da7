package snmp_test

import (
	"fmt"
	"strings"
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

func TestAnEmptyOIDIsNone(t *testing.T) {
	const empty = `<SNMP><Enabled>true</Enabled><OID type="complete"></OID></SNMP>`
	markup := strings.Replace(ports("instance"), read(101, "instance"), read(101, "instance", empty), 1)
	setup{markup: markup, values: portRows("1")}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		assert.Equal(t, []string{"1 p1 1"}, r.rows())
	})
	_, findings := load(read(1, "a", empty) + polled("", 1))
	assert.Contains(t, fmt.Sprint(findings), "cannot poll parameter 1")
	_, findings = load(write(1, "a", snmpSet, empty))
	assert.True(t, findings.HasErrors())
}
