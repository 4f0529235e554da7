package snmp

import (
	"io"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/recording"
	"github.com/pollux-engine/pollux/drivers/snmp/simulator"
	"github.com/pollux-engine/pollux/protocols"
)

var _ driver.Simulator = (*Driver)(nil)

// UsedBy reports whether a protocol has an SNMP connection, or takes traps.
func UsedBy(p *protocols.Protocol) bool {
	for _, d := range p.Drivers {
		if _, is := d.(*Driver); is {
			return true
		}
	}
	return false
}

// RecordingFormats implements [driver.Simulator].
func (*Driver) RecordingFormats() []string { return []string{simulator.Format, ".snmpwalk", ".walk"} }

// IsRecording implements [driver.Simulator].
func (*Driver) IsRecording(start []byte) bool { return recording.StartsLikeOne(start) }

// ReadRecording reads a .snmprec file, or the output of snmpwalk -On.
func (*Driver) ReadRecording(name string, in io.Reader, host string) (*driver.Recording, error) {
	return simulator.ReadRecording(name, in, host)
}

// NewDevice returns an agent that answers any community, and the v3 user in the options' Settings.
func (*Driver) NewDevice(options driver.DeviceOptions) (driver.Device, error) {
	var users []client.User
	if settings := settingsOf(options.Settings, 0); settings.User != "" {
		users = append(users, settings.user())
	}
	return simulator.NewDevice(options, users)
}
