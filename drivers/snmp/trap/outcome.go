package trap

import (
	"slices"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// Reason says why no element took a trap.
type Reason string

// The reasons.
const (
	UnknownSource    Reason = "no running element takes traps from this address"
	WrongCredentials Reason = "the community, user or password is not the element's"
	Malformed        Reason = "it is not a valid trap"
	UnknownTrap      Reason = "no parameter takes this trap"
)

// Outcome is what a receiver has made of a datagram.
type Outcome struct {
	Reason Reason  // empty unless the datagram is an unmatched trap
	OID    pdu.OID // of an unmatched trap, if it could be read
	Inform bool    // it is an inform with an element's credentials, whose answer follows
	Report []byte  // what v3 wants the sender to be told at once, if anything
}

// Merge returns the outcome of a datagram that two receivers were offered: that of the one with which it got further.
func (o Outcome) Merge(other Outcome) Outcome {
	progress := []Reason{UnknownSource, WrongCredentials, Malformed, UnknownTrap, ""}
	best := o
	if slices.Index(progress, other.Reason) > slices.Index(progress, o.Reason) {
		best = other
	}
	best.Inform = o.Inform || other.Inform
	if best.Inform {
		best.Report = nil
	}
	return best
}
