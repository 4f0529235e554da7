package farm

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync/atomic"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/bench/workload"
)

// frameBindings is how many bytes of bindings keep a reply within one Ethernet frame.
const frameBindings = 1400

// agents is what a workload's SNMP devices have in common.
type agents struct {
	workload.Workload
	views [workload.Editions]agent.View
}

func newAgents(w workload.Workload) *agents {
	m := &agents{Workload: w}
	for edition := range m.views {
		m.views[edition] = agent.NewView(w.Bindings(edition)...)
	}
	return m
}

// open starts an agent, and returns its address. A Get of sysUpTime counts as a poll, and brings the next edition.
func (m *agents) open(number int, count *atomic.Int64) (string, error) {
	var a *agent.Agent
	o := agent.Options{MaxReply: frameBindings, Delay: m.Delay, Intercept: func(request, reply pdu.PDU) (pdu.PDU, bool) {
		if first, _, _ := request.Bindings.Cut(); request.Kind == pdu.Get && first.Name == pdu.SysUpTime {
			view := m.views[count.Add(1)%workload.Editions]
			a.Replace(view)
			reply.Bindings = valuesIn(view, request.Bindings)
		}
		return reply, true
	}}
	if m.TLS {
		o.Users = []client.User{workload.User()}
	}
	a, err := agent.New(m.views[0], o)
	if err != nil {
		return "", err
	}
	socket, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(addressOf(number), 0)))
	if err != nil {
		return "", err
	}
	go func() { fmt.Fprintln(os.Stderr, "devices:", a.Serve(socket)) }()
	return "udp://" + socket.LocalAddr().String(), nil
}

func valuesIn(view agent.View, asked pdu.List) pdu.List {
	var values []byte
	for b := range asked.All() {
		values = pdu.Binding{Name: b.Name, Value: view.Value(b.Name)}.Append(values)
	}
	return pdu.List(values)
}
