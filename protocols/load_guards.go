package protocols

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/condition"
	"github.com/pollux-engine/pollux/protocols/schema"
	"github.com/pollux-engine/pollux/protocols/value"
)

// guard compiles the id, case, value and nr attributes of a trigger's Time.
func (l triggerLoader) guard(trigger *markup.Node) *Condition {
	n := trigger.Child("Time")
	relation, operand := n.Attr("case"), n.Attr("value")
	if !relation.Given() && !operand.Given() {
		l.scalarAt(n.Attr("id"))
		return nil
	}
	subject := l.guardSubject(trigger)
	operator, symbol := guardOperator(relation.Value())
	switch {
	case symbol == "":
		l.BadValue(relation, relation.Text, "write equal, not equal, greater, less, greater or equal, or less or equal")
	case operand == nil:
		l.Fail(n, schema.CodeMissing, "<Time> has a case but no value attribute", "add it: what to compare with")
	case subject != nil:
		right, text := l.guardOperand(operand, operator)
		return &Condition{
			Text:       fmt.Sprintf("id:%d %s %s", subject.ID, symbol, text),
			expression: condition.Binary(condition.Parameter(subject), operator, right),
		}
	}
	return nil
}

// guardSubject returns the parameter that a Time tests: the one in its id, else the one that the trigger is on.
func (l triggerLoader) guardSubject(trigger *markup.Node) *Param {
	time, on := trigger.Child("Time"), trigger.Child("On")
	if time.Attr("id").Given() {
		return l.scalarAt(time.Attr("id"))
	}
	if _, single := on.Attr("id").Int(); single && on.Text == "parameter" {
		return l.scalarAt(on.Attr("id"))
	}
	l.Fail(time, schema.CodeMissing, "<Time> does not say which parameter to test", "add an id attribute")
	return nil
}

func (l triggerLoader) guardOperand(n *markup.Node, operator condition.Operator) (operand *condition.Expression[*Param], text string) {
	if n.Parent.Attr("nr").IsTrue() {
		if _, ok := n.Int(); !ok {
			l.BadValue(n, n.Text, "write a parameter's id, since nr is true")
		}
		return condition.Parameter(l.scalarAt(n)), "id:" + n.Text
	}
	// Text that is to be greater or less than a number is compared as a number, so that "10" is above 9.
	if number, ok := value.ParseNumber(n.Text); ok && operator != condition.Equal && operator != condition.NotEqual {
		return condition.Constant[*Param](number), n.Text
	}
	return condition.Constant[*Param](value.Text(n.Text)), `"` + n.Text + `"`
}

// guardOperator reads a case: one relation, or two of which either will do. The symbol is "" for anything else.
func guardOperator(text string) (operator condition.Operator, symbol string) {
	letters := strings.Join(markup.Split(strings.ToLower(cmp.Or(text, "equal")), " |;,"), "")
	switch strings.Replace(letters, "or", "", 1) {
	case "equal":
		return condition.Equal, "=="
	case "notequal", "greaterless", "lessgreater":
		return condition.NotEqual, "!="
	case "greater":
		return condition.Greater, ">"
	case "less":
		return condition.Less, "<"
	case "greaterequal", "equalgreater":
		return condition.GreaterOrEqual, ">="
	case "lessequal", "equalless":
		return condition.LessOrEqual, "<="
	}
	return 0, ""
}
