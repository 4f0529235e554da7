package simulation

import (
	"cmp"
	"slices"
	"sync"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/authoring/poll"
	"github.com/pollux-engine/pollux/internal/authoring/simulator"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
)

// mostOfACause is how many different errors of one cause, and how many doubts, a step reports.
const mostOfACause = 1000

// witness collects what happens during a step. It is the engine's observer, and passes values on to the alarms.
type witness struct {
	*alarms.Manager

	mu            sync.Mutex
	seen          Observation
	causes        map[string]int
	keepsRequests bool
}

func (w *witness) begin(keepRequests bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen, w.causes, w.keepsRequests = Observation{}, map[string]int{}, keepRequests
}

func (w *witness) end() *Observation {
	w.mu.Lock()
	o := w.seen
	w.mu.Unlock()
	for a := range w.Active(alarms.Filter{}, "") {
		o.Alarms = append(o.Alarms, Alarm{a.Parameter, a.Key, a.Severity})
	}
	slices.SortFunc(o.Alarms, func(a, b Alarm) int { return cmp.Compare(a.Place(), b.Place()) })
	return &o
}

// Failed implements engine.Observer.
func (w *witness) Failed(_ *engine.Element, f engine.Failure) {
	w.fail(poll.Failure{Cause: string(f.Cause), Message: f.Message})
}

func (w *witness) fail(f poll.Failure) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.causes[f.Cause] < mostOfACause && !slices.Contains(w.seen.Errors, f) {
		w.causes[f.Cause]++
		w.seen.Errors = append(w.seen.Errors, f)
	}
}

func (w *witness) answering(r simulator.Request, _ *simulator.Reply, doubt simulator.Doubt) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.keepsRequests {
		w.seen.Requests = append(w.seen.Requests, r)
	}
	if doubt == "" || len(w.seen.Doubts) == mostOfACause {
		return
	}
	if d := (Doubt{Request: r.String(), Body: r.Body, Why: doubt}); !slices.Contains(w.seen.Doubts, d) {
		w.seen.Doubts = append(w.seen.Doubts, d)
	}
}
