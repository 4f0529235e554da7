package worker

import (
	"fmt"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/sandbox"
)

const (
	maxLog       = 64 << 10
	maxKeptCells = 16 << 10
	keptStages   = 2
)

// stage is a sandbox whose protocol object acts for the run that is on it.
type stage struct {
	*sandbox.Sandbox
	run   *run
	cells []value.Value // scratch
}

// stageAt returns a stage, which it builds if need be. Level 0 serves all but the nested runs that use promises.
func (s *server) stageAt(level int) *stage {
	if level == len(s.stages) {
		st := &stage{}
		if _, err := sandbox.New(st.bind, st.log); err != nil {
			panic(fmt.Errorf("the sandbox's own code failed: %w", err))
		}
		s.stages = append(s.stages, st)
	}
	return s.stages[level]
}

// tidyStages follows a run at level. It drops that stage if it is free, and spoilt or rarely needed.
func (s *server) tidyStages(level int) {
	if st := s.stages[level]; st.run == nil && (st.Spoilt() || level >= keptStages) {
		clear(s.stages[level:])
		s.stages = s.stages[:level]
	}
}

func (st *stage) log(text string) { st.run.view.Log(value.Shorten(text, maxLog)) }

// bind makes the protocol object. Its members are declared in pollux.d.ts.
func (st *stage) bind(box *sandbox.Sandbox) *goja.Object {
	st.Sandbox = box
	protocol := st.Object(map[string]sandbox.Function{
		"getParameter": st.getParameter, "getParameters": st.getParameters, "isEmpty": st.isEmpty,
		"setParameter": st.setParameter, "setParameters": st.setParameters,
		"getTriggerParameter": st.getTriggerParameter, "getInputParameter": st.getInputParameter,

		"fillArray": st.fill(true), "fillArrayNoDelete": st.fill(false), "addRow": st.addRow, "setRow": st.setRow,
		"addRowReturnKey": st.addRowReturnKey, "getKeysForIndex": st.getKeysForIndex,
		"getRow": st.getRow, "deleteRow": st.deleteRow, "exists": st.exists, "getKeys": st.getKeys, "rowCount": st.rowCount,
		"clearAllKeys": st.clearAllKeys, "getColumn": st.getColumn, "getCell": st.getCell, "setCell": st.setCell,

		"rowKey": st.rowKey,
		"oldRow": func(goja.FunctionCall) goja.Value { return st.rowOrNull(st.run.OldRow) },
		"newRow": func(goja.FunctionCall) goja.Value { return st.rowOrNull(st.run.NewRow) },

		"checkTrigger": st.checkTrigger,
		"log": func(c goja.FunctionCall) goja.Value {
			st.log(st.Show(c.Arguments...))
			return goja.Undefined()
		},
	})
	elementName := st.VM.ToValue(func(goja.FunctionCall) goja.Value { return st.VM.ToValue(st.run.Element) })
	state := st.VM.ToValue(func(goja.FunctionCall) goja.Value { return st.run.stateObject() })
	sandbox.Rethrow(protocol.DefineAccessorProperty("elementName", elementName, nil, goja.FLAG_FALSE, goja.FLAG_TRUE))
	sandbox.Rethrow(protocol.DefineAccessorProperty("state", state, st.VM.ToValue(st.replaceState), goja.FLAG_FALSE, goja.FLAG_TRUE))
	return protocol
}

func (st *stage) replaceState(c goja.FunctionCall) goja.Value {
	object, ok := c.Argument(0).(*goja.Object)
	if !ok || object.ClassName() != "Object" {
		panic(st.Expected("an object for protocol.state", c.Argument(0)))
	}
	st.run.stateObject() // the keys that it had are to be deleted
	st.run.state.object = object
	return goja.Undefined()
}

func (st *stage) checkTrigger(c goja.FunctionCall) goja.Value {
	id := st.whole(c.Argument(0), "a trigger's id")
	index, ok := st.run.program.model.Trigger(id)
	if !ok {
		st.throw("Error", "there is no trigger %d", id)
	}
	st.run.view.CheckTrigger(index)
	return goja.Undefined()
}

func (st *stage) throw(class, format string, args ...any) {
	panic(st.Error(class, fmt.Sprintf(format, args...)))
}

func (st *stage) check(err error) {
	if err != nil {
		panic(st.Error("Error", err.Error()))
	}
}

// whole returns an argument that must be a whole number.
func (st *stage) whole(v goja.Value, what string) int64 {
	if !goja.IsNumber(v) {
		panic(st.Expected(what, v))
	}
	n := v.ToInteger()
	if float64(n) != v.ToFloat() {
		st.throw("TypeError", "expected %s, but got %s", what, v)
	}
	return n
}
