//go:build unix

package wire

import (
	"io"
	"net"
	"syscall"
)

// udpSocket is a *net.UDPConn, or a type that embeds one.
type udpSocket interface {
	syscall.Conn
	ReadFromUDP([]byte) (int, *net.UDPAddr, error)
}

// rawConn returns nil for a socket that system calls cannot be made on, such as a pipe in a test.
func rawConn(socket net.Conn) syscall.RawConn {
	switch socket.(type) {
	case *net.TCPConn, udpSocket:
		if raw, err := socket.(syscall.Conn).SyscallConn(); err == nil {
			return raw
		}
	}
	return nil
}

// stepDirect runs inside RawConn.Read, which waits for the socket to be readable each time it returns false.
// A poll thus takes three system calls: the idle probe, the write, and one read that finds the reply.
func (c *Conn) stepDirect(fd uintptr) (done bool) {
	if c.unsent != "" {
		return c.writeDirect(fd)
	}
	c.in.acquire()
	n, errno := receive(fd, c.in.block[:])
	switch {
	case errno == syscall.EAGAIN:
		c.in.release()
		return false
	case errno != 0:
		c.err = errno
	case n == 0:
		c.err = io.EOF
	default:
		c.in.end = n
	}
	return true
}

// datagramDirect runs inside RawConn.Read, as stepDirect does.
func (c *Conn) datagramDirect(fd uintptr) (done bool) {
	c.in.acquire()
	n, errno := receive(fd, c.in.block[:])
	switch {
	case errno == syscall.EAGAIN:
		c.in.release()
		return false
	case errno != 0:
		c.err = errno
	default:
		c.in.end = n
	}
	return true
}

// writeDirect leaves whatever the socket does not take at once, errors included, to an ordinary write.
func (c *Conn) writeDirect(fd uintptr) (done bool) {
	if !c.used {
		// What a new connection has already received raises no further event, so it cannot be waited for here.
		return true
	}
	if !socketQuiet(fd) {
		c.err = ErrNotIdle
		return true
	}
	if n, errno := transmit(fd, c.unsent); errno == 0 && n > 0 {
		c.unsent, c.progress = c.unsent[n:], Sent
	}
	return c.unsent != ""
}

func socketQuiet(fd uintptr) bool {
	var stray [1]byte
	_, errno := receive(fd, stray[:])
	return errno == syscall.EAGAIN
}
