package simulation

import (
	"cmp"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
)

// DefaultAddress is the element's address when neither the user nor a recording gives one.
const DefaultAddress = "http://device.test"

// Settings returns the element's settings, with the scenario's protocol loaded as p.
func (s Scenario) Settings(p *protocols.Protocol) engine.Settings {
	settings := engine.Settings{
		Name: elementName, Protocol: p,
		Username: s.Username, Password: s.Password, Parameters: s.Parameters, Timing: s.Timing,
		Port: port.Settings{TLS: port.TLS{Insecure: true}}, // the device is in this process
	}
	for _, connection := range p.Connections {
		settings.Addresses = append(settings.Addresses, s.addressOf(p, connection))
	}
	if snmp.UsedBy(p) {
		own := s.SNMP
		if new(snmp.Driver).Check(&driver.Config{Protocol: p, Settings: []driver.Settings{own}}) != nil {
			own.User = cmp.Or(own.User, elementName) // v3 needs one
		}
		settings.Drivers = []driver.Settings{own}
	}
	return settings
}

// addressOf gives an SNMP connection only the host of a web address.
func (s Scenario) addressOf(p *protocols.Protocol, connection protocols.Connection) string {
	if connection.Driver < 0 {
		return s.Address
	}
	_, isSNMP := p.Drivers[connection.Driver].(*snmp.Driver)
	web, err := port.ParseAddress(s.Address, 0)
	if !isSNMP || err != nil {
		return s.Address
	}
	web.Port = client.DefaultPort
	return web.HostPort()
}
