package snmp

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/traprule"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// setOptions are the options of a Param that make its change send a Set. Each is followed by a Get.
var setOptions = []string{"snmpSet", "snmpSetWithWait", "snmpSetAndGetWithWait"}

// Syntax implements [protocols.Markup].
func (Markup) Syntax() schema.Syntax {
	return schema.Syntax{Types: []string{"snmp", "snmpv2", "snmpv3"}, Example: "a parameter's <SNMP>", Tags: []schema.Entries{
		schema.In("Params/Param", snmpTag(), paramParts()),
		schema.In("Groups/Group/Content",
			schema.Many(schema.Leaf("Param", schema.Text(), "the id of a scalar to get, or of a table to walk",
				schema.Attr("next", schema.Milliseconds(0), "the wait after it"))),
			schema.Attr("multipleGet", schema.Boolean(), "the group's scalars are read in one Get")),
		schema.In("Triggers/Trigger", schema.Leaf("Time", schema.OneOf("timeout"), "")),
		schema.In("Actions/Action", schema.Leaf("Type", schema.OneOf("set,set with wait,set and get with wait"), "",
			schema.Attr("nr", schema.Count(), "of a set: the connection to use"))),
	}}
}

func paramParts() schema.Entries {
	return slices.Concat(
		schema.Attr("options", schema.OptionsOf(strings.Join(setOptions, ",")), "snmpSet sends a Set when the parameter changes, and then a Get"),
		schema.Attr("snmpSetAndGet", schema.Text(), "true sends a Set and then a Get; row or table reads more than the cell"),
		schema.Leaf("Type", schema.OneOf("read"), "",
			schema.Attr("options", schema.OptionsOf("dynamic snmp get"), ""),
			schema.Attr("dynamicSnmpGet", schema.Text(), "when this parameter gets an OID, that is read: true, or cell, row, column or table")),
		schema.In("ArrayOptions",
			schema.Attr("deleteRow", schema.Boolean(), "false keeps a row that is read by itself and has gone, with empty cells"),
			schema.Refuse("@snmpIndex", "remove it, and add the option instance to the table's <OID>"),
			schema.In("ColumnOption", schema.Attr("type", schema.OneOf("snmp,index"), ""))))
}

func snmpTag() schema.Entries {
	return schema.Tag("SNMP", "the SNMP object that the parameter reads or sets",
		schema.Attr("rate", schema.Boolean(), "stores a counter's change per second"),
		schema.Leaf("Enabled", schema.OneOf("true"), "only true lets the parameter be read or set, or take traps"),
		schema.Leaf("OID", schema.Text(), "the object's OID; a scalar's ends with .0",
			schema.Attr("type", schema.Text(), "complete, or composed, auto or wildcard"),
			schema.Attr("id", schema.ID(), "the parameter whose value takes the place of *, or that holds a subtable's instances"),
			schema.Attr("options", schema.OptionsOf("instance,bulk,multipleGet,multipleGetNext,multipleGetBulk,partialSNMP,column,subtable"),
				"of a table: instance fills the first column, and multipleGetBulk is the fastest way to read"),
			schema.Attr("skipDynamicSNMPGet", schema.Boolean(), "dynamicSnmpGet does not read it"),
			schema.Accept("@ipid")),
		schema.Leaf("Type", schema.OneOf(strings.Join(convert.TypeNames(), ",")), "the type that a Set sends, or the form in which bytes are shown"),
		schema.Leaf("Factor", schema.Number(), "divides a reading, and multiplies a set"),
		schema.Tag("InvalidResponseHandling", "what to do about an agent that misbehaves",
			schema.Leaf("InfiniteLoop", schema.OneOf("timeout,success"), "success keeps the rows of a walk that goes round")),
		traprule.Tags())
}
