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

// Serve handles the datagrams on a socket until it is closed.
func (r *Receiver) Serve(socket *net.UDPConn) error {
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
		r.Handle(Datagram{Data: string(buffer[:size]), From: from, Via: socket})
	}
}
