// Package ownership keeps a cluster's records in JetStream, and the claims that say which node may write them.
//
// An element's records are written by the node that has claimed it. Fleet-wide records are written by any node that
// has read the latest of their kind. Writes are atomic for each element and for each such kind.
package ownership

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/lib/lock"
)

// flushDelay is how long written records wait, so that a value that changes often costs few requests.
const flushDelay = 400 * time.Millisecond

// ErrLost means that records were not stored and never will be, because this node has lost its claim.
var ErrLost = errors.New("another node has taken the element over")

// Store implements store.Records, and holds this node's claims. It drops records for elements that it has not claimed.
type Store struct {
	bus        *bus.Bus
	view       *lease.View
	fleetKinds []string // the fleet-wide kinds
	log        *slog.Logger

	// flushing is held while pending records are being written. It is taken before mu.
	flushing lock.Mutex

	mu      sync.Mutex
	lease   *lease.Lease        // the latest; nil before the first
	held    map[string]document // by key
	pending map[string][]store.Record
	read    map[string]document // by fleet-wide kind: the revision that a commit must still find
	commits uint64
	flush   *time.Timer // nil unless a flush is due
	lost    bool        // pending records have been dropped under this lease
	failing bool
	report  func(error)
}

// New returns a Store that has claimed nothing. fleetKinds are the kinds of record that belong to no element.
func New(b *bus.Bus, view *lease.View, fleetKinds []string, log *slog.Logger) *Store {
	return &Store{
		bus: b, view: view, fleetKinds: fleetKinds, log: log, report: func(error) {}, flushing: lock.New(),
		held: map[string]document{}, pending: map[string][]store.Record{}, read: map[string]document{},
	}
}

// ReportTo sets a function that gets the cause when NATS refuses writes, and nil when it accepts them again. An
// unreachable NATS is not reported here, but as a lost lease.
func (s *Store) ReportTo(report func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report = report
}

// Use sets the lease that writes and claims depend on. Until Forget is called, an element claimed under an earlier
// lease can still be written, unless another node has claimed it since.
func (s *Store) Use(current *lease.Lease) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lease = current
}

// Forget drops all claims, and the records that were pending under them.
func (s *Store) Forget() {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.held)
	clear(s.pending)
	s.lost = false
}

// leaseContext returns a context that ends with the lease. Writes use it and not their caller's, so that they end with
// the lease and a client that disconnects does not cancel them.
func (s *Store) leaseContext() (context.Context, lease.Holder, error) {
	s.mu.Lock()
	current := s.lease
	s.mu.Unlock()
	if current == nil {
		return nil, lease.Holder{}, lease.ErrLapsed
	}
	return current.Context(), current.Holder, current.Valid()
}

// Write implements store.Records, for records that have an owner.
func (s *Store) Write(records ...store.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner, key := "", ""
	for _, r := range records {
		if r.Owner != owner {
			owner, key = r.Owner, elementKey(r.Owner)
		}
		if d, held := s.held[key]; held && !d.uncertain {
			s.pending[key] = append(s.pending[key], r)
			s.flushLater()
		}
	}
}

// flushLater must be called with mu held.
func (s *Store) flushLater() {
	if s.flush == nil {
		s.flush = time.AfterFunc(flushDelay, func() { _ = s.Sync(context.Background()) }) // finishSync logs a failure
	}
}

// Sync implements store.Records. Callers that wait for one round of writes share the next.
func (s *Store) Sync(ctx context.Context) error {
	if err := s.flushing.LockContext(ctx); err != nil {
		return err
	}
	defer s.flushing.Unlock()
	s.mu.Lock()
	if s.flush != nil {
		s.flush.Stop()
		s.flush = nil
	}
	keys := slices.Collect(maps.Keys(s.pending))
	s.mu.Unlock()
	leased, _, err := s.leaseContext()
	if err != nil {
		return err
	}
	return s.finishSync(bus.Each(keys, func(key string) error { return s.flushDocument(leased, key, false) }))
}

func (s *Store) finishSync(err error) error {
	err = bus.Explain(err)
	s.mu.Lock()
	wasFailing, lost, report := s.failing, s.lost, s.report
	s.failing = err != nil
	if s.failing {
		s.flushLater()
	}
	s.mu.Unlock()
	if err != nil && !wasFailing {
		s.log.Error("state cannot be saved in NATS; it is kept in memory and tried again", "error", err)
	} else if err == nil && wasFailing {
		s.log.Info("state is being saved again")
		report(nil)
	}
	if err != nil && !errors.Is(err, bus.ErrUnreachable) {
		report(err)
	}
	if lost { // the caller's own records may be among those dropped
		return ErrLost
	}
	return err
}

// flushDocument writes a claimed document's pending records, and with release gives up the claim. The caller holds
// flushing.
func (s *Store) flushDocument(ctx context.Context, key string, release bool) error {
	s.mu.Lock()
	d, held := s.held[key]
	records := s.pending[key]
	delete(s.pending, key)
	s.mu.Unlock()
	if !held {
		return nil
	}
	d, err := s.writeHeld(ctx, d, release, records)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case errors.Is(err, ErrLost) || err == nil && release:
		s.lost = s.lost || err != nil && !release && !d.uncertain
		delete(s.held, key)
		delete(s.pending, key)
		return nil
	case err != nil && len(records) > 0:
		s.pending[key] = store.Latest(append(records, s.pending[key]...))
	}
	d.uncertain = d.uncertain || release // a release that fails may have arrived
	s.held[key] = d
	return err
}

func (s *Store) writeHeld(ctx context.Context, d document, release bool, records []store.Record) (document, error) {
	holder := d.Holder
	if release {
		holder = lease.Holder{}
	}
	written, err := s.write(ctx, d, holder, records)
	if err == nil {
		return written, nil
	}
	// Either an earlier write arrived although its answer did not, and may have replaced segments, or the claim has
	// been lost.
	switch stored, readErr := s.fetchLatest(ctx, d.key); {
	case readErr == nil && stored.revision == 0 && d.revision > 0: // the element has been deleted, and its key dropped
		return d, ErrLost
	case readErr != nil || stored.revision <= d.revision:
		return d, err
	case stored.Holder != d.Holder:
		return d, ErrLost
	default:
		stored.uncertain = d.uncertain
		return s.write(ctx, stored, holder, records)
	}
}

// ReadOwned implements store.Records.
func (s *Store) ReadOwned(ctx context.Context, owners ...string) ([]store.Record, error) {
	keys := make([]string, len(owners))
	for i, owner := range owners {
		keys[i] = elementKey(owner)
	}
	return s.readDocuments(ctx, keys)
}

func (s *Store) readDocuments(ctx context.Context, keys []string) ([]store.Record, error) {
	if err := s.flushing.LockContext(ctx); err != nil {
		return nil, err
	}
	defer s.flushing.Unlock()
	var all []store.Record
	err := bus.Each(keys, func(key string) (err error) {
		s.mu.Lock()
		d, held := s.held[key]
		s.mu.Unlock()
		var records []store.Record
		if held {
			records, err = s.load(ctx, d)
		}
		if !held || errors.Is(err, bus.ErrNoObject) { // a deletion from another node replaces segments
			_, records, err = s.readLatest(ctx, key)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		all = append(append(all, records...), s.pending[key]...)
		return err
	})
	return present(all), bus.Explain(err)
}
