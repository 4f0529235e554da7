//go:build unix

package wire

import (
	"io"
	"net"
	"os"
	"syscall"
)

// Light returns a TCP connection that reads and writes as a Conn does, without waking the runtime's monitor thread.
// Once woken, that thread interrupts the next polls some sixty times. Any other connection is returned as it is.
func Light(socket net.Conn) net.Conn {
	if raw := rawConn(socket); raw != nil {
		return light{socket, raw}
	}
	return socket
}

type light struct {
	net.Conn
	raw syscall.RawConn
}

func (l light) Read(into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	var n int
	var errno syscall.Errno
	switch err := l.raw.Read(func(fd uintptr) bool {
		n, errno = receive(fd, into)
		for errno == syscall.EINTR {
			n, errno = receive(fd, into)
		}
		return errno != syscall.EAGAIN
	}); {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, &net.OpError{Op: "read", Net: "tcp", Source: l.LocalAddr(), Addr: l.RemoteAddr(), Err: os.NewSyscallError("read", errno)}
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}

// Write leaves whatever the socket does not take at once, errors included, to an ordinary write.
func (l light) Write(data []byte) (sent int, err error) {
	if err := l.raw.Write(func(fd uintptr) bool {
		if n, errno := transmit(fd, string(data)); errno == 0 {
			sent = n
		}
		return true
	}); err != nil || sent == len(data) {
		return sent, err
	}
	rest, err := l.Conn.Write(data[sent:])
	return sent + rest, err
}
