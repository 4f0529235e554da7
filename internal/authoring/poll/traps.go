package poll

import (
	"fmt"
	"net"
	"sync"

	"github.com/pollux-engine/pollux/drivers/snmp/trap"
)

// trapListener is the port that --traps opens.
type trapListener struct {
	receiver *trap.Receiver
	socket   *net.UDPConn
	serving  sync.WaitGroup
	err      error  // that has ended the serving
	reported uint64 // the count of unmatched traps that the user has been told of
}

func listenForTraps(address string) (*trapListener, error) {
	socket, err := trap.Listen(address)
	if err != nil {
		return nil, fmt.Errorf("--traps: %w", err)
	}
	return &trapListener{receiver: trap.NewReceiver(trap.Options{EngineID: "\x80\x00\x00\x00\x04pollux poll"}), socket: socket}, nil
}

// serve starts reading, once there is an element to take the traps.
func (l *trapListener) serve() {
	l.serving.Go(func() { l.err = l.receiver.Serve(l.socket, l.receiver.Handle) })
}

// newlyUnmatched describes the latest trap that the element did not take, or returns "" if it has done so before.
func (l *trapListener) newlyUnmatched() string {
	stats := l.receiver.Stats()
	if stats.Unmatched == l.reported {
		return ""
	}
	l.reported = stats.Unmatched
	latest := stats.Recent[0]
	return fmt.Sprintf("unmatched trap %s from %s: %s", latest.OID, latest.Source, latest.Reason)
}

func (l *trapListener) close() error {
	_ = l.socket.Close() // nothing is buffered for sending
	l.serving.Wait()
	return l.err
}
