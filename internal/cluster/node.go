// Package cluster lets several Pollux processes share one fleet through NATS JetStream.
//
// A node holds a lease (lease), publishes the elements that it could run, and works out from all such rosters which
// are its share (placement). It claims those and runs them with their records (ledger), and claims each IP:port that
// they go to (endpoints). Requests reach the node that has an element through the relay. Only the claims and the lease
// keep two nodes from one device; the plan merely says who should try.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/endpoints"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/ownership"
	"github.com/pollux-engine/pollux/internal/cluster/placement"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/internal/web/access"
	"github.com/pollux-engine/pollux/port"
)

// retryWait is the pause before something that needs NATS is tried again.
const retryWait = 250 * time.Millisecond

// Parts is what a node works with once it runs.
type Parts struct {
	Fleet     *fleet.Fleet   // made with Records and Redefined
	Ports     *port.Registry // made with PortOptions
	Alarms    *alarms.Manager
	Directory *access.Directory
	Peers     http.Handler // serves what other nodes send
}

// Node is this process in a cluster. Its methods are safe for concurrent use.
type Node struct {
	Parts
	self   lease.Member
	folder Folder
	seat   uint32
	log    *slog.Logger
	bus    *bus.Bus
	view   *lease.View
	ledger *ownership.Ledger
	claims *endpoints.Claims
	relay  *relay.Relay

	lease   atomic.Pointer[lease.Lease]    // the latest
	plan    atomic.Pointer[placement.Plan] // likewise
	settled atomic.Bool                    // it runs all of its share
	doors   doors
	rosters rosters
	faults  natsFaults
	told    atomic.Uint64 // how many of the ledger's commits the others have been told of

	credentials, definitions *mirror

	ctx     context.Context // ends when the node is to leave
	leave   context.CancelFunc
	running sync.WaitGroup
}

// persist repeats try for as long as its error may pass, and logs each new one.
func (n *Node) persist(ctx context.Context, message string, mayPass func(error) bool, try func() error) error {
	for logged := ""; ; {
		err := try()
		if err == nil || !mayPass(err) {
			return err
		} else if ctx.Err() != nil { // the attempt that was cut short says nothing about NATS
			return ctx.Err()
		}
		if err.Error() != logged {
			logged = err.Error()
			n.log.Warn(message, "error", err)
		}
		if !pause(ctx, retryWait) {
			return ctx.Err()
		}
	}
}

func always(error) bool { return true }

// pause waits, and reports whether ctx still lives.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Name returns the node's name.
func (n *Node) Name() string { return n.self.Node }

// NodeIndex is the node's engine.Options.NodeIndex.
func (n *Node) NodeIndex() uint32 { return n.seat }

// Records returns the cluster's records.
func (n *Node) Records() store.Records { return n.ledger }

// Lease returns the node's latest lease, which may have lapsed.
func (n *Node) Lease() *lease.Lease { return n.lease.Load() }

// PortOptions keep the node's requests from meeting another node's.
func (n *Node) PortOptions() port.Options {
	return port.Options{Permit: n.Permit, Claim: n.claims.Claim}
}

// Permit returns an error unless the node holds its lease at this very moment.
func (n *Node) Permit() error { return n.lease.Load().Valid() }

// Patience is how long an element may be without a node before that is worth an error.
func (n *Node) Patience() time.Duration { return 2 * n.self.Length }

// Run starts the node's work. It returns when the node has its share, or has waited a while for it.
func (n *Node) Run(parts Parts) (err error) {
	n.Parts = parts
	n.credentials, n.definitions = newMirror(access.Kinds(), parts.Directory.Reload), newMirror(fleet.SharedKinds(), parts.Fleet.Refresh)
	n.faults.changed, n.faults.causes = make(chan struct{}, 1), map[string]string{}
	n.ledger.ReportTo(n.reportState)
	peers := http.NewServeMux()
	peers.Handle("/", parts.Peers)
	peers.HandleFunc("POST "+refreshPath, n.serveRefresh)
	peers.Handle("POST "+endpoints.Path, n.claims.Handler(parts.Ports))
	if n.relay, err = relay.Listen(n.bus, n.self.Process, n.self.Length, peers); err != nil {
		return err
	}
	ready := make(chan struct{})
	n.running.Go(func() { n.live(sync.OnceFunc(func() { close(ready) })) })
	select {
	case <-ready:
	case <-time.After(n.Patience()):
	}
	return nil
}

// live works under one lease after another, until the node leaves.
func (n *Node) live(ready func()) {
	for l := n.lease.Load(); ; {
		n.work(l, ready)
		if !pause(n.ctx, n.self.Length/5) || n.ctx.Err() != nil { // devices get time to notice the requests that were cut off
			return
		}
		var err error
		if l, err = n.acquire(n.ctx, func(cause error) bool {
			if n.ctx.Err() == nil {
				n.reportLease(cause)
			}
			return true
		}); err != nil {
			return
		}
		// What was pending reaches the elements that nobody has claimed since. The rest must not wait for a new claim.
		_ = n.Alarms.Sync(l.Context())
		_ = n.ledger.Sync(l.Context())
		n.ledger.Forget()
		// It must not take on an element that has been deleted meanwhile, or judge a caller's scope by old labels.
		_ = n.persist(l.Context(), unreadChanges, func(error) bool { return n.ctx.Err() == nil }, func() error { return n.refreshAll(l.Context()) })
		n.lease.Store(l)
		n.reportLease(nil)
		n.log.Info("the node has a lease again", "node", n.Name())
	}
}

// work returns when the lease has lapsed or the node is leaving, and no element runs here.
func (n *Node) work(l *lease.Lease, ready func()) {
	ctx, cancel := context.WithCancel(l.Context())
	defer context.AfterFunc(n.ctx, cancel)()
	severed := make(chan struct{})
	disarm := context.AfterFunc(l.Context(), func() {
		defer close(severed)
		n.Ports.Sever()
		n.log.Error("the lease has lapsed: this node polls nothing until it is in touch with NATS again", "node", n.Name(), "error", l.Cause())
		n.reportLease(l.Cause())
	})
	var helpers sync.WaitGroup
	helpers.Go(func() { n.publishRosters(ctx, l) })
	helpers.Go(func() { n.reportDeaths(ctx) })
	helpers.Go(func() { n.shareFaults(ctx, l) })
	helpers.Go(func() { n.sweepRegularly(ctx) })
	for _, m := range n.mirrors() {
		helpers.Go(func() { n.follow(ctx, m) })
	}
	_ = n.persist(ctx, "the latest alarm changes cannot be checked against NATS", always, func() error { return n.Alarms.Resume(l) })
	s := newShare(n, l, ready)
	helpers.Go(func() { s.orphans.search(ctx, s.woken) })
	s.keep(ctx)
	s.giveUp()
	helpers.Wait()
	if !disarm() {
		<-severed
	}
}

// HandOver lets the node's elements finish and gives them to the others, as a drain does but with less patience.
func (n *Node) HandOver() {
	ctx, cancel := context.WithTimeout(context.Background(), exitPatience)
	defer cancel()
	n.leave()
	n.running.Wait()
	n.Ports.Retire(ctx) // a trial poll is none of the node's elements, and may still be at a device
	l := n.lease.Load()
	if err := errors.Join(n.Alarms.Sync(l.Context()), n.ledger.Sync(l.Context())); err != nil {
		n.log.Warn("the latest state may not have reached NATS", "error", err)
	}
	_ = l.End(l.Context()) // else it runs out
}

// Close leaves the cluster. After Run, HandOver must come first.
func (n *Node) Close() {
	n.leave()
	l := n.lease.Load()
	_ = l.End(l.Context()) // else it runs out, or has ended already
	if n.relay != nil {
		n.relay.Close()
	}
	n.bus.Close()
}
