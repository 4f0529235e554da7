package trapshare

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/internal/cluster/natstest"
)

var (
	device = netip.MustParseAddr("127.0.0.1")
	wanted = pdu.MustParseOID("1.3.6.1.4.1.32473.0.1")
)

// node has an element that takes the traps with one community.
type node struct {
	*Share
	traps   chan *trap.Trap
	answers chan []byte
}

// start runs a node for each community. They believe that there are so many nodes.
func start(t *testing.T, believed int, communities ...string) (nodes []*node) {
	s := natstest.Start(t, server.Options{})
	for i, community := range communities {
		n, b, receiver := &node{traps: make(chan *trap.Trap, 9), answers: make(chan []byte, 9)}, natstest.Connect(t, s), trap.NewReceiver(trap.Options{})
		subscription, err := receiver.Subscribe(trap.Config{
			Community: community, Wants: func(netip.Addr, pdu.OID) bool { return true }, Dropped: func(pdu.OID) {},
			Deliver: func(t *trap.Trap) bool {
				n.traps <- t
				return true
			},
		})
		require.NoError(t, err)
		subscription.SetSources(trap.Sources{Addresses: []netip.Addr{device}})
		n.Share, err = Open(b, string(rune('a'+i)), receiver, func() int { return believed })
		require.NoError(t, err)
		require.NoError(t, b.Conn.Flush())
		t.Cleanup(n.Close)
		nodes = append(nodes, n)
	}
	return nodes
}

func (n *node) WriteToUDPAddrPort(datagram []byte, _ netip.AddrPort) (int, error) {
	n.answers <- datagram
	return len(datagram), nil
}

func (n *node) receive(from netip.Addr, kind pdu.Kind, community string) {
	p := pdu.PDU{Kind: kind, Bindings: pdu.ListOf(pdu.Binding{Name: pdu.SnmpTrapOID, Value: wanted.Value()})}
	n.Handle(trap.Datagram{Data: string(pdu.AppendMessage(nil, pdu.V2c, community, p)), From: netip.AddrPortFrom(from, 1), Via: n})
}

func (n *node) awaitCount(t *testing.T, received uint64) {
	require.Eventually(t, func() bool { return n.receiver.Stats().Received == received }, time.Minute, time.Millisecond)
}

func TestATrapIsUnmatchedOnlyIfNoNodeTakesIt(t *testing.T) {
	nodes := start(t, 2, "first", "second")
	nodes[0].receive(device, pdu.Trap, "second")
	nodes[0].receive(device, pdu.Trap, "first")
	nodes[0].receive(device, pdu.Trap, "guess")
	nodes[0].awaitCount(t, 3)
	assert.Equal(t, []int{1, 1}, []int{len(nodes[0].traps), len(nodes[1].traps)})
	stats := nodes[0].receiver.Stats()
	assert.Equal(t, []any{uint64(1), wanted, trap.WrongCredentials}, []any{stats.Unmatched, stats.Recent[0].OID, stats.Recent[0].Reason})
	assert.Zero(t, nodes[1].receiver.Stats().Unmatched)
}

func TestAnInformIsAnsweredWhenEveryNodeIsDone(t *testing.T) {
	nodes := start(t, 3, "other", "public", "public")
	nodes[0].receive(device, pdu.Inform, "public")
	first, second := <-nodes[1].traps, <-nodes[2].traps
	first.Done(true)
	second.Done(false)
	nodes[0].awaitCount(t, 1)
	assert.Empty(t, nodes[0].answers)

	nodes[0].receive(device, pdu.Inform, "public")
	(<-nodes[2].traps).Done(true)
	nodes[0].awaitCount(t, 2)
	assert.Equal(t, []int{1, 0}, []int{len(nodes[0].answers), len(nodes[1].traps)})
}

func TestADeadNodeDoesNotKeepAnInformFromBeingAnswered(t *testing.T) {
	nodes := start(t, 3, "other", "public")
	nodes[0].receive(device, pdu.Inform, "public")
	(<-nodes[1].traps).Done(true)
	assert.NotEmpty(t, <-nodes[0].answers)
}

func TestAFloodFromOneSenderLeavesRoomForOthers(t *testing.T) {
	nodes := start(t, 2, "other", "public")
	large := trap.Datagram{Data: strings.Repeat("x", 60_000), From: netip.MustParseAddrPort("127.0.0.2:1")}
	for range 2 * senderBurst << 10 / len(large.Data) {
		nodes[0].Handle(large)
	}
	assert.Positive(t, nodes[0].NotShared())
	nodes[0].receive(device, pdu.Trap, "public")
	assert.Equal(t, device, (<-nodes[1].traps).Source)
}
