package port_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/port"
)

// lineRig has devices that answer lines of text on any network, in virtual time.
type lineRig struct {
	*rig
	answer  func(address, line string) string // "" for silence, or hangUp
	serving sync.WaitGroup
	got     []string // guarded by rig.mu
}

func withLines(t *testing.T, o port.Options, test func(*lineRig)) {
	virtual(t, func(base *rig) {
		r := &lineRig{rig: base, answer: func(_, line string) string { return line }}
		o.Dial, o.Resolve = r.dial, r.resolve
		r.registry = port.NewRegistry(o)
		defer r.serving.Wait()
		defer r.registry.Close()
		test(r)
	})
}

func (r *lineRig) dial(_ context.Context, network, address string) (net.Conn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dials = append(r.dials, network+" "+address)
	near, far := net.Pipe()
	r.serving.Go(func() {
		defer far.Close()
		for lines := bufio.NewScanner(far); lines.Scan(); {
			line := lines.Text()
			r.mu.Lock()
			r.got = append(r.got, line)
			r.mu.Unlock()
			r.serving.Go(func() { r.reply(far, r.answer(address, line)) })
		}
	})
	return near, nil
}

func (r *lineRig) received() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

func (*lineRig) reply(conn net.Conn, answer string) {
	if answer == hangUp {
		_ = conn.Close()
	} else if answer != "" {
		_, _ = io.WriteString(conn, answer)
	}
}

func (r *rig) handle(s port.Settings, at string) *port.Handle {
	a, err := port.ParseSocketAddress(at, "tcp", 0)
	require.NoError(r, err)
	h, err := r.registry.Open(s, a)
	require.NoError(r, err)
	r.Cleanup(h.Close)
	return h
}

// ask sends a line, and returns the first reply.
func ask(ctx context.Context, h *port.Handle, call *port.Call, line string) (reply string, err error) {
	slot, err := h.Do(ctx, call, func() (err error) {
		if err := call.Send(ctx, []byte(line+"\n")); err != nil {
			return err
		}
		if h.Address().Network() == "udp" {
			reply, err = call.ReceiveDatagram()
			return err
		}
		buffer := make([]byte, 100)
		n, err := call.Receive(buffer)
		reply = string(buffer[:n])
		return err
	})
	slot.Release()
	return reply, err
}

func (r *rig) mustAsk(h *port.Handle, call port.Call, line string) string {
	r.Helper()
	reply, err := ask(r.Context(), h, &call, line)
	require.NoError(r, err)
	return reply
}

func (r *rig) askFails(h *port.Handle, call port.Call, line string, cause port.Cause) port.Error {
	r.Helper()
	_, err := ask(r.Context(), h, &call, line)
	var failure *port.Error
	require.ErrorAs(r, err, &failure)
	require.Equal(r, cause, failure.Cause, failure.Message)
	return *failure
}

func TestParseSocketAddress(t *testing.T) {
	for text, want := range map[string]string{
		"  Device  ": "udp://device:161", "device:1161": "udp://device:1161", "TLS://[::1]:9": "tls://[::1]:9", "::1": "udp://[::1]:161",
	} {
		a, err := port.ParseSocketAddress(text, "udp", 161)
		require.NoError(t, err)
		assert.Equal(t, want, a.String())
	}
	for text, want := range map[string]string{
		"device": "needs a port", "http://device:80": "not tcp, tls or udp", "u:hunter2@device:1": "only a host and a port",
		"device:1/hunter2": "only a host and a port", "device:0": "from 1 to 65535", "": "not a host name",
	} {
		_, err := port.ParseSocketAddress(text, "tcp", 0)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestEachNetworkHasItsOwnQueueAndClaim(t *testing.T) {
	var claims []string
	withLines(t, port.Options{Claim: func(_ context.Context, address string) (bool, error) {
		claims = append(claims, address)
		return false, nil
	}}, func(r *lineRig) {
		r.names["device"] = []string{"127.0.0.1"}
		for _, at := range []string{"device:9", "127.0.0.1:9", "udp://device:9", "udp://127.0.0.1:9"} {
			h := r.handle(port.Settings{Proxy: "127.0.0.1:3128"}, at)
			assert.Equal(r, at, r.mustAsk(h, port.Call{Resend: true}, at))
			endpoints, err := r.registry.Endpoints(r.Context(), h.Address())
			require.NoError(r, err)
			assert.Equal(r, claims[len(claims)-1:], endpoints)
		}
		assert.Equal(r, []string{"127.0.0.1:9", "udp://127.0.0.1:9"}, claims)
		assert.Equal(r, claims, r.queueAddresses())
		assert.Equal(r, []string{"tcp 127.0.0.1:9", "udp 127.0.0.1:9"}, r.dials, "names share a socket, and the proxy is only for HTTP")
	})
}

func TestAHandleSharesItsQueueWithHTTPAndHoldsTheSlotUntilRelease(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(echoTarget)
		h, call := r.handle(port.Settings{Name: "raw", MinGap: time.Second}, d.address), port.Call{Resend: true}
		slot, err := h.Do(r.Context(), &call, func() error {
			require.NoError(r, call.Send(r.Context(), []byte("GET /raw HTTP/1.1\r\nHost: a\r\n\r\n")))
			_, err := call.Receive(make([]byte, 100))
			return err
		})
		require.NoError(r, err)
		inOrder(func() { r.clientWith(port.Settings{Name: "web"}, d.address).get("/") }, func() {
			assert.Equal(r, []port.QueueStatus{{Address: d.address, Busy: true, Serving: "raw", Since: r.start, Waiting: []string{"web"}}}, r.registry.Queues())
			slot.Release()
			slot.Release()
		})
		assert.Equal(r, []time.Duration{0, time.Second}, r.arrivals(d))
		assert.Equal(r, []int{1, 2}, d.socketNumbers())
	})
}

func TestOnlyACallThatSaysResendIsSentAgain(t *testing.T) {
	for _, at := range []string{"127.0.0.1:9", "udp://127.0.0.1:9"} {
		withLines(t, port.Options{}, func(r *lineRig) {
			r.answer = func(string, string) string { return "" }
			var retried []port.Cause
			h := r.handle(port.Settings{}, at)
			call := port.Call{Retries: 2, Retrying: func(failure *port.Error) { retried = append(retried, failure.Cause) }}
			assert.True(r, r.askFails(h, call, "reboot", port.Timeout).Sent)
			call.Resend = true
			assert.Equal(r, "127.0.0.1:9 did not reply within 5s", r.askFails(h, call, "read", port.Timeout).Message)
			assert.Equal(r, []string{"reboot", "read", "read", "read"}, r.received())
			assert.Equal(r, []port.Cause{port.Timeout, port.Timeout}, retried)
			assert.Len(r, r.dials, 4, "a late reply must answer nothing")
		})
	}
}

func TestALateReplyAnswersTheRetryOfACallThatMatchesByID(t *testing.T) {
	withLines(t, port.Options{}, func(r *lineRig) {
		r.answer = func(_, line string) string {
			time.Sleep(1500 * time.Millisecond)
			return line
		}
		call := port.Call{Timeout: time.Second, Retries: 1, Resend: true, MatchByID: true}
		reply, err := ask(r.Context(), r.handle(port.Settings{}, "udp://127.0.0.1:161"), &call, "7")
		require.NoError(r, err)
		number, _ := call.Attempt()
		assert.Equal(r, []any{"7", 2, 1}, []any{reply, number, len(r.dials)})
		assert.Equal(r, 1500*time.Millisecond, time.Since(r.start))
		assert.InDelta(r, 450*time.Millisecond, call.Took(), float64(15*time.Millisecond))
	})
}

func TestAReusedStreamThatFailsCostsNoRetry(t *testing.T) {
	withLines(t, port.Options{}, func(r *lineRig) {
		answer := sequence("1", hangUp, "2")
		r.answer = func(string, string) string { return answer(nil) }
		h := r.handle(port.Settings{}, "127.0.0.1:9")
		assert.Equal(r, "12", r.mustAsk(h, port.Call{Resend: true}, "a")+r.mustAsk(h, port.Call{Resend: true}, "b"))
		assert.Equal(r, []string{"a", "b", "b"}, r.received())
	})
}

func TestACallThatIsRefusedSendsNothing(t *testing.T) {
	var refusal error
	withLines(t, port.Options{Permit: func() error { return refusal }}, func(r *lineRig) {
		h := r.handle(port.Settings{}, "udp://127.0.0.1:161")
		call := port.Call{Retries: 3, MatchByID: true, BeforeSend: func(context.Context) error { return assert.AnError }}
		assert.False(r, r.askFails(h, call, "set", port.Blocked).Sent)
		call.BeforeSend = func(context.Context) error {
			refusal = assert.AnError
			return nil
		}
		assert.False(r, r.askFails(h, call, "set", port.Blocked).Sent)
		assert.Empty(r, r.received())
	})
}

func TestAnExchangesOwnFailureIsFinalAndFreesTheSlot(t *testing.T) {
	withLines(t, port.Options{}, func(r *lineRig) {
		h, call := r.handle(port.Settings{}, "127.0.0.1:9"), port.Call{Retries: 3, Resend: true}
		failWith := func(fail func() error) error {
			_, err := h.Do(r.Context(), &call, func() error {
				require.NoError(r, call.Send(r.Context(), []byte("x\n")))
				return fail()
			})
			return err
		}
		assert.Equal(r, &port.Error{Cause: port.Malformed, Message: "127.0.0.1:9: bad CRC", Sent: true},
			failWith(func() error { return errors.New("bad CRC") }))
		assert.Equal(r, &port.Error{Cause: port.TooLarge, Message: "long", Sent: true},
			failWith(func() error { return &port.Error{Cause: port.TooLarge, Message: "long"} }))
		assert.Panics(r, func() { _ = failWith(func() error { panic("in the driver") }) })
		assert.Equal(r, "next", r.mustAsk(h, call, "next"))
		assert.Len(r, r.dials, 4)
	})
}

func TestAUDPNameLeavesAnAddressOnlyWhenItStaysSilent(t *testing.T) {
	withLines(t, port.Options{}, func(r *lineRig) {
		r.names["device"] = []string{"127.0.0.1", "127.0.0.2"}
		r.answer = func(address, line string) string {
			if address == "127.0.0.1:161" || line == "lost" {
				return ""
			}
			return line
		}
		h, call := r.handle(port.Settings{}, "udp://device:161"), port.Call{Resend: true, MatchByID: true}
		r.askFails(h, call, "a", port.Timeout)
		assert.Equal(r, "b", r.mustAsk(h, call, "b"))
		r.askFails(h, call, "lost", port.Timeout)
		assert.Equal(r, "c", r.mustAsk(h, call, "c"))
		assert.Equal(r, []string{"udp://127.0.0.2:161"}, r.queueAddresses())
	})
}

func TestUDPSocketsCountTowardTheLimit(t *testing.T) {
	withLines(t, port.Options{MaxSockets: 1}, func(r *lineRig) {
		a, b := r.handle(port.Settings{}, "udp://127.0.0.1:1"), r.handle(port.Settings{}, "udp://127.0.0.1:2")
		for _, h := range []*port.Handle{a, a, b, a} {
			r.mustAsk(h, port.Call{Resend: true, MatchByID: true}, "x")
		}
		synctest.Wait()
		assert.Equal(r, []string{"udp 127.0.0.1:1", "udp 127.0.0.1:2", "udp 127.0.0.1:1"}, r.dials)
	})
}

func listenUDP(t *testing.T) *net.UDPConn {
	socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

// udpDevice runs answer for each datagram, and returns its address.
func udpDevice(t *testing.T, answer func(socket *net.UDPConn, request string, from net.Addr)) string {
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	socket := listenUDP(t)
	serving.Go(func() {
		buffer := make([]byte, 65535)
		for n, from, err := socket.ReadFrom(buffer); err == nil; n, from, err = socket.ReadFrom(buffer) {
			answer(socket, strings.TrimSpace(string(buffer[:n])), from)
		}
	})
	return "udp://" + socket.LocalAddr().String()
}

func TestOnlyACallThatMatchesByIDTakesADatagramFromAnotherAddress(t *testing.T) {
	r, other := loopback(t), listenUDP(t)
	h := r.handle(port.Settings{}, udpDevice(t, func(socket *net.UDPConn, request string, from net.Addr) {
		_, _ = other.WriteTo([]byte("other"), from)
		_, _ = socket.WriteTo([]byte(request), from)
	}))
	call, long := port.Call{Timeout: time.Minute, Resend: true}, strings.Repeat("x", 9000)
	assert.Equal(t, long, r.mustAsk(h, call, long))
	assert.Equal(t, "again", r.mustAsk(h, call, "again"))
	call.MatchByID = true
	assert.Equal(t, "other", r.mustAsk(h, call, "x"))
	assert.False(t, r.askFails(h, call, strings.Repeat("x", 70_000), port.BadRequest).Sent)
}

func TestAClosedUDPPortRefuses(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Go ignores ICMP errors on Windows")
	}
	r, closed := loopback(t), listenUDP(t)
	require.NoError(t, closed.Close())
	h := r.handle(port.Settings{}, "udp://"+closed.LocalAddr().String())
	assert.Contains(t, r.askFails(h, port.Call{Timeout: time.Minute}, "x", port.Refused).Message, "connection refused")
}

func TestCancellingOrSeveringEndsTheWaitForADatagram(t *testing.T) {
	r := &rig{T: t, registry: port.NewRegistry(port.Options{Permit: func() error { return nil }})}
	defer r.registry.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	h := r.handle(port.Settings{}, udpDevice(t, func(_ *net.UDPConn, request string, _ net.Addr) {
		if request == "cancel" {
			cancel()
		} else {
			r.registry.Sever()
		}
	}))
	call := port.Call{Timeout: time.Hour, MatchByID: true}
	_, err := ask(ctx, h, &call, "cancel")
	require.ErrorIs(t, err, context.Canceled)
	assert.True(t, r.askFails(h, call, "sever", port.Closed).Sent)
}

func TestAHandleSpeaksTLSWithTheElementsTrust(t *testing.T) {
	r, certificate := loopback(t), newCertificate(t, nil)
	d, request := r.secureDevice(certificate.server(), always("hello")), "GET / HTTP/1.1\r\nHost: a\r\n\r"
	call := port.Call{Timeout: time.Minute, Resend: true}
	r.askFails(r.handle(port.Settings{}, "tls://"+d.address), call, request, port.TLSFailure)
	trusting := r.handle(port.Settings{TLS: port.TLS{CA: certificate.pem()}}, "tls://"+d.address)
	assert.Equal(t, "hello", r.mustAsk(trusting, call, request))

	conn, ok := d.got()[0].conn.(*tls.Conn)
	require.True(t, ok)
	_, err := io.WriteString(conn, "stray bytes")
	require.NoError(t, err)
	assert.Equal(t, "hello", r.mustAsk(trusting, call, request))
	assert.Len(t, slices.Compact(d.socketNumbers()), 2)
}
