package pdu

import "fmt"

// Kind says what a PDU asks or tells.
type Kind byte

// The kinds of PDU.
const (
	Get      Kind = 0xa0
	GetNext  Kind = 0xa1
	Response Kind = 0xa2
	Set      Kind = 0xa3
	TrapV1   Kind = 0xa4
	GetBulk  Kind = 0xa5
	Inform   Kind = 0xa6
	Trap     Kind = 0xa7
	Report   Kind = 0xa8
)

var kindNames = [...]string{"Get", "GetNext", "Response", "Set", "Trap", "GetBulk", "Inform", "Trap", "Report"}

func (k Kind) String() string {
	if k < Get || k > Report {
		return fmt.Sprintf("PDU 0x%02X", byte(k))
	}
	return kindNames[k-Get]
}

// Status is the error status of a Response.
type Status int32

// The statuses of RFC 3416.
const (
	NoError Status = iota
	TooBig
	NoSuchName
	BadValue
	ReadOnly
	GenErr
	NoAccess
	WrongType
	WrongLength
	WrongEncoding
	WrongValue
	NoCreation
	InconsistentValue
	ResourceUnavailable
	CommitFailed
	UndoFailed
	AuthorizationError
	NotWritable
	InconsistentName
)

var statusNames = [...]string{
	"noError", "tooBig", "noSuchName", "badValue", "readOnly", "genErr", "noAccess", "wrongType", "wrongLength",
	"wrongEncoding", "wrongValue", "noCreation", "inconsistentValue", "resourceUnavailable", "commitFailed",
	"undoFailed", "authorizationError", "notWritable", "inconsistentName",
}

func (s Status) String() string {
	if s < 0 || int(s) >= len(statusNames) {
		return fmt.Sprintf("error status %d", int32(s))
	}
	return statusNames[s]
}

// PDU is a request, a response, a report or a notification.
type PDU struct {
	Kind     Kind
	ID       int32
	Status   Status // in a GetBulk: how many of the first bindings do not repeat
	Index    int32  // the binding that Status is about, from 1; in a GetBulk: the number of repetitions
	Bindings List
}

// Reply returns the Response to p.
func (p PDU) Reply(status Status, index int, bindings List) PDU {
	return PDU{Kind: Response, ID: p.ID, Status: status, Index: int32(index), Bindings: bindings}
}

// Append appends p, encoded. It cannot encode a TrapV1.
func (p PDU) Append(to []byte) []byte {
	to = appendHeader(to, byte(p.Kind), p.contentSize())
	to = appendInteger(appendInteger(appendInteger(to, p.ID), int32(p.Status)), p.Index)
	return appendItem(to, tagSequence, string(p.Bindings))
}

func (p PDU) contentSize() int {
	return 6 + signedSize(int64(p.ID)) + signedSize(int64(p.Status)) + signedSize(int64(p.Index)) + itemSize(len(p.Bindings))
}

// Parse reads an encoded PDU, and checks that its bindings can be read. The bindings of a TrapV1 come out as those of
// a Trap, with sysUpTime and the trap's OID in front.
func Parse(data string) (PDU, bool) {
	tag, content, _, ok := cut(data)
	kind, f := Kind(tag), fields{rest: content}
	if !ok || kind < Get || kind > Report {
		return PDU{}, false
	}
	if kind == TrapV1 {
		return parseTrapV1(f)
	}
	p := PDU{Kind: kind, ID: f.int32(), Status: Status(f.int32()), Index: f.int32(), Bindings: List(f.next(tagSequence))}
	return p, f.complete() && p.Bindings.valid()
}

const genericTraps OID = "\x2b\x06\x01\x06\x03\x01\x01\x05" // 1.3.6.1.6.3.1.1.5

const enterpriseSpecific = 6

// parseTrapV1 names the trap as RFC 3584 does.
func parseTrapV1(f fields) (PDU, bool) {
	enterprise := f.next(byte(ObjectIdentifier))
	f.next(byte(IPAddress)) // the address that the agent claims; a trap counts by where it came from
	generic, specific, uptime := f.int32(), f.int32(), f.next(byte(TimeTicks))
	bindings := List(f.next(tagSequence))
	if !f.complete() || !bindings.valid() || generic < 0 || generic > enterpriseSpecific {
		return PDU{}, false
	}
	name := genericTraps + OID(encodeArcs([]uint64{uint64(generic) + 1}))
	if generic == enterpriseSpecific {
		name = OID(enterprise + encodeArcs([]uint64{0, uint64(uint32(specific))}))
	}
	head := ListOf(Binding{SysUpTime, Value{TimeTicks, uptime}}, Binding{SnmpTrapOID, name.Value()})
	return PDU{Kind: TrapV1, Bindings: head + bindings}, true
}
