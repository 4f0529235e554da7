package snmp

import (
	"github.com/pollux-engine/pollux/drivers/snmp/internal/traprule"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// Syntax implements [protocols.Markup].
func (Markup) Syntax() schema.Syntax {
	return schema.Syntax{Types: []string{"snmp", "snmpv2", "snmpv3"}, Example: "a parameter's <SNMP>", Tags: []schema.Entries{
		schema.In("Params/Param", snmpTag()),
	}}
}

func snmpTag() schema.Entries {
	return schema.Tag("SNMP", "the SNMP object that the parameter reads or sets",
		schema.Leaf("Enabled", schema.OneOf("true"), "only true lets the parameter be read or set, or take traps"),
		traprule.Tags())
}
