package qactions

import (
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/qactions/internal/process"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
	"github.com/pollux-engine/pollux/qactions/internal/worker"
)

const workerRole = "script-worker"

// canStartWorkers tells that a copy of this program would serve as a worker, and not run main a second time.
// That is a fact about the whole process, so no value could carry it.
var canStartWorkers atomic.Bool

// ServeIfWorker must be the first call in main, and in TestMain, of a program that uses worker processes.
// In a worker it serves the pool and exits. Otherwise it returns at once, and from then on Check uses a worker too.
func ServeIfWorker() {
	process.ServeIfWorker(workerRole, worker.Serve)
	process.ServeIfWorker(compilerRole, serveCompiler)
	canStartWorkers.Store(!process.IsWorker())
}

// link is the connection to a worker.
type link interface {
	io.ReadWriter
	// Kill ends the worker without blocking; reads and writes then fail.
	Kill()
	// Wait follows Kill. It releases the worker, and words how it ended, such as "ran out of memory".
	Wait() string
}

func launch(s Settings) (link, error) {
	if !s.InProcess {
		return process.Start(workerRole, s.RequestResult, s.Memory)
	}
	workerIn, out := io.Pipe()
	in, workerOut := io.Pipe()
	go func() { workerOut.CloseWithError(worker.Serve(workerIn, workerOut, s.RequestResult, process.Memory{})) }()
	return pipes{in, out}, nil
}

// pipes is the link to a worker in this process.
type pipes struct {
	*io.PipeReader
	*io.PipeWriter
}

func (p pipes) Kill() {
	p.PipeReader.Close()
	p.PipeWriter.Close()
}

func (pipes) Wait() string { return "crashed its interpreter" }

// attend launches the worker and reads its frames until it is gone.
func (m *member) attend() {
	p := m.pool
	link, err := launch(p.settings)
	if err != nil {
		m.loseUnlessGone("could not be launched: " + err.Error())
		return
	}
	p.mu.Lock()
	if m.kill = link.Kill; m.gone {
		link.Kill()
	}
	p.mu.Unlock()
	p.running.Go(func() { m.write(link) })
	err = m.read(link)
	link.Kill()
	cause := link.Wait()
	if errors.Is(err, wire.ErrMalformed) {
		cause = "sent something that is not a worker's frame; is qactions.ServeIfWorker the first call in main?"
	}
	m.loseUnlessGone(cause)
}

func (m *member) loseUnlessGone(cause string) {
	m.pool.mu.Lock()
	defer m.pool.mu.Unlock()
	if !m.gone {
		m.lose(cause, time.Now())
	}
}

func (m *member) read(in io.Reader) error {
	frames := wire.NewReader(in)
	for {
		kind, body, err := frames.Next()
		if err != nil {
			return err
		}
		m.pool.mu.Lock()
		if !m.gone {
			err = m.receive(kind, body, time.Now())
		}
		m.pool.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

// write sends what is put in m.out, so that a worker that does not read blocks nobody else.
func (m *member) write(out io.Writer) {
	var sending wire.Buffer
	for range m.wake {
		m.pool.mu.Lock()
		sending, m.out = m.out, sending
		m.pool.mu.Unlock()
		if _, err := out.Write(sending); err != nil {
			return // the reading side finds out why
		}
		sending.Reset()
	}
}
