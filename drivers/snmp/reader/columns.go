package reader

import (
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// Columns returns the OIDs of the first columns that the agent has in a table, and at most so many. It takes one
// GetNext for each.
func Columns(exchange Exchange, table pdu.OID, most int) ([]pdu.OID, error) {
	var columns []pdu.OID
	entry := table.Child(1)
	for from := entry; len(columns) < most; {
		request := pdu.PDU{Kind: pdu.GetNext, Bindings: pdu.Names(from)}
		reply, err := exchange(request)
		if err == nil && reply.Status != pdu.NoSuchName {
			err = client.StatusError(request, reply)
		}
		if err != nil {
			return nil, err
		}
		b, _, ok := reply.Bindings.Cut()
		if !ok {
			return nil, malformed("the agent sent an empty reply for what follows %v", from)
		}
		cell, inside := b.Name.Under(entry)
		if !inside || b.Type.Absent() || reply.Status == pdu.NoSuchName {
			break
		}
		text, _, _ := strings.Cut(cell.String(), ".")
		number, err := strconv.ParseUint(text, 10, 31)
		if err != nil || b.Name.Compare(from) <= 0 {
			return nil, malformed("the agent gave %v for what follows %v", b.Name, from)
		}
		columns, from = append(columns, entry.Child(uint32(number))), entry.Child(uint32(number)+1)
	}
	return columns, nil
}
