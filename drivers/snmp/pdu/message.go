package pdu

import "fmt"

// MaxMessage is the size of the largest UDP datagram.
const MaxMessage = 65535

// Version is a version of SNMP, numbered as on the wire.
type Version int32

// The versions.
const (
	V1  Version = 0
	V2c Version = 1
	V3  Version = 3
)

func (v Version) String() string {
	switch v {
	case V1:
		return "v1"
	case V2c:
		return "v2c"
	}
	return fmt.Sprintf("v%d", int32(v))
}

// Flags are the flags of a v3 message.
type Flags byte

// The flags.
const (
	Authenticated Flags = 1
	Encrypted     Flags = 2
	Reportable    Flags = 4
)

// Level returns the flags that give the security level. A greater one protects more.
func (f Flags) Level() Flags { return f & (Authenticated | Encrypted) }

// Message is a datagram of which only the header has been read, which is enough to tell whom it is for.
type Message struct {
	Version Version
	Raw     string // the whole message
	Body    string // its end: the encoded PDU, or in v3 the scoped PDU, which may be encrypted

	Community string // v1 and v2c

	ID          int32 // v3, as are the fields below
	Flags       Flags
	EngineID    string
	Boots, Time int32
	User        string
}

const userSecurityModel = 3

// ParseMessage reads the header of a datagram. Bytes after the message are ignored.
func ParseMessage(datagram string) (Message, bool) {
	tag, content, padding, ok := cut(datagram)
	if !ok || tag != tagSequence {
		return Message{}, false
	}
	f := fields{rest: content}
	m := Message{Version: Version(f.int32()), Raw: datagram[:len(datagram)-len(padding)]}
	switch m.Version {
	case V1, V2c:
		m.Community = f.octets()
	case V3:
		ok = m.parseV3(&f)
	default:
		ok = false
	}
	m.Body = f.rest
	return m, ok && !f.failed
}

// parseV3 accepts no surplus bytes, so that gosnmp, which checks the digest, finds the same fields.
func (m *Message) parseV3(f *fields) bool {
	global := fields{rest: f.next(tagSequence)}
	m.ID = global.int32()
	global.int32() // the largest message that the sender takes
	flags, model := global.octets(), global.int32()

	wrapper := fields{rest: f.octets()}
	security := fields{rest: wrapper.next(tagSequence)}
	m.EngineID, m.Boots, m.Time, m.User = security.octets(), security.int32(), security.int32(), security.octets()
	security.octets() // the digest
	security.octets() // the salt

	if !global.complete() || !wrapper.complete() || !security.complete() || len(flags) != 1 || model != userSecurityModel {
		return false
	}
	m.Flags = Flags(flags[0])
	bodyTag := byte(tagSequence)
	if m.Flags&Encrypted != 0 {
		bodyTag = byte(OctetString)
	}
	body := fields{rest: f.rest}
	body.next(bodyTag)
	return body.complete() && m.Flags.Level() != Encrypted
}

// Scoped is the body of a v3 message: a PDU with the context that it is about.
type Scoped struct {
	ContextEngineID, Context string
	PDU
}

// ParseScoped reads the plain body of a v3 message. Padding after it is ignored.
func ParseScoped(body string) (Scoped, bool) {
	outer := fields{rest: body}
	f := fields{rest: outer.next(tagSequence)}
	engineID, context := f.octets(), f.octets()
	p, ok := Parse(f.rest)
	return Scoped{engineID, context, p}, ok
}

// AppendMessage appends a v1 or v2c message.
func AppendMessage(to []byte, version Version, community string, p PDU) []byte {
	to = appendHeader(to, tagSequence, 3+itemSize(len(community))+itemSize(p.contentSize()))
	return p.Append(appendItem(appendInteger(to, int32(version)), byte(OctetString), community))
}
