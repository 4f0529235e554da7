package trap

import (
	"errors"
	"net"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// socketBuffer holds a burst while the process is busy. The system may grant less.
const socketBuffer = 8 << 20

// Listen opens a socket for Serve.
func Listen(address string) (*net.UDPConn, error) {
	listener, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	socket := listener.(*net.UDPConn)
	_ = socket.SetReadBuffer(socketBuffer) // the default size works too
	countOverflow(socket)
	return socket, nil
}

// Addr returns the address of the socket that is being served, or "".
func (r *Receiver) Addr() string {
	if socket := r.socket.Load(); socket != nil {
		return socket.LocalAddr().String()
	}
	return ""
}

// Serve reads a socket until it is closed. handle is the receiver's Handle, unless other receivers get the datagrams too.
func (r *Receiver) Serve(socket *net.UDPConn, handle func(Datagram)) error {
	r.socket.Store(socket)
	defer r.socket.CompareAndSwap(socket, nil)
	buffer, control := make([]byte, pdu.MaxMessage), make([]byte, 64)
	var overflow uint32
	for {
		size, controlSize, _, from, err := socket.ReadMsgUDPAddrPort(buffer, control)
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return err
		}
		if total, ok := readOverflow(control[:controlSize]); ok {
			r.stats.overflow.Add(uint64(total - overflow))
			overflow = total
		}
		handle(Datagram{Data: string(buffer[:size]), From: from, Via: socket})
	}
}
