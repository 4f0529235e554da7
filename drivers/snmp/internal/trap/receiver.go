// Package trap receives traps and informs, and passes each to the elements whose device sent it.
//
// The checks go from cheap to expensive: the source address, the community or the user's name, the element's limits,
// and only then the digest and decryption. So a flood costs little more than reading it.
package trap

import (
	"net/netip"
	"slices"
	"sync"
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

	// Forward, if set, is offered each datagram from an address that no subscription has. It reports whether it has
	// taken the datagram, such as for another node. It must not block.
	Forward func(Datagram) bool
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

func (d Datagram) reply(answer []byte) {
	_, _ = d.Via.WriteToUDPAddrPort(answer, d.From) // if the answer is lost, the sender repeats its inform
}

// Receiver is safe for concurrent use.
type Receiver struct {
	forward func(Datagram) bool
	engine  usm.Engine
	stats   statistics

	mu        sync.RWMutex
	byAddress map[netip.Addr][]*Subscription // the slices are replaced, never changed
	byPattern []*Subscription
}

// NewReceiver returns a receiver without subscriptions. It listens nowhere until Serve is called.
func NewReceiver(o Options) *Receiver {
	return &Receiver{
		forward:   o.Forward,
		engine:    usm.Engine{ID: o.EngineID, Boots: 1, Started: time.Unix(clockStart, 0)},
		byAddress: map[netip.Addr][]*Subscription{},
	}
}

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

// Handle processes a datagram, and never waits for an element. Serve calls it; call it for one that was forwarded.
func (r *Receiver) Handle(d Datagram) {
	source := plain(d.From.Addr())
	subscriptions := r.subscriptions(source)
	if len(subscriptions) == 0 && r.forward != nil && r.forward(d) {
		return
	}
	r.stats.received.Add(1)
	a := arrival{Datagram: d, receiver: r, source: source, time: time.Now()}
	var ok bool
	a.message, ok = pdu.ParseMessage(d.Data)
	switch {
	case !ok:
		a.unmatched(Malformed)
	case len(subscriptions) == 0:
		a.unmatched(UnknownSource)
	default:
		a.dispatch(subscriptions)
	}
}
