package qactions

import (
	"fmt"
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions/internal/source"
)

// literals warns of calls on protocol whose first argument is written out, and names nothing.
func (c *checker) literals(unit *source.Unit, entryPoints []string) {
	receivers := protocolNames(unit, entryPoints)
	unit.Calls(func(call *ast.CallExpression) {
		dot, _ := call.Callee.(*ast.DotExpression)
		if dot == nil || len(call.ArgumentList) == 0 {
			return
		}
		if receiver, _ := dot.Left.(*ast.Identifier); receiver == nil || !slices.Contains(receivers, receiver.Name.String()) {
			return
		}
		switch first := call.ArgumentList[0]; dot.Identifier.Name {
		case "getParameter", "setParameter", "isEmpty", "fillArray", "fillArrayNoDelete", "addRow", "setRow", "getRow",
			"deleteRow", "exists", "getKeys", "rowCount", "clearAllKeys", "getColumn", "getCell", "setCell":
			c.paramLiteral(unit, first)
		case "getParameters", "setParameters":
			for _, item := range listed(first) {
				c.paramLiteral(unit, item)
			}
		case "checkTrigger":
			c.triggerLiteral(unit, first)
		}
	})
}

// protocolNames returns what the protocol object is called: protocol, and each entry point's first parameter.
func protocolNames(unit *source.Unit, entryPoints []string) []string {
	receivers := []string{"protocol"}
	declared, _ := unit.Declared()
	for _, entry := range entryPoints {
		if parameters := declared[entry]; parameters != nil && len(parameters.List) > 0 {
			if name, ok := parameters.List[0].Target.(*ast.Identifier); ok {
				receivers = append(receivers, name.Name.String())
			}
		}
	}
	return receivers
}

// listed returns an array literal's items, or an object literal's keys.
func listed(e ast.Expression) (items []ast.Expression) {
	switch e := e.(type) {
	case *ast.ArrayLiteral:
		return e.Value
	case *ast.ObjectLiteral:
		for _, property := range e.Value {
			switch p := property.(type) {
			case *ast.PropertyKeyed:
				items = append(items, p.Key)
			case *ast.PropertyShort:
				items = append(items, &ast.StringLiteral{Idx: p.Name.Idx, Value: p.Name.Name})
			}
		}
	}
	return items
}

func (c *checker) paramLiteral(unit *source.Unit, e ast.Expression) {
	var ref string
	switch e := e.(type) {
	case *ast.NumberLiteral:
		ref = fmt.Sprint(e.Value)
	case *ast.StringLiteral:
		ref = e.Value.String()
	default:
		return
	}
	if c.protocol.FindParam(ref) == nil {
		c.report(unit.Node(e), protocols.Warning, "script-parameter", fmt.Sprintf("the script uses parameter %q, which does not exist", ref),
			"add the Param, or correct the id or name; this call will throw")
	}
}

func (c *checker) triggerLiteral(unit *source.Unit, e ast.Expression) {
	id, ok := e.(*ast.NumberLiteral)
	if ok && !slices.ContainsFunc(c.protocol.Triggers, func(t *protocols.Trigger) bool { return id.Value == int64(t.ID) }) {
		c.report(unit.Node(e), protocols.Warning, "script-trigger", fmt.Sprintf("the script fires trigger %v, which does not exist", id.Value),
			"add the Trigger, or correct the id; this call will throw")
	}
}
