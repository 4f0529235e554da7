package scaffold

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/agent"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/reader"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	"github.com/pollux-engine/pollux/internal/authoring/mib"
	"github.com/pollux-engine/pollux/internal/authoring/mibprotocol"
	"github.com/pollux-engine/pollux/port"
)

func isAgent(from string) bool { return strings.HasPrefix(strings.ToLower(from), "snmp://") }

// readAgent reads a MIB's objects from the device, and returns the version of SNMP in which that answers.
func (o Options) readAgent(ctx context.Context, m *mib.MIB) (*mibprotocol.Device, pdu.Version, error) {
	const retries = 2
	address, err := snmp.New().ParseAddress(o.From, port.Address{})
	if err != nil {
		return nil, 0, fmt.Errorf("--from: %w", err)
	}
	registry := port.NewRegistry(port.Options{})
	defer registry.Close()
	handle, err := registry.Open(port.Settings{Name: "init"}, address)
	if err != nil {
		return nil, 0, err
	}
	defer handle.Close()
	c, err := o.connect(ctx, handle)
	if err != nil {
		return nil, 0, err
	}
	device, err := mibprotocol.ReadDevice(m, o.exchange(ctx, c, retries), c.Version())
	return device, c.Version(), err
}

// connect returns a client whose agent has answered. Without a given version it takes v2c, or v1 for an agent that
// ignores v2c. The third attempt keeps one lost packet from deciding that.
func (o Options) connect(ctx context.Context, handle *port.Handle) (*client.Client, error) {
	settings := o.Device.SNMP.ForDriver()
	try := func(version pdu.Version) (*client.Client, error) {
		credentials, err := settings.Credentials(version)
		if err != nil {
			return nil, err
		}
		c, err := client.New(handle, credentials)
		if err == nil {
			_, err = o.exchange(ctx, c, 0)(pdu.PDU{Kind: pdu.Get, Bindings: pdu.Names(pdu.SysUpTime)})
		}
		return c, err
	}
	c, err := try(pdu.V2c)
	if !client.HasCause(err, port.Timeout) {
		return c, err
	}
	older, err := try(pdu.V1)
	switch {
	case client.HasCause(err, port.Timeout) && older.Version() != pdu.V3:
		return nil, fmt.Errorf("%w; check the address, and the community in POLLUX_COMMUNITY, since an agent does not answer a wrong one", err)
	case err != nil:
		return nil, err
	}
	if c, err := try(pdu.V2c); err == nil {
		return c, nil
	}
	return older, nil
}

func (o Options) exchange(ctx context.Context, c *client.Client, retries int) reader.Exchange {
	options := &client.Options{Timeout: cmp.Or(time.Duration(o.Device.Timeout), fetchTimeout), Retries: retries}
	return func(request pdu.PDU) (pdu.PDU, error) { return c.Do(ctx, options, request) }
}

// readRecording reads a MIB's objects from a saved walk.
func readRecording(path string, m *mib.MIB) (*mibprotocol.Device, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; with --mib, --from takes snmp://HOST, a .snmprec file or the output of snmpwalk -On", err)
	}
	defer f.Close()
	bindings, err := recording.Read(path, f)
	if err != nil {
		return nil, err
	}
	a, err := agent.New(agent.NewView(bindings...), agent.Options{})
	if err != nil {
		return nil, err
	}
	return mibprotocol.ReadDevice(m, func(request pdu.PDU) (pdu.PDU, error) {
		reply, _ := a.Respond(pdu.V2c, request) // it answers every read
		return reply, nil
	}, pdu.V2c)
}
