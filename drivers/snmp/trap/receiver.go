// Package trap receives traps and informs, and passes each to the elements whose device sent it.
//
// The checks go from cheap to expensive: the source address, the community or the user's name, the element's limits,
// and only then the digest and decryption. So a flood costs little more than reading it.
package trap

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// clockStart is the Unix time at which the receiver's engine claims to have started. A clock that follows the calendar
// needs no boot counter on disk, and is the same on every node.
const clockStart = 946_684_800 // the year 2000; the seconds since then fit 31 bits until 2068

// Options are a receiver's.
type Options struct {
	// EngineID is the v3 engine id that senders of informs discover. Give every node the same, and keep it.
	EngineID string

	// Commit, if set, returns when what elements have done so far would outlast a crash. An inform is answered only
	// after it has succeeded, because its sender then forgets the inform.
	Commit func() error
}

// Datagram is one that has arrived.
type Datagram struct {
	Data string
	From netip.AddrPort
	Via  Sender // sends the answer to an inform
}

// Sender sends a datagram. A *net.UDPConn is one.
type Sender interface {
	WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error)
}

// Source returns the sender's address, in the form in which addresses are compared.
func (d Datagram) Source() netip.Addr { return plain(d.From.Addr()) }

// Reply sends an answer, unless that is empty.
func (d Datagram) Reply(answer []byte) {
	if len(answer) > 0 {
		_, _ = d.Via.WriteToUDPAddrPort(answer, d.From) // if the answer is lost, the sender repeats its inform
	}
}

// Receiver is a driver.Listener: give it to the engine, and its SNMP elements subscribe. It is safe for concurrent use.
type Receiver struct {
	commits committer
	socket  atomic.Pointer[net.UDPConn] // the one that is being served
	engine  usm.Engine
	stats   statistics

	mu        sync.RWMutex
	byAddress map[netip.Addr][]*Subscription // the slices are replaced, never changed
	byPattern []*Subscription
}

// NewReceiver returns a receiver without subscriptions. It listens nowhere until Serve is called.
func NewReceiver(o Options) *Receiver {
	return &Receiver{
		commits:   committer{commit: o.Commit},
		engine:    usm.Engine{ID: o.EngineID, Boots: 1, Started: time.Unix(clockStart, 0)},
		byAddress: map[netip.Addr][]*Subscription{},
	}
}

// EngineID returns the v3 engine id that senders of informs must use.
func (r *Receiver) EngineID() string { return r.engine.ID }

// Close waits for the informs that are being committed. Later ones are not answered.
func (r *Receiver) Close() { r.commits.close() }

// plain returns an address in the form in which addresses are compared.
func plain(a netip.Addr) netip.Addr { return a.Unmap().WithZone("") }

func (r *Receiver) subscriptions(source netip.Addr) []*Subscription {
	r.mu.RLock()
	defer r.mu.RUnlock()
	found := slices.Clip(r.byAddress[source])
	for _, s := range r.byPattern {
		if !slices.Contains(s.sources.Addresses, source) && s.sources.Match(source) {
			found = append(found, s)
		}
	}
	return found
}

// Handle offers a datagram to the subscriptions, counts it, and answers it if it is an inform.
func (r *Receiver) Handle(d Datagram) {
	outcome := r.Offer(d.Data, d.Source(), d.Reply)
	r.Count(d.Source(), outcome)
	d.Reply(outcome.Report)
}

// Offer passes a datagram to the subscriptions of its source. It counts only drops, and never waits for an element.
//
// For an inform, answered is called with the answer when every element that has taken it is done, which may be before
// Offer returns. The answer is nil if the inform must be sent again.
func (r *Receiver) Offer(data string, source netip.Addr, answered func(answer []byte)) Outcome {
	a := arrival{data: data, receiver: r, source: plain(source), time: time.Now(), answered: answered}
	var ok bool
	a.message, ok = pdu.ParseMessage(data)
	if !ok {
		return Outcome{Reason: Malformed}
	}
	if subscriptions := r.subscriptions(a.source); len(subscriptions) > 0 {
		a.dispatch(subscriptions)
	} else {
		a.unmatched(UnknownSource)
	}
	return a.outcome
}

// Simulate passes a v2c trap to the first subscription that wants it, as if it had its credentials. It is for tests of
// a protocol, which have one element, and reports whether the trap was taken.
func (r *Receiver) Simulate(source netip.Addr, name pdu.OID, bindings pdu.List) bool {
	source = plain(source)
	head := pdu.ListOf(pdu.Binding{Name: pdu.SysUpTime, Value: pdu.Uint(pdu.TimeTicks, 0)}, pdu.Binding{Name: pdu.SnmpTrapOID, Value: name.Value()})
	for _, s := range r.subscriptions(source) {
		if s.config.Wants(source, name) && s.config.Deliver(&Trap{
			Source: source, Time: time.Now(), Version: pdu.V2c, PDU: pdu.PDU{Kind: pdu.Trap, Bindings: head + bindings}, OID: name, Bindings: bindings,
		}) {
			return true
		}
	}
	return false
}
