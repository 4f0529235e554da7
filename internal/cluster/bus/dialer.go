package bus

import (
	"net"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/pollux-engine/pollux/internal/lib/wire"
)

// dialer makes connections whose traffic does not slow the polls that follow it.
type dialer struct {
	failure atomic.Pointer[error] // the latest, which nats.Connect does not pass on
}

func (d *dialer) Dial(network, address string) (net.Conn, error) {
	socket, err := (&net.Dialer{Timeout: nats.DefaultTimeout}).Dial(network, address)
	if err != nil {
		d.failure.Store(&err)
		return nil, err
	}
	return wire.Light(socket), nil
}
