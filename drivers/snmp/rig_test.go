package snmp_test

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/lib/enginetest"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// example is the prefix of the OIDs in these tests. They write X for it in protocols, and leave it out elsewhere.
const example = "1.3.6.1.4.1.32473."

func binding(name string, v pdu.Value) pdu.Binding {
	return pdu.Binding{Name: snmptest.Example("%s", name), Value: v}
}

const numeric = "<Interprete><Type>double</Type></Interprete>"

// oid returns an enabled SNMP tag.
func oid(name string, more ...string) string {
	return `<SNMP><Enabled>true</Enabled><OID type="complete">X.` + name + "</OID>" + strings.Join(more, "") + "</SNMP>"
}

func rate(name string) string {
	return numeric + strings.Replace(oid(name), "<SNMP>", `<SNMP rate="true">`, 1)
}

func read(id int, name string, tags ...string) string {
	return fmt.Sprintf(`<Params><Param id="%d"><Name>%s</Name><Type>read</Type>%s</Param></Params>`, id, name, strings.Join(tags, ""))
}

func write(id int, name, attributes string, tags ...string) string {
	return fmt.Sprintf(`<Params><Param id="%d" %s><Name>%s</Name><Type>write</Type>%s</Param></Params>`, id, attributes, name, strings.Join(tags, ""))
}

// table returns table 100, named ports, whose OID is X.2. Its columns, from 101, have the given types.
func table(arrayAttributes, oidAttributes string, types ...string) string {
	var columns string
	for i, kind := range types {
		columns += fmt.Sprintf(`<ColumnOption idx="%d" pid="%d" type="%s"/>`, i, 101+i, kind)
	}
	return `<Params><Param id="100"><Name>ports</Name><Type>array</Type><ArrayOptions index="0" ` + arrayAttributes + ">" + columns +
		`</ArrayOptions><SNMP><Enabled>true</Enabled><OID type="complete" ` + oidAttributes + ">X.2</OID></SNMP></Param></Params>"
}

var portColumns = read(101, "instance") + read(102, "name", oid("2.1.2")) + read(103, "speed", numeric, oid("2.1.5"))

// ports returns a polled table with the columns instance, name and speed.
func ports(options string) string {
	return table("", `options="`+options+`"`, "snmp", "snmp", "snmp") + portColumns + polled("", 100)
}

func portRows(instances ...string) (rows []pdu.Binding) {
	for i, instance := range instances {
		rows = append(rows, binding("2.1.2."+instance, pdu.Octets("p"+instance)), binding("2.1.5."+instance, pdu.Uint(pdu.Gauge32, uint64(i+1))))
	}
	return rows
}

func group(id int, attributes string, params ...int) string {
	var content string
	for _, param := range params {
		content += fmt.Sprintf("<Param>%d</Param>", param)
	}
	return fmt.Sprintf(`<Groups><Group id="%d"><Name>g%[1]d</Name><Content %s>%s</Content></Group></Groups>`, id, attributes, content)
}

const together = `multipleGet="true"`

func polled(attributes string, params ...int) string {
	return group(1, attributes, params...) + `<Timers><Timer id="1"><Time>3600000</Time><Content><Group>1</Group></Content></Timer></Timers>`
}

// onChange returns a trigger with an action.
func onChange(param int, action string) string {
	return fmt.Sprintf(`<Triggers><Trigger id="%d"><On id="%[1]d">parameter</On><Time>change</Time><Type>action</Type><Content><Id>%[1]d</Id></Content></Trigger></Triggers>`+
		`<Actions><Action id="%[1]d">%s</Action></Actions>`, param, action)
}

func load(markup string) (*protocols.Protocol, protocols.Findings) {
	if !strings.HasPrefix(markup, "<Type") {
		markup = "<Type>snmpv2</Type>" + markup
	}
	text := "<Protocol><Name>Test</Name>" + strings.ReplaceAll(markup, ">X.", ">"+example) + "</Protocol>"
	return engine.LoadFS(fstest.MapFS{"protocol.xml": {Data: []byte(text)}}, "protocol.xml")
}

// rig is a paused element and its agent, in virtual time.
type rig struct {
	t       *testing.T
	agent   *agent.Agent
	element *engine.Element
	fault   func(request, reply pdu.PDU) (pdu.PDU, bool)

	mu       sync.Mutex
	requests []string
	dialled  []string
}

// setup is what a rig is made from.
type setup struct {
	markup   string
	values   []pdu.Binding
	settings snmp.Settings
	agent    agent.Options
	element  func(*engine.Settings)
}

func (s setup) run(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	protocol, findings := load(s.markup)
	require.False(t, findings.HasErrors(), "%v", findings)
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		s.agent.Intercept = r.intercept
		var err error
		r.agent, err = agent.New(agent.NewView(s.values...), s.agent)
		require.NoError(t, err)
		scripts := qactions.NewPool(qactions.Settings{InProcess: true})
		defer scripts.Close()
		registry := port.NewRegistry(port.Options{Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			r.dialled = append(r.dialled, address)
			return r.agent.Dial(), nil
		}})
		defer registry.Close()
		poller := engine.New(engine.Options{Scripts: scripts, Ports: registry})
		defer poller.Close()
		settings := engine.Settings{
			Name: "e", Protocol: protocol, Addresses: []string{"127.0.0.1"}, Drivers: []driver.Settings{s.settings},
			Timing: protocols.Timing{Timeout: time.Second, Retries: new(0)},
		}
		if s.element != nil {
			s.element(&settings)
		}
		r.element, err = poller.NewElement(settings)
		require.NoError(t, err)
		r.element.Pause()
		test(t, r)
	})
}

func (r *rig) intercept(request, reply pdu.PDU) (pdu.PDU, bool) {
	text := request.Kind.String()
	for b := range request.Bindings.All() {
		text += " " + strings.TrimPrefix(b.Name.String(), example)
		if v, _ := convert.Read(b.Value, convert.Unspecified); request.Kind == pdu.Set {
			text += fmt.Sprintf("=%v:%v", b.Type, v)
		}
	}
	r.mu.Lock()
	r.requests = append(r.requests, text)
	r.mu.Unlock()
	if r.fault != nil {
		return r.fault(request, reply)
	}
	return reply, true
}

func silent(_, reply pdu.PDU) (pdu.PDU, bool) { return reply, false }

// sent returns the requests since the last call.
func (r *rig) sent() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

// poll runs the timers, and returns the requests that this caused.
func (r *rig) poll() []string {
	r.sent()
	r.element.RunTimers()
	require.NoError(r.t, r.element.WaitIdle(r.t.Context()))
	return r.sent()
}

func (r *rig) param(name string) *protocols.Param {
	p := r.element.Protocol().FindParam(name)
	require.NotNil(r.t, p, name)
	return p
}

// outcome follows a set.
type outcome struct{ engine.Outcome }

func (o *outcome) Progress(now engine.Outcome)    { o.Outcome = now }
func (*outcome) BeforeSend(context.Context) error { return nil }

// startSet sets a parameter, or with a key a cell.
func (r *rig) startSet(name string, v value.Value, key ...string) *outcome {
	set := engine.Set{Param: r.param(name), Value: v, Key: strings.Join(key, ""), HasKey: len(key) > 0, Tracker: new(outcome)}
	_, err := r.element.Set(r.t.Context(), set)
	require.NoError(r.t, err)
	return set.Tracker.(*outcome)
}

// set is startSet that waits for all that the set causes.
func (r *rig) set(name string, v value.Value, key ...string) *outcome {
	o := r.startSet(name, v, key...)
	require.NoError(r.t, r.element.WaitIdle(r.t.Context()))
	return o
}

// values shows some scalars: null for an empty value, and a ? behind a stale one.
func (r *rig) values(names ...string) string {
	var shown []string
	for _, name := range names {
		shown = append(shown, enginetest.Show(r.element.Reading(r.param(name))))
	}
	return strings.Join(shown, " ")
}

// rows shows the table as values does.
func (r *rig) rows() (rows []string) {
	t := r.param("ports")
	r.element.ScanRows(t, 0, func(row engine.Row) bool {
		var cells []string
		for _, column := range t.Array.Columns {
			cells = append(cells, enginetest.Show(row.Reading(column.Column)))
		}
		rows = append(rows, strings.Join(cells, " "))
		return true
	})
	return rows
}

// messages returns those of the stream's events of one type, each after its cause if it has one.
func (r *rig) messages(kind stream.Type) (messages []string) {
	for _, e := range r.element.Stream().Events(0, 0) {
		if e.Type == kind {
			messages = append(messages, strings.TrimPrefix(e.Cause+": "+e.Message, ": "))
		}
	}
	return messages
}
