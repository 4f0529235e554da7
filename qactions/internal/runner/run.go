package runner

import (
	"fmt"
	"time"

	"github.com/dop251/goja"

	"github.com/pollux-engine/pollux/qactions/internal/sandbox"
	"github.com/pollux-engine/pollux/qactions/internal/view"
	"github.com/pollux-engine/pollux/qactions/internal/wire"
)

// run is a job that has started.
type run struct {
	job
	server *server
	began  time.Time

	// Only the executing goroutine uses these.
	wire.Request
	view          view.View
	level         int // of its environment
	state         state
	hostException goja.Value // the exception that was thrown for the host's latest error

	// server.mu guards these.
	env      *environment
	inbox    []hostMessage
	spent    time.Duration
	resumed  time.Time // zero unless the script is executing
	stopped  byte      // the outcome that it is to end with, if not OK
	reason   string    // the host's error text, when that stopped it
	slow     bool
	reported bool // the pool knows that it has started
}

// hostMessage is what a waiting run receives: a run to execute meanwhile, or the reply.
type hostMessage struct {
	nested          *job
	inHost          time.Duration
	outcome         byte
	message, answer string
}

// push puts a job on the stack. The caller holds server.mu, so that a Cancel finds the job either pending or on the
// stack.
func (s *server) push(j job) *run {
	r := &run{}
	if last := len(s.freeRuns) - 1; last >= 0 {
		r, s.freeRuns = s.freeRuns[last], s.freeRuns[:last]
	}
	r.job, r.server, r.began, r.reported = j, s, time.Now(), j.announce || len(s.stack) > 0
	if j.cancelled {
		r.stopped = wire.Cancelled
	}
	if j.announce {
		s.unsent.Signal(wire.Started, j.id, 0)
	}
	s.stack = append(s.stack, r)
	if len(s.stack) == 1 {
		s.arm(r.began, slowAfter)
	}
	return r
}

// execute performs the run in the environment at level, and reports its end.
func (r *run) execute(level int) {
	s := r.server
	if r.announce {
		s.flush()
	}
	failure := r.perform(level)

	s.mu.Lock()
	now := time.Now()
	r.pause(now)
	s.stack = s.stack[:len(s.stack)-1]
	outcome, message := r.outcome(failure)
	mark := r.begin(wire.Done)
	s.unsent.Duration(now.Sub(r.began))
	s.unsent.Byte(outcome)
	s.unsent.Text(message)
	s.unsent = append(s.unsent, r.view.Effects...)
	s.unsent.End(mark)
	// Once the pool knows of a run, it would blame that run for a crash of the next.
	urgent := r.reported || len(s.unsent) > maxUnsent
	s.mu.Unlock()

	if urgent {
		s.flush()
	}
	if r.env != nil {
		r.env.Resume()
		s.dropEnvironments(r.level)
	}
	r.view.End()
	slow := r.slow
	*r = run{view: r.view}
	s.freeRuns = append(s.freeRuns, r)
	if slow {
		s.memory.Reclaim()
	}
}

// maxUnsent is how much may wait for the end of the batch.
const maxUnsent = 256 << 10

func (r *run) perform(level int) *sandbox.Failure {
	s, d := r.server, wire.Decode(r.request)
	if err := r.program.load(); err != nil {
		return &sandbox.Failure{Message: err.Error()}
	}
	r.Request = d.Request(&r.program.schema)
	if d.Bad() {
		return &sandbox.Failure{Message: wire.ErrMalformed.Error()}
	}
	script, failure := r.program.script(r.QAction)
	if failure != nil {
		return failure
	}
	r.level = level
	if script.Async && s.environmentAt(level).run != nil {
		r.level++ // its promises would wait for the outer run to return
	}
	env := s.environmentAt(r.level)
	r.view.Begin(r, r.program.model, &r.Request, d)

	s.mu.Lock()
	r.env = env
	s.resume(r, time.Now())
	stopped := r.stopped != wire.OK
	s.mu.Unlock()
	if stopped {
		return &sandbox.Failure{}
	}
	outer := env.run
	env.run = r
	defer func() { env.run = outer }()
	return env.Run(script, r.Entry, r)
}

// outcome describes how the run ended.
func (r *run) outcome(f *sandbox.Failure) (outcome byte, message string) {
	if f == nil && r.stopped != wire.HostError {
		return wire.OK, ""
	} else if f == nil {
		f = &sandbox.Failure{Pos: r.program.schema.QActions[r.QAction].Source.Pos}
	}
	outcome, message = r.stopped, f.Message
	switch {
	case outcome == wire.TimedOut:
		message = "the script " + wire.Overtime(r.server.limit)
	case outcome == wire.HostError:
		message = r.reason
	case outcome == wire.Cancelled:
	case f.Thrown != nil && f.Thrown == r.hostException:
		outcome = wire.HostError
	default:
		outcome = wire.Threw
	}
	return outcome, fmt.Sprintf("%s: %s", f.Pos, message)
}

// begin starts a frame about the run. It needs server.mu held.
func (r *run) begin(kind wire.Kind) (mark int) {
	to := &r.server.unsent
	mark = to.Begin(kind)
	to.Int64(r.id)
	to.Duration(r.spent)
	return mark
}

// Ask makes a round trip to the host, and executes the runs that the host nests meanwhile.
func (r *run) Ask(effects, question wire.Buffer) string {
	s := r.server
	s.mu.Lock()
	asked := time.Now()
	if r.stopped != wire.OK {
		r.view.Effects = effects // the effects still apply, and are sent with the run's end
		s.mu.Unlock()
		r.abort()
	}
	r.pause(asked)
	r.reported = true
	mark := r.begin(wire.Ask)
	s.unsent.Bool(s.memory.Large())
	s.unsent.Part(effects)
	s.unsent = append(s.unsent, question...)
	s.unsent.End(mark)
	s.mu.Unlock()
	s.flush()

	reply, stopped := r.await(asked)
	if stopped {
		r.abort()
	}
	if reply.outcome == wire.Threw {
		r.hostException = r.env.Error("Error", reply.message)
		panic(r.hostException)
	}
	return reply.answer
}

// await returns the reply to a question, with the clock running again.
func (r *run) await(asked time.Time) (reply hostMessage, stopped bool) {
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for replied := false; !replied && (len(r.inbox) > 0 || r.stopped == wire.OK); {
		switch {
		case len(r.inbox) == 0:
			s.mu.Unlock()
			<-s.wake
			s.mu.Lock()
		case r.inbox[0].nested != nil:
			nested := s.push(*r.inbox[0].nested)
			r.inbox = r.inbox[1:]
			s.mu.Unlock()
			nested.execute(r.level)
			s.mu.Lock()
		default:
			reply, r.inbox, replied = r.inbox[0], r.inbox[1:], true
		}
	}
	now := time.Now()
	r.spent += min(max(now.Sub(asked)-reply.inHost, 0), maxTransit)
	if reply.outcome == wire.HostError {
		r.stopped, r.reason = wire.HostError, reply.message
	} else if r.spent >= s.limit {
		s.stop(r, wire.TimedOut)
	}
	s.resume(r, now)
	return reply, r.stopped != wire.OK
}

// abort unwinds a stopped script from inside one of its calls. The interruption cuts short any catch or finally.
func (r *run) abort() {
	stopped := r.env.VM.NewTypeError("stopped")
	r.env.Interrupt()
	panic(stopped)
}
