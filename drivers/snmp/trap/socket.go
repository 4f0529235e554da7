package trap

import (
	"errors"
	"net"
	"net/netip"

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
	askForControl(socket)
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
	buffer, messages := make([]byte, pdu.MaxMessage), make([]byte, 128)
	var overflow uint32
	for {
		size, controlSize, _, from, err := socket.ReadMsgUDPAddrPort(buffer, messages)
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return err
		}
		c := readControl(messages[:controlSize])
		r.stats.overflow.Add(uint64(c.overflow - overflow))
		overflow = c.overflow
		handle(Datagram{Data: string(buffer[:size]), From: from, Via: sender{socket, c.local}})
	}
}

// control is what the system says about a datagram, as far as it does.
type control struct {
	overflow uint32     // how many datagrams have not fitted the socket's buffer so far
	local    netip.Addr // that it was sent to
}

// sender answers from the address that a datagram was sent to. A device or a firewall would ignore an answer from
// another of the host's addresses.
type sender struct {
	socket *net.UDPConn
	local  netip.Addr
}

func (s sender) WriteToUDPAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	if s.local.IsValid() { // sending fails if that is a broadcast address
		if size, _, err := s.socket.WriteMsgUDPAddrPort(datagram, controlFrom(s.local), to); err == nil {
			return size, nil
		}
	}
	return s.socket.WriteToUDPAddrPort(datagram, to)
}
