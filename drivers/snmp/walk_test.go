package snmp_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols/value"
)

func TestEveryRetrievalMethodGivesTheSameRows(t *testing.T) {
	values := portRows("1.10", "1.9")[1:]
	values = append(values, binding("2.1.2.2.1", pdu.Octets("c")))
	unnamed := table("", `options="instance"`, "snmp", "snmp", "snmp") + read(101, "instance") + read(102, "name") + read(103, "speed", numeric) + polled("", 100)
	for markup, kind := range map[string]string{
		ports("instance"): "GetNext", ports("instance;bulk:5"): "GetNext", ports("instance;multipleGetNext"): "GetNext", unnamed: "GetNext",
		ports("instance;multipleGetBulk"): "GetBulk", ports("instance;MultipleGetBulk:2;partialSNMP:4"): "GetBulk",
		"<Type>snmp</Type>" + ports("instance;multipleGetBulk"): "GetNext",
	} {
		setup{markup: markup, values: values}.run(t, func(t *testing.T, r *rig) {
			assert.Equal(t, kind, strings.Fields(r.poll()[0])[0])
			assert.Equal(t, []string{"1.9 p1.9 2", "1.10 null 1", "2.1 c null"}, r.rows())
			r.agent.Replace(agent.NewView())
			r.poll()
			assert.Empty(t, r.rows())
			assert.Empty(t, r.messages(stream.Error))
		})
	}
}

func TestAWalkLeavesTheColumnsOfScriptsAlone(t *testing.T) {
	markup := table("", `options="instance"`, "snmp", "snmp", "snmp", "retrieved", "index") + portColumns + read(104, "note") + read(105, "number", numeric) +
		write(154, "note", `setter="true"`) + polled("", 100)
	setup{markup: markup, values: portRows("5", "7")}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		r.set("note", value.Text("spare"), "7")
		r.poll()
		assert.Equal(t, []string{"5 p5 1 null 1", "7 p7 2 spare 2"}, r.rows())
	})
}

func TestASubtableHasTheRowsOfItsFilter(t *testing.T) {
	for filter, want := range map[string]string{
		"": "1.2.1 1.2.2 1.3.1 2.2.1", "1.2": "1.2.1 1.2.2", "1.*": "1.2.1 1.2.2 1.3.1", "*.2": "1.2.1 1.2.2 2.2.1",
		"1.3.1": "1.3.1", "2.2.1, 1.2.2,9": "1.2.2 2.2.1", "3": "", "x": "",
	} {
		markup := table("", `id="9" options="instance;subtable;multipleGetBulk"`, "snmp", "snmp", "snmp") + portColumns + polled("", 100) + read(9, "filter")
		preset := func(s *engine.Settings) { s.Parameters = map[string]value.Value{"filter": value.Text(filter)} }
		setup{markup: markup, values: portRows("1.2.1", "1.2.2", "1.3.1", "2.2.1"), element: preset}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			var keys []string
			for _, row := range r.rows() {
				keys = append(keys, strings.Fields(row)[0])
			}
			assert.Equal(t, want, strings.Join(keys, " "), filter)
			assert.Equal(t, filter == "x", len(r.messages(stream.Error)) > 0, filter)
		})
	}
}

func TestAWalkThatGoesRoundFailsUnlessTheProtocolAllowsIt(t *testing.T) {
	for handling, want := range map[string]string{"timeout": "1? p1? 1?,2? p2? 2?", "success": "1 p1 1"} {
		markup := strings.Replace(ports("instance"), "</SNMP>", "<InvalidResponseHandling><InfiniteLoop>"+handling+"</InfiniteLoop></InvalidResponseHandling></SNMP>", 1)
		setup{markup: markup, values: portRows("1", "2")}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.fault = func(request, _ pdu.PDU) (pdu.PDU, bool) {
				return request.Reply(pdu.NoError, 0, pdu.ListOf(portRows("1")...)), true
			}
			r.poll()
			assert.Equal(t, want, strings.Join(r.rows(), ","))
		})
	}
}

func TestAnInstanceWithDotsDoesNotBecomeANumber(t *testing.T) {
	markup := strings.Replace(ports("instance"), read(101, "instance"), read(101, "instance", numeric), 1)
	setup{markup: markup, values: portRows("1.10")}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		assert.Empty(t, r.rows())
		assert.Contains(t, r.messages(stream.Error)[0], "make its Interprete/Type string")
	})
}

func TestAWalkLearnsWhatSizeTheAgentTakes(t *testing.T) {
	setup{markup: ports("instance;multipleGetBulk:8"), values: manyPorts(20)}.run(t, func(t *testing.T, r *rig) {
		r.fault = func(_, reply pdu.PDU) (pdu.PDU, bool) { return reply, len(reply.Bindings.Slice()) <= 4 }
		r.poll()
		began := time.Now()
		r.poll()
		assert.Zero(t, time.Since(began), "the second walk meets no timeout")
		assert.Len(t, r.rows(), 20)
		assert.Empty(t, r.messages(stream.Error))
	})
}

func manyPorts(count int) []pdu.Binding {
	var instances []string
	for i := 1; i <= count; i++ {
		instances = append(instances, fmt.Sprint(i))
	}
	return portRows(instances...)
}

func TestASetRunsDuringAWalkAndIsNotUndoneByIt(t *testing.T) {
	for _, words := range []string{"cell", "table"} {
		markup := ports("instance") + write(153, "speed", `snmpSetAndGet="`+words+`"`, numeric, oid("2.1.5", "<Type>gauge32</Type>"))
		setup{markup: markup, values: manyPorts(20), agent: agent.Options{Delay: 100 * time.Millisecond}}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.element.RunTimers()
			time.Sleep(450 * time.Millisecond)
			outcome := r.set("speed", value.Int(99), "1")
			assert.Equal(t, "Set 2.1.5.1=Gauge32:99", r.sent()[5])
			assert.Equal(t, engine.WriteConfirmed, outcome.Status)
			assert.Equal(t, []string{"1 p1 99", "2 p2 2"}, r.rows()[:2])
		})
	}
}

func TestALaterWalkAsksForLittleBeyondTheTable(t *testing.T) {
	setup{markup: ports("instance;multipleGetBulk"), values: manyPorts(53)}.run(t, func(t *testing.T, r *rig) {
		var repetitions []int32
		r.fault = func(request, reply pdu.PDU) (pdu.PDU, bool) {
			repetitions = append(repetitions, request.Index)
			return reply, true
		}
		r.poll()
		r.poll()
		r.agent.Put(manyPorts(60)...)
		r.poll()
		assert.Equal(t, []int32{50, 50, 50, 4, 50, 4, 50}, repetitions)
		assert.Len(t, r.rows(), 60)
	})
}

func TestAnAgentThatGoesBackDoesNotShortenTheTable(t *testing.T) {
	replace := func(name string, by pdu.Binding) func(_, _ pdu.PDU) (pdu.PDU, bool) {
		return func(request, reply pdu.PDU) (pdu.PDU, bool) {
			bindings := reply.Bindings.Slice()
			for i, b := range bindings {
				if name == "all" || b.Name.String() == example+name || name == "end" && b.Type.Absent() {
					bindings[i] = by
				}
			}
			return request.Reply(pdu.NoError, 0, pdu.ListOf(bindings...)), true
		}
	}
	echo := func(request, _ pdu.PDU) (pdu.PDU, bool) { return request.Reply(pdu.NoError, 0, request.Bindings), true }
	first := binding("1.0", pdu.Int(1))
	for _, method := range []string{"multipleGetNext", "multipleGetBulk"} {
		setup{markup: ports("instance;" + method), values: portRows("1", "2")}.run(t, func(t *testing.T, r *rig) {
			r.fault = replace("end", first)
			r.poll()
			assert.Equal(t, []string{"1 p1 1", "2 p2 2"}, r.rows(), "the agent's first object follows its last")
			for i, fault := range []func(_, _ pdu.PDU) (pdu.PDU, bool){echo, replace("all", first), replace("2.1.5.2", portRows("1")[0])} {
				r.fault = fault
				r.poll()
				assert.Equal(t, []string{"1? p1? 1?", "2? p2? 2?"}, r.rows(), "%s %d", method, i)
				assert.Contains(t, r.messages(stream.Error)[i], "malformed: walk of table 100 (ports): the walk goes round")
				r.fault = nil
				r.poll()
			}
		})
	}
}

func TestAWalkDoesNotUndoWhatWasWrittenAfterItsReply(t *testing.T) {
	markup := ports("instance") + write(7, "run", "") + `<QActions><QAction id="1" encoding="javascript" triggers="7">` +
		`protocol.setCell(103, "1", 99); protocol.setCell(103, "20", 99)</QAction></QActions>`
	setup{markup: markup, values: manyPorts(20), agent: agent.Options{Delay: 100 * time.Millisecond}}.run(t, func(t *testing.T, r *rig) {
		r.poll()
		r.element.RunTimers()
		time.Sleep(450 * time.Millisecond)
		r.set("run", value.Int(1))
		assert.Equal(t, "1 p1 99", r.rows()[0], "the walk had read it before")
		assert.Equal(t, "20 p20 20", r.rows()[19], "the walk read it afterwards")
		r.poll()
		assert.Equal(t, "1 p1 1", r.rows()[0])
	})
}

func TestARowThatItsReadBackDoesNotFindIsRemoved(t *testing.T) {
	for attribute, want := range map[string]string{"": "1 p1 1", `deleteRow="true"`: "1 p1 1", `deleteRow="false"`: "1 p1 1,2 null null"} {
		markup := table(attribute, `options="instance"`, "snmp", "snmp", "snmp") + portColumns + polled("", 100) +
			write(153, "speed", `snmpSetAndGet="row"`, numeric, oid("2.1.5", gauge32))
		setup{markup: markup, values: portRows("1", "2")}.run(t, func(t *testing.T, r *rig) {
			r.poll()
			r.fault = func(request, reply pdu.PDU) (pdu.PDU, bool) {
				if request.Kind == pdu.Get {
					gone := pdu.Value{Type: pdu.NoSuchInstance}
					reply.Bindings = pdu.ListOf(binding("2.1.2.2", gone), binding("2.1.5.2", gone))
				}
				return reply, true
			}
			r.set("speed", value.Int(6), "2")
			assert.Equal(t, want, strings.Join(r.rows(), ","))
			assert.Empty(t, r.messages(stream.Error))
		})
	}
}
