package cluster

import (
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/internal/cluster/trapshare"
)

// ShareTraps connects a receiver to those of the other nodes. Close the result before the node.
func (n *Node) ShareTraps(receiver *trap.Receiver) (*trapshare.Share, error) {
	return trapshare.Open(n.bus, n.self.Process, receiver, func() int { return len(n.LiveNodes()) })
}
