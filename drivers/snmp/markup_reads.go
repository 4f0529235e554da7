package snmp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// operationKey tells apart the operations of one parameter or group. Its kind is also the word in messages.
type operationKey struct {
	kind string
	tag  *protocols.Node
}

// The kinds of operation.
const (
	getOfGroup = "get of group"
	getOfParam = "get of parameter"
	getOfRow   = "get of a row of table"
	walkOf     = "walk of table"
	setOfGroup = "set of group"
	setOfParam = "set of parameter"
)

// operation returns the group item for an operation with one exchange, and makes the operation on first use.
// objects are those that it reads or sets.
func (l *loader) operation(key operationKey, objects []*object, build func(*protocols.Exchange) request) protocols.GroupItem {
	op := l.operations[key]
	if op == nil {
		op = l.AddOperation(key.kind, key.tag)
		l.operations[key], op.Spec, op.ReadOnly = op, l.index, key.kind != setOfGroup && key.kind != setOfParam
		x := l.AddExchange(op, key.tag)
		x.Inputs = inputs(objects...)
		x.Spec = build(x)
		l.watched[op] = objects
	}
	return protocols.GroupItem{Operation: op, Exchanges: op.Exchanges}
}

func paramsOf(objects []*object) (params []*protocols.Param) {
	for _, o := range objects {
		params = append(params, o.param)
	}
	return params
}

// getItem returns the item that reads some scalars, or some cells of a table's current row.
func (l *loader) getItem(key operationKey, t *table, objects ...*object) protocols.GroupItem {
	return l.operation(key, objects, func(x *protocols.Exchange) request {
		x.Readings = paramsOf(objects)
		if t != nil {
			x.Inputs, t.hasRowWork = append(x.Inputs, t.key()), true
		}
		g, deleteRow := newGet(t, objects...), key.tag.Child("ArrayOptions").Attr("deleteRow")
		g.removesRow = key.kind == getOfRow && (deleteRow.IsTrue() || !deleteRow.Given())
		return g
	})
}

func (l *loader) scalarItem(o *object) protocols.GroupItem {
	return l.getItem(operationKey{getOfParam, l.nodes[o.param.Index]}, nil, o)
}

func (l *loader) walkItem(t *table) protocols.GroupItem {
	return l.operation(operationKey{walkOf, l.nodes[t.param.Index]}, t.columns, func(x *protocols.Exchange) request {
		x.Inputs, x.Readings = t.inputs(), slices.Concat([]*protocols.Param{t.param}, paramsOf(t.columns), t.rowNumbers)
		if t.instance != nil {
			x.Readings = append(x.Readings, t.instance)
		}
		return t
	})
}

// scope is how much of a table is read.
type scope uint8

const (
	oneCell scope = iota
	oneRow
	wholeTable
)

// partItem returns the item that reads at least so much of a table, and whether it needs a current row. column is
// the cell's, and may be nil.
func (l *loader) partItem(t *table, column *protocols.Param, wanted scope) (item protocols.GroupItem, perRow bool) {
	// A rate needs readings at even steps, and a key cannot change in its row.
	cells := slices.DeleteFunc(slices.Clone(t.columns), func(o *object) bool { return o.isRate() || o.param.IsKey() })
	cell := slices.IndexFunc(cells, func(o *object) bool { return o.param == column })
	switch {
	case wanted == wholeTable || t.unnamed || len(cells) == 0 || cell < 0 && (wanted == oneCell || column != nil):
		return l.walkItem(t), false
	case wanted == oneRow:
		return l.getItem(operationKey{getOfRow, l.nodes[t.param.Index]}, t, cells...), true
	}
	return l.getItem(operationKey{getOfParam, l.nodes[column.Index]}, t, cells[cell]), true
}

// member returns the parameter that a Param tag in a group names. Old protocols add a suffix, as in 100:table.
func (l *loader) member(n *protocols.Node) *protocols.Param {
	text, _, _ := strings.Cut(n.Text, ":")
	id, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		l.BadValue(n, n.Text, "write a parameter's id")
		return nil
	}
	return l.Params.Get(n, id)
}

// groupItem reads a Param tag in a group. With multipleGet, the first scalar stands for all of them.
func (l *loader) groupItem(g *protocols.Group, n *protocols.Node) protocols.GroupItem {
	p := l.member(n)
	switch {
	case p == nil:
	case l.tables[p] != nil:
		l.connectionOf[p] = g.Connection
		return l.walkItem(l.tables[p])
	case l.objects[p] == nil:
		l.Warn(n, schema.CodeNoEffect, fmt.Sprintf("group %d cannot poll %s, which has no enabled <SNMP> with an <OID>", g.ID, p.Label()),
			"give the parameter that tag, or take it out of the group")
	case p.Type == protocols.Write: // only a set action sends it
	case p.IsColumn():
		l.WrongParam(n, p, "which is a column", "name its table")
	case !n.Parent.Attr("multipleGet").IsTrue():
		l.connectionOf[p] = g.Connection
		return l.scalarItem(l.objects[p])
	default:
		l.connectionOf[p] = g.Connection
		if key := (operationKey{getOfGroup, n.Parent.Parent}); l.operations[key] == nil {
			return l.getItem(key, nil, l.members(key.tag, isScalarRead)...)
		}
	}
	return protocols.GroupItem{}
}

func isScalarRead(p *protocols.Param) bool { return p.Type != protocols.Write && !p.IsColumn() }

// members returns the objects of some of a group's parameters, each once.
func (l *loader) members(group *protocols.Node, wanted func(*protocols.Param) bool) (objects []*object) {
	seen := map[*object]bool{nil: true}
	for _, n := range group.All("Content", "Param") {
		if o := l.objects[l.member(n)]; !seen[o] && wanted(o.param) {
			objects, seen[o] = append(objects, o), true
		}
	}
	return objects
}
