package trap_test

import (
	"errors"
	"net"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/snmptest"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
)

var (
	device, other   = netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr("127.0.0.2")
	wanted, ignored = snmptest.Example("0.1"), snmptest.Example("0.2")
	payload         = pdu.ListOf(pdu.Binding{Name: snmptest.Example("9.0"), Value: pdu.Octets("lost")})
	ops             = usm.User{Name: "ops", Auth: "SHA-256", AuthPassword: "auth-secret", Priv: "AES", PrivPassword: "priv-secret"}
)

func notification(kind pdu.Kind, id int32, name pdu.OID) pdu.PDU {
	head := pdu.ListOf(pdu.Binding{Name: pdu.SysUpTime, Value: pdu.Uint(pdu.TimeTicks, 1)}, pdu.Binding{Name: pdu.SnmpTrapOID, Value: name.Value()})
	return pdu.PDU{Kind: kind, ID: id, Bindings: head + payload}
}

func v2c(community string, p pdu.PDU) string {
	return string(pdu.AppendMessage(nil, pdu.V2c, community, p))
}

func v3(t testing.TB, u usm.User, engineID string, p pdu.PDU) string {
	keys, err := u.Localize(engineID)
	require.NoError(t, err)
	sealed, err := keys.Seal(usm.Header{ID: 1, Flags: u.Level()}, pdu.Scoped{PDU: p})
	require.NoError(t, err)
	return string(sealed)
}

// rig is a receiver without a socket.
type rig struct {
	*trap.Receiver
	port    uint16
	answers []uint16 // the ports that were answered
}

func newRig() *rig {
	return &rig{Receiver: trap.NewReceiver(trap.Options{EngineID: "\x80\x00\x00\x00\x04pollux"})}
}

func (r *rig) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	r.answers = append(r.answers, to.Port())
	return len(datagram), nil
}

// send uses a new port each time, from 1.
func (r *rig) send(from netip.Addr, datagram string) {
	r.port++
	r.Handle(trap.Datagram{Data: datagram, From: netip.AddrPortFrom(from, r.port), Via: r})
}

type element struct {
	*trap.Subscription
	traps chan *trap.Trap
	drops int
}

func (r *rig) subscribe(t testing.TB, capacity int, user usm.User) *element {
	e := &element{traps: make(chan *trap.Trap, capacity)}
	var err error
	e.Subscription, err = r.Subscribe(trap.Config{
		Community: "public", User: user, Wants: func(_ netip.Addr, name pdu.OID) bool { return name != ignored }, Dropped: func(pdu.OID) { e.drops++ },
		Deliver: func(t *trap.Trap) bool {
			select {
			case e.traps <- t:
				return true
			default:
				return false
			}
		},
	})
	require.NoError(t, err)
	e.SetSources(trap.Sources{Addresses: []netip.Addr{device, device}})
	return e
}

func TestATrapCountsOnlyFromTheElementsAddressWithItsCredentials(t *testing.T) {
	good := notification(pdu.Trap, 1, wanted)
	unsigned, unencrypted, wrongAuth, wrongPriv := usm.User{Name: "ops"}, ops, ops, ops
	unencrypted.Priv, unencrypted.PrivPassword = "", ""
	wrongAuth.AuthPassword, wrongPriv.PrivPassword = "other-secret", "other-secret"
	for i, c := range []struct {
		from     netip.Addr
		datagram string
		reason   trap.Reason
		name     pdu.OID
	}{
		{device, v2c("public", good), "", ""},
		{netip.MustParseAddr("::ffff:127.0.0.1"), v3(t, ops, "engine", good), "", ""},
		{other, v2c("public", good), trap.UnknownSource, wanted},
		{device, v2c("guess", good), trap.WrongCredentials, wanted},
		{device, v2c("public", notification(pdu.Trap, 1, ignored)), trap.UnknownTrap, ignored},
		{device, v2c("public", notification(pdu.Set, 1, wanted)), trap.Malformed, ""},
		{device, v2c("public", pdu.PDU{Kind: pdu.Trap, Bindings: payload}), trap.Malformed, ""},
		{device, "\x30\x81", trap.Malformed, ""},
		{device, v3(t, unsigned, "engine", good), trap.WrongCredentials, ""},
		{device, v3(t, unencrypted, "engine", good), trap.WrongCredentials, ""},
		{device, v3(t, wrongAuth, "engine", good), trap.WrongCredentials, ""},
		{device, v3(t, wrongPriv, "engine", good), trap.WrongCredentials, ""},
	} {
		r := newRig()
		e := r.subscribe(t, 1, ops)
		r.send(c.from, c.datagram)
		assert.Empty(t, r.answers, i)
		if c.reason == "" {
			require.Len(t, e.traps, 1, i)
			got := <-e.traps
			assert.Equal(t, []any{device, wanted, payload}, []any{got.Source, got.OID, got.Bindings})
			assert.Zero(t, r.Stats().Unmatched)
			continue
		}
		assert.Empty(t, e.traps, i)
		require.Len(t, r.Stats().Recent, 1, i)
		got := r.Stats().Recent[0]
		assert.Equal(t, []any{c.from, c.reason, c.name}, []any{got.Source, got.Reason, got.OID}, i)
	}
}

func TestSourcesCanChange(t *testing.T) {
	r := newRig()
	e, datagram := r.subscribe(t, 9, usm.User{}), v2c("public", notification(pdu.Trap, 1, wanted))
	e.SetSources(trap.Sources{Match: func(a netip.Addr) bool { return a == other }})
	r.send(device, datagram)
	r.send(other, datagram)
	e.Close()
	r.send(other, datagram)
	assert.Len(t, e.traps, 1)
	assert.Equal(t, []uint64{3, 2}, []uint64{r.Stats().Received, r.Stats().Unmatched})
}

func TestAnInformIsAnsweredWhenEveryElementHasActedAndActsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, inform := newRig(), v2c("public", notification(pdu.Inform, 1, wanted))
		first, second := r.subscribe(t, 9, usm.User{}), r.subscribe(t, 9, usm.User{})
		r.send(device, inform)
		r.send(device, inform)
		(<-first.traps).Done(true)
		assert.Empty(t, r.answers)
		(<-second.traps).Done(true)
		assert.Equal(t, []uint16{1, 2}, r.answers)
		r.send(device, inform)
		assert.Equal(t, []uint16{1, 2, 3}, r.answers)
		assert.Zero(t, len(first.traps)+len(second.traps))

		r.send(device, v2c("public", notification(pdu.Inform, 2, wanted)))
		r.send(device, v2c("public", notification(pdu.Inform, 1, snmptest.Example("0.3"))))
		time.Sleep(time.Hour)
		r.send(device, inform)
		assert.Len(t, first.traps, 3, "another id, other bindings, and the same much later")
	})
}

func TestAnInformThatDidNotActIsNotAnsweredUntilItsRepeatHas(t *testing.T) {
	r, inform := newRig(), v2c("public", notification(pdu.Inform, 1, wanted))
	done, stopped := r.subscribe(t, 1, usm.User{}), r.subscribe(t, 1, usm.User{})
	r.send(device, inform)
	(<-done.traps).Done(true)
	(<-stopped.traps).Done(false)
	stopped.traps <- nil // its queue is full
	r.send(device, inform)
	assert.Empty(t, r.answers)
	<-stopped.traps
	r.send(device, inform)
	(<-stopped.traps).Done(true)
	assert.Equal(t, []uint16{3}, r.answers)
	assert.Empty(t, done.traps)

	r.send(device, v2c("public", notification(pdu.Inform, 1, ignored)))
	r.send(device, v2c("guess", notification(pdu.Inform, 1, wanted)))
	assert.Equal(t, []uint16{3, 4}, r.answers, "one that no parameter takes is answered; one with another community is not")
}

func TestAFloodIsBoundedAndCountedAndSparesOtherElements(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, datagram := newRig(), v2c("public", notification(pdu.Trap, 1, wanted))
		stuck, quick, spared := r.subscribe(t, 100, ops), r.subscribe(t, 1, ops), r.subscribe(t, 1, ops)
		spared.SetSources(trap.Sources{Addresses: []netip.Addr{other}})
		const sent = 20_000
		acted := 0
		for range sent {
			r.send(device, datagram)
			if len(quick.traps) > 0 {
				(<-quick.traps).Done(true)
				acted++
			}
			time.Sleep(time.Second / sent)
		}
		assert.Len(t, stuck.traps, 100)
		assert.InDelta(t, trap.MaxBurst+trap.MaxRate, acted, 2)
		assert.Equal(t, sent-acted, quick.drops)
		assert.EqualValues(t, 2*sent-100-acted, r.Stats().Dropped)
		r.send(other, datagram)
		assert.Len(t, spared.traps, 1)
	})
}

func TestAnInformIsAnsweredOnlyAfterACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		commits := make(chan error)
		r := &rig{Receiver: trap.NewReceiver(trap.Options{Commit: func() error { return <-commits }})}
		e, inform := r.subscribe(t, 9, usm.User{}), v2c("public", notification(pdu.Inform, 1, wanted))
		r.send(device, inform)
		(<-e.traps).Done(true)
		commits <- errors.New("the disk is full")
		synctest.Wait()
		r.send(device, inform)
		synctest.Wait()
		assert.Empty(t, r.answers)
		commits <- nil
		r.Close()
		r.send(device, inform)
		assert.Equal(t, []uint16{2}, r.answers)
		assert.Empty(t, e.traps)
	})
}

func TestUnknownEnginesDoNotShutOutAKnownOne(t *testing.T) {
	r, good, wrong := newRig(), notification(pdu.Trap, 1, wanted), ops
	wrong.AuthPassword = "other-secret"
	e := r.subscribe(t, 99, ops)
	for i := range 40 {
		r.send(device, v3(t, ops, "engine "+string(rune('A'+i)), good))
	}
	for i := range 40 {
		r.send(device, v3(t, wrong, "forged "+string(rune('A'+i)), good))
	}
	r.send(device, v3(t, ops, "engine A", good))
	assert.Len(t, e.traps, 41)
}

func TestTheListOfUnmatchedTrapsIsBounded(t *testing.T) {
	r := newRig()
	for range 2 {
		r.send(other, v2c("public", notification(pdu.Trap, 1, wanted)))
	}
	for i := range 500 {
		r.send(device, v2c("public", notification(pdu.Trap, 1, snmptest.Example("0.%d", i))))
	}
	stats := r.Stats()
	require.Len(t, stats.Recent, 11)
	assert.Equal(t, []any{uint64(502), snmptest.Example("0.499"), uint64(2)}, []any{stats.Unmatched, stats.Recent[0].OID, stats.Recent[10].Count})
	for i := range 200 {
		r.send(netip.AddrFrom4([4]byte{127, 0, 1, byte(i)}), "")
	}
	assert.Len(t, r.Stats().Recent, 100)
}

func listen(t *testing.T) *net.UDPConn {
	socket, err := trap.Listen("127.0.0.1:0")
	require.NoError(t, err)
	return socket
}

func (r *rig) serve(t *testing.T, socket *net.UDPConn) {
	served := make(chan error)
	go func() { served <- r.Serve(socket, r.Handle) }()
	t.Cleanup(func() {
		assert.NoError(t, socket.Close())
		assert.NoError(t, <-served)
	})
}

func TestNetSnmpsTrapsAndInformsArrive(t *testing.T) {
	const (
		secure = " -v3 -l authPriv -u ops -a SHA-256 -A auth-secret -x AES -X priv-secret"
		v2Head = " 55 1.3.6.1.4.1.32473.0.1"
	)
	r, socket := newRig(), listen(t)
	e := r.subscribe(t, 9, ops)
	r.serve(t, socket)
	for options, head := range map[string]string{
		"snmptrap -v1 -c public":    " 1.3.6.1.4.1.32473 127.0.0.1 6 1 55",
		"snmptrap -v2c -c public":   v2Head,
		"snmpinform -v2c -c public": v2Head,
		"snmptrap" + secure:         v2Head,
		"snmpinform" + secure:       v2Head,

		"snmpinform -e 0x8000000004706f6c6c7578" + secure: v2Head, // it skips discovery, and so has to learn the clock
	} {
		words := strings.Fields(options + " -t 20 " + socket.LocalAddr().String() + head + " 1.3.6.1.4.1.32473.9.0 s lost")
		command := snmptest.Command(t, words[0], words[1:]...)
		require.NoError(t, command.Start())
		select {
		case got := <-e.traps:
			assert.Equal(t, []any{wanted, payload.Slice()}, []any{got.OID, got.Bindings.Slice()}, options)
			got.Done(true)
		case <-time.After(30 * time.Second):
			t.Errorf("nothing came from %s: %+v", options, r.Stats())
		}
		assert.NoError(t, command.Wait(), options)
	}
	assert.Empty(t, r.Stats().Recent)

	words := strings.Fields(strings.Replace(secure, "auth-secret", "other-secret", 1) + " -t 20 " + socket.LocalAddr().String() + v2Head)
	out, _ := snmptest.Command(t, "snmpinform", words...).CombinedOutput()
	assert.Contains(t, string(out), "Authentication failure")
}

func TestDatagramsThatTheSocketDropsAreCounted(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux counts them")
	}
	r, socket := newRig(), listen(t)
	require.NoError(t, socket.SetReadBuffer(4096))
	sender, err := net.Dial("udp", socket.LocalAddr().String())
	require.NoError(t, err)
	defer sender.Close()
	for range 200 {
		_, err = sender.Write([]byte("x"))
		require.NoError(t, err)
	}
	r.serve(t, socket)
	assert.Eventually(t, func() bool {
		_, _ = sender.Write([]byte("x")) // the count comes with a later datagram
		return r.Stats().Overflow > 100
	}, 30*time.Second, 5*time.Millisecond)
}

func TestAnInformIsAnsweredFromTheAddressThatItWasSentTo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux says which that was")
	}
	socket, err := trap.Listen(":0")
	require.NoError(t, err)
	r := newRig()
	e := r.subscribe(t, 1, usm.User{})
	r.serve(t, socket)
	port := socket.LocalAddr().(*net.UDPAddr).Port
	sender, err := net.DialUDP("udp", &net.UDPAddr{IP: device.AsSlice()}, &net.UDPAddr{IP: other.AsSlice(), Port: port})
	require.NoError(t, err)
	defer sender.Close()
	_, err = sender.Write([]byte(v2c("public", notification(pdu.Inform, 1, wanted))))
	require.NoError(t, err)
	(<-e.traps).Done(true)
	require.NoError(t, sender.SetReadDeadline(time.Now().Add(30*time.Second)))
	_, err = sender.Read(make([]byte, 1500))
	assert.NoError(t, err)
}

func FuzzHandle(f *testing.F) {
	f.Add(v2c("public", notification(pdu.Inform, 1, wanted)))
	f.Add(v3(f, ops, "engine", notification(pdu.Trap, 1, wanted)))
	f.Add(v3(f, usm.User{Name: "plain"}, "\x80\x00\x00\x00\x04pollux", notification(pdu.Inform, 1, wanted)))
	f.Fuzz(func(t *testing.T, datagram string) {
		r := newRig()
		for _, e := range []*element{r.subscribe(t, 1, ops), r.subscribe(t, 1, usm.User{Name: "plain"})} {
			r.send(device, datagram)
			if len(e.traps) > 0 {
				(<-e.traps).Done(true)
			}
		}
		assert.EqualValues(t, 2, r.Stats().Received)
	})
}

// BenchmarkFlood is the cost of a trap that no element takes, without reading it from the socket.
func BenchmarkFlood(b *testing.B) {
	good := notification(pdu.Trap, 1, wanted)
	for name, datagram := range map[string]string{"v2c": v2c("public", good), "v3": v3(b, ops, "engine", good), "unmatched": v2c("guess", good)} {
		b.Run(name, func(b *testing.B) {
			r := newRig()
			r.subscribe(b, trap.MaxBurst, ops)
			b.ReportAllocs()
			for b.Loop() {
				r.send(device, datagram)
			}
		})
	}
}
