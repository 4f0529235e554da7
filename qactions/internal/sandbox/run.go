package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions/internal/source"
)

const (
	maxMessage = 4 << 10

	// maxFunctions bounds Sandbox.functions, which would otherwise keep the scripts of replaced protocols.
	maxFunctions = 256
)

// Script is a compiled QAction.
type Script struct {
	unit *source.Unit
	// Async tells that it may use promises. Their jobs run only when the outermost run in a sandbox returns.
	Async bool
	// plain tells that it may do to an object what a lazy one does not support.
	plain bool
}

// Compile prepares a script for any sandbox.
func Compile(script protocols.Source, scope []protocols.Source, entryPoints []string) (*Script, *Failure) {
	unit, err := source.Script(script, scope, entryPoints)
	if err != nil {
		return nil, &Failure{Pos: err.Pos, Message: "SyntaxError: " + err.Message}
	}
	unit.Tree = nil
	return &Script{unit: unit, Async: unit.Mentions("async", "Async", "Promise"), plain: unit.Mentions(plainOnly()...)}, nil
}

// Failure is why a run failed.
type Failure struct {
	Pos     protocols.Position
	Message string
	Thrown  goja.Value // nil when nothing was
}

// Finisher has work to do in the runtime once a script has returned or thrown.
type Finisher interface {
	Unfinished() bool
	Finish()
}

// Run executes a script. It returns nil on success.
func (s *Sandbox) Run(script *Script, entry int, finisher Finisher) *Failure {
	defer s.leave(s.VM.GlobalObject(), s.json.lazy)
	s.depth++
	s.VM.SetGlobalObject(s.VM.CreateObject(s.globals))
	s.json.lazy = !script.plain

	var result goja.Value
	err := s.guard(func() {
		result = call(s.functionOf(script), s.protocol, s.VM.ToValue(entry))
	})
	if err == nil && s.depth == 1 {
		err = s.promiseError(result)
	}
	if !aborted(err) && finisher.Unfinished() {
		err = cmp.Or(err, s.guard(finisher.Finish))
	}
	if err == nil {
		return nil
	}
	return s.explain(err, script.unit)
}

// functionOf returns the function that wraps a script. Runs can share it, since it holds no state and no script can
// refer to it: it has no name, and strict mode has no callee.
func (s *Sandbox) functionOf(script *Script) goja.Value {
	if function, ok := s.functions[script]; ok {
		return function
	}
	function, err := s.VM.RunProgram(script.unit.Program)
	Rethrow(err)
	if len(s.functions) == maxFunctions {
		clear(s.functions)
	}
	s.functions[script] = function
	return function
}

func (s *Sandbox) leave(global *goja.Object, lazy bool) {
	s.VM.SetGlobalObject(global)
	s.json.lazy = lazy
	s.depth--
	if s.depth == 0 {
		s.unhandled = nil
		s.json.release()
		s.xml.release()
	}
}

// promiseError returns the first rejection that nothing handled, or an error for a promise that can never be settled.
func (s *Sandbox) promiseError(result goja.Value) error {
	if len(s.unhandled) > 0 {
		return s.guard(func() { panic(s.unhandled[0].Result()) })
	}
	if object, ok := result.(*goja.Object); ok && object.ExportType() == reflect.TypeFor[*goja.Promise]() &&
		object.Export().(*goja.Promise).State() == goja.PromiseStatePending {
		return errors.New("waits for a promise that nothing will settle")
	}
	return nil
}

func (s *Sandbox) explain(err error, unit *source.Unit) *Failure {
	f := &Failure{Pos: unit.Start()}
	switch err := err.(type) { //nolint:errorlint // unwrapping an exception would run a script's code
	case *goja.InterruptedError:
		f.Pos, f.Message = unit.Innermost(err.Stack()), "the script was interrupted"
	case *goja.StackOverflowError:
		f.Pos, f.Message = unit.Innermost(err.Stack()), fmt.Sprintf("the script recursed deeper than %d calls", maxCallDepth)
	case *goja.Exception:
		f.Pos, f.Thrown, f.Message = unit.Innermost(err.Stack()), err.Value(), "the script threw something that cannot be shown"
		_ = s.guard(func() { f.Message = value.Shorten(s.Show(f.Thrown), maxMessage) }) // showing it runs its code, which may throw too
	default:
		f.Message = "the script " + err.Error()
	}
	return f
}
