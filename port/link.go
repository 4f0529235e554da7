package port

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/wire"
)

// link is a queue's one connection.
type link struct {
	conn *wire.Conn // nil when there is none
	key  linkKey
}

// linkKey is all that must be the same for a connection to be reused.
type linkKey struct {
	origin string
	proxy  proxy
	tls    *tls.Config
}

func (l *link) close() {
	if l.conn != nil {
		l.conn.Close()
		*l = link{}
	}
}

func (x *call) linkKey() linkKey {
	key := linkKey{origin: x.site.origin}
	if x.client.proxy != nil {
		key.proxy = *x.client.proxy
	}
	if x.site.Scheme == schemeHTTPS {
		key.tls = x.client.tls.config(x.site.own)
	}
	return key
}

// connect opens the queue's connection.
func (x *call) connect(ctx context.Context, t *turn) (outcome, *Error) {
	key := x.linkKey()
	address, peer, share, onFailure := x.queue.address, x.site.hostPort(), t.addresses, unreachable
	if p := x.client.proxy; p != nil {
		address, peer, share, onFailure = p.hostPort, "the proxy "+p.hostPort, 1, finished
	}
	if share == 1 { // a dead address that another makes up for is not shown
		x.announce(t)
	}
	ctx, cancel := context.WithDeadline(ctx, t.start.Add(t.left))
	defer cancel()
	dialing := ctx
	if share > 1 { // an address that swallows packets must leave time for the others
		dialing, cancel = context.WithTimeout(ctx, t.left/time.Duration(share))
		defer cancel()
	}
	socket, err := x.queue.dial(dialing, address)
	if errors.Is(err, wire.ErrForbidden) {
		return finished, failure(Blocked, "%s: %v", peer, err)
	} else if err != nil {
		return onFailure, connectFailure(peer, err, x.timeout())
	}
	x.announce(t)
	stream := socket
	if key.tls != nil {
		var failed *Error
		if stream, failed = x.secure(ctx, socket, key.tls); failed != nil {
			_ = socket.Close()
			return finished, failed
		}
	}
	x.queue.link = link{conn: wire.NewConn(socket, stream), key: key}
	return finished, nil
}

// dial asks for the permit on both sides of a connection, which can take long.
func (q *queue) dial(ctx context.Context, address string) (net.Conn, error) {
	r := q.registry
	if err := wire.Permitted(r.options.Permit); err != nil {
		return nil, err
	}
	socket, err := r.options.Dial(ctx, "tcp", address)
	for outOfDescriptors(err) && r.closeIdleSocket() {
		socket, err = r.options.Dial(ctx, "tcp", address)
	}
	if err != nil || r.options.Permit == nil {
		return socket, err
	}
	r.mu.Lock()
	q.socket = socket
	r.mu.Unlock()
	if err := wire.Permitted(q.stillPermitted); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return socket, nil
}

// secure makes the TLS handshake, through the proxy if there is one.
func (x *call) secure(ctx context.Context, socket net.Conn, config *tls.Config) (net.Conn, *Error) {
	peer := x.site.hostPort()
	if p := x.client.proxy; p != nil {
		if err := p.tunnel(ctx, socket, peer, x.timeout()); err != nil {
			return nil, err
		}
	}
	config = config.Clone()
	config.ServerName = withoutZone(x.site.Host)
	stream := tls.Client(socket, config)
	switch err := stream.HandshakeContext(ctx); {
	case err == nil:
		return stream, nil
	case timedOut(err):
		return nil, failure(Timeout, "%s did not finish the TLS handshake within %v", peer, x.timeout())
	default:
		return nil, tlsFailure(peer, err, handshakeAdvice(config))
	}
}
