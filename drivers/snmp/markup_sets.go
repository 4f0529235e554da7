package snmp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/convert"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// The types of action that send a Set.
const (
	actionSet        protocols.ActionType = "set"
	actionSetWait    protocols.ActionType = "set with wait"
	actionSetGetWait protocols.ActionType = "set and get with wait"
)

// loadSetOptions makes a change of a parameter send its Set, if its attributes ask for that.
func (l *loader) loadSetOptions(p *protocols.Param, param *protocols.Node) {
	options, andGet := schema.Options(param.Attr("options").Value()), param.Attr("snmpSetAndGet")
	at := param.Attr("options")
	if andGet.Given() && !strings.EqualFold(strings.TrimSpace(andGet.Text), "false") {
		at = andGet
	} else if !slices.ContainsFunc(setOptions, func(name string) bool { _, ok := options[strings.ToLower(name)]; return ok }) {
		return
	}
	o := l.objects[p]
	if o == nil || p.Type != protocols.Write {
		l.Fail(at, schema.CodeBadValue, p.Label()+" cannot be set over SNMP", "make it a write parameter with an enabled <SNMP> and an <OID>")
		return
	}
	items := append([]protocols.GroupItem{l.setItem(o)}, l.readBacks(o)...)
	l.ExecuteOnChange(p, protocols.Execute).Groups = []*protocols.Group{l.setGroup(p.Name, at, l.setConnection(p, nil, at), items)}
}

// setGroup adds the group for a Set and its Get. The Set has the values and the instance from the moment of the set,
// whatever logic or users write while it waits in the queue.
func (l *loader) setGroup(name string, at *protocols.Node, connection int, items []protocols.GroupItem) *protocols.Group {
	g := l.AddGroup("set "+name, at, connection, items)
	g.FixesInputs = true
	return g
}

// loadSetAction turns a set action into one that executes a group with the Set and its Get.
func (l *loader) loadSetAction(a *protocols.Action, n *protocols.Node) {
	on, kind := n.Child("On"), n.Child("Type")
	params, groups := a.Params, a.Groups
	a.Type, a.Params, a.Groups = protocols.ForceExecute, nil, nil // it runs before the next item of the action's own group
	if protocols.ActionType(kind.Text) == actionSet {
		a.Type = protocols.Execute
	}
	if on.Value() != "parameter" && on.Value() != "group" && on.Value() != "" {
		l.Fail(kind, protocols.CodeOnType, fmt.Sprintf("%q is no action on a %s", kind.Text, on.Text), "make On a parameter or a group")
	}
	for _, p := range params {
		o := l.objects[p]
		if o == nil || p.IsColumn() {
			l.WrongParam(on.Attr("id"), p, "which cannot be set over SNMP", "name a write parameter with an enabled <SNMP> and an <OID>")
			continue
		}
		items := slices.Concat([]protocols.GroupItem{l.setItem(o)}, l.readBacks(o), l.alsoRead(kind.Attr("id")))
		a.Groups = append(a.Groups, l.setGroup(p.Name, n, l.setConnection(p, kind.Attr("nr"), n), distinctItems(items)))
	}
	for _, g := range groups {
		// The group itself sends nothing for its write parameters, but its triggers go off.
		a.Groups = append(a.Groups, l.groupSet(g, on.Attr("id")), g)
	}
}

// groupSet returns a group that sends the write parameters of another in one Set.
func (l *loader) groupSet(g *protocols.Group, at *protocols.Node) *protocols.Group {
	tag := l.groupNodes[g.Index]
	objects := l.members(tag, func(p *protocols.Param) bool { return p.Type == protocols.Write })
	if len(objects) == 0 {
		l.Fail(at, schema.CodeBadValue, g.Describe("group")+" has nothing to set", "list write parameters with an <SNMP> and an <OID> in it")
	}
	items := []protocols.GroupItem{l.valuesItem(operationKey{setOfGroup, tag}, objects...)}
	for _, o := range objects {
		items = append(items, l.readBacks(o)...)
	}
	implied := l.setGroup(g.Name, at, l.checkConnection(g.Connection, at), distinctItems(items))
	implied.Condition, implied.Queue = g.Condition, g.Queue
	return implied
}

func distinctItems(items []protocols.GroupItem) []protocols.GroupItem {
	seen := map[*protocols.Operation]bool{}
	return slices.DeleteFunc(items, func(item protocols.GroupItem) bool {
		repeated := seen[item.Operation]
		seen[item.Operation] = true
		return repeated
	})
}

// setConnection returns the connection of a parameter's Set: the action's nr, its own option, or the first SNMP one.
func (l *loader) setConnection(p *protocols.Param, nr, at *protocols.Node) int {
	if number, ok := nr.Int(); ok {
		return l.checkConnection(number, nr)
	}
	options := l.nodes[p.Index].Child("Type").Attr("options")
	if text, ok := schema.Options(options.Value())["connection"]; ok {
		number, err := strconv.Atoi(text)
		if err != nil {
			l.BadValue(options, text, "write connection=, then the number of a connection")
		}
		return l.checkConnection(number, options)
	}
	return l.checkConnection(l.firstConnection(), at)
}

// setItem returns the item that sends a parameter's Set.
func (l *loader) setItem(o *object) protocols.GroupItem {
	key := operationKey{setOfParam, l.nodes[o.param.Index]}
	t := l.rowWriters[o.param]
	if t == nil {
		return l.valuesItem(key, o)
	}
	l.sent[o.param], t.hasRowWork, o.kind = true, true, convert.Integer
	objects, writers := []*object{o}, map[*protocols.Param]*object{}
	for _, column := range t.param.Array.Columns {
		if writer := l.objects[column.Twin]; writer != nil && writer.perRow && o.param == t.param.Array.OnAdd {
			objects, writers[column] = append(objects, writer), writer
			l.added[writer.param] = true
		}
	}
	return l.operation(key, objects, func(x *protocols.Exchange) request {
		x.Inputs = append(x.Inputs, o.param)
		if o.param != t.param.Array.OnAdd {
			return &deleteRow{t, o}
		}
		if t.instance == nil {
			l.Fail(key.tag, protocols.CodeTableKey, "a new row of "+t.param.Label()+" has no column for its instance", "add the option instance to the table's <OID>")
		}
		return &addRow{t, o, writers}
	})
}

// valuesItem returns the item that sends the values of some parameters in one Set.
func (l *loader) valuesItem(key operationKey, objects ...*object) protocols.GroupItem {
	return l.operation(key, objects, func(x *protocols.Exchange) request {
		s := &set{objects: objects}
		x.Inputs = append(x.Inputs, paramsOf(objects)...)
		for _, o := range objects {
			l.sent[o.param] = true
			t := l.tables[o.param.Table]
			if o.perRow && (t == nil || s.table != nil && s.table != t) {
				l.Fail(key.tag, protocols.CodeTableColumn, "the instance for "+o.param.Label()+" is not known",
					"set only cells of one table, and read that table over SNMP")
			} else if o.perRow {
				s.table, t.hasRowWork, x.Inputs = t, true, append(x.Inputs, t.key())
			}
		}
		return s
	})
}

// linkWriter finds how a write parameter belongs to a table, once all tables are known.
func (l *loader) linkWriter(p *protocols.Param, _ *protocols.Node) {
	if t := l.tables[p]; t != nil {
		for _, writer := range []*protocols.Param{p.Array.OnAdd, p.Array.OnDelete} {
			// One with an OID that depends on a parameter, or a button in the row, is an ordinary write parameter.
			if o := l.objects[writer]; o != nil && o.source == nil && writer.Table == nil {
				l.rowWriters[writer] = t
			}
		}
	}
	if o, twin := l.objects[p], l.objects[p.Twin]; o != nil && p.Type == protocols.Write && p.Table != nil {
		o.perRow = o.source == nil || twin != nil && twin.source == o.source
	}
}

// readBacks returns the items that read what a Set has changed.
func (l *loader) readBacks(o *object) []protocols.GroupItem {
	p := o.param
	wanted, _ := l.loadWords(l.nodes[p.Index].Attr("snmpSetAndGet"))
	var item protocols.GroupItem
	switch t := l.tables[p.Table]; {
	case l.rowWriters[p] != nil:
		item = l.walkItem(l.rowWriters[p])
	case t != nil && t.param.Array.OnDelete == p:
		item = l.walkItem(t)
	case t != nil:
		item, _ = l.partItem(t, p.Twin, wanted)
	case p.Type != protocols.Write:
		item = l.scalarItem(o)
	case l.objects[p.Twin] != nil && !p.Twin.IsColumn():
		item = l.scalarItem(l.objects[p.Twin])
	default:
		return l.readersOf(o)
	}
	return []protocols.GroupItem{item}
}

// readersOf returns the items that read the object of a write parameter without a twin.
func (l *loader) readersOf(written *object) (items []protocols.GroupItem) {
	name := written.prefix()
	for _, o := range l.index.find(name) {
		switch t := l.tables[o.param.Table]; {
		case t != nil:
			items = append(items, l.walkItem(t))
		case isScalarRead(o.param) && o.pattern == written.pattern && !o.isRate():
			items = append(items, l.scalarItem(o))
		}
	}
	if len(items) > 0 {
		return distinctItems(items)
	}
	for _, p := range l.Protocol.Params { // a column that is not shown, such as a RowStatus, changes the table too
		if t := l.tables[p]; t != nil && slices.ContainsFunc(t.columns, func(column *object) bool {
			_, inEntry := name.Under(column.oid.Parent())
			return column.oid != "" && inEntry
		}) {
			items = append(items, l.walkItem(t))
		}
	}
	return items
}

// alsoRead returns the item that reads the parameter which a "set and get" action names.
func (l *loader) alsoRead(id *protocols.Node) []protocols.GroupItem {
	switch p := l.Params.Find(id); {
	case p == nil:
	case l.tables[p] != nil:
		return []protocols.GroupItem{l.walkItem(l.tables[p])}
	case l.tables[p.Table] != nil:
		return []protocols.GroupItem{l.walkItem(l.tables[p.Table])}
	case l.objects[p] != nil && isScalarRead(p):
		return []protocols.GroupItem{l.scalarItem(l.objects[p])}
	default:
		l.WrongParam(id, p, "which is not read over SNMP", "name a read parameter with an enabled <SNMP> and an <OID>")
	}
	return nil
}

// checkWriter warns of a write parameter whose Set is missing or doubtful, and keeps its twin from taking a value unseen.
func (l *loader) checkWriter(p *protocols.Param, param *protocols.Node) {
	n := param.Child("SNMP")
	switch {
	case l.objects[p] == nil || p.Type != protocols.Write:
		return
	case !l.sent[p] && !l.added[p]:
		l.Warn(n, protocols.CodeUnused, "nothing sends "+p.Label()+" to the device", `give it options="snmpSet", or name it in a set action`)
	case !n.Child("Type").Given() && l.rowWriters[p] == nil:
		l.Warn(n, schema.CodeMissing, "<SNMP> of a write parameter has no <Type>, so the device may answer wrongType",
			"add it, such as integer or octetstring")
	}
	t := l.tables[p.Table]
	if p.Setter && l.sent[p] && (l.objects[p.Twin] != nil || t != nil && t.reads(p.Twin)) {
		p.Setter = false
		l.Differs(param.Attr("setter"), "the read parameter shows what a Get reads after the Set", "it takes the value at once", "remove setter")
	}
}
