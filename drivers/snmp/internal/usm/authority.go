package usm

import (
	"errors"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

const statistics pdu.OID = "\x2b\x06\x01\x06\x03\x0f\x01\x01" // 1.3.6.1.6.3.15.1.1

// The counter in a Report says why the engine refused a message.
const (
	UnsupportedLevel = statistics + "\x01\x00"
	NotInTimeWindow  = statistics + "\x02\x00"
	UnknownUser      = statistics + "\x03\x00"
	UnknownEngineID  = statistics + "\x04\x00"
	WrongDigest      = statistics + "\x05\x00"
	DecryptionError  = statistics + "\x06\x00"
)

// timeWindow is how many seconds the time in a request may differ from the engine's.
const timeWindow = 150

// Engine is an engine's identity and clock. The engine that answers a request (an agent, or a receiver of informs) is
// the authority on both, and the sender keeps a copy.
type Engine struct {
	ID      string
	Boots   int32
	Started time.Time
}

// EngineOf returns the engine that sent m a moment ago.
func EngineOf(m pdu.Message) Engine {
	return Engine{ID: m.EngineID, Boots: m.Boots, Started: time.Now().Add(-time.Duration(m.Time) * time.Second)}
}

// Header returns the header of a message that is sent now.
func (e Engine) Header(id int32, flags pdu.Flags) Header {
	return Header{ID: id, Flags: flags, Boots: e.Boots, Time: int32(time.Since(e.Started) / time.Second)}
}

// Accept opens a request that was sent to e. keys are those of the user that m names, or nil if e has no such user,
// and level is that user's. If e refuses the request, Accept returns the reason, for Report.
func (e Engine) Accept(m pdu.Message, keys *Keys, level pdu.Flags) (body pdu.Scoped, refusal pdu.OID) {
	switch {
	case m.EngineID != e.ID:
		return pdu.Scoped{}, UnknownEngineID
	case keys == nil:
		return pdu.Scoped{}, UnknownUser
	case m.Flags.Level() != level:
		return pdu.Scoped{}, UnsupportedLevel
	}
	body, err := keys.Open(m)
	switch {
	case errors.Is(err, ErrDigest):
		return pdu.Scoped{}, WrongDigest
	case err != nil:
		return pdu.Scoped{}, DecryptionError
	}
	offset := int64(m.Time) - int64(e.Header(0, 0).Time)
	if level != 0 && (m.Boots != e.Boots || max(offset, -offset) > timeWindow) {
		return body, NotInTimeWindow
	}
	return body, ""
}

// Report returns the message that tells the sender of m why Accept refused it.
func (e Engine) Report(m pdu.Message, keys *Keys, refusal pdu.OID) ([]byte, error) {
	flags := pdu.Authenticated // the sender sets its clock by this report, so it must be able to trust it
	if refusal != NotInTimeWindow {
		keys, flags = Unsigned(m.User, e.ID), 0
	}
	request, _ := pdu.ParseScoped(m.Body) // the id is 0 if the body is encrypted
	counter := pdu.ListOf(pdu.Binding{Name: refusal, Value: pdu.Uint(pdu.Counter32, 1)})
	report := pdu.PDU{Kind: pdu.Report, ID: request.ID, Bindings: counter}
	return keys.Seal(e.Header(m.ID, flags), pdu.Scoped{ContextEngineID: e.ID, PDU: report})
}
