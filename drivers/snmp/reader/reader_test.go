package reader_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/reader"
	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
	"github.com/pollux-engine/pollux/port"
)

// fault changes a reply, or returns false for silence.
type fault func(request, reply pdu.PDU) (pdu.PDU, bool)

// device is an agent that is asked without a network.
type device struct {
	agent    *agent.Agent
	version  pdu.Version
	fault    fault
	sizer    reader.Sizer
	walk     reader.Walk
	requests []pdu.PDU
	timeouts int
}

func newDevice(bindings []pdu.Binding) *device {
	a, _ := agent.New(agent.NewView(bindings...), agent.Options{})
	return &device{agent: a, version: pdu.V2c}
}

func (d *device) exchange(request pdu.PDU) (pdu.PDU, error) {
	d.requests = append(d.requests, request)
	reply, ok := d.agent.Respond(d.version, request)
	if ok && d.fault != nil {
		reply, ok = d.fault(request, reply)
	}
	if !ok {
		d.timeouts++
		return pdu.PDU{}, &port.Error{Cause: port.Timeout}
	}
	return reply, nil
}

// read walks a table, and returns each row as text.
func (d *device) read(table reader.Table) ([]string, error) {
	d.requests, d.timeouts = nil, 0
	d.walk.Start(table, &d.sizer)
	err := d.walk.Finish(d.exchange)
	var rows []string
	for row := range d.walk.Rows() {
		text := row.Instance.String()
		for _, cell := range row.Cells {
			text += "|" + cell.Data
		}
		rows = append(rows, text)
	}
	return rows, err
}

func (d *device) expect(t require.TestingT, table reader.Table, want []string) {
	rows, err := d.read(table)
	require.NoError(t, err)
	require.Equal(t, want, rows)
}

func cell(column int, instance, text string) pdu.Binding {
	return pdu.Binding{Name: snmptest.Example("2.1.%d.%s", column, instance), Value: pdu.Octets(text)}
}

var ports = reader.Table{Columns: []pdu.OID{snmptest.Example("2.1.2"), snmptest.Example("2.1.5")}, Repetitions: 25}

// withPorts returns a device with that table and an object after it, and the table's rows.
func withPorts(count int) (*device, []string) {
	bindings := []pdu.Binding{{Name: snmptest.Example("3.0"), Value: pdu.Int(1)}}
	var rows []string
	for i := 1; i <= count; i++ {
		n := fmt.Sprint(i)
		bindings, rows = append(bindings, cell(2, n, "a"+n), cell(5, n, "b"+n)), append(rows, n+"|a"+n+"|b"+n)
	}
	return newDevice(bindings), rows
}

func dropsAbove(most int) fault {
	return func(_, reply pdu.PDU) (pdu.PDU, bool) { return reply, len(reply.Bindings.Slice()) <= most }
}

func refusesAbove(most int) fault {
	return func(request, reply pdu.PDU) (pdu.PDU, bool) {
		if len(reply.Bindings.Slice()) > most {
			return request.Reply(pdu.TooBig, 0, ""), true
		}
		return reply, true
	}
}

func cutsAt(most int) fault {
	return func(_, reply pdu.PDU) (pdu.PDU, bool) {
		bindings := reply.Bindings.Slice()
		reply.Bindings = pdu.ListOf(bindings[:min(most, len(bindings))]...)
		return reply, true
	}
}

func ignoresBulk(request, reply pdu.PDU) (pdu.PDU, bool) { return reply, request.Kind != pdu.GetBulk }

func refusesBulk(request, reply pdu.PDU) (pdu.PDU, bool) {
	if request.Kind == pdu.GetBulk {
		return request.Reply(pdu.GenErr, 1, request.Bindings), true
	}
	return reply, true
}

func givesNoIndex(_, reply pdu.PDU) (pdu.PDU, bool) {
	reply.Index = 0
	return reply, true
}

func TestEveryAgentGivesTheSameRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfNDistinct(rapid.IntRange(1, 9), 1, 7, rapid.ID).Draw(t, "columns")
		table := reader.Table{Repetitions: rapid.IntRange(0, 30).Draw(t, "repetitions")}
		cells := map[[2]int][]string{}
		var bindings []pdu.Binding
		for i, column := range columns {
			table.Columns = append(table.Columns, snmptest.Example("2.1.%d", column))
			for _, n := range rapid.SliceOfN(rapid.IntRange(0, 59), 0, 80).Draw(t, "instances") {
				key, text := [2]int{n / 20, n % 20 * 1000}, fmt.Sprint(column, "-", n)
				if cells[key] == nil {
					cells[key] = make([]string, len(columns))
				}
				cells[key][i], bindings = text, append(bindings, cell(column, fmt.Sprint(key[0], ".", key[1]), text))
			}
		}
		var want []string
		for _, key := range slices.SortedFunc(maps.Keys(cells), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
			row := fmt.Sprint(key[0], ".", key[1])
			for _, text := range cells[key] {
				row += "|" + text
			}
			want = append(want, row)
		}
		d, most := newDevice(bindings), rapid.IntRange(1, 40).Draw(t, "most")
		d.version = rapid.SampledFrom([]pdu.Version{pdu.V1, pdu.V2c}).Draw(t, "version")
		faults := []fault{nil, dropsAbove(most), refusesAbove(most), cutsAt(most), ignoresBulk, refusesBulk, givesNoIndex}
		d.fault = faults[rapid.IntRange(0, len(faults)-1).Draw(t, "fault")]
		for range 12 {
			d.expect(t, table, want)
		}
		assert.Zero(t, d.timeouts, "it has learned what the agent can do")
	})
}

func TestASmallerSizeIsKeptWhereALargerOneHasFailed(t *testing.T) {
	for _, c := range []struct {
		fault    fault
		timeouts int
		kind     pdu.Kind
	}{{dropsAbove(6), 2, pdu.GetBulk}, {refusesAbove(6), 0, pdu.GetBulk}, {ignoresBulk, 2, pdu.GetNext}} {
		d, rows := withPorts(60)
		d.fault = c.fault
		d.expect(t, ports, rows)
		assert.Equal(t, c.timeouts, d.timeouts)
		d.expect(t, ports, rows)
		assert.Zero(t, d.timeouts)
		assert.Equal(t, c.kind, d.requests[0].Kind)
		assert.LessOrEqual(t, d.requests[0].Index, int32(3))

		d.fault = nil
		for range 200 {
			d.expect(t, ports, rows)
		}
		assert.Len(t, d.requests, 3, "full-size requests are tried again in the end")
	}
}

func TestAnOutageShrinksNothing(t *testing.T) {
	for start := range 4 {
		for length := 1; length < 6; length++ {
			d, rows := withPorts(60)
			count := 0
			d.fault = func(_, reply pdu.PDU) (pdu.PDU, bool) {
				count++
				return reply, count <= start || count > start+length
			}
			for range 6 {
				_, err := d.read(ports)
				assert.LessOrEqual(t, d.timeouts, 2)
				assert.Equal(t, d.timeouts == 2, client.HasCause(err, port.Timeout))
			}
			d.expect(t, ports, rows)
			assert.Len(t, d.requests, 3, "an outage of %d requests after %d", length, start)
		}
	}
}

// following returns a fault that answers each GetNext by a chain of instances, where "" is the column itself.
func following(chain map[string]string) fault {
	return func(request, _ pdu.PDU) (pdu.PDU, bool) {
		var out []pdu.Binding
		for b := range request.Bindings.All() {
			column := ports.Columns[0]
			if b.Name.Compare(ports.Columns[1]) >= 0 {
				column = ports.Columns[1]
			}
			instance, _ := b.Name.Under(column)
			next, err := pdu.ParseInstance(chain[instance.String()])
			b = pdu.Binding{Name: column.Join(next), Value: pdu.Octets("x")}
			if err != nil {
				b.Name = snmptest.Example("3.0")
			}
			out = append(out, b)
		}
		return request.Reply(pdu.NoError, 0, pdu.ListOf(out...)), true
	}
}

func TestInstancesOutOfOrderAreRead(t *testing.T) {
	d := newDevice(nil)
	d.fault = following(map[string]string{"": "10", "10": "2", "2": "300", "300": "1"})
	d.expect(t, ports, []string{"1|x|x", "2|x|x", "10|x|x", "300|x|x"})
}

func TestAWalkThatGoesRoundEnds(t *testing.T) {
	for _, chain := range []map[string]string{{"": "1", "1": "1"}, {"": "1", "1": "2", "2": "3", "3": "2"}, {"": "5", "5": "1", "1": "5"}} {
		d := newDevice(nil)
		d.fault = following(chain)
		rows, err := d.read(ports)
		assert.True(t, client.HasCause(err, port.Malformed))
		assert.ErrorContains(t, err, "goes round")
		assert.True(t, d.walk.Looped())
		assert.Len(t, rows, len(chain)-1)
	}
}

func TestAWalkNamesWhyItFailed(t *testing.T) {
	always := func(status pdu.Status, bindings ...pdu.Binding) fault {
		return func(request, _ pdu.PDU) (pdu.PDU, bool) {
			return request.Reply(status, 1, pdu.ListOf(bindings...)), true
		}
	}
	fewRows, fewBytes := ports, ports
	fewRows.MaxRows, fewBytes.MaxBytes = 59, 1000
	for _, c := range []struct {
		table   reader.Table
		fault   fault
		cause   port.Cause
		message string
	}{
		{ports, always(pdu.NoError), port.Malformed, "empty reply"},
		{ports, always(pdu.NoError, pdu.Binding{Name: ports.Columns[0] + "\x80\x01", Value: pdu.Int(1)}), port.Malformed, "invalid instance"},
		{ports, always(pdu.GenErr), client.Status, "genErr for 1.3.6.1.4.1.32473.2.1.2"},
		{ports, always(pdu.TooBig), client.Status, "tooBig for 1.3.6.1.4.1.32473.2.1.2"},
		{fewRows, nil, port.TooLarge, "limit of 59 rows"},
		{fewBytes, nil, port.TooLarge, "limit of 1000 bytes"},
	} {
		d, _ := withPorts(60)
		d.fault = c.fault
		_, err := d.read(c.table)
		assert.True(t, client.HasCause(err, c.cause), "%v", err)
		assert.ErrorContains(t, err, c.message)
	}
}

func TestAnAgentMayLeaveOutAColumnThatHasEnded(t *testing.T) {
	d := newDevice([]pdu.Binding{cell(2, "1", "a"), cell(2, "2", "b"), cell(2, "3", "c"), cell(2, "4", "d"), cell(5, "1", "e")})
	d.fault = func(_, reply pdu.PDU) (pdu.PDU, bool) {
		reply.Bindings = pdu.ListOf(slices.DeleteFunc(reply.Bindings.Slice(), func(b pdu.Binding) bool { return b.Type.Absent() })...)
		return reply, true
	}
	d.expect(t, ports, []string{"1|a|e", "2|b|", "3|c|", "4|d|"})
}

func TestACellThatTheAgentCallsAbsentIsAHole(t *testing.T) {
	d, _ := withPorts(3)
	d.fault = func(_, reply pdu.PDU) (pdu.PDU, bool) {
		bindings := reply.Bindings.Slice()
		bindings[2].Value = pdu.Value{Type: pdu.NoSuchInstance}
		reply.Bindings = pdu.ListOf(bindings...)
		return reply, true
	}
	d.expect(t, ports, []string{"1|a1|b1", "2||b2", "3|a3|b3"})
}

func TestAbsentScalarsDoNotCostTheOthers(t *testing.T) {
	names := []pdu.OID{cell(2, "9", "").Name, cell(2, "1", "").Name, snmptest.Example("7.0"), cell(5, "2", "").Name, cell(5, "9", "").Name}
	for _, version := range []pdu.Version{pdu.V1, pdu.V2c} {
		for i, fault := range []fault{nil, givesNoIndex, refusesAbove(1)} {
			d, _ := withPorts(2)
			d.version, d.fault = version, fault
			values, err := reader.NewScalars(names...).Get(d.exchange, []pdu.Value{pdu.Octets("kept")})
			require.NoError(t, err)
			var got []string
			for _, v := range values {
				got = append(got, fmt.Sprint(v.Data, v.Type.Absent()))
			}
			assert.Equal(t, []string{"keptfalse", "true", "a1false", "true", "b2false", "true"}, got)
			assert.Equal(t, version == pdu.V2c && i < 2, len(d.requests) == 1)
		}
	}
}

func TestAReplyAboutOtherObjectsIsMalformed(t *testing.T) {
	first, second := cell(2, "1", "a"), cell(2, "2", "b")
	for message, bindings := range map[string]pdu.List{"lacks": pdu.ListOf(first), "in place of": pdu.ListOf(second, first)} {
		exchange := func(request pdu.PDU) (pdu.PDU, error) { return request.Reply(pdu.NoError, 0, bindings), nil }
		_, err := reader.NewScalars(first.Name, second.Name).Get(exchange, nil)
		assert.True(t, client.HasCause(err, port.Malformed))
		assert.ErrorContains(t, err, message)
	}
}
