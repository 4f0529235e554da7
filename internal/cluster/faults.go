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

// natsFaults is what keeps this node from using NATS. Each node raises its own alarms for those, as without NATS they
// can agree on nothing.
type natsFaults struct {
	changed chan struct{}

	mu     sync.Mutex
	causes map[string]string // by key
}

func (f *natsFaults) list() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Values(f.causes))
}

// reportNATS raises one of the node's alarms about NATS, or with nil clears it. effect follows the node's name.
func (n *Node) reportNATS(key, effect string, cause error) {
	f := &n.faults
	f.mu.Lock()
	defer f.mu.Unlock()
	if cause != nil {
		cause = fmt.Errorf("node %s %s: %w", n.Name(), effect, cause)
		f.causes[key] = cause.Error()
	} else {
		delete(f.causes, key)
	}
	signal(f.changed)
	n.Alarms.Report(alarms.Fault{Kind: alarms.OfNATS, Key: key}, cause)
}

func (n *Node) reportLease(cause error) {
	n.reportNATS(leaseFault, "has no lease, and polls nothing", cause)
}

func (n *Node) reportState(cause error) {
	n.reportNATS(stateFault, "cannot store saved values, states and alarms", cause)
}

// ifFull keeps only the error of a full store. The others pass, or end in the lease's lapse.
func ifFull(err error) error {
	if err = bus.Explain(err); errors.Is(err, bus.ErrFull) {
		return err
	}
	return nil
}

// shareFaults tells the other nodes of this one's faults, so that the status has them whichever node is asked.
func (n *Node) shareFaults(ctx context.Context, l *lease.Lease) {
	for told := ""; ; {
		if text := strings.Join(n.faults.list(), "; "); text != told {
			told = text
			_ = l.Report(ctx, func(r *lease.Report) { r.Fault = text }) // else the next renewal does
		}
		select {
		case <-n.faults.changed:
		case <-ctx.Done():
			return
		}
	}
}

// reportDeaths keeps an alarm for each dead node whose key names this one as its reporter. That is the node that ended
// the lease, and when it has gone too, the first to take its place.
func (n *Node) reportDeaths(ctx context.Context) {
	for {
		members, changed := n.view.Members()
		var again <-chan time.Time
		for _, m := range members {
			if n.view.Adopt(ctx, m.Node, n.Name()) != nil {
				again = time.After(retryWait)
			}
			n.Alarms.Report(alarms.Fault{Kind: alarms.OfNode, Key: m.Node}, n.death(m))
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
func (n *Node) death(m lease.Member) error {
	if !m.Died() || m.Reporter != n.Name() {
		return nil
	}
	return fmt.Errorf("node %s has died, or cannot reach NATS; if it will not return, run `pollux cluster forget %[1]s`", m.Node)
}
