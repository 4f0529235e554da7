package snmp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/port"
)

func TestFindings(t *testing.T) {
	one := read(1, "a", oid("1.0")) + polled("", 1)
	with := func(markup, old, replacement string) string { return strings.Replace(markup, old, replacement, 1) }
	writer := write(2, "a", snmpSet, oid("1.0", integer))
	for markup, want := range map[string]string{
		one + writer + with(ports("instance"), polled("", 100), ""):                                            "",
		"<Type>http</Type>" + read(1, "a", `<SNMP options="x"><Enabled>false</Enabled><OID>junk</OID></SNMP>`): "",

		with(one, "X.1.0", "X.one"):                                  `error: "1.3.6.1.4.1.32473.one" is not an OID`,
		with(one, "X.1.0", "X.*"):                                    "error: <OID> has a * but no id attribute",
		with(one, "complete", "composed"):                            "error: this OID starts with <VendorOID> and <DeviceOID>",
		with(one, "<OID", `<OID ipid="1"`):                           "error: Pollux does not send one parameter's requests to another address",
		with(one, "<SNMP", `<SNMP options="GetCommunity:0"`):         "error: Pollux does not take a community or a context from a parameter",
		with(one, "</OID>", "</OID><Factor>0</Factor>"):              `error: <Factor> cannot be "0"`,
		with(one, "</OID>", "</OID><Type>gauge</Type>"):              `error: <Type> cannot be "gauge"`,
		with(one, ">true<", ">false<"):                               "warning: group 1 cannot poll parameter 1 (a)",
		with(one, "<Param>1<", "<Param>one<"):                        `error: <Param> cannot be "one"`,
		with(one, "<Type>read", `<Type dynamicSnmpGet="often">read`): `error: <Type> dynamicSnmpGet cannot be "often"`,
		"<Type>http</Type>" + one:                                    "error: group 1 cannot run get of parameter 1 (a), since connection 0 is of type http",

		"<Type>http</Type>" + writer:                                          "error: <Param> options needs an SNMP connection",
		one + with(writer, snmpSet, ""):                                       "warning: nothing sends parameter 2 (a) to the device",
		one + with(writer, integer, ""):                                       "warning: <SNMP> of a write parameter has no <Type>",
		one + with(writer, snmpSet, snmpSet+` setter="true"`):                 "warning: the read parameter shows what a Get reads after the Set",
		one + with(writer, "<SNMP", `<SNMP rate="true"`):                      "error: parameter 2 (a) cannot be a rate",
		one + write(2, "a", snmpSet):                                          "error: parameter 2 (a) cannot be set over SNMP",
		one + onChange(1, `<On id="1">group</On><Type>set</Type>`):            "error: group 1 (g1) has nothing to set",
		one + onChange(1, `<On id="1">timer</On><Type>set</Type>`):            `error: "set" is no action on a timer`,
		one + onChange(1, `<On id="1">parameter</On><Type nr="1">set</Type>`): "connection 1 is none",
		one + onChange(1, `<On id="1">group</On><Type nr="1">execute</Type>`): `error: Pollux does not run <Type> nr on a "execute" action`,
		ports("multipleGetBulk"):                                              "warning: <OID> has no effect while another snmp column has no OID",
		ports("instance;multipleGetBulk:0"):                                   `error: <OID> options cannot be "0"`,
		ports("instance;subtable"):                                            "error: a subtable has no id attribute",
		with(ports("instance"), "<Param>100<", "<Param>102<"):                 "which is a column",
		with(ports(""), `type="snmp"`, `type="retrieved"`):                    "error: no walk fills the key of parameter 100 (ports)",
		with(ports("instance"), "<Enabled>true", "<Enabled>false"):            "warning: <ColumnOption> type has no effect in a table without an enabled <SNMP>",
		table("", `options="instance"`, "snmp") + read(101, "instance"):       "error: parameter 100 (ports) has no column to read over SNMP",
	} {
		_, findings := load(markup)
		if want == "" {
			assert.Empty(t, findings)
		} else {
			assert.Contains(t, fmt.Sprint(findings), want)
		}
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for settings, want := range map[snmp.Settings]string{
		{Version: "4"}:            `snmp: version cannot be "4"; write 1, 2c or 3`,
		{Version: "v3"}:           "snmp: SNMPv3 needs a user",
		{User: "a", Auth: "SHA1"}: "snmp: auth and auth_password go together: give both or neither",
	} {
		assert.EqualError(t, settings.Check(), want)
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{"192.0.2.7": "192.0.2.7:161", "snmp://ird:1161": "ird:1161", "udp://[::1]": "[::1]:161"} {
		address, err := snmp.New().ParseAddress(text, port.Address{})
		assert.NoError(t, err)
		assert.Equal(t, []string{"udp", want}, []string{address.Network(), address.HostPort()})
	}
	_, err := snmp.New().ParseAddress("http://192.0.2.7", port.Address{})
	assert.ErrorContains(t, err, "host or host:port")
}
