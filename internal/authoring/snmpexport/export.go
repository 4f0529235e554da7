// Package snmpexport turns the events of an element's stream into a .snmprec file.
package snmpexport

import (
	"io"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/lib/mask"
)

// Values collects the first value that was read under each OID, so that they show the device before any Set.
type Values struct {
	secrets   []string
	asked     map[string]bool // the OIDs in requests
	types     map[string]pdu.Type
	byName    map[pdu.OID]pdu.Value
	responses int
}

// New returns an empty collection. Events are already masked, but not for short secrets, so a value that equals one of
// these is hidden too.
func New(secrets []string) *Values {
	v := &Values{secrets: secrets, asked: map[string]bool{}, types: map[string]pdu.Type{}, byName: map[pdu.OID]pdu.Value{}}
	for t := pdu.Integer; t <= pdu.UInteger32; t++ {
		v.types[t.String()] = t
	}
	return v
}

// Add takes the values in the responses to reads. It leaves out traps, reports and the echoes of Sets.
func (v *Values) Add(events []stream.Event) {
	isRead := map[stream.Seq]bool{}
	for _, e := range events {
		switch {
		case e.Type == stream.Request:
			isRead[e.Seq] = strings.HasPrefix(e.Method, pdu.Get.String())
			for _, b := range e.Bindings {
				v.asked[b.OID] = true
			}
		case e.Type == stream.Response && isRead[e.Parent] && strings.HasPrefix(e.StatusLine, pdu.Response.String()):
			v.responses++
			for _, b := range e.Bindings {
				v.add(b)
			}
		}
	}
}

func (v *Values) add(b stream.Binding) {
	name, err := pdu.ParseOID(b.OID) // it fails for a masked one
	t, hasValue := v.types[b.Type]
	if _, known := v.byName[name]; err != nil || known || !hasValue || t == pdu.Null || !v.wasAskedFor(b.OID) {
		return
	}
	if t == pdu.OctetString && b.Data != "" && slices.Contains(v.secrets, b.Data) {
		b.Data = mask.Hidden
	}
	v.byName[name] = pdu.Value{Type: t, Data: b.Data}
}

// wasAskedFor reports whether a request named an OID, or one that it lies under. The end of a walk also brings whatever
// follows the table, which may be a secret that the protocol does not know of.
func (v *Values) wasAskedFor(oid string) bool {
	for end := len(oid); end > 0; end = strings.LastIndexByte(oid[:end], '.') {
		if v.asked[oid[:end]] {
			return true
		}
	}
	return false
}

// Len returns the number of values.
func (v *Values) Len() int { return len(v.byName) }

// Responses returns the number of responses that they came in.
func (v *Values) Responses() int { return v.responses }

// Write writes the values as a .snmprec file.
func (v *Values) Write(to io.Writer) error {
	bindings := make([]pdu.Binding, 0, len(v.byName))
	for name, value := range v.byName {
		bindings = append(bindings, pdu.Binding{Name: name, Value: value})
	}
	return recording.Write(to, bindings)
}
