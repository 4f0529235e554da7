package trap

import (
	"errors"
	"net/netip"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// arrival is one datagram on its way to the subscriptions of its source address.
type arrival struct {
	data     string
	answered func([]byte)
	receiver *Receiver
	source   netip.Addr
	time     time.Time
	message  pdu.Message

	body    pdu.Scoped // once a subscription's credentials have opened the message
	keys    *usm.Keys  // that opened it, or that sign the report
	refusal pdu.OID    // why the receiver's engine has refused a v3 inform
	ack     *acknowledgement
	outcome Outcome
}

func (a *arrival) dispatch(subscriptions []*Subscription) {
	if a.toEngine() && a.message.EngineID != a.receiver.engine.ID {
		a.answerDiscovery(subscriptions)
		return
	}
	reason, dropped, taken := WrongCredentials, false, false
	for _, s := range subscriptions {
		if !s.named(a.message) {
			continue
		}
		switch failure := a.offer(s); {
		case failure == "":
			taken = true
		case failure == overLimit:
			dropped = true
		case reason != UnknownTrap:
			reason = failure
		}
	}
	if a.ack != nil {
		a.outcome.Inform = true
		a.ack.done(!dropped) // the sender repeats an inform that an element has had to drop
	}
	if !taken && !dropped {
		a.refuse(reason, subscriptions)
	}
}

// overLimit is counted as a drop, not as an unmatched trap.
const overLimit Reason = "it is beyond the element's limits"

// offer gives the message to a subscription whose community or user it names, or says why not.
func (a *arrival) offer(s *Subscription) Reason {
	// Opening a v3 message is expensive, so the limits come first. Otherwise they come last, so that a flood of traps
	// that the element does not want leaves room for those that it does.
	v3 := a.message.Version == pdu.V3
	if v3 && !s.admit(a.time, "") {
		return overLimit
	}
	t, failure := a.open(s)
	switch {
	case failure != "":
		return failure
	case !s.config.Wants(a.source, t.OID):
		return UnknownTrap
	case !v3 && !s.admit(a.time, t.OID):
		return overLimit
	}
	s.deliver(new(t), a.ack)
	return ""
}

// toEngine reports whether the message is a v3 request, for which the receiver's engine is the authority.
func (a *arrival) toEngine() bool {
	return a.message.Version == pdu.V3 && a.message.Flags&pdu.Reportable != 0 && !a.isTrap()
}

// isTrap recognises an unencrypted trap, whose sender may wrongly ask for reports.
func (a *arrival) isTrap() bool {
	if body, ok := pdu.ParseScoped(a.message.Body); ok {
		return body.Kind == pdu.Trap
	}
	return false
}

func (a *arrival) answerDiscovery(subscriptions []*Subscription) {
	a.refusal = usm.UnknownEngineID
	if !a.report(subscriptions) {
		a.unmatched(WrongCredentials)
	}
}

// report tells the sender of a v3 request why it was refused, as far as an element with a v3 user allows more work.
func (a *arrival) report(subscriptions []*Subscription) bool {
	for _, s := range subscriptions {
		if s.config.User.Name != "" && s.reports.AllowN(a.time, 1) {
			a.outcome.Report, _ = a.receiver.engine.Report(a.message, a.keys, a.refusal) // it is nil after an error
			return true
		}
	}
	return false
}

func (a *arrival) refuse(reason Reason, subscriptions []*Subscription) {
	if a.ack == nil && a.toEngine() {
		if a.refusal == "" {
			a.refusal = usm.UnknownUser
		}
		a.report(subscriptions)
		if a.refusal == usm.NotInTimeWindow { // a step of discovery
			return
		}
	}
	a.unmatched(reason)
}

func (a *arrival) unmatched(reason Reason) { a.outcome.Reason, a.outcome.OID = reason, a.name() }

// open reads the message with a subscription's credentials.
func (a *arrival) open(s *Subscription) (Trap, Reason) {
	if a.message.Version == pdu.V3 {
		if reason := a.openV3(s); reason != "" {
			return Trap{}, reason
		}
	} else if a.body.Kind == 0 {
		p, ok := pdu.Parse(a.message.Body)
		if !ok {
			return Trap{}, Malformed
		}
		a.body.PDU = p
	}
	name, bindings, ok := split(a.body.PDU)
	if !ok {
		return Trap{}, Malformed
	}
	if a.body.Kind == pdu.Inform && a.ack == nil {
		a.ack = newAcknowledgement(a)
	}
	return Trap{
		Source: a.source, Time: a.time, Version: a.message.Version, PDU: a.body.PDU, OID: name, Bindings: bindings,
		subscription: s,
	}, ""
}

func (a *arrival) openV3(s *Subscription) Reason {
	m := a.message
	keys := s.keys.find(m.EngineID, a.time)
	if keys == nil {
		return WrongCredentials
	}
	var body pdu.Scoped
	var err error
	if a.toEngine() {
		var refusal pdu.OID
		body, refusal = a.receiver.engine.Accept(m, keys, s.config.User.Level())
		if refusal != "" {
			if a.refusal != usm.NotInTimeWindow && a.ack == nil {
				a.refusal, a.keys = refusal, keys
			}
			return WrongCredentials
		}
	} else {
		// A trap's clock is not checked: many devices start theirs again at each restart.
		body, err = keys.Open(m)
	}
	switch {
	case errors.Is(err, usm.ErrMalformed) || body.Kind == pdu.Inform && !a.toEngine():
		return Malformed
	case err != nil || m.Flags.Level() < s.config.User.Level():
		return WrongCredentials
	}
	s.keys.confirm(keys)
	a.body, a.keys = body, keys
	return ""
}

// split returns a notification's OID, and its bindings after sysUpTime and that OID.
func split(p pdu.PDU) (name pdu.OID, bindings pdu.List, ok bool) {
	if p.Kind != pdu.Trap && p.Kind != pdu.TrapV1 && p.Kind != pdu.Inform {
		return "", "", false
	}
	b, bindings, _ := p.Bindings.Cut()
	if b.Name != pdu.SnmpTrapOID { // some senders leave sysUpTime out
		b, bindings, _ = bindings.Cut()
	}
	return pdu.OID(b.Data), bindings, b.Name == pdu.SnmpTrapOID && b.Type == pdu.ObjectIdentifier && pdu.Instance(b.Data).Valid()
}
