package protocoltest

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/internal/authoring/simulation"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// trap is an SNMP trap that a step sends.
type trap struct {
	config.Node
	OID      string    `json:"oid"`
	From     scalar    `json:"from"`
	Bindings []binding `json:"bindings"`
}

// Shorthand lets a trap without bindings be written as its OID.
func (t *trap) Shorthand() *string { return &t.OID }

type binding struct {
	oidValue
	OID string `json:"oid"`
}

// trap returns nil for a step that sends none.
func (s *suite) trap(written *trap) *simulation.Trap {
	if written == nil {
		return nil
	}
	name := s.oid(written.OID, written.Node)
	t := &simulation.Trap{OID: []byte(name)}
	if written.From.text != "" {
		var err error
		t.From, err = netip.ParseAddr(written.From.text)
		if err != nil {
			s.document.Report(written.From.Node, fmt.Sprintf("from cannot be %q", written.From.text), "write an IP address, or leave it out for the element's own")
		}
	}
	for i, given := range written.Bindings {
		b := pdu.Binding{Name: name}
		if given.OID != "" {
			b.Name = s.oid(given.OID, given.Node)
		}
		var err error
		b.Value, err = given.parse(pdu.NoSuchObject)
		if err != nil {
			s.document.Report(given.Node, fmt.Sprintf("binding %d: %v", i+1, err),
				"write a value, or {oid: OID, type: TYPE, value: VALUE} with one of "+strings.Join(slices.Sorted(maps.Keys(snmpTypes)), ", "))
		}
		t.Bindings = b.Append(t.Bindings)
	}
	return t
}
