package port

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"
	"time"

	"github.com/pollux-engine/pollux/port/internal/wire"
)

// udpPrefix starts the name of a UDP queue. The name of a TCP queue is only its IP:port.
const udpPrefix = "udp://"

// anySourceConn sends to one address and receives from all, since a device with several addresses may reply from any.
type anySourceConn struct {
	*net.UDPConn
	peer netip.AddrPort
}

func dialAnySource(_ context.Context, _, address string) (net.Conn, error) {
	peer, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	network := "udp6"
	if peer.Addr().Is4() {
		network = "udp4"
	}
	socket, err := net.ListenUDP(network, nil)
	if err != nil {
		return nil, err
	}
	return &anySourceConn{socket, peer}, nil
}

func (c *anySourceConn) Write(datagram []byte) (int, error) {
	return c.WriteToUDPAddrPort(datagram, c.peer)
}

// datagramFailure explains what went wrong on a UDP socket.
func datagramFailure(peer string, progress wire.Progress, err error, timeout time.Duration) *Error {
	errno, ok := errors.AsType[syscall.Errno](err)
	switch {
	case !ok || errors.Is(err, wire.ErrForbidden):
		return exchangeFailure(peer, progress, err, timeout)
	case errno == syscall.EMSGSIZE:
		return failure(BadRequest, "the request to %s is too long for one UDP datagram", peer)
	}
	return failure(Refused, "cannot reach %s: %v", peer, errno)
}

// leaveSilentAddress moves a name on to its next address after a UDP call has failed, since UDP has no connection
// whose failure would do that. An address that has answered lately is kept: it may only have lost a datagram.
func (c *Call) leaveSilentAddress(ctx context.Context, failed *Error) {
	q, rt := c.queue, c.handle.route
	if c.handle.address.Scheme != schemeUDP || q == nil || ctx.Err() != nil || failed.Cause != Timeout && failed.Cause != Refused {
		return
	}
	r := q.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	if rt.queue != q || len(rt.addresses) < 2 || time.Since(q.answeredAt) < lookupLifetime {
		return
	}
	next := (slices.Index(rt.addresses, q.address) + 1) % len(rt.addresses)
	r.moveRoute(rt, rt.addresses[next])
}
