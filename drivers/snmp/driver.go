// Package snmp is the driver for devices that speak SNMP v1, v2c or v3. It reads the <SNMP> markup of a protocol, and
// runs its gets, table walks and sets.
package snmp

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/port"
)

// Driver is the driver.Kind for SNMP.
type Driver struct {
	Markup
	Viewer

	calls sync.Pool // of *call
}

var _ driver.Kind = (*Driver)(nil)

// New returns the driver.
func New() *Driver { return &Driver{calls: sync.Pool{New: func() any { return newCall() }}} }

// ParseAddress reads host or host:port, after an optional snmp:// or udp://.
func (*Driver) ParseAddress(text string, defaults port.Address) (port.Address, error) {
	text = strings.TrimSpace(text)
	if scheme, rest, found := strings.Cut(text, "://"); found {
		if !strings.EqualFold(scheme, "snmp") && !strings.EqualFold(scheme, "udp") {
			return port.Address{}, errors.New("the address of an SNMP agent is host or host:port, such as 192.0.2.7:161")
		}
		text = rest
	}
	return port.ParseSocketAddress(text, "udp", cmp.Or(defaults.Port, client.DefaultPort))
}

// Check reports SNMP settings that are wrong, or that lack what the protocol's version needs.
func (*Driver) Check(config *driver.Config) error {
	for i, connection := range config.Protocol.Connections {
		settings := settingsOf(config.Settings, i)
		if err := settings.Check(); err != nil {
			return err
		}
		if spec, isOurs := connection.Spec.(*connectionSpec); isOurs {
			if _, err := settings.credentials(spec); err != nil {
				return err
			}
		}
	}
	return nil
}

// Open returns an element's SNMP connections.
func (d *Driver) Open(config *driver.Config) (driver.Conn, error) {
	c := &conn{
		driver: d, ports: config.Ports, portSettings: config.Port, protocol: config.Protocol, settings: config.Settings,
		connections: config.Connections,
	}
	err := c.open()
	if err == nil {
		err = c.traps.open(config)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}
