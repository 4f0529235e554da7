package snmp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/lib/enginetest"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// trapRig is an element at 127.0.0.1 with a receiver that has no socket.
type trapRig struct {
	*engine.Element
	t        *testing.T
	engine   *engine.Engine
	receiver *trap.Receiver
	alarms   *alarms.Manager
	resolved atomic.Pointer[string] // the address of every name
	answers  atomic.Int32

	from, community string // of the next trap
	id              int32
}

// trapParam returns a parameter that takes the traps under the example enterprise whose OIDs end as given.
func trapParam(id int, end, attributes string, mappings ...string) string {
	inner := fmt.Sprintf(`<TrapOID %s>1.3.6.1.4.1.32473.0.%s</TrapOID>`, attributes, end)
	if len(mappings) > 0 {
		inner += "<TrapMappings><TrapMapping " + strings.Join(mappings, "/><TrapMapping ") + "/></TrapMappings>"
	}
	return fmt.Sprintf(`<Param id="%d"><Name>trap%[1]d</Name><Type>dummy</Type><SNMP><Enabled>true</Enabled>%s</SNMP></Param>`, id, inner)
}

func trapTarget(id int, inner string) string {
	return fmt.Sprintf(`<Param id="%d"><Name>p%[1]d</Name><Type>read</Type>%s</Param>`, id, inner)
}

// withTraps runs a test in virtual time. logic follows the protocol's parameters.
func withTraps(t *testing.T, params, logic string, adjust func(*engine.Settings), test func(*testing.T, *trapRig)) {
	kind := "<Type>snmpv2</Type>"
	if strings.HasPrefix(logic, "<Type") {
		kind = ""
	}
	p, findings := engine.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(
		`<Protocol><Name>Traps</Name><VendorOID>1.3.6.1.4.1.32473</VendorOID><DeviceOID>0</DeviceOID>` + kind + `<Params>` +
			params + `</Params>` + logic + `</Protocol>`)}}, "p.xml")
	require.NotNil(t, p, "%v", findings)
	assert.NotContains(t, fmt.Sprint(findings), "nothing uses")
	synctest.Test(t, func(t *testing.T) {
		r := &trapRig{t: t, receiver: trap.NewReceiver(trap.Options{}), from: "127.0.0.1", community: "public"}
		settings := engine.Settings{Name: "e", Protocol: p, Addresses: []string{"127.0.0.1"}}
		r.alarms, settings.Watch = alarms.InMemory("e", p)
		if adjust != nil {
			adjust(&settings)
		}
		ports := port.NewRegistry(port.Options{
			Resolve: r.resolve,
			Dial:    func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("there is no agent") },
		})
		defer ports.Close()
		scripts := qactions.NewPool(qactions.Settings{InProcess: true})
		defer scripts.Close()
		r.engine = engine.New(engine.Options{Ports: ports, Scripts: scripts, Observer: r.alarms, Listeners: []driver.Listener{r.receiver}})
		defer r.engine.Close()
		var err error
		r.Element, err = r.engine.NewElement(settings)
		require.NoError(t, err)
		r.Start()
		synctest.Wait()
		test(t, r)
	})
}

func (r *trapRig) resolve(context.Context, string) ([]netip.Addr, error) {
	if ip := r.resolved.Load(); ip != nil {
		return []netip.Addr{netip.MustParseAddr(*ip)}, nil
	}
	return nil, errors.New("no such host")
}

func (r *trapRig) WriteToUDPAddrPort(datagram []byte, _ netip.AddrPort) (int, error) {
	r.answers.Add(1)
	return len(datagram), nil
}

// notification has a binding 9.N.0 for each text, number or pdu.Value. A pdu.Binding goes as it is.
func (r *trapRig) notification(kind pdu.Kind, number int, values ...any) pdu.PDU {
	bindings := []pdu.Binding{
		{Name: pdu.SysUpTime, Value: pdu.Uint(pdu.TimeTicks, 1)}, {Name: pdu.SnmpTrapOID, Value: snmptest.Example("0.%d", number).Value()},
	}
	for i, v := range values {
		b := pdu.Binding{Name: snmptest.Example("9.%d.0", i+1)}
		switch v := v.(type) {
		case string:
			b.Value = pdu.Octets(v)
		case int:
			b.Value = pdu.Int(int64(v))
		case pdu.Value:
			b.Value = v
		case pdu.Binding:
			b = v
		}
		bindings = append(bindings, b)
	}
	return pdu.PDU{Kind: kind, ID: r.id, Bindings: pdu.ListOf(bindings...)}
}

func (r *trapRig) receive(datagram []byte) {
	r.receiver.Handle(trap.Datagram{Data: string(datagram), From: netip.AddrPortFrom(netip.MustParseAddr(r.from), 1), Via: r})
}

func (r *trapRig) notify(kind pdu.Kind, number int, values ...any) {
	r.receive(pdu.AppendMessage(nil, pdu.V2c, r.community, r.notification(kind, number, values...)))
}

func (r *trapRig) send(number int, values ...any) {
	r.notify(pdu.Trap, number, values...)
	synctest.Wait()
}

// takes reports whether a trap from an address sets parameter 10.
func (r *trapRig) takes(from string) bool {
	r.id++
	r.from = from
	r.send(1, int(r.id))
	return r.show(10) == fmt.Sprint(r.id)
}

func (r *trapRig) show(ids ...int) string {
	var shown []string
	for _, id := range ids {
		shown = append(shown, enginetest.Show(r.Reading(r.Protocol().ParamByID(id))))
	}
	return strings.Join(shown, " ")
}

func (r *trapRig) set(text string) {
	_, err := r.Set(r.t.Context(), engine.Set{Param: r.Protocol().ParamByID(2), Value: value.Text(text)})
	require.NoError(r.t, err)
	synctest.Wait()
}

func (r *trapRig) active() string {
	var list []string
	for a := range r.alarms.Active(alarms.Filter{}, "") {
		list = append(list, fmt.Sprint(a.Severity, " ", a.Value))
	}
	return strings.Join(list, ", ")
}

func (r *trapRig) events(kind stream.Type) (events []stream.Event) {
	for _, e := range r.Stream().Events(0, 0) {
		if e.Type == kind {
			events = append(events, e)
		}
	}
	return events
}

const trapNumber = `<Interprete><Type>double</Type></Interprete>`

func TestSetBindingsStoresValuesThatLeadToTheirTrap(t *testing.T) {
	params := trapParam(1, "1", `setBindings="1,10; 2,11; 2,12,HEX; 2,13,OID; 1.3.6.1.4.1.32473.9.3,14; 2,15; 9,16"`) +
		trapTarget(10, `<Interprete><Type>double</Type><Sequence noset="true">div:10</Sequence></Interprete>`) + trapTarget(11, "") +
		trapTarget(12, "") + trapTarget(13, "") + trapTarget(14, trapNumber) +
		trapTarget(15, `<SNMP><Enabled>false</Enabled><Type>octetstringhex</Type></SNMP>`) + trapTarget(16, "")
	withTraps(t, params, "", nil, func(t *testing.T, r *trapRig) {
		r.send(1, 215, "RDV", pdu.Uint(pdu.Counter64, 1<<64-1))
		assert.Equal(t, "21.5 RDV 524456 1.3.6.1.4.1.32473.9.2.0 18446744073709551615 52.44.56 null", r.show(10, 11, 12, 13, 14, 15, 16))
		traps := r.events(stream.Response)
		require.Len(t, traps, 1)
		assert.Equal(t, []string{"trap1", "Trap 1.3.6.1.4.1.32473.0.1", "215"}, []string{traps[0].Name, traps[0].StatusLine, traps[0].Bindings[2].Value})
		assert.Contains(t, fmt.Sprint(traps[0].Headers), "127.0.0.1")
		assert.Equal(t, traps[0].Seq, r.Reading(r.Protocol().ParamByID(10)).Seq)
		assert.Contains(t, r.events(stream.Log)[0].Message, "no binding 9")

		r.send(1, pdu.Value{Type: pdu.Integer, Data: strings.Repeat("x", 20)}, "next")
		assert.Equal(t, "21.5? next?", r.show(10, 11))
		assert.Equal(t, "malformed", r.events(stream.Error)[0].Cause)
	})
}

func TestSetBindingsFindsACellByItsKey(t *testing.T) {
	params := trapParam(1, "1", `setBindings="1,102,2,3"`) + trapTarget(101, "") + trapTarget(102, "") + trapTarget(10, "") +
		`<Param id="100"><Name>ports</Name><Type>array</Type><ArrayOptions index="0"><ColumnOption idx="0" pid="101" type="retrieved"/>
		<ColumnOption idx="1" pid="102" type="retrieved"/></ArrayOptions></Param><Param id="2"><Name>fill</Name><Type>write</Type></Param>`
	logic := `<QActions><QAction id="1" encoding="javascript" triggers="2">protocol.addRow(100, ["1.9", "up"]); protocol.addRow(100, ["2.1", "up"]);</QAction>
		<QAction id="2" encoding="javascript" triggers="102" row="true">protocol.setParameter(10, protocol.rowKey());</QAction></QActions>`
	withTraps(t, params, logic, nil, func(t *testing.T, r *trapRig) {
		r.set("1")
		r.send(1, "down", 1, 9)
		r.send(1, "down", 7, 7)
		var states []string
		r.ScanRows(r.Protocol().ParamByID(100), 0, func(row engine.Row) bool {
			states = append(states, row.Key()+" "+enginetest.Show(row.Reading(1)))
			return true
		})
		assert.Equal(t, []string{"1.9 down", "2.1 up"}, states)
		assert.Equal(t, "1.9", r.show(10), "the cell's logic has run")
		assert.Contains(t, r.events(stream.Log)[0].Message, `no row "7.7"`)
	})
}

// trapCounter counts in parameter 11 how often parameter 1 has its event, and runs more script after that.
func trapCounter(more string) string {
	return `<QActions><QAction id="1" encoding="javascript" triggers="1">protocol.setParameter(11, (protocol.getParameter(11) || 0) + 1);` +
		more + `</QAction></QActions>`
}

func TestAScriptGetsEveryTrapAsJSON(t *testing.T) {
	withTraps(t, trapParam(1, "*", `setBindings="allBindingInfo"`)+trapTarget(11, trapNumber), trapCounter(""), nil, func(t *testing.T, r *trapRig) {
		for range 3 {
			r.send(4, -7, `a "b" <c>`, "\x00\x1b")
		}
		assert.Equal(t, "3", r.show(11))
		assert.JSONEq(t, `{"oid": "1.3.6.1.4.1.32473.0.4", "source": "127.0.0.1", "time": "2000-01-01T00:00:00Z", "bindings": [
			{"oid": "1.3.6.1.4.1.32473.9.1.0", "type": "Integer", "value": -7},
			{"oid": "1.3.6.1.4.1.32473.9.2.0", "type": "OctetString", "value": "a \"b\" <c>"},
			{"oid": "1.3.6.1.4.1.32473.9.3.0", "type": "OctetString", "value": "00.1B"}]}`, r.show(1))
	})
}

func TestEveryParameterThatMatchesTakesATrap(t *testing.T) {
	receiver := func(id int, tag string) string {
		return trapTarget(id, `<SNMP><Enabled>true</Enabled>`+strings.Replace(tag, "<TrapOID", fmt.Sprintf(`<TrapOID setBindings="1,%d"`, id), 1)+`</SNMP>`)
	}
	params := receiver(1, `<TrapOID type="complete">.1.3.6.1.4.1.32473.0.1</TrapOID>`) + receiver(2, `<TrapOID type="auto"/>`) +
		receiver(3, `<TrapOID type="composed">1?</TrapOID>`) + receiver(4, `<TrapOID type="wildcard">*.0.1</TrapOID>`) + receiver(5, `<TrapOID/>`) +
		strings.Replace(receiver(6, `<TrapOID>*</TrapOID>`), "true", "false", 1)
	withTraps(t, params, "", nil, func(t *testing.T, r *trapRig) {
		r.send(1, "a")
		r.send(2, "b")
		r.send(12, "c")
		assert.Equal(t, "a b c a c null", r.show(1, 2, 3, 4, 5, 6))
	})
}

func TestCheckBindingsMustAllHold(t *testing.T) {
	params := trapParam(1, "1", `checkBindings="1=*FAN*|2=id:2" setBindings="3,10" mapAlarm="TRUE|Severity:1:Major,*|Value:[3]"`) +
		`<Param id="2"><Name>slot</Name><Type>write</Type></Param>` + trapTarget(10, "")
	withTraps(t, params, "", nil, func(t *testing.T, r *trapRig) {
		r.set("a.?")
		r.send(1, "left fan (2)", "a.1", "taken")
		r.send(1, "psu", "a.1", "other part")
		r.send(1, "fan", "ax1", "other slot")
		r.send(1, "fan")
		assert.Equal(t, []string{"taken", "major taken"}, []string{r.show(10), r.active()})
	})
}

func TestTrapsComeFromTheElementsNameOrDynamicAddress(t *testing.T) {
	params := trapParam(1, "1", `setBindings="1,10"`) + trapTarget(10, "") + `<Param id="2"><Name>ip</Name><Type options="dynamic ip">write</Type></Param>`
	withTraps(t, params, "", func(s *engine.Settings) { s.Addresses = []string{"ird.test"} }, func(t *testing.T, r *trapRig) {
		assert.False(t, r.takes("127.0.0.2"))
		r.resolved.Store(new("127.0.0.2"))
		time.Sleep(6 * time.Second)
		assert.True(t, r.takes("127.0.0.2"), "a failed lookup is soon repeated")
		r.resolved.Store(nil)
		time.Sleep(2 * time.Minute)
		assert.True(t, r.takes("127.0.0.2"), "an outage of the name server changes nothing")
		r.resolved.Store(new("127.0.0.3"))
		time.Sleep(2 * time.Minute)
		assert.Equal(t, []bool{false, true}, []bool{r.takes("127.0.0.2"), r.takes("127.0.0.3")})

		r.set("127.0.0.4:1161")
		time.Sleep(2 * time.Minute)
		assert.Equal(t, []bool{false, true}, []bool{r.takes("127.0.0.3"), r.takes("::ffff:127.0.0.4")})
		r.Stop()
		r.send(1, 0)
		assert.Equal(t, trap.UnknownSource, r.receiver.Stats().Recent[0].Reason)
	})
}

func TestIpidTakesThePlaceOfTheElementsAddress(t *testing.T) {
	params := trapParam(1, "1", `ipid="2" setBindings="1,10"`) + trapParam(3, "1", `setBindings="1,11"`) + trapTarget(10, "") + trapTarget(11, "") +
		`<Param id="2"><Name>senders</Name><Type>write</Type></Param>`
	adjust := func(s *engine.Settings) {
		s.Parameters = map[string]value.Value{"senders": value.Text("127.0.0.2, 127.0.1.1?")}
	}
	withTraps(t, params, "", adjust, func(t *testing.T, r *trapRig) {
		assert.Equal(t, []bool{false, true, true, false}, []bool{r.takes("127.0.0.1"), r.takes("127.0.0.2"), r.takes("127.0.1.15"), r.takes("127.0.1.1")})
		assert.Equal(t, "1", r.show(11), "the other parameter takes only the element's own")
		r.set("127.0.2.*")
		assert.Equal(t, []bool{false, true}, []bool{r.takes("127.0.0.2"), r.takes("127.0.2.200")})
		assert.EqualValues(t, 2, r.receiver.Stats().Unmatched)
	})
	withTraps(t, trapParam(1, "1", `ipid="*" setBindings="1,10"`)+trapTarget(10, ""), "", nil, func(t *testing.T, r *trapRig) {
		assert.True(t, r.takes("::1"))
		r.community = "guess"
		assert.False(t, r.takes("::1"))
	})
}

func TestTrapsNeedTheElementsCredentials(t *testing.T) {
	user := usm.User{Name: "ops", Auth: "SHA", AuthPassword: "auth-secret"}
	v3 := snmp.Settings{Version: "3", User: user.Name, Auth: user.Auth, AuthPassword: user.AuthPassword}
	mixed := v3
	mixed.TrapCommunity = "traps"
	for want, settings := range map[string]snmp.Settings{
		"public": {}, "reader": {Community: "reader"}, "traps": {Community: "reader", TrapCommunity: "traps"}, "v3": v3, "traps v3": mixed,
	} {
		adjust := func(s *engine.Settings) { s.Drivers = []driver.Settings{settings} }
		withTraps(t, trapParam(1, "1", `setBindings="1,10"`)+trapTarget(10, ""), "", adjust, func(t *testing.T, r *trapRig) {
			var taken []string
			for _, r.community = range []string{"", "public", "reader", "traps"} {
				if r.takes("127.0.0.1") {
					taken = append(taken, r.community)
				}
			}
			keys, err := user.Localize("an engine")
			require.NoError(t, err)
			sealed, err := keys.Seal(usm.Header{ID: 1, Flags: user.Level()}, pdu.Scoped{PDU: r.notification(pdu.Trap, 1, "v3")})
			require.NoError(t, err)
			r.receive(sealed)
			synctest.Wait()
			if r.show(10) == "v3" {
				taken = append(taken, "v3")
			}
			assert.Equal(t, want, strings.Join(taken, " "))
		})
	}
}

func TestSecretsInATrapAreNotShown(t *testing.T) {
	params := trapParam(1, "*", `setBindings="allBindingInfo" mapAlarm="TRUE|Severity:1:Major,*"`) + trapParam(2, "1", `setBindings="1,10"`) +
		`<Param id="10"><Name>code</Name><Type>read</Type><Measurement><Type options="password">string</Type></Measurement></Param>`
	adjust := func(s *engine.Settings) { s.Drivers = []driver.Settings{snmp.Settings{Community: "k9z"}} }
	withTraps(t, params, "", adjust, func(t *testing.T, r *trapRig) {
		r.community = "k9z"
		r.send(1, "q7w", pdu.Binding{Name: pdu.MustParseOID("1.3.6.1.6.3.18.1.4.0"), Value: pdu.Octets("k9z")}, "plain")
		events, err := json.Marshal(r.Stream().Events(0, 0))
		require.NoError(t, err)
		assert.Contains(t, r.active(), "plain")
		assert.NotRegexp(t, "k9z|q7w|6b397a|713777|6B397A", string(events)+r.active()+r.show(1, 10))
	})
}

func TestAnInformIsAnsweredAfterItsLogicAndActsOnce(t *testing.T) {
	const sleep = `<Triggers><Trigger id="1"><Type>action</Type><Content><Id>1</Id></Content></Trigger></Triggers>
		<Actions><Action id="1"><On>protocol</On><Type value="1000">sleep</Type></Action></Actions>`
	params := trapParam(2, "1", `setBindings="1,10"`) + trapParam(1, "1", `setBindings="allBindingInfo"`) + trapTarget(10, "") + trapTarget(11, trapNumber)
	withTraps(t, params, trapCounter("protocol.checkTrigger(1);")+sleep, nil, func(t *testing.T, r *trapRig) {
		r.notify(pdu.Inform, 1, "a")
		time.Sleep(900 * time.Millisecond)
		assert.Zero(t, r.answers.Load())
		time.Sleep(time.Second)
		r.notify(pdu.Inform, 1, "a")
		synctest.Wait()
		assert.Equal(t, []any{int32(2), "a 1"}, []any{r.answers.Load(), r.show(10, 11)})

		r.notify(pdu.Inform, 1, "b")
		r.notify(pdu.Inform, 1, "c")
		synctest.Wait()
		r.Stop()
		assert.LessOrEqual(t, r.answers.Load(), int32(3), "the one that was still waiting is not answered")
	})
}

func TestAFloodOfTrapsIsCountedAndMakesItsValuesStale(t *testing.T) {
	params := trapParam(1, "1", `setBindings="1,10"`) + trapParam(2, "2", `setBindings="1,11"`) + trapTarget(10, "") + trapTarget(11, "")
	withTraps(t, params, "", nil, func(t *testing.T, r *trapRig) {
		r.send(2, "calm")
		const sent = 10_000
		for range sent {
			time.Sleep(50 * time.Microsecond)
			r.send(1, "storm")
		}
		r.send(1, "storm")
		assert.Equal(t, "storm? calm", r.show(10, 11))
		r.send(2, "other")
		assert.Equal(t, "other", r.show(11), "another kind of trap still gets through")
		assert.InDelta(t, sent-trap.MaxBurst-trap.MaxRate/2, r.engine.Counters().Dropped, 5)
		assert.Equal(t, r.engine.Counters().Dropped, r.receiver.Stats().Dropped)
		assert.EqualValues(t, 1, r.engine.Counters().Failures, "one report for the whole flood")
		time.Sleep(2 * time.Second)
		r.send(1, "over")
		assert.Equal(t, "over", r.show(10))
	})
}

func TestTrapsMayArriveWhileTheElementRestarts(t *testing.T) {
	withTraps(t, trapParam(1, "1", `ipid="*" setBindings="1,10"`)+trapTarget(10, ""), "", nil, func(t *testing.T, r *trapRig) {
		var sending sync.WaitGroup
		sending.Go(func() {
			for i := range 2000 {
				r.notify(pdu.Inform, 1, i)
			}
		})
		for range 50 {
			r.Stop()
			r.Start()
		}
		sending.Wait()
		assert.True(t, r.takes("127.0.0.1"))
	})
}

func TestMappedAlarms(t *testing.T) {
	const levels = `Severity:1:Critical High,1,lost*;Minor,2;Normal,0;Information,*`
	mapped := func(id int, rest string) string {
		return trapParam(id, fmt.Sprint(id), `mapAlarm="TRUE|`+levels+`|Value:[2]: [3] [x]`+rest+`"`)
	}
	type step struct {
		trap   int
		values []any
		active string
	}
	for name, c := range map[string]struct {
		params string
		steps  []step
	}{
		"links hold across parameters, but not across groups": {mapped(1, "|Link:2") + mapped(2, "|Link:2") + mapped(3, "|Link:-1,2"), []step{
			{1, []any{"LOST sync", "A"}, "critical A:  [x]"},
			{2, []any{2, "A", "weak"}, "minor A: weak [x]"},
			{1, []any{9, "A"}, "minor A: weak [x]"},
			{3, []any{0, "A"}, "minor A: weak [x]"},
			{1, []any{0, "B"}, "minor A: weak [x]"},
			{1, []any{0, "A"}, ""},
		}},
		"a trap is found by some bindings and remembered by others": {mapped(1, "|Link:3;2"), []step{
			{1, []any{1, "id1", "none"}, "critical id1: none [x]"},
			{1, []any{2, "id2", "id1"}, "minor id2: id1 [x]"},
			{1, []any{0, "id3", "id1"}, "minor id2: id1 [x]"},
			{1, []any{0, "id3", "id2"}, ""},
		}},
		"without a link, each text is an alarm": {mapped(1, ""), []step{
			{1, []any{1, "A"}, "critical A:  [x]"},
			{1, []any{1, "A"}, "critical A:  [x]"},
			{1, []any{2, "B"}, "critical A:  [x], minor B:  [x]"},
		}},
		"the text lists the bindings by default": {trapParam(1, "1", `mapAlarm="true|Link:-5|Severity:1:Warning,*"`), []step{
			{1, nil, "warning trap 1.3.6.1.4.1.32473.0.1"},
			{1, []any{3}, "warning trap 1.3.6.1.4.1.32473.0.1; 1.3.6.1.4.1.32473.9.1.0 = 3"},
		}},
		"FALSE raises none": {trapParam(1, "1", `mapAlarm="FALSE|Severity:1:Warning,*"`, `severity="Major"`), []step{{1, []any{1}, ""}}},
		"mappings come first, and mapAlarm supplies the rest": {trapParam(1, "1", `mapAlarm="TRUE|Severity:1:Warning,*|Value:other [1]|Link:-1"`,
			`bindingMatch="1:5" severity="Normal"`, `bindingMatch="1:6|1?7" severity="Major"`, `bindingMatch="1:8" severity="NoTrap"`,
			`bindingMatch="2:sync" severity="Minor" value="sync [1]"`, `bindingMatch="2:news" severity="information"`), []step{
			{1, []any{107, "sync"}, "major sync 107"},
			{1, []any{8, "sync"}, "major sync 107"},
			{1, []any{6, "news"}, "major sync 107"},
			{1, []any{1, "sync"}, "minor sync 1"},
			{1, []any{6}, "major other 6"},
			{1, []any{1}, "warning other 1"},
			{1, []any{5, "sync"}, ""},
		}},
		"the parameter's limits give a severity": {strings.Replace(
			trapParam(1, "1", `mapAlarm="TRUE|Link:-1|Value:fan"`, `bindingMatch="1:bad" severity="id:3"`, `bindingMatch="*" severity="id:0"`),
			"</Param>", `<Alarm><Monitored>true</Monitored><MaH>3</MaH></Alarm></Param>`, 1), []step{
			{1, []any{"bad"}, "major fan"},
			{1, []any{"good"}, ""},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			withTraps(t, c.params, "", nil, func(t *testing.T, r *trapRig) {
				for i, s := range c.steps {
					r.send(s.trap, s.values...)
					assert.Equal(t, s.active, r.active(), "step %d", i)
				}
			})
		})
	}
}

func TestMistakesInTrapMarkupAreNamed(t *testing.T) {
	const table = `<Param id="100"><Name>t</Name><Type>array</Type><ArrayOptions index="0"><ColumnOption idx="0" pid="101" type="retrieved"/>
		<ColumnOption idx="1" pid="102" type="retrieved"/></ArrayOptions></Param>`
	for param, want := range map[string]string{
		trapParam(1, "x", ``):                                                "write an OID in numbers",
		trapParam(1, "1", `type="auto"`):                                     "<VendorOID>",
		trapParam(1, "1", `ipid="127.0.0.1"`):                                "write a parameter's id, or *",
		trapParam(1, "1", `ipid="77"`):                                       "77",
		trapParam(1, "1", `ipid="102"`):                                      "which is a column",
		trapParam(1, "1", `checkBindings="0=a"`):                             "a position from 1",
		trapParam(1, "1", `checkBindings="1=id:x"`):                          "binding=id:parameter",
		trapParam(1, "1", `setBindings="1"`):                                 "write binding,parameter",
		trapParam(1, "1", `setBindings="1,102"`):                             "its row's key",
		trapParam(1, "1", `setBindings="1,101,2"`):                           "other than the key",
		trapParam(1, "1", `setBindings="1,1,2,1"`):                           "which is not a column",
		trapParam(1, "1", `mapAlarm="Severity:1:Major,*"`):                   "TRUE or FALSE",
		trapParam(1, "1", `mapAlarm="TRUE|Severity:1:Bad,*"`):                "a severity is Normal",
		trapParam(1, "1", `mapAlarm="TRUE|Colour:red"`):                      "its parts are",
		trapParam(1, "1", `mapAlarm="TRUE|Link:1;2;3"`):                      "identify the alarm",
		trapParam(1, "1", `mapAlarm="TRUE|Link:1"`):                          "without a severity",
		trapParam(1, "1", ``, `bindingMatch="5" severity="Major"`):           "such as 2:5|6",
		trapParam(1, "1", ``, `severity="Loud"`):                             "NoAlarm",
		strings.Replace(trapParam(1, "1", ``), "dummy", "write", 1):          "let a read or dummy parameter",
		trapTarget(1, `<SNMP><Enabled>true</Enabled><TrapMappings/></SNMP>`): "without a <TrapOID>",
	} {
		_, findings := engine.LoadFS(fstest.MapFS{"p.xml": {Data: []byte(`<Protocol><Name>Traps</Name><Type>snmp</Type><Params>` +
			param + table + trapTarget(101, "") + trapTarget(102, "") + `</Params></Protocol>`)}}, "p.xml")
		assert.Contains(t, fmt.Sprint(findings), want, param)
	}
}

func TestEachConnectionTakesTrapsWithItsOwnCredentials(t *testing.T) {
	adjust := func(s *engine.Settings) {
		s.Addresses = []string{"127.0.0.1", "127.0.0.2", "127.0.0.3"}
		s.Drivers = []driver.Settings{snmp.Settings{Connection: 1, Community: "second"}, snmp.Settings{Community: "first"}}
	}
	params := trapParam(1, "1", `setBindings="1,10"`) + trapTarget(10, "")
	withTraps(t, params, `<Type advanced="snmpv2;snmp">snmpv2</Type>`, adjust, func(t *testing.T, r *trapRig) {
		for source, want := range map[string]string{"127.0.0.1": "first", "127.0.0.2": "second", "127.0.0.3": "first"} {
			for _, r.community = range []string{"first", "second"} {
				assert.Equal(t, r.community == want, r.takes(source), "%s from %s", r.community, source)
			}
		}
	})
}
