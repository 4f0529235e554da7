//go:debug x509negativeserial=1
package port_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pollux-engine/pollux/port"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// seen is a request as a device got it.
type seen struct {
	*http.Request
	head, body string
	at         time.Time
	socket     int // counts from 1
	conn       net.Conn
}

// hangUp at the end of a handler's answer closes the connection.
const hangUp = "<hang up>"

// device answers each request with the bytes that its handler returns.
type device struct {
	address string
	handle  func(*seen) string
	tls     *tls.Config

	mu       sync.Mutex
	requests []*seen
	sockets  []net.Conn
	serving  sync.WaitGroup
}

func reply(status, body string, headers ...string) string {
	head := "HTTP/1.1 " + status + "\r\n"
	for _, h := range headers {
		head += h + "\r\n"
	}
	return fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head, len(body), body)
}

func ok(body string, headers ...string) string { return reply("200 OK", body, headers...) }

func always(answer string) func(*seen) string { return func(*seen) string { return answer } }

// sequence gives the answers one after another, and the last from then on.
func sequence(answers ...string) func(*seen) string {
	var mu sync.Mutex
	return func(*seen) string {
		mu.Lock()
		defer mu.Unlock()
		answer := answers[0]
		if len(answers) > 1 {
			answers = answers[1:]
		}
		return answer
	}
}

func echoTarget(r *seen) string { return ok(r.RequestURI) }

// silent says nothing until the client has gone.
func silent(r *seen) string {
	_, _ = io.Copy(io.Discard, r.conn)
	return hangUp
}

func (d *device) accept(conn net.Conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sockets = append(d.sockets, conn)
	socket := len(d.sockets)
	d.serving.Go(func() {
		defer conn.Close()
		if d.tls != nil {
			d.serve(tls.Server(conn, d.tls), socket)
		} else {
			d.serve(conn, socket)
		}
	})
}

func (d *device) serve(conn net.Conn, socket int) {
	var raw bytes.Buffer
	in := bufio.NewReader(io.TeeReader(conn, &raw))
	for {
		raw.Reset()
		request, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		body, _ := io.ReadAll(request.Body)
		r := &seen{Request: request, head: strings.TrimSuffix(raw.String(), string(body)), body: string(body), at: time.Now(), socket: socket, conn: conn}
		d.mu.Lock()
		d.requests = append(d.requests, r)
		d.mu.Unlock()
		answer, closing := strings.CutSuffix(d.handle(r), hangUp)
		if answer != "" {
			_, err = io.WriteString(conn, answer)
		}
		if closing || err != nil {
			return
		}
	}
}

func (d *device) stop() {
	d.mu.Lock()
	for _, conn := range d.sockets {
		_ = conn.Close()
	}
	d.mu.Unlock()
	d.serving.Wait()
}

func (d *device) got() []*seen {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.requests)
}

func each[T any](d *device, of func(*seen) T) []T {
	var all []T
	for _, r := range d.got() {
		all = append(all, of(r))
	}
	return all
}

func (d *device) lines() []string {
	return each(d, func(r *seen) string { return strings.TrimSpace(r.Method + " " + r.RequestURI + " " + r.body) })
}

func (d *device) socketNumbers() []int { return each(d, func(r *seen) int { return r.socket }) }

func (d *device) headers(key string) []string {
	return each(d, func(r *seen) string { return r.Header.Get(key) })
}

// rig is a registry and its devices: on pipes in virtual time, or on loopback sockets.
type rig struct {
	*testing.T
	registry *port.Registry
	start    time.Time

	mu      sync.Mutex
	devices map[string]*device // by ip:port; a nil one drops connection attempts
	names   map[string][]string
	open    map[string]int
	dials   []string
	lookups int
}

func virtual(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, start: time.Now(), devices: map[string]*device{}, names: map[string][]string{}, open: map[string]int{}}
		r.registry = port.NewRegistry(port.Options{Dial: r.dial, Resolve: r.resolve})
		defer r.registry.Close()
		test(r)
	})
}

func loopback(t *testing.T) *rig {
	r := &rig{T: t, registry: port.NewRegistry(port.Options{})}
	t.Cleanup(r.registry.Close)
	return r
}

// onPipesAndSockets runs a test on both of the transport's paths.
func onPipesAndSockets(t *testing.T, test func(*rig)) {
	t.Run("pipe", func(t *testing.T) { virtual(t, test) })
	t.Run("socket", func(t *testing.T) { test(loopback(t)) })
}

func (r *rig) device(handle func(*seen) string) *device { return r.secureDevice(nil, handle) }

func (r *rig) secureDevice(config *tls.Config, handle func(*seen) string) *device {
	if r.devices != nil {
		d := r.deviceAt(fmt.Sprintf("127.0.0.1:%d", 9000+len(r.devices)), handle)
		d.tls = config
		return d
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(r, err)
	return r.listen(listener, &device{handle: handle, tls: config})
}

func (r *rig) listen(listener net.Listener, d *device) *device {
	d.address = listener.Addr().String()
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			d.accept(conn)
		}
	})
	r.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		d.stop()
	})
	return d
}

func (r *rig) deviceAt(address string, handle func(*seen) string) *device {
	d := &device{address: address, handle: handle}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.devices[address] = d
	r.Cleanup(d.stop)
	return d
}

// dial fails the test if a device would see a second socket.
func (r *rig) dial(ctx context.Context, _, address string) (net.Conn, error) {
	r.mu.Lock()
	r.dials = append(r.dials, address)
	d, known := r.devices[address]
	if d != nil {
		r.open[address]++
		if r.open[address] > 1 {
			r.Errorf("%s has %d open sockets", address, r.open[address])
		}
	}
	r.mu.Unlock()
	if !known {
		return nil, &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	}
	if d == nil {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	near, far := net.Pipe()
	d.accept(far)
	return countedConn{near, sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.open[address]--
	})}, nil
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

func (r *rig) resolve(_ context.Context, host string) ([]netip.Addr, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lookups++
	var ips []netip.Addr
	for _, ip := range r.names[host] {
		ips = append(ips, netip.MustParseAddr(ip))
	}
	if ips == nil {
		return nil, &net.DNSError{Err: "no such host", Name: host}
	}
	return ips, nil
}

func address(t require.TestingT, text string) port.Address {
	a, err := port.ParseAddress(text, 0)
	require.NoError(t, err)
	return a
}

type client struct {
	*port.Client
	t *testing.T
}

func (r *rig) client(at string) client { return r.clientWith(port.Settings{}, at) }

func (r *rig) clientWith(s port.Settings, at ...string) client {
	var own []port.Address
	for _, text := range at {
		own = append(own, address(r, text))
	}
	c, err := r.registry.NewClient(s, own)
	require.NoError(r, err)
	r.Cleanup(c.Close)
	return client{c, r.T}
}

func read(url string) port.Request {
	return port.Request{Method: "GET", URL: url, Resend: true, Timeout: 20 * time.Second}
}

func write(method, url, body string) port.Request {
	return port.Request{Method: method, URL: url, Body: body, HasBody: body != "", Retries: 3, Timeout: 20 * time.Second}
}

func (c client) try(ctx context.Context, request port.Request) (*port.Response, error) {
	var response port.Response
	defer response.Release()
	return &response, c.Do(ctx, &request, &response)
}

func (c client) do(request port.Request) *port.Response {
	c.t.Helper()
	response, err := c.try(c.t.Context(), request)
	require.NoError(c.t, err)
	return response
}

func (c client) get(url string) string {
	c.t.Helper()
	return c.do(read(url)).Body
}

func (c client) fails(request port.Request, cause port.Cause) port.Error {
	c.t.Helper()
	_, err := c.try(c.t.Context(), request)
	var failure *port.Error
	require.ErrorAs(c.t, err, &failure)
	require.Equal(c.t, cause, failure.Cause, failure.Message)
	return *failure
}

// tap notes what it is shown.
type tap struct {
	events, heads []string
	waited        []time.Duration
}

func (t *tap) Sent(_, head, _ string, attempt int, waited time.Duration) {
	t.events, t.heads, t.waited = append(t.events, fmt.Sprint("attempt ", attempt)), append(t.heads, head), append(t.waited, waited)
}
func (t *tap) Received(r *port.Response) { t.events = append(t.events, fmt.Sprint(r.Status)) }
func (t *tap) Retrying(err *port.Error)  { t.events = append(t.events, string(err.Cause)) }
