package agent_test

import (
	"bytes"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
)

func at(name string, v pdu.Value) pdu.Binding {
	return pdu.Binding{Name: snmptest.Example("%s", name), Value: v}
}

func newAgent(t *testing.T, o agent.Options, bindings ...pdu.Binding) *agent.Agent {
	a, err := agent.New(agent.NewView(bindings...), o)
	require.NoError(t, err)
	return a
}

func set(a *agent.Agent, version pdu.Version, bindings ...pdu.Binding) pdu.Status {
	reply, _ := a.Respond(version, pdu.PDU{Kind: pdu.Set, Bindings: pdu.ListOf(bindings...)})
	return reply.Status
}

func TestNetSnmpsToolsReadAndSetIt(t *testing.T) {
	values := []pdu.Binding{
		at("1.0", pdu.Int(-5)), at("2.0", pdu.Octets("two \"lines\" \\\r\n.1.3.6 = INTEGER: 1")),
		at("3.0", pdu.Octets(strings.Repeat("\x00\xfe", 20))), at("4.0", pdu.Octets("")), at("5.0", pdu.SysUpTime.Value()),
		at("6.0", pdu.Value{Type: pdu.IPAddress, Data: "\xc0\x00\x02\x01"}), at("7.0", pdu.Uint(pdu.TimeTicks, 1<<32-1)),
		at("8.0", pdu.Float(1.5)), at("9.0", pdu.Uint(pdu.Gauge32, 7)), at("200.0", pdu.Uint(pdu.Counter64, 1<<64-1)),
	}
	user := client.User{Name: "ops", Auth: "SHA-256", AuthPassword: "auth-secret", Priv: "AES", PrivPassword: "priv-secret"}
	a := newAgent(t, agent.Options{Communities: []string{"public"}, Users: []client.User{user}}, values...)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	served := make(chan error, 1)
	go func() { served <- a.Serve(socket) }()
	run := func(command, arguments string) []byte {
		words := strings.Fields(command + " -On -t 20 " + socket.LocalAddr().String() + " " + arguments)
		out, err := snmptest.Command(t, words[0], words[1:]...).Output()
		require.NoError(t, err, command)
		return out
	}
	for command, want := range map[string][]pdu.Binding{
		"snmpwalk -v1 -c public":           values[:len(values)-1],
		"snmpbulkwalk -v2c -c public -Cr3": values,
		"snmpbulkwalk -v3 -l authPriv -u ops -a SHA-256 -A auth-secret -x AES -X priv-secret": values,
	} {
		got, err := recording.Read(command, bytes.NewReader(run(command, "1.3")))
		require.NoError(t, err)
		assert.Equal(t, want, got, command)
	}
	run("snmpset -v2c -c public", "1.3.6.1.4.1.32473.1.0 i 9")
	assert.Equal(t, pdu.Int(9), a.View().Value(values[0].Name))
	require.NoError(t, socket.Close())
	assert.NoError(t, <-served)
}

func TestItIgnoresWhatARealAgentIgnores(t *testing.T) {
	a := newAgent(t, agent.Options{Communities: []string{"public"}})
	ask := func(version pdu.Version, community string, kind pdu.Kind) []byte {
		return a.Answer(string(pdu.AppendMessage(nil, version, community, pdu.PDU{Kind: kind, Bindings: pdu.Names(pdu.SysUpTime)})))
	}
	assert.NotNil(t, ask(pdu.V1, "public", pdu.Get))
	assert.Nil(t, ask(pdu.V1, "guess", pdu.Get))
	assert.Nil(t, ask(pdu.V1, "public", pdu.GetBulk))
	assert.Nil(t, ask(pdu.V2c, "public", pdu.Response))
	assert.Nil(t, a.Answer("\x30\x81"))
}

func TestASetChangesAllOrNothingAndOnlyItsOwnAgent(t *testing.T) {
	shared := agent.NewView(at("1.0", pdu.Int(0)), at("2.0", pdu.Int(2)), at("1.0", pdu.Int(1)))
	a := newAgent(t, agent.Options{})
	a.Replace(shared)
	assert.Equal(t, pdu.WrongType, set(a, pdu.V2c, at("1.0", pdu.Int(5)), at("2.0", pdu.Octets("x"))))
	assert.Equal(t, pdu.BadValue, set(a, pdu.V1, at("2.0", pdu.Octets("x"))))
	assert.Equal(t, pdu.NoCreation, set(a, pdu.V2c, at("3.0", pdu.Int(5))))
	assert.Equal(t, pdu.NoError, set(a, pdu.V2c, at("2.0", pdu.Int(6))))
	a.Put(at("1.5", pdu.Int(7)))
	assert.Equal(t, []pdu.Binding{at("1.0", pdu.Int(1)), at("1.5", pdu.Int(7)), at("2.0", pdu.Int(6))}, a.View().Bindings())
	assert.Equal(t, []pdu.Binding{at("1.0", pdu.Int(1)), at("2.0", pdu.Int(2))}, shared.Bindings())
}

func TestRowStatusCreatesAndDeletesRows(t *testing.T) {
	a := newAgent(t, agent.Options{RowStatus: []pdu.OID{snmptest.Example("2.1.200")}})
	assert.Equal(t, pdu.NoCreation, set(a, pdu.V2c, at("2.1.2.7", pdu.Octets("a"))))
	assert.Equal(t, pdu.NoError, set(a, pdu.V2c, at("2.1.2.7", pdu.Octets("a")), at("2.1.200.7", pdu.Int(4))))
	assert.Equal(t, pdu.InconsistentValue, set(a, pdu.V2c, at("2.1.200.7", pdu.Int(4))))
	assert.Equal(t, pdu.Int(1), a.View().Value(snmptest.Example("2.1.200.7")))
	assert.Equal(t, pdu.NoError, set(a, pdu.V2c, at("2.1.200.1.7", pdu.Int(5))))
	assert.Equal(t, pdu.NoError, set(a, pdu.V2c, at("2.1.2.1.7", pdu.Octets("b"))))
	assert.Equal(t, pdu.NoError, set(a, pdu.V2c, at("2.1.200.7", pdu.Int(6))))
	assert.Equal(t, []pdu.Binding{at("2.1.2.1.7", pdu.Octets("b")), at("2.1.200.1.7", pdu.Int(2))}, a.View().Bindings())
}

func TestGetBulkRepeatsOnlyWhatItShouldAndStopsWhenFull(t *testing.T) {
	one, two, three := at("1.0", pdu.Int(1)), at("2.0", pdu.Int(2)), at("3.0", pdu.Int(3))
	want := pdu.ListOf(one, two, three)
	a := newAgent(t, agent.Options{MaxReply: len(want) + 5}, one, two, three)
	reply, _ := a.Respond(pdu.V2c, pdu.PDU{Kind: pdu.GetBulk, Status: 1, Index: 1 << 30, Bindings: pdu.Names(snmptest.Example("1"), one.Name)})
	assert.Equal(t, want.Slice(), reply.Bindings.Slice())
	reply, _ = a.Respond(pdu.V2c, pdu.PDU{Kind: pdu.Get, Bindings: want + want})
	assert.Equal(t, pdu.TooBig, reply.Status)
}
