package simulation

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"
	"testing/synctest"

	"github.com/pollux-engine/pollux/internal/authoring/simulator"
)

// network connects every dial to one simulated device, in memory.
type network struct {
	device *simulator.Device

	mu       sync.Mutex
	names    []string
	refusing bool
	open     context.Context // ends the connections made so far
	closeAll context.CancelFunc
}

func newNetwork(answering func(simulator.Request, *simulator.Reply, simulator.Doubt)) *network {
	n := &network{device: &simulator.Device{Answering: answering}}
	n.open, n.closeAll = context.WithCancel(context.Background())
	return n
}

func (n *network) add(replies []simulator.Reply) {
	n.device.Add(replies)
	n.mu.Lock()
	n.refusing = slices.ContainsFunc(replies, func(r simulator.Reply) bool { return r.Fault == simulator.Refused })
	if n.refusing {
		n.closeAll()
		n.open, n.closeAll = context.WithCancel(context.Background())
	}
	n.mu.Unlock()
	synctest.Wait() // until the old connections are closed
}

// resolve gives each name an address of its own, and so a queue of its own.
func (n *network) resolve(_ context.Context, host string) ([]netip.Addr, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.names, host) {
		n.names = append(n.names, host)
	}
	i := slices.Index(n.names, host)
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 1, byte(i >> 8), byte(i)})}, nil
}

func (n *network) dial(context.Context, string, string) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.refusing {
		return nil, syscall.ECONNREFUSED
	}
	near, far := net.Pipe()
	go n.serve(n.open, far)
	return near, nil
}

// serve answers on one connection, with TLS if the client starts a handshake.
func (n *network) serve(ctx context.Context, conn net.Conn) {
	const handshake = 0x16
	peeked := peekedConn{conn, bufio.NewReader(conn)}
	if first, err := peeked.in.Peek(1); err == nil && first[0] == handshake {
		n.device.Serve(ctx, secureConn{tls.Server(peeked, &tls.Config{GetCertificate: newCertificate, SessionTicketsDisabled: true})})
	} else {
		n.device.Serve(ctx, peeked)
	}
}

type peekedConn struct {
	net.Conn
	in *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

// secureConn closes without TLS's close_notify, which would block on a pipe that the client is not reading.
type secureConn struct{ *tls.Conn }

func (c secureConn) Close() error { return c.NetConn().Close() }

func newCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	key, template := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), &x509.Certificate{} // a fixed key: the connection never leaves the process
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}, err
}
