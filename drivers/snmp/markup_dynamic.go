package snmp

import (
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
	"github.com/pollux-engine/pollux/protocols/value"
)

// A second read of what is already waiting would give nothing new, so each word stands for an action that adds a group once.
var whenWords = map[string]protocols.ActionType{
	"true": protocols.ExecuteOneTop, "executenext": protocols.ExecuteOneTop, "executeonetop": protocols.ExecuteOneTop,
	"execute": protocols.ExecuteOneNow, "executeonenow": protocols.ExecuteOneNow,
	"addtoexecute": protocols.ExecuteOne, "executeone": protocols.ExecuteOne, "forceexecute": protocols.ForceExecute,
}

var scopeWords = map[string]scope{"cell": oneCell, "row": oneRow, "column": wholeTable, "table": wholeTable, "multipleget": oneCell, "false": oneCell}

// loadWords reads what to get, and when, from a dynamicSnmpGet or an snmpSetAndGet attribute.
func (l *loader) loadWords(n *protocols.Node) (wanted scope, when protocols.ActionType) {
	when = protocols.ExecuteOneTop
	for _, text := range n.Split(";") {
		word := strings.ToLower(strings.ReplaceAll(text, " ", ""))
		if part, ok := scopeWords[word]; ok {
			wanted = max(wanted, part)
		} else if action, ok := whenWords[word]; ok {
			when = action
		} else {
			l.BadValue(n, text, "write true, or cell, row, column or table; and after a semicolon perhaps execute, executeNext or addToExecute")
		}
	}
	return wanted, when
}

// dynamicGet reads the parameter whose OID another parameter has just been given.
type dynamicGet struct {
	targets map[pdu.OID]*dynamicTarget
}

// dynamicTarget is what is read for an OID, and for those below it.
type dynamicTarget struct {
	whole *protocols.Group
	part  *protocols.Group // reads in one row of table; may be nil
	table *protocols.Param
}

func (l *loader) loadDynamicGet(p *protocols.Param, param *protocols.Node) {
	at := param.Child("Type").Attr("dynamicSnmpGet")
	wanted, when := l.loadWords(at)
	if _, old := schema.Options(param.Child("Type").Attr("options").Value())["dynamic snmp get"]; old {
		at, wanted, when = param.Child("Type"), wholeTable, protocols.ExecuteOne
	} else if !at.Given() || strings.EqualFold(at.Text, "false") {
		return
	}
	l.checkConnection(l.firstConnection(), at)
	d := &dynamicGet{map[pdu.OID]*dynamicTarget{}}
	for _, target := range l.Protocol.Params {
		if l.nodes[target.Index].Child("SNMP", "OID").Attr("skipDynamicSNMPGet").IsTrue() {
			continue
		}
		if t := l.tables[target]; t != nil {
			l.addTableTargets(d, t, wanted)
		} else if o := l.objects[target]; o != nil && isScalarRead(target) && !o.isRate() {
			d.add(o.prefix(), &dynamicTarget{whole: l.readGroup(l.scalarItem(o), target)})
		}
	}
	action := l.ExecuteOnChange(p, when)
	action.Source, action.Choose = p, d.choose
}

func (l *loader) addTableTargets(d *dynamicGet, t *table, wanted scope) {
	whole := &dynamicTarget{whole: l.readGroup(l.walkItem(t), t.param)}
	for _, o := range t.columns {
		if t.unnamed || l.nodes[o.param.Index].Child("SNMP", "OID").Attr("skipDynamicSNMPGet").IsTrue() {
			continue
		}
		target := whole
		if t.instance == t.key() && o.source == nil {
			if item, perRow := l.partItem(t, o.param, wanted); perRow {
				target = &dynamicTarget{whole.whole, l.readGroup(item, t.param), t.param}
			}
		}
		d.add(o.prefix(), target)
	}
	for _, o := range t.columns {
		if o.oid != "" { // the entry, and the table
			d.add(o.oid.Parent(), whole)
			d.add(o.oid.Parent().Parent(), whole)
		}
	}
	if t.own != nil {
		d.add(t.own.prefix(), whole)
	}
}

// readGroup returns the group that has just one item, on the connection that polls p.
func (l *loader) readGroup(item protocols.GroupItem, p *protocols.Param) *protocols.Group {
	if l.readGroups[item.Operation] == nil {
		connection, polled := l.connectionOf[p]
		if !polled {
			connection = l.firstConnection()
		}
		l.readGroups[item.Operation] = l.AddGroup("get "+item.Operation.Name, l.nodes[p.Index], connection, []protocols.GroupItem{item})
	}
	return l.readGroups[item.Operation]
}

func (d *dynamicGet) add(name pdu.OID, target *dynamicTarget) {
	if name != "" && d.targets[name] == nil {
		d.targets[name] = target
	}
}

// choose returns the group that reads the closest OID. A * ends the OID, so entry.*.instance reads the whole table.
func (d *dynamicGet) choose(v value.Value, hasRow func(table *protocols.Param, key string) bool) protocols.Choice {
	text, _, _ := strings.Cut(strings.TrimSpace(v.String()), ".*")
	name, _ := pdu.ParseOID(text)
	if scalar := d.targets[name.Child(0)]; scalar != nil && d.targets[name] == nil { // its .0 was left out
		return protocols.Choice{Group: scalar.whole}
	}
	for prefix := name; prefix != ""; prefix = prefix.Parent() {
		target := d.targets[prefix]
		if target == nil {
			continue
		}
		if instance, _ := name.Under(prefix); target.part != nil && hasRow(target.table, instance.String()) {
			return protocols.Choice{Group: target.part, Table: target.table, Key: instance.String()}
		}
		return protocols.Choice{Group: target.whole}
	}
	return protocols.Choice{}
}
