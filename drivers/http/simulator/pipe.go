package simulator

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"syscall"
)

func (d *device) Dial() (net.Conn, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.refusing {
		return nil, syscall.ECONNREFUSED
	}
	client, server := net.Pipe()
	go d.servePipe(d.pipes, server)
	return client, nil
}

// servePipe answers on one connection, with TLS if the client starts a handshake.
func (d *device) servePipe(ctx context.Context, conn net.Conn) {
	const handshake = 0x16
	peeked := peekedConn{conn, bufio.NewReader(conn)}
	if first, err := peeked.in.Peek(1); err == nil && first[0] == handshake {
		d.serveConn(ctx, secureConn{tls.Server(peeked, &tls.Config{GetCertificate: newCertificate, SessionTicketsDisabled: true})})
	} else {
		d.serveConn(ctx, peeked)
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

// newCertificate uses a fixed key, because the connection never leaves the process.
func newCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	key, template := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}, err
}
