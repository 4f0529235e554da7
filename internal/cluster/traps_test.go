//go:build unix

package cluster_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// informUntilAnswered sends an inform to a node, and repeats it as a device does.
func informUntilAnswered(n *node, community string, state int64, input string) {
	var address string
	await(n.t, "the port for traps", func() bool {
		address = n.call("GET /traps", "").Get(`items.#(node=="` + n.name + `").listen`).Str
		return address != ""
	})
	socket, err := net.Dial("udp", address)
	require.NoError(n.t, err)
	defer socket.Close()
	name := pdu.MustParseOID("1.3.6.1.4.1.32473.0.1")
	inform := pdu.AppendMessage(nil, pdu.V2c, community, pdu.PDU{Kind: pdu.Inform, ID: 1, Bindings: pdu.ListOf(
		pdu.Binding{Name: pdu.SnmpTrapOID, Value: name.Value()}, pdu.Binding{Name: name, Value: pdu.Int(state)}, pdu.Binding{Name: name, Value: pdu.Octets(input)},
	)})
	await(n.t, "the answer to an inform", func() bool {
		_, _ = socket.Write(inform)
		_ = socket.SetReadDeadline(time.Now().Add(time.Second))
		_, err := socket.Read(make([]byte, 1500))
		return err == nil
	})
}

func TestAnyNodeTakesTrapsAndTheirAlarmsMoveWithTheElement(t *testing.T) {
	r := newRig(t, "3s")
	var nodes []*node
	for _, name := range []string{"a", "b"} {
		n := r.node(name)
		n.configure("testdata/traps.xml", fmt.Sprintf("{nats: 'nats://%s', node: %s, lease: %s}", n.cable.Addr(), name, r.lease),
			[]string{"{name: ird, address: 127.0.0.1, snmp: {community: ird-community}}"})
		settings, err := os.ReadFile(n.file())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(n.file(), append(settings, "traps: {listen: 127.0.0.1:0}\n"...), 0o600))
		nodes = append(nodes, n.launch().awaitStart())
	}
	// Only b may run the element, so that it stays there.
	other, owner := nodes[0], nodes[1]
	await(t, "a to be drained", func() bool { return other.call("PUT /cluster/nodes/a/drain", "").status == http.StatusNoContent })
	await(t, "the element to run on b", func() bool { return other.call("GET /elements/ird", "").Get("node").Str == "b" })
	alarms := func() string { return other.call("GET /alarms?element=ird", "").Get("items.#.value").Raw }

	informUntilAnswered(other, "ird-community", 1, "A")
	informUntilAnswered(owner, "ird-community", 1, "B")
	traps := other.get("/traps")
	assert.Equal(t, traps.Get("items.0.engine_id").Str, traps.Get("items.1.engine_id").Str)
	owner.signal(syscall.SIGKILL) // what has been answered is in NATS
	await(t, "a to take elements again", func() bool { return other.call("DELETE /cluster/nodes/a/drain", "").status == http.StatusNoContent })

	informUntilAnswered(other, "ird-community", 2, "A")
	await(t, "the linked alarm to clear", func() bool { return alarms() == `["input B lost"]` })
}
