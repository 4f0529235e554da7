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

var errRosterMoved = errors.New("a node is publishing a newer roster")

// ownRoster is what this node could run.
type ownRoster struct {
	roster      placement.Roster
	digest      string
	file        string // a digest of the file's elements
	definitions map[string]*fleet.Definition
}

// rosters holds this node's roster, and those of the others. Nodes with the same file share one.
type rosters struct {
	own       atomic.Pointer[ownRoster]
	redefined chan struct{}
	published chan struct{}

	// Of publishRosters:
	resolved   map[port.Address][]string
	resolvedAt time.Time

	mu    sync.Mutex
	known map[string]placement.Roster // by digest
}

func (r *rosters) init() {
	r.redefined, r.published, r.known = make(chan struct{}, 1), make(chan struct{}, 1), map[string]placement.Roster{}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Redefined is the fleet's Options.Redefined.
func (n *Node) Redefined() { signal(n.rosters.redefined) }

func rosterObject(node string) string { return "roster." + bus.Token(node) }

// publishRosters tells the others what this node could run, each time that changes.
func (n *Node) publishRosters(ctx context.Context, l *lease.Lease) {
	for stored := ""; ; {
		next := n.makeRoster(ctx)
		if next.digest != stored && n.persist(ctx, "the node's elements cannot be announced", always, func() error {
			err := bus.Explain(n.bus.Objects.Put(ctx, rosterObject(n.Name()), next.roster))
			n.reportNATS(rosterFault, "cannot announce its elements", ifFull(err))
			return err
		}) != nil {
			return
		}
		stored = next.digest
		n.rosters.own.Store(next)
		_ = l.Report(ctx, func(r *lease.Report) { r.Roster, r.File = next.digest, next.file })
		signal(n.rosters.published)
		var stale <-chan time.Time
		if len(n.rosters.resolved) > 0 {
			stale = time.After(resolveEvery - time.Since(n.rosters.resolvedAt))
		}
		select {
		case <-ctx.Done():
			return
		case <-n.rosters.redefined:
		case <-stale:
		}
	}
}

func (n *Node) makeRoster(ctx context.Context) *ownRoster {
	own := &ownRoster{definitions: n.Fleet.Definitions()}
	n.resolve(ctx, own.definitions)
	file := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(own.definitions)) {
		d, entry := own.definitions[name], placement.Entry{Name: name}
		for i, a := range d.EngineSettings().Devices() {
			if i == 0 {
				entry.Address = a.HostPort()
			}
			entry.Endpoints = append(entry.Endpoints, endpointsOf(a, n.rosters.resolved[hostOf(a)])...)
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

// endpointsOf lets an IP stand for itself, and so a name that has never been resolved.
func endpointsOf(a port.Address, resolved []string) []string {
	if len(resolved) == 0 {
		return []string{a.Endpoint()}
	}
	return resolved
}

// resolve looks up the names that are new, or all when it is time. A name that fails keeps its last addresses.
func (n *Node) resolve(ctx context.Context, definitions map[string]*fleet.Definition) {
	r := &n.rosters
	all, resolved := time.Since(r.resolvedAt) >= resolveEvery, map[port.Address][]string{}
	due := map[port.Address]bool{}
	for _, d := range definitions {
		for _, a := range d.EngineSettings().Devices() {
			if _, err := netip.ParseAddr(a.Host); err != nil {
				last, known := r.resolved[hostOf(a)]
				if resolved[hostOf(a)] = last; all || !known {
					due[hostOf(a)] = true
				}
			}
		}
	}
	var mu sync.Mutex
	_ = bus.Each(slices.Collect(maps.Keys(due)), func(a port.Address) error {
		endpoints, err := n.Ports.Endpoints(ctx, a)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			resolved[a] = endpoints
		}
		return err // the element reports it when it polls
	})
	if r.resolved = resolved; all {
		r.resolvedAt = time.Now()
	}
}

// rostersOf returns this node's roster and those of the members that serve, by digest.
func (n *Node) rostersOf(ctx context.Context, members []lease.Member, own *ownRoster) (map[string]placement.Roster, error) {
	rosters := map[string]placement.Roster{own.digest: own.roster}
	for _, m := range members {
		if serves(m) && m.Node != n.Name() {
			roster, err := n.rosterOf(ctx, m)
			if err != nil {
				return nil, err
			}
			rosters[m.Roster] = roster
		}
	}
	return rosters, nil
}

// rosterOf returns a member's roster.
func (n *Node) rosterOf(ctx context.Context, m lease.Member) (placement.Roster, error) {
	r := &n.rosters
	if own := r.own.Load(); own != nil && own.digest == m.Roster {
		return own.roster, nil
	}
	r.mu.Lock()
	roster, known := r.known[m.Roster]
	r.mu.Unlock()
	if known {
		return roster, nil
	}
	if err := n.bus.Objects.Get(ctx, rosterObject(m.Node), &roster); err != nil {
		return nil, err
	} else if roster.Digest() != m.Roster {
		return nil, errRosterMoved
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
