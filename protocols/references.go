package protocols

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/condition"
	"github.com/pollux-engine/pollux/protocols/schema"
	"github.com/pollux-engine/pollux/protocols/value"
)

// This file has the loader's look-ups that several kinds of item need.

// scriptReference matches a script's first argument if that is a literal id or name.
const scriptReference = `\s*\(\s*["'\x60]?([^"'\x60,()]+?)["'\x60]?\s*,`

// scalar returns the parameter with an id that is written where one value is needed, or nil.
func (l *loader) scalar(at *markup.Node, id int) *Param {
	p := l.params.Get(at, id)
	if p != nil && p.Type == Array {
		l.WrongParam(at, p, "which is a table", "name a single parameter or a column")
		return nil
	}
	return p
}

// scalarAt is scalar for the id that is the text of n.
func (l *loader) scalarAt(n *markup.Node) *Param {
	if id, ok := n.Int(); ok {
		return l.scalar(n, id)
	}
	return nil
}

// typedValue returns text, which is written at a tag or attribute, in the parameter's type.
func (l *loader) typedValue(p *Param, at *markup.Node, text string) value.Value {
	v, ok := p.Convert(value.Text(text))
	if !ok {
		l.BadValue(at, text, "write a number, since "+p.Label()+" is of type double")
	}
	return v
}

// columnAt returns the parameter of the ColumnOption with that idx. It is nil when that could not be resolved.
func (l *loader) columnAt(options []*markup.Node, at int) (column *Param, found bool) {
	i := slices.IndexFunc(options, func(option *markup.Node) bool { return idx(option) == at })
	if i < 0 {
		return nil, false
	}
	if id, ok := options[i].Attr("pid").Int(); ok {
		column = l.params.byID[id]
	}
	return column, true
}

// realConnection returns the connection whose address a connection number uses.
func (l *loader) realConnection(at *markup.Node, number int) int {
	if number >= firstVirtual {
		return 0
	}
	if number < 0 || number >= len(l.protocol.Connections) {
		l.Fail(at, CodeUnknownID, fmt.Sprintf("%s refers to connection %d, which does not exist", at.Label(), number),
			"add it to the advanced attribute of <Type>; numbers from 1000 up are extra queues on connection 0")
		return 0
	}
	return number
}

// targetIDs returns the id attribute of an On tag, which every target but the protocol needs.
func (l *loader) targetIDs(on *markup.Node) *markup.Node {
	ids := on.Attr("id")
	if on.Value() != "" && on.Text != "protocol" && len(ids.Split(";,")) == 0 {
		l.Fail(on, schema.CodeMissing, "<On> has no id attribute", "add it: the id of the "+on.Text)
	}
	return ids
}

// condition compiles the Condition tag of an item, if it has one.
func (l *loader) condition(item *markup.Node) *Condition {
	n := item.Child("Condition")
	if !n.Given() {
		return nil
	}
	expression, err := condition.Parse(n.Text, func(id int) *Param { return l.scalar(n, id) })
	if err != nil {
		l.Fail(n, CodeCondition, "the condition does not compile: "+err.Error(), `write comparisons such as id:1 > 5 AND id:2 == "on"`)
		return nil
	}
	return &Condition{Text: n.Text, expression: expression}
}

func (l *loader) allScripts() string {
	var code strings.Builder
	for _, q := range l.protocol.QActions {
		code.WriteString(q.Source.Code + "\n")
	}
	for _, source := range l.scriptFiles {
		code.WriteString(source.Code + "\n")
	}
	return code.String()
}

// paramsInCalls is described at Builder.ParamsInCalls.
func (l *loader) paramsInCalls(function, rest string) map[*Param]bool {
	found := map[*Param]bool{}
	call := regexp.MustCompile(`\b` + function + scriptReference + rest)
	for _, match := range call.FindAllStringSubmatch(l.allScripts(), -1) {
		found[l.protocol.FindParam(match[1])] = true
	}
	return found
}
