package bus

import (
	"net"
	"sync/atomic"

	"github.com/nats-io/nats.go"
)

// dialer connects to NATS servers, and remembers why it last could not.
type dialer struct {
	failure atomic.Pointer[error] // the latest, which nats.Connect does not pass on
}

func (d *dialer) Dial(network, address string) (net.Conn, error) {
	socket, err := (&net.Dialer{Timeout: nats.DefaultTimeout}).Dial(network, address)
	if err != nil {
		d.failure.Store(&err)
		return nil, err
	}
	return socket, nil
}
