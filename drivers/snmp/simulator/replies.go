// Package simulator plays an SNMP device: an agent with recorded or written values, which fails when it is told to.
package simulator

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
)

// Format is the extension of the recordings that Pollux writes.
const Format = ".snmprec"

// Replies change what a device answers. The fields apply in the order in which they are declared.
type Replies struct {
	Recorded  List
	Removed   List // each name goes, with everything under it
	Written   List
	RowStatus List   // the names of the columns through which Sets create and delete rows
	Rules     []Rule // the first that fits a request applies; earlier Replies' rules come after these
}

// List is a pdu.List in a form that JSON keeps whole.
type List []byte

// Add appends bindings.
func (l *List) Add(bindings ...pdu.Binding) {
	for _, b := range bindings {
		*l = b.Append(*l)
	}
}

// AddName appends a binding without a value.
func (l *List) AddName(name pdu.OID) {
	l.Add(pdu.Binding{Name: name, Value: pdu.Value{Type: pdu.Null}})
}

func (l List) bindings() []pdu.Binding { return pdu.List(l).Slice() }

// Apply returns a view with the values of r.
func (r *Replies) Apply(view agent.View) agent.View {
	view = view.With(r.Recorded.bindings()...)
	for _, b := range r.Removed.bindings() {
		view = view.Without(b.Name)
	}
	return view.With(r.Written.bindings()...)
}

// Encode returns r in the form that a device takes.
func (r *Replies) Encode() driver.Replies {
	data, _ := json.Marshal(r) // it has only texts, bytes and integers
	return driver.Replies{Format: Format, Data: data, Largest: len(r.Recorded) + len(r.Written)}
}

// ReadRecording reads a .snmprec file, or the output of snmpwalk -On. host must be empty.
func ReadRecording(name string, in io.Reader, host string) (*driver.Recording, error) {
	if host != "" {
		return nil, fmt.Errorf("%s holds the values of one device, and names no host", name)
	}
	bindings, err := recording.Read(name, in)
	if err != nil {
		return nil, err
	}
	var replies Replies
	replies.Recorded.Add(bindings...)
	return &driver.Recording{Replies: replies.Encode(), Count: len(bindings), Polls: make([]time.Time, 1)}, nil
}

// Rule makes a device slow or faulty for the requests that fit a pattern.
type Rule struct {
	Request Pattern
	Fault   Fault
	Delay   time.Duration
}

// Fault is a way in which an agent fails: one of those below, or the name of an error status. Empty is none.
type Fault string

// Each fault is named after what the poller sees.
const (
	Timeout   Fault = "timeout"   // no reply
	Malformed Fault = "malformed" // a reply without bindings
)

// Faults lists what ParseFault takes, for a message.
const Faults = "timeout, malformed, or an error status such as genErr or notWritable"

// ParseFault reads a fault in any letter case. It also takes none.
func ParseFault(text string) (Fault, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if status := Fault(text).status(); status != pdu.NoError {
		return Fault(status.String()), true
	}
	if text == "none" {
		return "", true
	}
	fault := Fault(text)
	return fault, fault == "" || fault == Timeout || fault == Malformed
}

func (f Fault) status() pdu.Status {
	for status := pdu.TooBig; status <= pdu.InconsistentName; status++ {
		if strings.EqualFold(status.String(), string(f)) {
			return status
		}
	}
	return pdu.NoError
}

// reply returns what an agent with the fault answers, or false if it is silent.
func (f Fault) reply(request pdu.PDU) (pdu.PDU, bool) {
	switch status := f.status(); status {
	case pdu.NoError, pdu.TooBig:
		return request.Reply(status, 0, ""), f != Timeout
	default:
		return request.Reply(status, 1, request.Bindings), true
	}
}
