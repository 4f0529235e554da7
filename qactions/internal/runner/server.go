// Package runner is the code that runs inside a worker. It executes the runs that a pool sends, and gives scripts their
// protocol object.
package runner

import (
	"errors"
	"io"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/lock"
	"github.com/pollux-engine/pollux/qactions/internal/process"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

// server serves one pool. One goroutine reads frames, one executes runs, and a timer enforces the time limit.
type server struct {
	limit  time.Duration
	memory process.Memory
	wake   chan struct{} // tells the executing goroutine that something has arrived

	// Only the executing goroutine uses these.
	environments []*environment
	freeRuns     []*run

	writing lock.Mutex // guards the next two, and is held during a write that may block
	out     io.Writer
	sending wire.Buffer

	mu       sync.Mutex // guards all below; never held while blocking
	closed   bool
	programs map[int64]*program
	pending  []job
	stack    []*run // being executed, with the innermost nested run last
	unsent   wire.Buffer
	timer    *time.Timer
	timerAt  time.Time // when the timer fires; zero when it will not
}

// job is a run that has not started.
type job struct {
	id        int64
	program   *program
	announce  bool
	cancelled bool
	request   string
}

// Serve executes what arrives on in, until that ends. It does not wait for a script that is still running.
func Serve(in io.Reader, out io.Writer, timeLimit time.Duration, memory process.Memory) error {
	s := &server{
		limit: timeLimit, memory: memory, out: out,
		wake: make(chan struct{}, 1), writing: lock.New(), programs: map[int64]*program{},
	}
	go s.execute()
	defer s.close()
	frames := wire.NewReader(in)
	for {
		kind, body, err := frames.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !s.receive(kind, wire.Decode(body)) {
			return wire.ErrMalformed
		}
		s.signal()
	}
}

func (s *server) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *server) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed, s.pending = true, nil
	for _, r := range s.stack {
		s.stop(r, wire.Cancelled)
	}
	s.disarm()
	s.signal()
}

// receive stores a frame where the executing goroutine will find it, and reports whether it was well formed.
func (s *server) receive(kind wire.Kind, d wire.Decoder) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch kind {
	case wire.Define:
		s.programs[d.Int64()] = &program{description: d.Text()}
	case wire.Forget:
		delete(s.programs, d.Int64())
	case wire.Batch:
		for d.More() {
			s.pending = append(s.pending, s.readJob(&d))
		}
	case wire.Nest:
		s.deliver(d.Int64(), hostMessage{nested: new(s.readJob(&d))}, &d)
	case wire.Reply:
		s.deliver(d.Int64(), hostMessage{inHost: d.Duration(), outcome: d.Byte(), message: d.Text(), answer: d.Text()}, &d)
	case wire.Cancel:
		s.cancel(d.Int64())
	default:
		d.Fail()
	}
	if d.Bad() {
		s.pending = nil
	}
	return !d.Bad()
}

func (s *server) readJob(d *wire.Decoder) job {
	j := job{id: d.Int64(), program: s.programs[d.Int64()], announce: d.Bool(), request: d.Text()}
	if j.program == nil {
		d.Fail()
	}
	return j
}

func (s *server) deliver(to int64, m hostMessage, d *wire.Decoder) {
	for _, r := range s.stack {
		if r.id == to && !d.Bad() {
			r.inbox = append(r.inbox, m)
		}
	}
}

// cancel stops a run that is pending, executing or nested. It does nothing for one that has just ended.
func (s *server) cancel(id int64) {
	for i := range s.pending {
		if s.pending[i].id == id {
			s.pending[i].cancelled = true
		}
	}
	for _, r := range s.stack {
		if r.id == id {
			s.stop(r, wire.Cancelled)
		}
		for _, m := range r.inbox {
			if m.nested != nil && m.nested.id == id {
				m.nested.cancelled = true
			}
		}
	}
}

// execute runs batch after batch. The ends of a batch's runs are sent together.
func (s *server) execute() {
	s.environmentAt(0)
	s.mu.Lock()
	s.unsent.Signal(wire.Ready)
	for !s.closed {
		if len(s.pending) == 0 {
			s.pending = nil
			s.disarm()
			s.mu.Unlock()
			s.flush()
			<-s.wake
		} else {
			r := s.push(s.pending[0])
			s.pending = s.pending[1:]
			s.mu.Unlock()
			r.execute(0)
		}
		s.mu.Lock()
	}
	s.mu.Unlock()
}

// flush returns once all frames so far have been written.
func (s *server) flush() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	s.sending, s.unsent = s.unsent, s.sending
	s.mu.Unlock()
	if len(s.sending) > 0 {
		s.memory.Check()
		_, _ = s.out.Write(s.sending) // when the pool has gone, the input ends too
	}
	s.sending.Reset()
}
