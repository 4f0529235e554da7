package worker

import (
	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/sandbox"
	"github.com/pollux-engine/pollux/qactions/internal/view"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

// param returns the parameter that an argument names.
func (st *stage) param(ref goja.Value) *view.Param {
	if goja.IsString(ref) {
		return st.named(ref.String())
	}
	id := st.whole(ref, "a parameter's id or name")
	p := st.run.program.model.ByID(id)
	if p == nil {
		st.throw("Error", "there is no parameter %d", id)
	}
	return p
}

func (st *stage) named(name string) *view.Param {
	p := st.run.program.model.ByName(name)
	if p == nil {
		st.throw("Error", "there is no parameter %q", name)
	}
	return p
}

// valueFor converts what a script gives to p.
func (st *stage) valueFor(p *view.Param, v goja.Value) value.Value {
	converted, ok := sandbox.ToValue(v)
	if !ok {
		panic(st.Expected("a string, number, BigInt, boolean or null for "+p.String(), v))
	}
	return converted
}

// get reads a scalar. In a row's context a column stands for that row's cell.
func (st *stage) get(p *view.Param) value.Value {
	switch {
	case p.IsColumn() && st.run.HasRow:
		return st.cell(p, st.run.RowKey)
	case p.IsColumn() || p.IsTable():
		st.throw("TypeError", "expected a single value, but %s is a table or a column: use getRow, getColumn or getCell", p)
	}
	return st.run.view.Value(p)
}

// assignment is a set whose arguments have been checked.
type assignment struct {
	param *view.Param
	value value.Value
	when  view.Time
}

func (st *stage) assignment(p *view.Param, v, when goja.Value) assignment {
	if p.IsTable() || p.Table != nil && !st.run.HasRow {
		st.throw("TypeError", "expected a single value, but %s is a table or a column: use fillArray, setRow or setCell", p)
	}
	return assignment{p, st.valueFor(p, v), st.timestamp(when)}
}

func (st *stage) assign(a assignment) {
	if a.param.Table != nil {
		st.writeCell(a.param, st.run.RowKey, a.value, a.when)
	} else {
		st.run.view.Set(a.param, a.value, a.when)
	}
}

func (st *stage) getParameter(c goja.FunctionCall) goja.Value {
	return st.FromValue(st.get(st.param(c.Argument(0))))
}

func (st *stage) getParameters(c goja.FunctionCall) goja.Value {
	refs, length, ok := sandbox.AsArray(c.Argument(0))
	if !ok {
		panic(st.Expected("an array of parameters", c.Argument(0)))
	}
	var values []value.Value
	for i := range length {
		values = append(values, st.get(st.param(refs.GetIdx(i))))
	}
	return st.FromValues(values)
}

func (st *stage) isEmpty(c goja.FunctionCall) goja.Value {
	p := st.param(c.Argument(0))
	if p.IsTable() {
		return st.VM.ToValue(st.run.view.RowCount(p) == 0)
	}
	return st.VM.ToValue(st.get(p).IsEmpty())
}

func (st *stage) setParameter(c goja.FunctionCall) goja.Value {
	if len(c.Arguments) < 2 || len(c.Arguments) > 3 {
		st.throw("TypeError", "expected a parameter and a value, but got %d arguments", len(c.Arguments))
	}
	st.assign(st.assignment(st.param(c.Arguments[0]), c.Arguments[1], c.Argument(2)))
	return goja.Undefined()
}

// setParameters checks all its arguments before it sets anything.
func (st *stage) setParameters(c goja.FunctionCall) goja.Value {
	var assignments []assignment
	if refs, length, ok := sandbox.AsArray(c.Argument(0)); ok {
		values, count, ok := sandbox.AsArray(c.Argument(1))
		if !ok {
			panic(st.Expected("an array of values", c.Argument(1)))
		} else if count != length {
			st.throw("TypeError", "expected a value for each of %d parameters, but got %d", length, count)
		}
		times, count, each := sandbox.AsArray(c.Argument(2))
		if each && count != length {
			st.throw("TypeError", "expected a time for each of %d parameters, but got %d", length, count)
		}
		for i := range length {
			when := c.Argument(2)
			if each {
				when = times.GetIdx(i)
			}
			assignments = append(assignments, st.assignment(st.param(refs.GetIdx(i)), values.GetIdx(i), when))
		}
	} else if object, ok := c.Argument(0).(*goja.Object); ok && object.ClassName() == "Object" {
		for _, name := range object.Keys() {
			assignments = append(assignments, st.assignment(st.named(name), object.Get(name), c.Argument(1)))
		}
	} else {
		panic(st.Expected("an array of parameters, or an object of values by name", c.Argument(0)))
	}
	for _, a := range assignments {
		st.assign(a)
	}
	return goja.Undefined()
}

func (st *stage) getTriggerParameter(goja.FunctionCall) goja.Value {
	if st.run.Trigger == wire.None {
		return goja.Null()
	}
	return st.VM.ToValue(st.run.program.model.Params[st.run.Trigger].ID)
}

// getInputParameter gives a scalar's value, a column's cells or a table's rows, as they were when the run began.
func (st *stage) getInputParameter(c goja.FunctionCall) goja.Value {
	r := st.run
	place, inputs := st.whole(c.Argument(0), "a place in inputParameters"), r.program.model.Inputs[r.QAction]
	if place < 0 || place >= int64(len(inputs)) {
		st.throw("RangeError", "there is no input parameter %d: inputParameters lists %d, counted from 0", place, len(inputs))
	}
	p, input := r.program.model.Params[inputs[place]], r.view.Input(int(place))
	switch {
	case p.IsTable():
		var rows []any
		for _, row := range input.Rows {
			rows = append(rows, st.FromValues(row))
		}
		return st.VM.NewArray(rows...)
	case p.IsColumn():
		return st.FromValues(input.Cells)
	}
	return st.FromValue(input.Value)
}
