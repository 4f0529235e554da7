package snmp

import (
	"encoding/binary"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// A PDU is kept in the stream with its encoded bindings as the Body, which costs no copy. The Head has the version, the
// kind, and the PDU's three numbers; a remark may follow. Neither holds a community or a key.
const headSize = 14

// trafficOf returns a PDU as the stream keeps it. The remark, which may be empty, is shown after its status.
func trafficOf(peer string, version pdu.Version, p pdu.PDU, remark string) driver.Traffic {
	head := append(make([]byte, 0, headSize), byte(version), byte(p.Kind))
	for _, number := range [...]int32{p.ID, int32(p.Status), p.Index} {
		head = binary.BigEndian.AppendUint32(head, uint32(number))
	}
	return driver.Traffic{Peer: peer, Head: string(head) + remark, Body: string(p.Bindings)}
}

// pduOf undoes trafficOf. The Kind is 0 for a datagram that could not be read; its Bindings are then its bytes.
func pduOf(t driver.Traffic) (version pdu.Version, p pdu.PDU, remark string) {
	if len(t.Head) < headSize {
		return 0, pdu.PDU{}, ""
	}
	number := func(at int) int32 { return int32(binary.BigEndian.Uint32([]byte(t.Head[at:]))) }
	p = pdu.PDU{Kind: pdu.Kind(t.Head[1]), ID: number(2), Status: pdu.Status(number(6)), Index: number(10), Bindings: pdu.List(t.Body)}
	return pdu.Version(t.Head[0]), p, t.Head[headSize:]
}
