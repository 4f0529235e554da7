package snmp_test

import (
	"net"
	"net/netip"
	"testing"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/driver/drivertest"
	"github.com/pollux-engine/pollux/drivers/snmp"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/engine"
)

const levelProtocol = `<Protocol><Name>Level</Name><Type>snmpv2</Type>
  <Params>
    <Param id="1"><Name>level</Name><Type>read</Type><Interprete><Type>double</Type></Interprete>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.0</OID>
        <TrapOID ipid="*" setBindings="1,1">*</TrapOID></SNMP></Param>
    <Param id="2" options="snmpSet"><Name>level</Name><Type>write</Type><Interprete><Type>double</Type></Interprete>
      <SNMP><Enabled>true</Enabled><OID type="complete">1.3.6.1.4.1.32473.1.0</OID><Type>integer</Type></SNMP></Param>
  </Params>
  <Groups><Group id="1"><Content><Param>1</Param></Content></Group></Groups>
  <Timers><Timer id="1"><Time>1000</Time><Content><Group>1</Group></Content></Timer></Timers>
</Protocol>`

func serveLevel(conn net.Conn, d *drivertest.Device) {
	for buffer := make([]byte, 1500); ; {
		size, err := conn.Read(buffer)
		if err != nil {
			return
		}
		m, _ := pdu.ParseMessage(string(buffer[:size]))
		request, _ := pdu.Parse(m.Body)
		b, _, _ := request.Bindings.Cut()
		var behaviour drivertest.Behaviour
		if level, isSet := b.Int64(); isSet {
			behaviour = d.Write(int(level))
		} else {
			var level int
			level, behaviour = d.Read()
			b.Value = pdu.Int(int64(level))
		}
		reply := request.Reply(pdu.NoError, 0, pdu.ListOf(b))
		switch behaviour {
		case drivertest.Refuse:
			reply = request.Reply(pdu.GenErr, 1, request.Bindings)
		case drivertest.Garble:
			_, _ = conn.Write([]byte("\x30\x81"))
			continue
		case drivertest.Deny, drivertest.Ignore:
			continue
		}
		_, _ = conn.Write(pdu.AppendMessage(nil, m.Version, m.Community, reply))
	}
}

func TestConformance(t *testing.T) {
	receiver, name := trap.NewReceiver(trap.Options{}), pdu.MustParseOID("1.3.6.1.4.1.32473.0.1")
	drivertest.Run(t, drivertest.Subject{
		Listeners: []driver.Listener{receiver},
		Push: func(level int) {
			bindings := pdu.ListOf(pdu.Binding{Name: pdu.SnmpTrapOID, Value: name.Value()}, pdu.Binding{Name: name, Value: pdu.Int(int64(level))})
			datagram := pdu.AppendMessage(nil, pdu.V2c, drivertest.Password, pdu.PDU{Kind: pdu.Trap, Bindings: bindings})
			receiver.Offer(string(datagram), netip.IPv6Loopback(), nil)
		},
		Driver: snmp.New(), Protocol: levelProtocol, Serve: serveLevel, IgnoresWrongPassword: true,
		Configure: func(s *engine.Settings) { s.Drivers = []driver.Settings{snmp.Settings{Community: drivertest.Password}} },
	})
}
