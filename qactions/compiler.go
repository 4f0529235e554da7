package qactions

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/qactions/internal/process"
	"github.com/pollux-engine/pollux/qactions/internal/source"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

const compilerRole = "script-compiler"

// errNoCompiler is wrapped by a failure that is not the script's fault.
var errNoCompiler = errors.New("no script worker could start")

// compiler outlines code in a worker. Parsing recurses, and compiling computes constants, so the text of a script
// alone can overflow the stack, fill the memory or take for ever. The zero value is ready.
type compiler struct {
	child   *process.Child // nil until it is needed, and after a failure
	answers *json.Decoder
}

type compileRequest struct {
	Pieces      []protocols.Source
	EntryPoints []string
}

// outline compiles the request, and subtracts the time that this took from left.
func (c *compiler) outline(request compileRequest, left *time.Duration) (o source.Outline, err error) {
	if !canStartWorkers.Load() {
		return source.OutlineOf(request.Pieces, request.EntryPoints), nil
	}
	if err := c.start(); err != nil {
		return o, fmt.Errorf("%w: it %w", errNoCompiler, err)
	}
	began := time.Now()
	defer func() { *left -= time.Since(began) }()
	err = c.exchange(&request, &o, *left, wire.Overtime(DefaultSettings().RequestResult))
	return o, err
}

func (c *compiler) start() error {
	if c.child != nil {
		return nil
	}
	limits := DefaultSettings()
	child, err := process.Start(compilerRole, limits.RequestResult, limits.Memory)
	if err != nil {
		return fmt.Errorf("could not be launched: %w", err)
	}
	c.child, c.answers = child, json.NewDecoder(child)
	return c.exchange(&compileRequest{}, &source.Outline{}, limits.WorkerAvailable, fmt.Sprintf("was not ready within %s", limits.WorkerAvailable))
}

// exchange sends a request and reads the answer. If that fails, it ends the worker and returns the cause.
func (c *compiler) exchange(request *compileRequest, answer *source.Outline, limit time.Duration, overtime string) error {
	timer := time.AfterFunc(limit, c.child.Kill)
	requests := json.NewEncoder(c.child)
	requests.SetEscapeHTML(false)
	_ = requests.Encode(request) // if the worker has died, Decode reports that
	err := c.answers.Decode(answer)
	inTime := timer.Stop()
	if err == nil && inTime {
		return nil
	}
	switch cause := c.stop(); {
	case !inTime:
		return errors.New(overtime)
	case cause == process.TooDeep:
		return errors.New("overflowed its stack on nested code or a long chain of operators")
	default:
		return errors.New(cause)
	}
}

// stop ends the worker, if there is one, and describes how it ended.
func (c *compiler) stop() string {
	child := c.child
	*c = (compiler{})
	if child == nil {
		return ""
	}
	child.Kill()
	return child.Wait()
}

// serveCompiler is the worker's side. It compiles on another goroutine, so that it notices its parent's exit even when
// the compiler is stuck.
func serveCompiler(in io.Reader, out io.Writer, _ time.Duration, memory process.Memory) error {
	for requests := json.NewDecoder(in); ; {
		var request compileRequest
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		go func() { // the next request follows the answer, so there is one at a time
			var o source.Outline
			if len(request.Pieces) > 0 {
				o = source.OutlineOf(request.Pieces, request.EntryPoints)
			}
			memory.Check()
			_ = json.NewEncoder(out).Encode(o) // it fails only without a parent
		}()
	}
}
