package agent

import (
	"errors"
	"net"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/memconn"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// Serve answers the requests on a socket until it is closed.
func (a *Agent) Serve(socket net.PacketConn) error { return ServeHandler(socket, a.reply) }

// ServeHandler gives a handler each datagram on a socket, until that is closed.
func ServeHandler(socket net.PacketConn, handler memconn.Handler) error {
	buffer := make([]byte, pdu.MaxMessage)
	for {
		size, from, err := socket.ReadFrom(buffer)
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return err
		}
		handler(string(buffer[:size]), func(reply []byte) {
			_, _ = socket.WriteTo(reply, from) // to the sender, a reply that cannot be sent is one that was lost
		})
	}
}

// Dial returns a socket to the agent in memory, which works in virtual time too. Each Write and Read is one datagram.
func (a *Agent) Dial() net.Conn { return memconn.New(a.reply) }

func (a *Agent) reply(request string, send func([]byte)) {
	reply := a.Answer(request)
	switch {
	case reply == nil:
	case a.options.Delay > 0:
		time.AfterFunc(a.options.Delay, func() { send(reply) })
	default:
		send(reply)
	}
}
