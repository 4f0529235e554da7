package simulation

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing/synctest"

	"github.com/pollux-engine/pollux/drivers/driver"
)

// network connects an element to simulated devices in memory: one device for each driver, whatever the address.
type network struct {
	devices []device

	mu    sync.Mutex
	names []string
}

type device struct {
	driver.Device
	formats []string // of the replies that it takes
}

func newNetwork(simulators []driver.Simulator, options driver.DeviceOptions) (*network, error) {
	n := &network{}
	for _, s := range simulators {
		d, err := s.NewDevice(options)
		if err != nil {
			return nil, err
		}
		n.devices = append(n.devices, device{d, s.RecordingFormats()})
	}
	return n, nil
}

// add gives replies to the device that takes their format. Without one, the element makes no request that they fit.
func (n *network) add(replies driver.Replies) error {
	defer synctest.Wait() // until the connections that the device ends are closed
	for _, d := range n.devices {
		if slices.Contains(d.formats, replies.Format) {
			return d.Add(replies)
		}
	}
	return nil
}

// resolve gives each name an address of its own, and so a queue of its own.
func (n *network) resolve(_ context.Context, host string) ([]netip.Addr, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.names, host) {
		n.names = append(n.names, host)
	}
	i := slices.Index(n.names, host)
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 1, byte(i >> 8), byte(i)})}, nil
}

func (n *network) dial(_ context.Context, network, _ string) (net.Conn, error) {
	for _, d := range n.devices {
		if d.Network() == network {
			return d.Dial()
		}
	}
	return nil, fmt.Errorf("no driver of this protocol simulates a device on %s", network)
}
