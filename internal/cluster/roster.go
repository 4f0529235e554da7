package cluster

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/placement"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/port"
)

// resolveEvery is how often the devices' names are looked up for their placement.
const resolveEvery = 5 * time.Minute

var errRosterOutdated = errors.New("a node is publishing a newer roster")

// ownRoster is the list of elements that this node could run.
type ownRoster struct {
	roster      placement.Roster
	digest      string
	file        string // a digest of the file's elements
	definitions map[string]*fleet.Definition
}

// rosters holds this node's roster, and those of the others. Nodes with the same file share one.
type rosters struct {
	node      *Node
	own       atomic.Pointer[ownRoster]
	redefined chan struct{}
	published chan struct{}

	// Only publish uses these.
	resolved   map[port.Address][]string
	resolvedAt time.Time

	mu    sync.Mutex
	known map[string]placement.Roster // by digest
}

func newRosters(n *Node) *rosters {
	return &rosters{node: n, redefined: make(chan struct{}, 1), published: make(chan struct{}, 1), known: map[string]placement.Roster{}}
}

func rosterObject(node string) string { return "roster." + bus.Token(node) }

// publish stores this node's roster in NATS, and again each time that it changes.
func (r *rosters) publish(ctx context.Context, l *lease.Lease) {
	for stored := ""; ; {
		next := r.build(ctx)
		if next.digest != stored && retry(ctx, r.node.log, "the node's elements cannot be announced", always, func() error {
			err := bus.Explain(r.node.bus.Objects.Put(ctx, rosterObject(r.node.Name()), next.roster))
			r.node.faults.reportNATS(rosterFault, "cannot announce its elements", ifFull(err))
			return err
		}) != nil {
			return
		}
		stored = next.digest
		r.own.Store(next)
		_ = l.Report(ctx, func(report *lease.Report) { report.Roster, report.File = next.digest, next.file })
		signal(r.published)
		var stale <-chan time.Time
		if len(r.resolved) > 0 {
			stale = time.After(resolveEvery - time.Since(r.resolvedAt))
		}
		select {
		case <-ctx.Done():
			return
		case <-r.redefined:
		case <-stale:
		}
	}
}

func (r *rosters) build(ctx context.Context) *ownRoster {
	own := &ownRoster{definitions: r.node.Fleet.Definitions()}
	r.resolve(ctx, own.definitions)
	file := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(own.definitions)) {
		d, entry := own.definitions[name], placement.Entry{Name: name}
		for i, a := range d.EngineSettings().Devices() {
			if i == 0 {
				entry.Address = a.HostPort()
			}
			entry.Endpoints = append(entry.Endpoints, endpointsOf(a, r.resolved[hostOf(a)])...)
		}
		own.roster = append(own.roster, entry)
		if d.FromFile() {
			_ = json.NewEncoder(file).Encode(struct { // settings can always be hashed
				Settings config.Element
				Fallback *config.Timing
				Protocol string
			}{d.Settings(), d.Fallback, d.Protocol.Digest})
		}
	}
	own.digest, own.file = own.roster.Digest(), hex.EncodeToString(file.Sum(nil)[:16])
	return own
}

// hostOf keeps only what decides an address's queue: its network, host and port.
func hostOf(a port.Address) port.Address {
	return port.Address{Scheme: a.Network(), Host: a.Host, Port: a.Port}
}

// endpointsOf returns the resolved endpoints. An IP address, or a name that has never resolved, is its own endpoint.
func endpointsOf(a port.Address, resolved []string) []string {
	if len(resolved) == 0 {
		return []string{a.Endpoint()}
	}
	return resolved
}

// resolve looks up the host names that are new, or all of them once resolveEvery has passed. A name that fails keeps
// its last addresses.
func (r *rosters) resolve(ctx context.Context, definitions map[string]*fleet.Definition) {
	all, resolved := time.Since(r.resolvedAt) >= resolveEvery, map[port.Address][]string{}
	due := map[port.Address]bool{}
	for _, d := range definitions {
		for _, a := range d.EngineSettings().Devices() {
			if _, err := netip.ParseAddr(a.Host); err != nil {
				last, known := r.resolved[hostOf(a)]
				resolved[hostOf(a)] = last
				if all || !known {
					due[hostOf(a)] = true
				}
			}
		}
	}
	var mu sync.Mutex
	_ = bus.Each(slices.Collect(maps.Keys(due)), func(a port.Address) error {
		endpoints, err := r.node.Ports.Endpoints(ctx, a)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			resolved[a] = endpoints
		}
		return err // the element reports it when it polls
	})
	r.resolved = resolved
	if all {
		r.resolvedAt = time.Now()
	}
}

// ofMembers returns this node's roster and those of the serving members, by digest.
func (r *rosters) ofMembers(ctx context.Context, members []lease.Member, own *ownRoster) (map[string]placement.Roster, error) {
	rosters := map[string]placement.Roster{own.digest: own.roster}
	for _, m := range members {
		if isServing(m) && m.Node != r.node.Name() {
			roster, err := r.of(ctx, m)
			if err != nil {
				return nil, err
			}
			rosters[m.Roster] = roster
		}
	}
	return rosters, nil
}

// of returns a member's roster.
func (r *rosters) of(ctx context.Context, m lease.Member) (placement.Roster, error) {
	if own := r.own.Load(); own != nil && own.digest == m.Roster {
		return own.roster, nil
	}
	r.mu.Lock()
	roster, known := r.known[m.Roster]
	r.mu.Unlock()
	if known {
		return roster, nil
	}
	if err := r.node.bus.Objects.Get(ctx, rosterObject(m.Node), &roster); err != nil {
		return nil, err
	} else if roster.Digest() != m.Roster {
		return nil, errRosterOutdated
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known[m.Roster] = roster
	return roster, nil
}

// prune forgets the rosters that no member has.
func (r *rosters) prune(members []lease.Member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.known, func(digest string, _ placement.Roster) bool {
		return !slices.ContainsFunc(members, func(m lease.Member) bool { return m.Roster == digest })
	})
}
