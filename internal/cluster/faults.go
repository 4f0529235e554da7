package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
)

// The keys of a node's alarms about NATS.
const (
	leaseFault    = "lease"
	stateFault    = "state"
	rosterFault   = "roster"
	elementsFault = "elements"
)

// faultReporter raises the alarms about the cluster. Each node raises its own alarms about NATS, because without NATS
// the nodes cannot agree on who should.
type faultReporter struct {
	node    string
	alarms  *alarms.Manager
	view    *lease.View
	changed chan struct{}

	mu     sync.Mutex
	causes map[string]string // by key
}

func newFaultReporter(node string, active *alarms.Manager, view *lease.View) *faultReporter {
	return &faultReporter{node: node, alarms: active, view: view, changed: make(chan struct{}, 1), causes: map[string]string{}}
}

func (f *faultReporter) list() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Values(f.causes))
}

// reportNATS raises one of the node's alarms about NATS, or clears it if cause is nil. The message is "node NAME
// effect: cause".
func (f *faultReporter) reportNATS(key, effect string, cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if cause != nil {
		cause = fmt.Errorf("node %s %s: %w", f.node, effect, cause)
		f.causes[key] = cause.Error()
	} else {
		delete(f.causes, key)
	}
	signal(f.changed)
	f.alarms.Report(alarms.Fault{Kind: alarms.OfNATS, Key: key}, cause)
}

func (f *faultReporter) reportLease(cause error) {
	f.reportNATS(leaseFault, "has no lease, and polls nothing", cause)
}

func (f *faultReporter) reportState(cause error) {
	f.reportNATS(stateFault, "cannot store saved values, states and alarms", cause)
}

// ifFull returns err only if it means that NATS is full. Other errors are temporary, or make the lease lapse.
func ifFull(err error) error {
	if err = bus.Explain(err); errors.Is(err, bus.ErrFull) {
		return err
	}
	return nil
}

// publish puts this node's faults in its lease, so that every node's status shows them.
func (f *faultReporter) publish(ctx context.Context, l *lease.Lease) {
	for published := ""; ; {
		if text := strings.Join(f.list(), "; "); text != published {
			published = text
			_ = l.Report(ctx, func(r *lease.Report) { r.Fault = text }) // on failure the next renewal sends it
		}
		select {
		case <-f.changed:
		case <-ctx.Done():
			return
		}
	}
}

// reportDeaths keeps an alarm raised for each dead node whose key names this node as its reporter. The reporter is the
// node that ended the dead node's lease. If the reporter goes too, another node takes over.
func (f *faultReporter) reportDeaths(ctx context.Context) {
	for {
		members, changed := f.view.Members()
		var again <-chan time.Time
		for _, m := range members {
			if f.view.Adopt(ctx, m.Node, f.node) != nil {
				again = time.After(retryWait)
			}
			f.alarms.Report(alarms.Fault{Kind: alarms.OfNode, Key: m.Node}, f.death(m))
		}
		select {
		case <-changed:
		case <-again:
		case <-ctx.Done():
			return
		}
	}
}

// death returns nil unless this node is to report the member's death.
func (f *faultReporter) death(m lease.Member) error {
	if !m.Died() || m.Reporter != f.node {
		return nil
	}
	return fmt.Errorf("node %s has died, or cannot reach NATS; if it will not return, run `pollux cluster forget %[1]s`", m.Node)
}
