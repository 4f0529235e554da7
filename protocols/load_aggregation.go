package protocols

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

const (
	aggregateTypes  = "sum, avg, avg extended, min, max or count"
	aggregateRemedy = "remove it, and calculate this in a QAction"
)

// aggregateLoader reads the options of one aggregate action.
type aggregateLoader struct {
	*loader
	*Aggregation
	at       *markup.Node // the options attribute
	defaults map[*Param]string
	seen     map[string]bool
	failed   bool
}

// aggregation returns nil after an error.
func (l actionLoader) aggregation(action *Action, on, kind *markup.Node) *Aggregation {
	if len(action.Params) != 1 || !action.Params[0].IsColumn() {
		if len(action.Params) > 0 {
			l.Fail(on.Attr("id"), CodeWrongParameter, `"aggregate" works on one column`, "write the id of the column that holds the values")
		}
		return nil
	}
	if !kind.Attr("options").Given() {
		l.Fail(kind, schema.CodeMissing, `"aggregate" has no options attribute`, `add one, such as options="type:sum;return:10"`)
		return nil
	}
	a := aggregateLoader{
		loader: l.loader, Aggregation: &Aggregation{Column: action.Params[0]}, at: kind.Attr("options"),
		defaults: map[*Param]string{}, seen: map[string]bool{},
	}
	for _, option := range markup.Split(a.at.Text, ";") {
		name, argument, _ := strings.Cut(option, ":")
		a.option(strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(argument))
	}
	for _, check := range []func(){a.checkType, a.assignGroupColumns, a.checkResults, a.setDefaults} {
		if !a.failed {
			check()
		}
	}
	if a.failed {
		return nil
	}
	return a.Aggregation
}

func (a *aggregateLoader) fail(code, message, remedy string) {
	a.Fail(a.at, code, message, remedy)
	a.failed = true
}

func (a *aggregateLoader) option(name, argument string) {
	if a.seen[name] && slices.Contains([]string{"type", "return", "groupby", "weight", "status"}, name) {
		a.fail(schema.CodeBadValue, fmt.Sprintf("the option %q is given twice", name), "keep one")
	}
	a.seen[name] = true
	switch name {
	case "type":
		a.Type = AggregateType(strings.ToLower(argument))
	case "return":
		for _, id := range markup.Split(argument, ",") {
			a.Results = append(a.Results, Result{Param: a.paramOf(id)})
		}
	case "groupby":
		for _, item := range markup.Split(argument, ",") {
			a.groupBy(item)
		}
	case "weight":
		a.Weight = a.input(argument)
	case "status":
		a.Status = a.paramOf(argument)
	case "allowvalues":
		a.Allow = append(a.Allow, a.valueFilters(argument)...)
	case "ignorevalues":
		a.Ignore = append(a.Ignore, a.valueFilters(argument)...)
	case "equation":
		operator, id, _ := strings.Cut(argument, ",")
		if a.checkOperator(operator) {
			a.Where = append(a.Where, Filter{Param: a.Column, Operator: operator, Operand: a.input(id)})
		}
	case "equationvalue":
		a.equationValue(argument)
	case "defaultvalue":
		id, text, _ := strings.Cut(argument, ",")
		a.defaults[a.paramOf(id)] = text
	case "avoidzeroinresult":
		a.AvoidZero = true
	case "threaded":
		a.Warn(a.at, schema.CodeNoEffect, `the option "threaded" has no effect in Pollux`, "remove it; the action ends before the next one begins")
	case "groupbytable", "join", "filter", "defaultif":
		a.fail(schema.CodeUnsupported, fmt.Sprintf("Pollux does not run the option %q of an aggregate action", name), aggregateRemedy)
	default:
		a.fail(schema.CodeBadValue, fmt.Sprintf("an aggregate action has no option %.60q", name),
			"write type, return, groupby, weight, allowValues, ignoreValues, equation, equationvalue, defaultValue, avoidZeroInResult or status")
	}
}

// paramOf returns the scalar or column with an id, or nil after an error.
func (a *aggregateLoader) paramOf(text string) *Param {
	id, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		a.fail(schema.CodeBadValue, fmt.Sprintf("%.60q in the options is no id", text), "write a parameter's id")
		return nil
	}
	p := a.scalar(a.at, id)
	a.failed = a.failed || p == nil
	return p
}

// input is paramOf for a value that is read for each row.
func (a *aggregateLoader) input(id string) *Param {
	p := a.paramOf(id)
	if p != nil && p.IsColumn() && p.Table != a.Column.Table {
		a.fail(schema.CodeUnsupported, "Pollux does not follow relations to "+p.Label()+", a column of another table", aggregateRemedy)
	}
	return p
}

// columnOf returns the column with an idx in the table that is aggregated, or nil after an error.
func (a *aggregateLoader) columnOf(text string) *Param {
	table := a.Column.Table
	at, err := strconv.Atoi(strings.TrimSpace(text))
	p, _ := a.columnAt(a.params.nodes[table.Index].All("ArrayOptions", "ColumnOption"), at)
	if err != nil || p == nil || !p.IsColumn() || p.Table != table {
		a.fail(CodeTableColumn, fmt.Sprintf("%s has no read column with idx %.60q", table.Label(), text), "write the column's idx, from 0, and not its id")
		return nil
	}
	return p
}

func (a *aggregateLoader) groupBy(item string) {
	at, id, hasInto := strings.Cut(item, ":")
	g := Grouping{Column: a.columnOf(at)}
	if hasInto {
		g.Into = a.paramOf(id)
	}
	a.GroupBy = append(a.GroupBy, g)
}

// valueFilters reads a list such as -1,2/off: values of the aggregated column, or of the column with that idx.
func (a *aggregateLoader) valueFilters(list string) (filters []Filter) {
	for _, item := range markup.Split(list, ",") {
		column := a.Column
		if at, text, found := strings.Cut(item, "/"); found && strings.Trim(at, "0123456789") == "" {
			column, item = a.columnOf(at), text
		}
		if column != nil {
			filters = append(filters, Filter{Param: column, Operator: "==", Value: a.typedValue(column, a.at, item)})
		}
	}
	return filters
}

// equationValue reads an operator, a value, an id and a row's key, of which the last must be empty.
func (a *aggregateLoader) equationValue(argument string) {
	parts := append(strings.SplitN(argument, ",", 4), "", "", "")
	operator, text, id, key := parts[0], parts[1], parts[2], parts[3]
	if key != "" {
		a.fail(schema.CodeUnsupported, "Pollux does not run an equationvalue that names a row", "copy that cell to a parameter, and name this")
	} else if a.checkOperator(operator) {
		if p := a.input(id); p != nil {
			a.Where = append(a.Where, Filter{Param: p, Operator: operator, Value: a.typedValue(p, a.at, text)})
		}
	}
}

func (a *aggregateLoader) checkOperator(operator string) bool {
	known := slices.Contains([]string{"==", "!=", "<", "<=", ">", ">="}, operator)
	if !known {
		a.fail(schema.CodeUnsupported, fmt.Sprintf("Pollux does not run the operator %.60q in an aggregate action", operator), "write ==, !=, <, <=, > or >=")
	}
	return known
}

func (a *aggregateLoader) checkType() {
	isAverage := a.Type == Average || a.Type == AverageExtended
	switch {
	case a.Type == "" || a.Results == nil:
		a.fail(schema.CodeMissing, `"aggregate" needs the options type and return`, "write them as in type:sum;return:10")
	case !isAverage && !slices.Contains([]AggregateType{Sum, Minimum, Maximum, Count}, a.Type):
		a.fail(schema.CodeUnsupported, fmt.Sprintf("Pollux does not run an aggregate of type %.60q", a.Type), "write "+aggregateTypes)
	case a.Type != Count && !a.Column.Numeric:
		a.fail(CodeWrongParameter, a.Column.Label()+" is text, which can only be counted", "make its Interprete/Type double")
	case a.Weight != nil && (!isAverage || !a.Weight.Numeric):
		a.fail(schema.CodeUnsupported, "a weight is a number, and is for an average", "remove it, or write type:avg and name a column of type double")
	case a.Status != nil && a.Status.IsColumn():
		a.fail(CodeWrongParameter, "the status goes to "+a.Status.Label()+", which is a column", "name a single parameter")
	case slices.ContainsFunc(a.Inputs(), func(p *Param) bool { return p.ShowsKey }):
		a.fail(CodeWrongParameter, "logic cannot read a displaykey column", "name the columns that the display key is made of")
	}
}

// assignGroupColumns gives each of several groupby columns its column in the results, which return may list first.
func (a *aggregateLoader) assignGroupColumns() {
	unplaced := 0
	for _, g := range a.GroupBy {
		if g.Into == nil {
			unplaced++
		}
	}
	switch {
	case len(a.GroupBy) < 2 || unplaced == 0:
	case unplaced < len(a.GroupBy) || len(a.Results) <= unplaced:
		a.fail(schema.CodeMissing, "each of several groupby columns needs a column among the results", "write them as in groupby:1:202,2:203")
	default:
		for i := range a.GroupBy {
			a.GroupBy[i].Into = a.Results[i].Param
		}
		a.Results = a.Results[unplaced:]
	}
}

func (a *aggregateLoader) checkResults() {
	figures := 2
	if a.Type == AverageExtended {
		figures = 4
	}
	if len(a.Results) > figures {
		a.fail(schema.CodeBadValue, fmt.Sprintf("return lists %d parameters, but type %s gives %d figures", len(a.Results), a.Type, figures), "remove the last")
	}
	outputs := a.outputs()
	for i, p := range outputs {
		if why, remedy := a.whyNoResult(p); why != "" {
			a.fail(CodeWrongParameter, "a result cannot go to "+p.Label()+", "+why, remedy)
		} else if slices.Contains(outputs[:i], p) {
			a.fail(CodeWrongParameter, "two results go to "+p.Label(), "give each a parameter of its own")
		} else if len(p.Sequence) > 0 {
			a.Warn(a.at, schema.CodeNoEffect, "the arithmetic in the <Interprete> of "+p.Label()+" has no effect on a result",
				"move it to the column that is aggregated")
		}
	}
	if a.failed || a.GroupBy == nil {
		return
	}
	shape := outputs[0].Table.Array
	if key := shape.Columns[shape.Key]; key.Numeric && (len(a.GroupBy) > 1 || !a.GroupBy[0].Column.Numeric) {
		a.fail(CodeTableKey, "the groups have text for keys, but "+key.Label()+" is a number", "make its Interprete/Type string")
	}
}

// outputs returns the parameters that take figures, and then those that take the groups' values.
func (a *Aggregation) outputs() (all []*Param) {
	for _, r := range a.Results {
		all = append(all, r.Param)
	}
	for _, g := range a.GroupBy {
		if g.Into != nil {
			all = append(all, g.Into)
		}
	}
	return all
}

// whyNoResult says why a parameter cannot take a result, or returns "".
func (a *aggregateLoader) whyNoResult(p *Param) (why, remedy string) {
	switch {
	case p.Type != Read && p.Type != Dummy:
		return "which is of type " + string(p.Type), "name a read parameter"
	case a.GroupBy == nil && p.IsColumn():
		return "which is a column", "add groupby, or name a single parameter; Pollux does not follow relations"
	case a.GroupBy == nil:
	case !p.IsColumn() || p.Table == a.Column.Table || p.Table != a.Results[0].Param.Table:
		return "which is not in the table of the groups", "name columns of one table, other than the one that is aggregated"
	case p.IsKey() || p.Computed != nil:
		return "which is filled by itself", "name a retrieved column other than the key"
	}
	return "", ""
}

func (a *aggregateLoader) setDefaults() {
	for i := range a.Results {
		if r := &a.Results[i]; a.defaults[r.Param] != "" {
			r.Default = a.typedValue(r.Param, a.at, a.defaults[r.Param])
			delete(a.defaults, r.Param)
		}
	}
	if len(a.defaults) > 0 {
		a.fail(schema.CodeBadValue, "a defaultValue has no value, or is not for a result", "write an id from return, a comma and the value")
	}
}
