package snmp_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols/value"
)

const (
	snmpSet = `options="snmpSet"`
	integer = "<Type>integer</Type>"
	gauge32 = "<Type>gauge32</Type>"
)

func TestEveryWayToSetIsReadBack(t *testing.T) {
	level := func(attributes string) string { return write(3, "a", attributes, numeric, oid("1.1.0", integer)) }
	for _, markup := range []string{
		level(snmpSet), level(`options="snmpSetWithWait"`), level(`options="snmpSetAndGetWithWait" setter="true"`), level(`snmpSetAndGet="true"`),
		level("") + onChange(3, `<On id="3">parameter</On><Type>set</Type>`),
		level("") + onChange(3, `<On id="3">parameter</On><Type nr="0">set with wait</Type>`),
		level("") + onChange(3, `<On id="3">parameter</On><Type id="1">set and get with wait</Type>`),
		level("") + group(2, "", 3) + onChange(3, `<On id="2">group</On><Type>set</Type>`),
	} {
		setup{markup: twoScalars + polled(together, 1, 2) + markup, values: twoValues}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.fault = func(_, reply pdu.PDU) (pdu.PDU, bool) {
				assert.Equal(t, "215", r.values("a"), "the twin has taken the value unseen")
				return reply, true
			}
			assert.Equal(t, engine.WriteConfirmed, r.set("a", value.Int(7)).Status, markup)
			assert.Equal(t, []string{"Set 1.1.0=Integer:7", "Get 1.1.0"}, r.sent(), markup)
			assert.Equal(t, "7", r.values("a"))
		})
	}
}

func TestAGroupIsSetInOneRequestAndNeverByItsTimer(t *testing.T) {
	markup := twoScalars + write(3, "a", "", numeric, oid("1.1.0", integer, "<Factor>10</Factor>")) + write(4, "b", "", oid("1.2.0", "<Type>octetstring</Type>")) +
		polled("", 3, 4) + write(5, "apply", "") + onChange(5, `<On id="1">group</On><Type>set</Type>`)
	setup{markup: markup, values: twoValues}.run(t, func(t *testing.T, r *rig) {
		r.set("a", value.Float(21.7))
		assert.Contains(t, r.set("apply", value.Text("1")).Detail, "parameter 4 (b) cannot send")
		r.set("b", value.Text("off"))
		assert.Empty(t, r.poll())
		r.set("apply", value.Text("1"))
		assert.Equal(t, []string{"Set 1.1.0=Integer:217 1.2.0=OctetString:off", "Get 1.1.0", "Get 1.2.0"}, r.sent())
	})
}

func TestTheOutcomeOfASet(t *testing.T) {
	on := func(kind pdu.Kind, change func(request, reply pdu.PDU) (pdu.PDU, bool)) func(_, _ pdu.PDU) (pdu.PDU, bool) {
		return func(request, reply pdu.PDU) (pdu.PDU, bool) {
			if request.Kind == kind {
				return change(request, reply)
			}
			return reply, true
		}
	}
	refuses := func(request, _ pdu.PDU) (pdu.PDU, bool) {
		return request.Reply(pdu.NotWritable, 1, request.Bindings), true
	}
	for _, c := range []struct {
		value  value.Value
		fault  func(_, _ pdu.PDU) (pdu.PDU, bool)
		status engine.WriteStatus
		detail string
		sets   int
	}{
		{value.Int(7), on(pdu.Set, refuses), engine.WriteFailed, "notWritable for 1.3.6.1.4.1.32473.1.1.0", 1},
		{value.Int(7), on(pdu.Set, silent), engine.WriteUnknown, "it may have been carried out", 1},
		{value.Int(7), on(pdu.Get, silent), engine.WriteUnconfirmed, "nothing read it back", 1},
		{value.Float(7.5), nil, engine.WriteFailed, "an Integer takes a whole number", 0},
	} {
		markup := twoScalars + polled("", 1) + write(3, "a", snmpSet, numeric, oid("1.1.0", integer))
		setup{markup: markup, values: twoValues, element: func(s *engine.Settings) { s.Timing.Retries = new(3) }}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.fault = c.fault
			outcome := r.set("a", c.value)
			time.Sleep(time.Minute)
			r.element.Stop()
			assert.Equal(t, c.status, outcome.Status)
			assert.Contains(t, outcome.Detail, c.detail)
			assert.Equal(t, c.sets, strings.Count(strings.Join(r.sent(), " "), "Set"))
		})
	}
}

func TestSetsInARowEachSendTheirOwnValue(t *testing.T) {
	markup := twoScalars + polled("", 1) + write(3, "a", snmpSet, numeric, oid("1.1.0", integer))
	setup{markup: markup, values: twoValues, agent: agent.Options{Delay: time.Millisecond}}.run(t, func(t *testing.T, r *rig) {
		r.startSet("a", value.Int(1))
		r.startSet("a", value.Int(2))
		r.set("a", value.Int(1))
		assert.Equal(t, "Set 1.1.0=Integer:1,Get 1.1.0,Set 1.1.0=Integer:2,Get 1.1.0,Set 1.1.0=Integer:1,Get 1.1.0", strings.Join(r.sent(), ","))
	})
}

func TestAValueThatWasReadBackGoesStaleWithItsPoll(t *testing.T) {
	markup := twoScalars + table("", `options="instance"`, "snmp", "snmp", "snmp") + portColumns + polled(together, 1, 2, 100) +
		write(3, "a", snmpSet, numeric, oid("1.1.0", integer)) + write(153, "speed", snmpSet, numeric, oid("2.1.5", gauge32))
	setup{markup: markup, values: append(portRows("1"), twoValues...)}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		r.set("a", value.Int(7))
		r.set("speed", value.Int(8), "1")
		r.fault = silent
		r.poll()
		assert.Equal(t, []string{"7? on?", "1? p1? 8?"}, append([]string{r.values("a", "b")}, r.rows()...))
		r.fault = nil
		r.poll()
		assert.Equal(t, []string{"7 on", "1 p1 8"}, append([]string{r.values("a", "b")}, r.rows()...))
	})
}

func TestACellIsSetAtItsInstance(t *testing.T) {
	byName := table("", "", "snmp", "snmp") + read(101, "name", oid("2.1.2")) + read(102, "speed", numeric, oid("2.1.5")) + polled("", 100)
	byKey := strings.Replace(oid("2.1.5.*", gauge32), "<OID", `<OID id="101"`, 1)
	for _, c := range []struct{ table, attributes, tag, key, readBack string }{
		{ports("instance"), snmpSet, oid("2.1.5", gauge32), "1.9", "Get 2.1.5.1.9"},
		{ports("instance"), snmpSet, oid("2.1.5.*", gauge32), "1.9", "Get 2.1.5.1.9"},
		{ports("instance"), snmpSet, byKey, "1.9", "Get 2.1.5.1.9"},
		{ports("instance"), `snmpSetAndGet="row"`, oid("2.1.5", gauge32), "1.9", "Get 2.1.2.1.9 2.1.5.1.9"},
		{byName, snmpSet, oid("2.1.5", gauge32), "p1.9", "Get 2.1.5.1.9"},
	} {
		setup{markup: c.table + write(153, "speed", c.attributes, numeric, c.tag), values: portRows("1.8", "1.9")}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			assert.Equal(t, engine.WriteConfirmed, r.set("speed", value.Int(50), c.key).Status)
			assert.Equal(t, []string{"Set 2.1.5.1.9=Gauge32:50", c.readBack}, r.sent())
			assert.True(t, strings.HasSuffix(r.rows()[1], "p1.9 50"), r.rows())
		})
	}
}

func TestRowsAreAddedAndDeletedThroughRowStatus(t *testing.T) {
	markup := table(`onAdd="190" onDelete="191"`, `options="instance"`, "snmp", "snmp", "snmp", "snmp") + portColumns + polled("", 100) +
		read(104, "status", numeric, oid("2.1.9")) + write(154, "status", snmpSet, numeric, oid("2.1.9", integer)) +
		write(153, "speed", "", "<Interprete><Type>double</Type><Sequence>factor:10</Sequence></Interprete>", oid("2.1.5", gauge32)) +
		write(190, "add", snmpSet, oid("2.1.9", integer)) + write(191, "delete", snmpSet, oid("2.1.9", integer))
	setup{markup: markup, agent: agent.Options{RowStatus: []pdu.OID{snmptest.Example("2.1.9")}}}.run(t, func(t *testing.T, r *rig) {
		r.set("add", value.Text(`{"instance": "1.7", "speed": 4}`))
		assert.Equal(t, "Set 2.1.9.1.7=Integer:4 2.1.5.1.7=Gauge32:40", r.sent()[0])
		r.set("add", value.Text(`{"instance": 8, "status": 5}`))
		assert.Equal(t, []string{"1.7 null 40 1", "8 null null 2"}, r.rows())
		r.set("delete", value.Text("1.7"))
		assert.Equal(t, []string{"8 null null 2"}, r.rows())
		r.sent()
		for row, why := range map[string]string{
			`{"speed": 4}`: "needs its instance", `{"instance": 9, "name": "a"}`: `no column "name" that can be set`,
			`{"instance": 9, "speed": "fast"}`: "speed takes a number", `9`: "as a JSON object",
		} {
			assert.Contains(t, r.set("add", value.Text(row)).Detail, why)
		}
		assert.NotContains(t, strings.Join(r.sent(), " "), "Set")
	})
}

func TestAScriptSetsAnOIDThatItChooses(t *testing.T) {
	markup := ports("instance") + read(8, "row") + write(7, "create", "") +
		write(9, "rowStatus", snmpSet, numeric, strings.Replace(oid("2.1.5.*", gauge32), "<OID", `<OID id="8"`, 1)) +
		`<QActions><QAction id="1" triggers="7">for (const n of [1, 2]) { protocol.setParameter(8, n); protocol.setParameter(9, 4); }</QAction></QActions>`
	setup{markup: markup, values: portRows("1", "2")}.run(t, func(t *testing.T, r *rig) {
		r.set("create", value.Text("go"))
		assert.Equal(t, []string{"1 p1 4", "2 p2 4"}, r.rows())
	})
}

func TestAKeyThatHasBecomeANumberDeletesNoRow(t *testing.T) {
	markup := table(`onDelete="191"`, `options="instance"`, "snmp", "snmp", "snmp") + portColumns + polled("", 100) +
		write(191, "delete", snmpSet, numeric, oid("2.1.9", integer))
	setup{markup: markup, values: portRows("1.1", "1.10")}.run(t, func(t *testing.T, r *rig) {
		assert.Contains(t, r.set("delete", value.Text("1.10")).Detail, "cannot hold a key with dots")
		assert.NotContains(t, strings.Join(r.sent(), " "), "Set")
	})
}

func TestWhatLogicMadeOfAReadBackGoesStaleToo(t *testing.T) {
	markup := twoScalars + table("", `options="instance"`, "snmp", "snmp", "snmp", "retrieved") + portColumns + read(104, "double", numeric) +
		polled(together, 1, 2, 100) + read(8, "copied", numeric) + read(9, "scripted", numeric) +
		write(3, "a", snmpSet, numeric, oid("1.1.0", integer)) + write(153, "speed", snmpSet, numeric, oid("2.1.5", gauge32)) +
		onChange(1, `<On id="8">parameter</On><Type id="1">copy</Type>`) +
		`<QActions><QAction id="1" triggers="8">protocol.setParameter(9, protocol.getParameter(8) + 1);</QAction>
		<QAction id="2" triggers="103" row="true">const column = 104; protocol.setCell(column, "1", 2 * protocol.getCell(103, "1"));</QAction></QActions>`
	setup{markup: markup, values: append(portRows("1"), twoValues...)}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		r.set("a", value.Int(7))
		r.set("speed", value.Int(8), "1")
		r.poll()
		r.fault = silent
		r.poll()
		assert.Equal(t, []string{"7? 8?", "1? p1? 8? 16?"}, append([]string{r.values("copied", "scripted")}, r.rows()...))
		r.fault = nil
		r.poll()
		assert.Equal(t, []string{"7 8", "1 p1 8 16"}, append([]string{r.values("copied", "scripted")}, r.rows()...))
	})
}

func TestAQueuedSetKeepsItsValueAndItsInstance(t *testing.T) {
	markup := twoScalars + polled("", 1) + table("", `options="instance"`, "snmp", "snmp", "snmp") + portColumns + group(2, "", 100) +
		write(6, "walk", "") + onChange(6, `<On id="2">group</On><Type>execute</Type>`) +
		write(153, "speed", snmpSet, numeric, oid("2.1.5", gauge32)) + write(8, "selected", "") + write(7, "run", "") +
		write(9, "hidden", snmpSet, numeric, `<SNMP><Enabled>true</Enabled><OID type="complete" id="8">X.2.1.5.*</OID>`+gauge32+"</SNMP>")
	values := append(portRows("1", "2"), twoValues...)
	sets := func(requests []string) []string {
		return slices.DeleteFunc(requests, func(request string) bool { return !strings.HasPrefix(request, "Set") })
	}
	want := []string{"Set 2.1.5.1=Gauge32:10", "Set 2.1.5.2=Gauge32:20"}
	for _, step := range []string{
		`protocol.setParameter(8, key); protocol.setParameter(9, key * 10); protocol.setParameter(8, "7");`,
		`protocol.setCell(153, key, key * 10);`,
	} {
		script := `<QActions><QAction id="1" encoding="javascript" triggers="1;7">for (const key of ["1", "2"]) {` + step + "}</QAction></QActions>"
		setup{markup: markup + script, values: values}.run(t, func(t *testing.T, r *rig) {
			r.set("walk", value.Text("1"))
			assert.Equal(t, want, sets(r.poll()), "after a poll: %s", step)
			r.set("run", value.Text("1"))
			assert.Equal(t, want, sets(r.sent()), "after a set: %s", step)
		})
	}
	setup{markup: markup, values: values}.run(t, func(t *testing.T, r *rig) {
		r.fault = silent
		r.startSet("walk", value.Text("1"))
		r.startSet("selected", value.Text("1"))
		r.startSet("hidden", value.Int(10))
		r.startSet("selected", value.Text("2"))
		r.set("hidden", value.Int(20))
		assert.Equal(t, want, sets(r.sent()), "from a user, behind a slow poll")
	})
}

func TestAColumnWithoutAnOIDDoesNotTakeASetUnseen(t *testing.T) {
	markup := table("", `options="instance"`, "snmp", "snmp", "snmp") + read(101, "instance") + read(102, "name") + read(103, "speed", numeric) +
		polled("", 100) + write(153, "speed", snmpSet+` setter="true"`, numeric, oid("2.1.5", gauge32))
	setup{markup: markup, values: portRows("1")}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		r.fault = silent
		r.set("speed", value.Int(50), "1")
		assert.Equal(t, []string{"1? p1? 1?"}, r.rows())
	})
}
