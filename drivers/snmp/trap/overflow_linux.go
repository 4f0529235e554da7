package trap

import (
	"encoding/binary"
	"net"

	"golang.org/x/sys/unix"
)

// countOverflow asks the kernel to say with each datagram how many it has dropped so far.
func countOverflow(socket *net.UDPConn) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RXQ_OVFL, 1) // without it, only that count is missing
	})
}

func readOverflow(control []byte) (total uint32, ok bool) {
	if len(control) < unix.CmsgLen(4) {
		return 0, false
	}
	header, data, _, err := unix.ParseOneSocketControlMessage(control)
	if err != nil || header.Level != unix.SOL_SOCKET || header.Type != unix.SO_RXQ_OVFL {
		return 0, false
	}
	return binary.NativeEndian.Uint32(data), true
}
