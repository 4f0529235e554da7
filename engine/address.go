package engine

import (
	"fmt"
	"strings"

	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// fact returns the value of a parameter that describes the element, and empty for any other.
func (e *Element) fact(p *protocols.Param) value.Value {
	switch {
	case p.Type == protocols.ElementName:
		return value.Text(e.name)
	case p.Type == protocols.Username:
		return optionalText(e.own.username)
	case p.Type == protocols.IP:
		return e.listAddresses(port.Address.HostPort)
	case p.Type == protocols.Bus && len(e.protocol.Connections) > 0:
		return optionalText(e.protocol.Connections[0].Bus)
	case p.Type == protocols.PollingIP:
		return e.listAddresses(func(a port.Address) string { return a.Host })
	}
	return value.Value{}
}

// listAddresses returns the configured address of each connection that has one, between semicolons.
func (e *Element) listAddresses(format func(port.Address) string) value.Value {
	var list []string
	for i := range e.connections {
		if address := e.connections[i].address; address.Host != "" {
			list = append(list, format(address))
		}
	}
	return optionalText(strings.Join(list, ";"))
}

// address returns where a connection goes now. The mutex is held.
func (e *Element) address(connection int) port.Address {
	address := e.connections[connection].address
	if e.life != nil {
		address, _ = overrideAddress(address, e.life.addresses[connection]) // only good values are in force
	}
	return address
}

// applyAddresses puts the dynamic ip parameters' values at start in force. The mutex is held.
func (l *life) applyAddresses() {
	for _, p := range l.e.protocol.Params {
		if v := l.e.scalars.cells[p.Index].current(); p.DynamicIP != nil && !v.IsEmpty() {
			if err := l.setAddress(*p.DynamicIP, v, true); err != nil {
				l.e.report(0, "", CauseRequest, fmt.Sprintf("%s: %v", describe("parameter", &p.Item), err))
			}
		}
	}
}

// setAddress moves a connection. The element's credentials follow it, so a device cannot choose the place.
// The mutex is held.
func (l *life) setAddress(connection int, v value.Value, trusted bool) error {
	configured := l.e.connections[connection].address
	address, err := overrideAddress(configured, v)
	if err != nil {
		return err
	}
	if !trusted && address != configured && !l.identity.client.Allows(address) {
		return fmt.Errorf("%s came from the device, and is not among the allowed hosts; add it to allow_hosts", address)
	}
	if address != l.e.address(connection) {
		l.identity.client.SetAddress(connection, address)
		l.identity.expireLogins()
		l.identity.forgive()
	}
	if l.addresses == nil {
		l.addresses = map[int]value.Value{}
	}
	l.addresses[connection] = v
	return nil
}

// changeAddress handles a change of a dynamic ip parameter. A value that cannot be used is taken back,
// so that the parameter shows, and saves, the address in force.
func (t *turn) changeAddress(p *protocols.Param) {
	e, at := t.e, place{p, &t.e.scalars}
	var err error
	e.locked(func() {
		err = t.life.setAddress(*p.DynamicIP, at.slot().current(), at.slot().origin == 0)
		if err != nil {
			t.write(at, at.slot(), t.life.addresses[*p.DynamicIP], true)
		}
	})
	if err != nil {
		t.failLogic(CauseBlocked, fmt.Sprintf("%s: %v", describe("parameter", &p.Item), err))
	}
}
