package qactions

import (
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/qactions/internal/process"
	"github.com/pollux-engine/pollux/qactions/internal/runner"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

const workerRole = "script-worker"

// canStartWorkers is set once ServeIfWorker has returned. Until then a copy of this program would run main a second
// time instead of serving as a worker. It is global because that is a fact about the process, and because Check is
// called as a plain function.
var canStartWorkers atomic.Bool

// ServeIfWorker must be the first call in main, and in TestMain, of a program that uses worker processes.
// In a worker it serves the pool and exits. Otherwise it returns at once, and from then on Check uses a worker too.
func ServeIfWorker() {
	process.ServeIfWorker(workerRole, runner.Serve)
	process.ServeIfWorker(compilerRole, serveCompiler)
	canStartWorkers.Store(!process.IsWorker())
}

// workerConn is the connection to a worker.
type workerConn interface {
	io.ReadWriter
	// Kill ends the worker without blocking; reads and writes then fail.
	Kill()
	// Wait is called after Kill. It releases the worker and describes how it ended, such as "ran out of memory".
	Wait() string
}

func launch(s Settings) (workerConn, error) {
	if !s.InProcess {
		return process.Start(workerRole, s.RequestResult, s.Memory)
	}
	workerIn, out := io.Pipe()
	in, workerOut := io.Pipe()
	go func() { workerOut.CloseWithError(runner.Serve(workerIn, workerOut, s.RequestResult, process.Memory{})) }()
	return pipes{in, out}, nil
}

// pipes is the connection to a worker in this process.
type pipes struct {
	*io.PipeReader
	*io.PipeWriter
}

func (p pipes) Kill() {
	p.PipeReader.Close()
	p.PipeWriter.Close()
}

func (pipes) Wait() string { return "crashed its interpreter" }

// launchAndRead launches the worker and reads its frames until it is gone.
func (w *worker) launchAndRead() {
	p := w.pool
	conn, err := launch(p.settings)
	if err != nil {
		w.reportLoss("could not be launched: " + err.Error())
		return
	}
	p.mu.Lock()
	w.kill = conn.Kill
	if w.stopped {
		conn.Kill()
	}
	p.mu.Unlock()
	p.running.Go(func() { w.write(conn) })
	err = w.read(conn)
	conn.Kill()
	cause := conn.Wait()
	if errors.Is(err, wire.ErrMalformed) {
		cause = "sent something that is not a worker's frame; is qactions.ServeIfWorker the first call in main?"
	}
	w.reportLoss(cause)
}

func (w *worker) reportLoss(cause string) {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	if !w.stopped {
		w.handleLoss(cause, time.Now())
	}
}

func (w *worker) read(in io.Reader) error {
	frames := wire.NewReader(in)
	for {
		kind, body, err := frames.Next()
		if err != nil {
			return err
		}
		w.pool.mu.Lock()
		if !w.stopped {
			err = w.receive(kind, body, time.Now())
		}
		w.pool.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

// write sends what is put in w.out. It has its own goroutine, so that a worker that does not read blocks nobody else.
func (w *worker) write(out io.Writer) {
	var sending wire.Buffer
	for range w.wake {
		w.pool.mu.Lock()
		sending, w.out = w.out, sending
		w.pool.mu.Unlock()
		if _, err := out.Write(sending); err != nil {
			return // the reading side finds out why
		}
		sending.Reset()
	}
}
