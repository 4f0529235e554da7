// Package sandbox runs scripts in a JavaScript runtime that they cannot change, so one runtime can serve every element.
//
// Everything that exists before a run is frozen. A run gets a global object of its own, and evaluates shared code anew.
package sandbox

import (
	_ "embed" // for the prelude
	"fmt"
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

const maxCallDepth = 10_000

var (
	//go:embed prelude.js
	prelude string
	//go:embed urlsearchparams.js
	urlSearchParams string
	//go:embed text.js
	textCoders string
	//go:embed locale.js
	locales string
	//go:embed harden.js
	harden string
)

// Function is a function that scripts can call. It throws by panicking, with TypeError or Error.
type Function = func(goja.FunctionCall) goja.Value

// Sandbox is a hardened runtime. It is for one goroutine, except for Interrupt.
type Sandbox struct {
	VM *goja.Runtime

	protocol *goja.Object
	globals  *goja.Object // frozen; the prototype of each run's global object
	helpers  *goja.Object // what the prelude returns
	enter    goja.Callable
	entered  func()

	functions map[*Script]goja.Value

	depth     int // of runs: a run's sets may start others
	corrupted bool
	unhandled []*goja.Promise
	json      jsonReader
	xml       xmlReader
}

// New builds a sandbox. bind makes the protocol object, and log receives what console is given.
func New(bind func(*Sandbox) *goja.Object, log func(string)) (*Sandbox, error) {
	s := &Sandbox{VM: goja.New(), functions: map[*Script]goja.Value{}}
	s.VM.SetMaxCallStackSize(maxCallDepth)
	s.VM.SetParserOptions(parser.WithDisableSourceMaps) // eval and Function would read files
	s.VM.SetPromiseRejectionTracker(s.trackRejection)
	s.globals, s.json.sandbox, s.xml.sandbox = s.VM.GlobalObject(), s, s
	s.enter, _ = goja.AssertFunction(s.VM.ToValue(func(goja.FunctionCall) goja.Value {
		s.entered()
		return nil
	}))
	return s, s.guard(func() {
		s.protocol, s.xml.methods = bind(s), s.xml.newMethods()
		s.helpers = s.evaluate(prelude, s.natives(log)).(*goja.Object)
		s.evaluate(urlSearchParams, s.Object(map[string]Function{"decode": s.formDecode}))
		s.evaluate(textCoders, s.textNatives())
		s.evaluate(locales)
		s.evaluate(harden, s.VM.NewArray(s.protocol, s.xml.methods, s.helpers), s.VM.ToValue(s.constant))
	})
}

// evaluate runs one of the embedded files, whose value is a function, and calls that.
func (s *Sandbox) evaluate(code string, args ...goja.Value) goja.Value {
	function, err := s.VM.RunScript("<pollux>", code)
	Rethrow(err)
	return call(function, args...)
}

// constant returns a getter of its argument, which is quicker than one in JavaScript.
func (s *Sandbox) constant(c goja.FunctionCall) goja.Value {
	v := c.Argument(0)
	return s.VM.ToValue(func(goja.FunctionCall) goja.Value { return v })
}

func call(function goja.Value, args ...goja.Value) goja.Value {
	callable, _ := goja.AssertFunction(function)
	result, err := callable(goja.Undefined(), args...)
	Rethrow(err)
	return result
}

// Rethrow passes on an error from the runtime, as the exception or interruption that it was.
func Rethrow(err error) {
	if err != nil {
		panic(err)
	}
}

// guard runs f inside the runtime, where it may run scripts' code and throw. Promise jobs follow, unless runs are nested.
func (s *Sandbox) guard(f func()) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("crashed its interpreter (%v)", fault)
		}
		if aborted(err) {
			s.corrupted = true
		}
	}()
	s.entered = f
	_, err = s.enter(goja.Undefined())
	return err
}

// aborted reports whether err is a failure other than a throw.
func aborted(err error) bool {
	_, thrown := err.(*goja.Exception) //nolint:errorlint // unwrapping an exception would run a script's code
	return err != nil && !thrown
}

// Corrupted reports whether a run was aborted. That may leave the runtime in an inconsistent state, so it must not be
// reused.
func (s *Sandbox) Corrupted() bool { return s.corrupted }

// Interrupt stops the running script at its next instruction, beyond any catch. Any goroutine may call it.
// Once the run has returned and no Interrupt can follow, call Resume.
func (s *Sandbox) Interrupt() { s.VM.Interrupt(nil) }

// Resume withdraws an Interrupt, which would otherwise hit the next run or the outer one.
func (s *Sandbox) Resume() { s.VM.ClearInterrupt() }

func (s *Sandbox) trackRejection(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionReject {
		s.unhandled = append(s.unhandled, promise)
	} else if i := slices.Index(s.unhandled, promise); i >= 0 {
		s.unhandled = slices.Delete(s.unhandled, i, i+1)
	}
}
