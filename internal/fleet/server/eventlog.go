package server

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
)

const (
	quietPeriod    = 15 * time.Minute // after this long without a failure, the same failure is logged again
	linesPerSecond = 5
	linesAtOnce    = 100
	summaryPeriod  = 10 * time.Second
)

// eventLog logs elements' changes of state and their first failures. It never makes an element wait for the log,
// and a whole fleet that fails at once costs a few lines and a count.
type eventLog struct {
	log   *slog.Logger
	lines chan line
	stop  chan struct{}
	done  sync.WaitGroup

	mu       sync.Mutex
	limiter  *rate.Limiter
	failed   map[failure]time.Time // when it was last seen
	inactive map[string]bool       // elements that were last logged as not active
	skipped  int
	stopping bool
}

type failure struct{ element, cause string }

type line struct {
	element string
	level   slog.Level
	message string
	cause   string
	detail  string
	stack   string
}

func newEventLog(log *slog.Logger) *eventLog {
	l := &eventLog{
		log: log, lines: make(chan line, linesAtOnce), stop: make(chan struct{}),
		limiter: rate.NewLimiter(linesPerSecond, linesAtOnce), failed: map[failure]time.Time{}, inactive: map[string]bool{},
	}
	l.done.Go(l.write)
	return l
}

func (*eventLog) Changed(*engine.Element, []engine.Change) {}
func (*eventLog) Answered(*engine.Element)                 {}

func (l *eventLog) StateChanged(e *engine.Element, state engine.State, _ stream.Seq) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopping || state == engine.Active && !l.inactive[e.Name()] { // the latter is its first start
		return
	}
	l.inactive[e.Name()] = true
	if state == engine.Active {
		delete(l.inactive, e.Name())
	}
	level := slog.LevelInfo
	if state == engine.Timeout {
		level = slog.LevelWarn
	}
	l.add(line{element: e.Name(), level: level, message: "state is " + string(state)})
}

func (l *eventLog) Failed(e *engine.Element, f engine.Failure) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kind := failure{e.Name(), string(f.Cause)}
	if f.Cause == engine.CausePanic { // the element's back-off keeps these few
		l.add(line{kind.element, slog.LevelError, "failure", kind.cause, f.Message, f.Stack})
	} else if _, known := l.failed[kind]; !known {
		l.add(line{kind.element, slog.LevelWarn, "failure", kind.cause, f.Message, ""})
	}
	l.failed[kind] = time.Now()
}

// add needs mu.
func (l *eventLog) add(next line) {
	if l.limiter.Allow() {
		select {
		case l.lines <- next:
			return
		default:
		}
	}
	l.skipped++
}

func (l *eventLog) write() {
	summaries := time.NewTicker(summaryPeriod)
	defer summaries.Stop()
	for {
		select {
		case next := <-l.lines:
			l.print(next)
		case <-summaries.C:
			l.summarise()
		case <-l.stop:
			for len(l.lines) > 0 {
				l.print(<-l.lines)
			}
			l.summarise()
			return
		}
	}
}

func (l *eventLog) print(next line) {
	attrs := []slog.Attr{slog.String("element", next.element)}
	if next.cause != "" {
		attrs = append(attrs, slog.String("cause", next.cause), slog.String("error", next.detail))
	}
	if next.stack != "" {
		attrs = append(attrs, slog.String("stack", next.stack))
	}
	l.log.LogAttrs(context.Background(), next.level, next.message, attrs...)
}

func (l *eventLog) summarise() {
	l.mu.Lock()
	skipped := l.skipped
	l.skipped = 0
	maps.DeleteFunc(l.failed, func(_ failure, last time.Time) bool { return time.Since(last) > quietPeriod })
	l.mu.Unlock()
	if skipped > 0 {
		l.log.Warn("more failures and changes of state are in the elements' streams", "count", skipped)
	}
}

// expectStops stops logging changes of state at shutdown, which saves the rate limit for the work that the elements
// drop.
func (l *eventLog) expectStops() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopping = true
}

func (l *eventLog) close() {
	close(l.stop)
	l.done.Wait()
}
