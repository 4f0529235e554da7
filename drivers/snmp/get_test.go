package snmp_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols/value"
)

var (
	twoScalars = read(1, "a", numeric, oid("1.1.0")) + read(2, "b", oid("1.2.0"))
	twoValues  = []pdu.Binding{binding("1.1.0", pdu.Int(215)), binding("1.2.0", pdu.Octets("on"))}
)

func TestAGroupIsReadInOneGetOrOneForEach(t *testing.T) {
	for attributes, want := range map[string][]string{together: {"Get 1.1.0 1.2.0"}, "": {"Get 1.1.0", "Get 1.2.0", "Get 1.1.0"}} {
		scaled := read(3, "c", numeric, oid("1.1.0", "<Factor>10</Factor>"))
		setup{markup: twoScalars + scaled + polled(attributes, 1, 2, 3), values: twoValues}.run(t, func(t *testing.T, r *rig) {
			assert.Equal(t, want, r.poll())
			assert.Equal(t, "215 on 21.5", r.values("a", "b", "c"))
		})
	}
}

func TestEachTypeOfOID(t *testing.T) {
	tag := func(attributes, text string) string {
		return "<SNMP><Enabled>true</Enabled><OID " + attributes + ">" + text + "</OID></SNMP>"
	}
	fixed := func(id int, text string) string {
		return read(id, "part"+text[:1], "<Interprete><DefaultValue>"+text+"</DefaultValue></Interprete>")
	}
	markup := "<VendorOID>1.3.6.1.4.1.32473</VendorOID><DeviceOID>9</DeviceOID>" + fixed(20, "7.8") + fixed(21, example+"5") +
		read(1, "a", tag(`type="auto"`, "")) + read(2, "b", tag(`type="composed"`, "2.0")) + read(3, "c", tag(`type="complete" id="20"`, "X.3.*.0")) +
		read(4, "d", tag(`type="wildcard" id="21"`, ".4.0")) + read(5, "e", tag("", "5.0")) + read(6, "f", tag("", " ."+example+"6.0 ")) +
		polled(together, 1, 2, 3, 4, 5, 6)
	setup{markup: markup}.run(t, func(t *testing.T, r *rig) {
		assert.Equal(t, []string{"Get 9.1 9.2.0 3.7.8.0 5.4.0 9.5.0 6.0"}, r.poll())
	})
	setup{markup: read(20, "part") + read(3, "c", tag(`type="complete" id="20"`, "X.3.*")) + polled("", 3)}.run(t, func(t *testing.T, r *rig) {
		assert.Empty(t, r.poll())
		assert.Contains(t, r.messages(stream.Error)[0], "request: get of parameter 3 (c): the OID 1.3.6.1.4.1.32473.3.* of parameter 3 (c) cannot be made from parameter 20")
	})
}

func TestAnAbsentObjectIsEmptyAndIsLoggedOnce(t *testing.T) {
	for _, version := range []string{"1", "2c"} {
		setup{markup: twoScalars + polled(together, 1, 2), values: twoValues, settings: snmp.Settings{Version: version}}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.agent.Replace(agent.NewView(twoValues[1]))
			r.poll()
			r.poll()
			assert.Equal(t, "null on", r.values("a", "b"))
			assert.Equal(t, []string{"the agent answered noSuchObject for 1.3.6.1.4.1.32473.1.1.0, so parameter 1 (a) is empty"}, r.messages(stream.Log))
			assert.Empty(t, r.messages(stream.Error))
		})
	}
}

func TestAFailedGetKeepsTheOldValuesAndNamesItsCause(t *testing.T) {
	answer := func(status pdu.Status, bindings ...pdu.Binding) func(_, _ pdu.PDU) (pdu.PDU, bool) {
		return func(request, _ pdu.PDU) (pdu.PDU, bool) {
			return request.Reply(status, 2, pdu.ListOf(bindings...)), true
		}
	}
	for message, fault := range map[string]func(_, _ pdu.PDU) (pdu.PDU, bool){
		"timeout: get of group 1 (g1): 127.0.0.1:161 did not reply":                            silent,
		"status: get of group 1 (g1): the agent answered genErr for 1.3.6.1.4.1.32473.1.2.0":   answer(pdu.GenErr),
		"malformed: get of group 1 (g1): the agent's reply has 1.3.6.1.4.1.32473.1.2.0":        answer(pdu.NoError, twoValues[1], twoValues[0]),
		"malformed: get of group 1 (g1): the value of parameter 2 (b) cannot be read: 0 bytes": answer(pdu.NoError, binding("1.1.0", pdu.Int(9)), binding("1.2.0", pdu.Value{Type: pdu.Integer})),
	} {
		timedOut := `<Triggers><Trigger id="1"><On id="2">parameter</On><Time>timeout</Time><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>
			<Actions><Action id="1"><On id="9">parameter</On><Type>increment</Type></Action></Actions>` + read(9, "failures", numeric)
		setup{markup: twoScalars + polled(together, 1, 2) + timedOut, values: twoValues}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.fault = fault
			r.poll()
			assert.Equal(t, "215? on? 1", r.values("a", "b", "failures"))
			assert.Contains(t, strings.Join(r.messages(stream.Error), "\n"), message)
		})
	}
}

func uptimeIs(d time.Duration) pdu.Binding {
	return pdu.Binding{Name: pdu.SysUpTime, Value: pdu.Uint(pdu.TimeTicks, uint64(d/(10*time.Millisecond))&math.MaxUint32)}
}

func TestRates(t *testing.T) {
	const (
		top      = math.MaxUint32 + 1
		lastTick = top * 10 * time.Millisecond
	)
	for name, c := range map[string]struct {
		kind          pdu.Type
		first, second uint64
		up, thenUp    time.Duration // 0 for an agent without sysUpTime
		want          string
	}{
		"a steady counter":               {pdu.Counter64, 100, 700, time.Hour, time.Hour + time.Minute, "10"},
		"a wrap":                         {pdu.Counter32, top - 100, 500, time.Hour, time.Hour + time.Minute, "10"},
		"a wrap of sysUpTime too":        {pdu.Counter32, top - 100, 500, lastTick - time.Second, lastTick + 59*time.Second, "10"},
		"a Counter64 that falls":         {pdu.Counter64, top - 100, 500, time.Hour, time.Hour + time.Minute, "null"},
		"a restart":                      {pdu.Counter32, top - 100, 500, time.Hour, time.Second, "null"},
		"a restart soon after a restart": {pdu.Counter32, 100, 700, 5 * time.Second, 40 * time.Second, "null"},
		"no sysUpTime":                   {pdu.Counter32, 100, 700, 0, 0, "10"},
		"no sysUpTime to tell a wrap by": {pdu.Counter32, top - 100, 500, 0, 0, "null"},
	} {
		markup := read(1, "total", numeric, oid("1.0")) + read(2, "perSecond", rate("1.0")) + polled(together, 1, 2, 100) +
			table("", `options="instance"`, "snmp", "snmp") + read(101, "instance") + read(102, "cell", rate("2.1.2"))
		setup{markup: markup}.run(t, func(t *testing.T, r *rig) {
			poll := func(count uint64, up time.Duration) []string {
				r.agent.Put(binding("1.0", pdu.Uint(c.kind, count)), binding("2.1.2.1", pdu.Uint(c.kind, count)))
				if up > 0 {
					r.agent.Put(uptimeIs(up))
				}
				return r.poll()
			}
			assert.Equal(t, "Get 1.0 1.3.6.1.2.1.1.3.0", poll(c.first, c.up)[0])
			time.Sleep(time.Minute)
			poll(c.second, c.thenUp)
			assert.Equal(t, c.want, r.values("perSecond"), name)
			assert.Equal(t, []string{"1 " + c.want}, r.rows(), name)

			r.fault = silent
			r.poll()
			r.fault = nil
			poll(c.second+1, c.thenUp+5*time.Second)
			assert.Equal(t, "null", r.values("perSecond"), "after a failed poll")
		})
	}
}

func TestADynamicGetReadsWhatAnOIDNames(t *testing.T) {
	for _, c := range []struct{ words, oid, first string }{
		{"true", "1.2.0", "Get 1.2.0"},
		{"true", "1.2", "Get 1.2.0"},
		{"true", "2.1.5.7", "Get 2.1.5.7"},
		{"row;execute", "2.1.5.7", "Get 2.1.2.7 2.1.5.7"},
		{"table", "2.1.5.7", "GetNext 2.1.2 2.1.5"},
		{"cell", "2.1.5.8", "GetNext 2.1.2 2.1.5"}, // a new row
		{"cell", "2.1.*.7", "GetNext 2.1.2 2.1.5"},
		{"cell", "2", "GetNext 2.1.2 2.1.5"},
		{"cell", "9.9", ""},
	} {
		asker := `<Params><Param id="9"><Name>changed</Name><Type dynamicSnmpGet="` + c.words + `">read</Type></Param></Params>` + write(10, "changed", `setter="true"`)
		setup{markup: twoScalars + ports("instance") + asker, values: append(portRows("7"), twoValues...)}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.agent.Put(binding("2.1.5.7", pdu.Uint(pdu.Gauge32, 9)))
			r.set("changed", value.Text(example+c.oid))
			assert.Equal(t, c.first, append(r.sent(), "")[0], c)
			assert.Equal(t, strings.Contains(c.first, "2.1.5"), r.rows()[0] == "7 p7 9", c)
		})
	}
}

func TestV3BacksOffFromRefusedCredentials(t *testing.T) {
	user := client.User{Name: "ops", Auth: "SHA-256", AuthPassword: "auth-secret", Priv: "AES", PrivPassword: "priv-secret"}
	s := setup{markup: twoScalars + polled(together, 1, 2), values: twoValues, agent: agent.Options{Users: []client.User{user}}}
	s.settings = snmp.Settings{Version: "3", User: "ops", Auth: "SHA-256", AuthPassword: "auth-secret", Priv: "AES", PrivPassword: "priv-secret"}
	s.run(t, func(t *testing.T, r *rig) {
		r.poll()
		assert.Equal(t, "215 on", r.values("a", "b"))
	})
	s.settings.AuthPassword = "other-secret"
	s.run(t, func(t *testing.T, r *rig) {
		for range 4 {
			r.poll()
		}
		errors := r.messages(stream.Error)
		assert.Contains(t, errors[0], "auth: get of group 1 (g1): 127.0.0.1:161 refused user ops: wrong digest")
		assert.Contains(t, errors[len(errors)-1], "was not sent")
	})
	s.settings.Version, s.agent.Communities = "", []string{}
	s.run(t, func(t *testing.T, r *rig) {
		r.poll()
		assert.Contains(t, r.messages(stream.Error)[0], "add version: 3")
	})
}

func TestCommunitiesComeFromTheElementAndThenFromTheProtocol(t *testing.T) {
	defaults := `<PortSettings><IPport><DefaultValue>1161</DefaultValue></IPport><GetCommunity><DefaultValue>vendor</DefaultValue></GetCommunity></PortSettings>`
	for _, c := range []struct{ markup, own, want string }{{"", "", "public"}, {defaults, "", "vendor"}, {defaults, "site", "site"}} {
		s := setup{markup: c.markup + twoScalars + polled("", 1), values: twoValues, settings: snmp.Settings{Community: c.own}}
		s.agent.Communities = []string{c.want}
		s.run(t, func(t *testing.T, r *rig) {
			r.poll()
			assert.Equal(t, "215", r.values("a"))
			assert.Equal(t, c.markup != "", strings.HasSuffix(r.dialled[0], ":1161"))
		})
	}
}

func TestSNMPMayBeASecondConnectionAndMayMove(t *testing.T) {
	markup := `<Type advanced="snmpv2:Agent">http</Type>` + twoScalars + strings.Replace(polled("", 1), `<Group id="1"`, `<Group id="1" connection="1"`, 1) +
		write(3, "a", `options="snmpSet"`, numeric, oid("1.1.0", "<Type>integer</Type>")) +
		`<Params><Param id="4"><Name>address</Name><Type options="dynamic ip 1">write</Type></Param></Params>`
	addresses := func(s *engine.Settings) { s.Addresses = []string{"http://127.0.0.1", "snmp://127.0.0.2"} }
	setup{markup: markup, values: twoValues, element: addresses}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		r.set("address", value.Text("127.0.0.3"))
		r.set("a", value.Int(5))
		assert.Equal(t, "5", r.values("a"))
		assert.Equal(t, []string{"127.0.0.2:161", "127.0.0.3:161"}, r.dialled)
	})
}

func TestAConnectionsOwnSettingsReplaceTheElements(t *testing.T) {
	markup := `<Type advanced="snmpv2">snmpv2</Type>` + twoScalars + strings.Replace(polled("", 1), "<Group ", `<Group connection="1" `, 1)
	second := func(s *engine.Settings) {
		s.Addresses, s.Drivers = append(s.Addresses, "127.0.0.2"), append(s.Drivers, snmp.Settings{Connection: 1})
	}
	setup{markup: markup, values: twoValues, settings: snmp.Settings{Community: "first"}, agent: agent.Options{Communities: []string{"public"}}, element: second}.
		run(t, func(t *testing.T, r *rig) {
			r.poll()
			assert.Equal(t, "215", r.values("a"))
		})
}
