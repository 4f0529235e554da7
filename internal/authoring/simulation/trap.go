package simulation

import (
	"context"
	"net/netip"
	"testing/synctest"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/authoring/poll"
)

// CauseUnmatched is the cause of the error for a trap that no parameter takes.
const CauseUnmatched = "unmatched"

// Trap is an SNMP trap with the element's credentials.
type Trap struct {
	From     netip.Addr // zero for the element's own address
	OID      []byte     // a pdu.OID
	Bindings []byte     // a pdu.List
}

func (s *testbed) sendTrap(t *Trap) {
	synctest.Wait() // until the element has looked its name up
	from, name := t.From, pdu.OID(t.OID)
	if !from.IsValid() {
		from = s.agentAddress()
	}
	if !s.traps.Simulate(from, name, pdu.List(t.Bindings)) {
		s.recorder.fail(poll.Failure{Cause: CauseUnmatched, Message: "no parameter takes the trap " + name.String() + " from this sender"})
	}
}

// agentAddress returns the IP address of the element's first connection, as it is configured.
func (s *testbed) agentAddress() netip.Addr {
	if len(s.devices) == 0 {
		return netip.IPv6Loopback()
	}
	host := s.devices[0].Host
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip
	}
	found, _ := s.network.resolve(context.Background(), host) // every name resolves
	return found[0]
}
