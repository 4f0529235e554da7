package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/internal/cluster/trapshare"
	"github.com/pollux-engine/pollux/internal/web/api"
)

// commitTimeout is how long an inform waits for the disk or NATS before its sender has to repeat it.
const commitTimeout = 15 * time.Second

// engineIDPrefix marks an SNMP engine id as one of the usual form whose rest is arbitrary bytes (RFC 3411).
const engineIDPrefix = "\x80\x00\x00\x00\x05"

// trapPort is the socket for traps, and the receiver behind it. Without a socket, the receiver still takes what other
// nodes pass on.
type trapPort struct {
	receiver *trap.Receiver
	share    *trapshare.Share // nil without a cluster
	log      *slog.Logger

	mu      sync.Mutex
	address string       // as configured
	socket  *net.UDPConn // nil if the address is ""
	open    bool         // sockets are read
	serving sync.WaitGroup
}

// openTraps claims the port. Traps wait in its buffer until serve is called.
func (s *Server) openTraps(address string) (err error) {
	id := s.store.Fingerprint("SNMP engine") // the same after a restart, and on every node
	receiver := trap.NewReceiver(trap.Options{EngineID: engineIDPrefix + string(id[:12]), Commit: s.commitInforms})
	s.traps = &trapPort{receiver: receiver, log: s.log}
	if s.node != nil {
		s.traps.share, err = s.node.ShareTraps(receiver)
	}
	s.onClose(s.traps.close)
	if err != nil {
		return err
	}
	return s.traps.listen(address)
}

// commitInforms stores the alarms and saved values that informs have brought. A node without its lease has dropped them.
func (s *Server) commitInforms() error {
	ctx, cancel := context.WithTimeout(context.Background(), commitTimeout)
	defer cancel()
	err := s.alarms.Sync(ctx)
	if s.node != nil {
		err = errors.Join(err, s.node.Permit())
	}
	return err
}

// serve starts reading, once the elements are there to take the traps.
func (p *trapPort) serve() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open = true
	p.read()
}

// listen moves the port. If the new address cannot be used, the old one stays.
func (p *trapPort) listen(address string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := p.address
	if address == old {
		return nil
	}
	err := p.bind(address) // after closing the old socket, with which the new one may overlap
	if err != nil {
		err = errors.Join(err, p.bind(old))
	}
	p.read()
	return err
}

// bind needs mu.
func (p *trapPort) bind(address string) error {
	if p.socket != nil {
		_ = p.socket.Close() // nothing is buffered for sending
		p.serving.Wait()
	}
	p.address, p.socket = "", nil
	if address == "" {
		return nil
	}
	socket, err := trap.Listen(address)
	if err != nil {
		return fmt.Errorf("traps.listen: %w; another program may have the port, and one below 1024 needs CAP_NET_BIND_SERVICE", err)
	}
	p.address, p.socket = address, socket
	return nil
}

// read needs mu.
func (p *trapPort) read() {
	socket, handle := p.socket, p.receiver.Handle
	if socket == nil || !p.open {
		return
	}
	if p.share != nil {
		handle = p.share.Handle
	}
	p.log.Info("listening for traps", "address", socket.LocalAddr())
	p.serving.Go(func() {
		if err := p.receiver.Serve(socket, handle); err != nil {
			p.log.Error("traps can no longer be read", "error", err)
		}
	})
}

// listening returns the address in force, as it was configured.
func (p *trapPort) listening() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.address
}

func (p *trapPort) status() api.TrapStatus {
	status := api.TrapStatusOf(p.receiver)
	if p.share != nil {
		status.NotShared = p.share.NotShared()
	}
	return status
}

// close follows the elements' stop, so that the informs which they have finished are still answered.
func (p *trapPort) close() {
	p.receiver.Close()
	_ = p.listen("") // closing cannot fail
	if p.share != nil {
		p.share.Close()
	}
}
