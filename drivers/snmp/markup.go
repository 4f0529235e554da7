package snmp

import (
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols"
)

// Markup adds SNMP to the protocol language: the connection types snmp, snmpv2 and snmpv3, and a parameter's <SNMP>.
type Markup struct{}

// connectionSpec is the Spec of an SNMP connection.
type connectionSpec struct {
	version                   pdu.Version
	community, writeCommunity string // the protocol's defaults
}

var connectionTypes = map[string]pdu.Version{"snmp": pdu.V1, "snmpv2": pdu.V2c, "snmpv3": pdu.V3}

// Load implements [protocols.Markup].
func (Markup) Load(b *protocols.Builder) {
	loadConnections(b)
	loadTraps(b)
}

func loadConnections(b *protocols.Builder) {
	for i := range b.Protocol.Connections {
		c := &b.Protocol.Connections[i]
		version, isOurs := connectionTypes[c.Type]
		if !isOurs {
			continue
		}
		spec, settings := &connectionSpec{version: version}, b.PortSettings(i)
		read, write := settings.Child("GetCommunity", "DefaultValue"), settings.Child("SetCommunity", "DefaultValue")
		if version != pdu.V3 { // for v3, DataMiner keeps default passwords in these tags
			spec.community, spec.writeCommunity = strings.TrimSpace(read.Value()), strings.TrimSpace(write.Value())
			b.Protocol.Secrets = append(b.Protocol.Secrets, spec.community, spec.writeCommunity)
		}
		c.Spec = spec
	}
}
