package snmp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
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
	newLoader(b).load()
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

// loader reads the SNMP markup of one protocol file.
type loader struct {
	*protocols.Builder
	nodes, groupNodes []*protocols.Node // by Index
	connections       []int             // the numbers of the SNMP connections

	objects    map[*protocols.Param]*object
	tables     map[*protocols.Param]*table
	rowWriters map[*protocols.Param]*table // the onAdd and onDelete parameters that set a RowStatus
	index      *objectIndex

	operations   map[operationKey]*protocols.Operation
	watched      map[*protocols.Operation][]*object // what each reads or sets
	readGroups   map[*protocols.Operation]*protocols.Group
	connectionOf map[*protocols.Param]int  // on which a group polls it
	sent, added  map[*protocols.Param]bool // write parameters that a Set sends: as they are, and as a cell of a new row
	onTimeout    map[*protocols.Param]*[]*protocols.Trigger
}

func newLoader(b *protocols.Builder) *loader {
	l := &loader{
		Builder: b, objects: map[*protocols.Param]*object{}, tables: map[*protocols.Param]*table{}, rowWriters: map[*protocols.Param]*table{},
		index:      &objectIndex{byPrefix: map[pdu.OID][]*object{}, unindexed: map[*protocols.Operation][]*object{}},
		operations: map[operationKey]*protocols.Operation{}, watched: map[*protocols.Operation][]*object{},
		readGroups: map[*protocols.Operation]*protocols.Group{}, connectionOf: map[*protocols.Param]int{},
		sent: map[*protocols.Param]bool{}, added: map[*protocols.Param]bool{}, onTimeout: map[*protocols.Param]*[]*protocols.Trigger{},
	}
	for _, n := range b.Params.All() {
		l.nodes = append(l.nodes, n)
	}
	for _, n := range b.Groups.All() {
		l.groupNodes = append(l.groupNodes, n)
	}
	for i, c := range b.Protocol.Connections {
		if _, isOurs := c.Spec.(*connectionSpec); isOurs {
			l.connections = append(l.connections, i)
		}
	}
	return l
}

// eachParam makes one pass over the parameters for each function.
func (l *loader) eachParam(passes ...func(*protocols.Param, *protocols.Node)) {
	for _, pass := range passes {
		for p, n := range l.Params.All() {
			pass(p, n)
		}
	}
}

func (l *loader) load() {
	l.eachParam(l.loadObject, l.loadTable, l.linkWriter, l.indexObject)
	l.GroupItem("Param", l.groupItem)
	for _, kind := range []protocols.ActionType{actionSet, actionSetWait, actionSetGetWait} {
		l.ActionType(kind, l.loadSetAction)
	}
	l.TriggerTime(l.Params.Event("timeout", func(p *protocols.Param) *[]*protocols.Trigger {
		if l.onTimeout[p] == nil {
			l.onTimeout[p] = new([]*protocols.Trigger)
		}
		return l.onTimeout[p]
	}))
	l.Finally(func() {
		l.eachParam(l.loadSetOptions, l.loadDynamicGet, l.checkWriter, l.checkColumns)
		l.finishOperations()
		l.checkActions()
	})
}

// indexObject puts read parameters before write parameters, since the viewer shows the name of the first.
func (l *loader) indexObject(p *protocols.Param, _ *protocols.Node) {
	o := l.objects[p]
	if o == nil || o.prefix() == "" || l.tables[p.Table] != nil && l.tables[p.Table].instance == p {
		return
	}
	known := l.index.byPrefix[o.prefix()]
	if len(known) > 0 && p.Type != protocols.Write && !o.isRate() && (known[0].param.Type == protocols.Write || known[0].isRate()) {
		l.index.byPrefix[o.prefix()] = slices.Insert(known, 0, o)
	} else {
		l.index.byPrefix[o.prefix()] = append(known, o)
	}
}

// finishOperations gives each operation the timeout triggers of its parameters, and tells the viewer what it cannot
// know by the OID.
func (l *loader) finishOperations() {
	for op, objects := range l.watched {
		x := op.Exchanges[0]
		t, isWalk := x.Spec.(*table)
		for _, p := range slices.Concat(x.Readings, paramsOf(objects)) {
			for _, trigger := range *l.onTimeout[p] {
				if !slices.Contains(op.OnTimeout, trigger) {
					op.OnTimeout = append(op.OnTimeout, trigger)
				}
			}
		}
		for _, o := range objects {
			if o.source != nil || isWalk && t.unnamed {
				l.index.unindexed[op] = append(l.index.unindexed[op], o)
			}
		}
	}
}

// checkActions refuses a connection's number on an action that sends nothing.
func (l *loader) checkActions() {
	for _, n := range l.Root.All("Actions", "Action", "Type") {
		kind := protocols.ActionType(n.Text)
		if nr := n.Attr("nr"); nr.Given() && kind != "" && kind != actionSet && kind != actionSetWait && kind != actionSetGetWait {
			l.Fail(nr, schema.CodeUnsupported, fmt.Sprintf("Pollux does not run %s on a %q action", nr.Label(), kind), "remove it")
		}
	}
}

// firstConnection returns the first SNMP connection, or 0 if there is none.
func (l *loader) firstConnection() int {
	if len(l.connections) == 0 {
		return 0
	}
	return l.connections[0]
}

// checkConnection refuses a connection that does not speak SNMP, and returns one that exists.
func (l *loader) checkConnection(number int, at *protocols.Node) int {
	if slices.Contains(l.connections, number) {
		return number
	}
	l.Fail(at, schema.CodeBadValue, fmt.Sprintf("%s needs an SNMP connection, and connection %d is none", at.Label(), number),
		"make the protocol's <Type> snmp, snmpv2 or snmpv3, or name a connection of such a type")
	return 0
}
