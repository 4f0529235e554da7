// Package trapshare lets any node of a cluster take traps for any element.
//
// The node at which a datagram arrives offers it to its own elements and, over NATS, to those of every other node,
// since elements on several nodes may have the same sender. Each node sends back a receipt and, for an inform, later
// its answer. The first node counts the trap as unmatched only if no node took it, and answers an inform from its own
// socket once every node that took it is done.
package trapshare

import (
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/internal/cluster/bus"
)

// maxUnsent is how many messages may wait for the connection to NATS.
const maxUnsent = 10_000

// Share is one node's part. Its methods are safe for concurrent use.
type Share struct {
	bus      *bus.Bus
	process  string
	receiver *trap.Receiver
	nodes    func() int

	limits    limits
	notShared atomic.Uint64

	listeners []*nats.Subscription
	unsent    chan outgoing
	closing   chan struct{}
	sending   sync.WaitGroup

	mu       sync.Mutex
	arrivals map[uint64]*arrival
	lastID   uint64
}

// offer passes a datagram to all other nodes.
type offer struct {
	Process string     `json:"process"`
	ID      uint64     `json:"id"`
	Source  netip.Addr `json:"source"`
	Data    []byte     `json:"data"`
}

// receipt is what a node has made of an offer. For an inform, a second one with Final has the answer.
type receipt struct {
	ID     uint64      `json:"id"`
	Reason trap.Reason `json:"reason,omitempty"`
	OID    []byte      `json:"oid,omitempty"`
	Inform bool        `json:"inform,omitempty"`
	Report []byte      `json:"report,omitempty"`

	Final  bool   `json:"final,omitempty"`
	Answer []byte `json:"answer,omitempty"` // empty if the inform must be sent again
}

func (r *receipt) outcome() trap.Outcome {
	return trap.Outcome{Reason: r.Reason, OID: pdu.OID(r.OID), Inform: r.Inform, Report: r.Report}
}

// outgoing is a message for NATS: a receipt for the node with a process, or else an offer.
type outgoing struct {
	offer   *offer
	receipt *receipt
	process string
}

// Open starts to take other nodes' datagrams. nodes returns how many nodes are running, this one included.
func Open(b *bus.Bus, process string, receiver *trap.Receiver, nodes func() int) (*Share, error) {
	s := &Share{
		bus: b, process: process, receiver: receiver, nodes: nodes, limits: newLimits(),
		unsent: make(chan outgoing, maxUnsent), closing: make(chan struct{}), arrivals: map[uint64]*arrival{},
	}
	offers, offersErr := b.Conn.Subscribe(s.subject(""), s.takeOffer)
	receipts, receiptsErr := b.Conn.Subscribe(s.subject(process), s.takeReceipt)
	s.listeners = []*nats.Subscription{offers, receipts}
	if err := errors.Join(offersErr, receiptsErr); err != nil {
		s.Close()
		return nil, err
	}
	s.sending.Go(s.send)
	return s, nil
}

// subject returns the subject of a process's receipts or, for "", that of all offers.
func (s *Share) subject(process string) string { return s.bus.Subject("traps " + process) }

// Close leaves the informs that are under way unanswered. Handle must not be called any more.
func (s *Share) Close() {
	for _, listener := range s.listeners {
		_ = listener.Unsubscribe() // it fails only when the connection is closed already
	}
	close(s.closing)
	s.sending.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.arrivals {
		a.timer.Stop()
	}
	clear(s.arrivals)
}

// NotShared returns how many datagrams only this node's elements got, because of a flood or because NATS was away.
func (s *Share) NotShared() uint64 { return s.notShared.Load() }

// Handle takes a datagram from this node's socket. It never waits.
func (s *Share) Handle(d trap.Datagram) {
	source := d.Source()
	if !s.limits.allow(source, len(d.Data)) {
		// Another node may have wanted it, so it is neither unmatched nor answered.
		s.notShared.Add(1)
		s.receiver.Offer(d.Data, source, func([]byte) {})
		s.receiver.Count(source, trap.Outcome{})
		return
	}
	nodes := s.nodes()
	if nodes <= 1 {
		s.receiver.Handle(d)
		return
	}
	o := &offer{Process: s.process, ID: s.begin(d, nodes), Source: source, Data: []byte(d.Data)}
	if !s.queue(outgoing{offer: o}) {
		s.notShared.Add(1)
	}
	s.offerHere(o, s.note)
}

func (s *Share) offerHere(o *offer, reply func(*receipt)) {
	outcome := s.receiver.Offer(string(o.Data), o.Source, func(answer []byte) { reply(&receipt{ID: o.ID, Final: true, Answer: answer}) })
	reply(&receipt{ID: o.ID, Reason: outcome.Reason, OID: []byte(outcome.OID), Inform: outcome.Inform, Report: outcome.Report})
}

func (s *Share) takeOffer(m *nats.Msg) {
	var o offer
	if s.bus.Unseal(m.Data, &o) == nil && o.Process != s.process {
		s.offerHere(&o, func(r *receipt) { s.queue(outgoing{receipt: r, process: o.Process}) }) // the other node copes without it
	}
}

func (s *Share) takeReceipt(m *nats.Msg) {
	var r receipt
	if s.bus.Unseal(m.Data, &r) == nil {
		s.note(&r)
	}
}

// queue keeps a slow connection to NATS from holding up the socket or an element.
func (s *Share) queue(m outgoing) bool {
	select {
	case s.unsent <- m:
		return true
	default:
		return false
	}
}

func (s *Share) send() {
	for {
		select {
		case <-s.closing:
			return
		case m := <-s.unsent:
			if m.receipt != nil {
				_ = s.bus.Conn.Publish(s.subject(m.process), s.bus.Seal(m.receipt)) // the other node copes without it
			} else if s.bus.Conn.Publish(s.subject(""), s.bus.Seal(m.offer)) != nil {
				s.notShared.Add(1)
			}
		}
	}
}
