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
)

// flushDelay is how long written records wait, so that a value that changes often costs few requests.
const flushDelay = 400 * time.Millisecond

// ErrLost means that records were not stored, and never will be.
var ErrLost = errors.New("another node has taken the element over")

// Ledger implements store.Records. What is written for an element that is not claimed here is dropped.
type Ledger struct {
	bus    *bus.Bus
	view   *lease.View
	shared []string // the fleet-wide kinds
	log    *slog.Logger

	// turn is held while pending records are on their way. It is taken before mu.
	turn chan struct{}

	mu      sync.Mutex
	lease   *lease.Lease        // the latest; nil before the first
	held    map[string]document // by key
	pending map[string][]store.Record
	read    map[string]document // by fleet-wide kind: what a commit builds on
	commits uint64
	flush   *time.Timer // nil unless a flush is due
	lost    bool        // pending records have been dropped under this lease
	failing bool
	report  func(error)
}

// New returns a ledger that has claimed nothing. shared are the kinds of record that have no owner.
func New(b *bus.Bus, view *lease.View, shared []string, log *slog.Logger) *Ledger {
	return &Ledger{
		bus: b, view: view, shared: shared, log: log, report: func(error) {}, turn: make(chan struct{}, 1),
		held: map[string]document{}, pending: map[string][]store.Record{}, read: map[string]document{},
	}
}

// ReportTo has report called with the cause when NATS refuses writes, and with nil when it takes them again.
// That NATS is away is the lease's to tell.
func (l *Ledger) ReportTo(report func(error)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.report = report
}

// Use makes writes and claims depend on a lease. What was claimed under an earlier one can still be written, for as
// long as no other node has claimed it, until Forget.
func (l *Ledger) Use(current *lease.Lease) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lease = current
}

// Forget drops all claims, and the records that were pending under them.
func (l *Ledger) Forget() {
	l.turn <- struct{}{}
	defer l.endTurn()
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.held)
	clear(l.pending)
	l.lost = false
}

// within returns a context that ends with the lease, so that nothing waits for NATS beyond it. A caller that
// hangs up does not cancel a write.
func (l *Ledger) within() (context.Context, lease.Holder, error) {
	l.mu.Lock()
	current := l.lease
	l.mu.Unlock()
	if current == nil {
		return nil, lease.Holder{}, lease.ErrLapsed
	}
	return current.Context(), current.Holder, current.Valid()
}

func (l *Ledger) takeTurn(ctx context.Context) error {
	select {
	case l.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *Ledger) endTurn() { <-l.turn }

// Write implements store.Records, for records that have an owner.
func (l *Ledger) Write(records ...store.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	owner, key := "", ""
	for _, r := range records {
		if r.Owner != owner {
			owner, key = r.Owner, elementKey(r.Owner)
		}
		if d, held := l.held[key]; held && !d.unsure {
			l.pending[key] = append(l.pending[key], r)
			l.flushLater()
		}
	}
}

// flushLater needs mu.
func (l *Ledger) flushLater() {
	if l.flush == nil {
		l.flush = time.AfterFunc(flushDelay, func() { _ = l.Sync(context.Background()) }) // settle logs a failure
	}
}

// Sync implements store.Records. Callers that wait for one round of writes share the next.
func (l *Ledger) Sync(ctx context.Context) error {
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer l.endTurn()
	l.mu.Lock()
	if l.flush != nil {
		l.flush.Stop()
		l.flush = nil
	}
	keys := slices.Collect(maps.Keys(l.pending))
	l.mu.Unlock()
	leased, _, err := l.within()
	if err != nil {
		return err
	}
	return l.settle(bus.Each(keys, func(key string) error { return l.store(leased, key, false) }))
}

func (l *Ledger) settle(err error) error {
	err = bus.Explain(err)
	l.mu.Lock()
	wasFailing, lost, report := l.failing, l.lost, l.report
	if l.failing = err != nil; l.failing {
		l.flushLater()
	}
	l.mu.Unlock()
	if err != nil && !wasFailing {
		l.log.Error("state cannot be saved in NATS; it is kept in memory and tried again", "error", err)
	} else if err == nil && wasFailing {
		l.log.Info("state is being saved again")
		report(nil)
	}
	if err != nil && !errors.Is(err, bus.ErrUnreachable) {
		report(err)
	}
	if lost { // whoever asks may have written what was dropped
		return ErrLost
	}
	return err
}

// store writes a held document's pending records, and may give it up. It needs the turn.
func (l *Ledger) store(ctx context.Context, key string, release bool) error {
	l.mu.Lock()
	d, held := l.held[key]
	records := l.pending[key]
	delete(l.pending, key)
	l.mu.Unlock()
	if !held {
		return nil
	}
	d, err := l.writeHeld(ctx, d, release, records)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case errors.Is(err, ErrLost) || err == nil && release:
		l.lost = l.lost || err != nil && !release && !d.unsure
		delete(l.held, key)
		delete(l.pending, key)
		return nil
	case err != nil && len(records) > 0:
		l.pending[key] = store.Latest(append(records, l.pending[key]...))
	}
	d.unsure = d.unsure || release // a release that fails may have arrived
	l.held[key] = d
	return err
}

func (l *Ledger) writeHeld(ctx context.Context, d document, release bool, records []store.Record) (document, error) {
	holder := d.Holder
	if release {
		holder = lease.Holder{}
	}
	written, err := l.write(ctx, d, holder, records)
	if err == nil {
		return written, nil
	}
	// Either an earlier write arrived whose answer did not, and may have replaced segments, or the document is lost.
	switch stored, readErr := l.fetchLatest(ctx, d.key); {
	case readErr == nil && stored.revision == 0 && d.revision > 0: // the element has been deleted, and its key dropped
		return d, ErrLost
	case readErr != nil || stored.revision <= d.revision:
		return d, err
	case stored.Holder != d.Holder:
		return d, ErrLost
	default:
		stored.unsure = d.unsure
		return l.write(ctx, stored, holder, records)
	}
}

// ReadOwned implements store.Records.
func (l *Ledger) ReadOwned(ctx context.Context, owners ...string) ([]store.Record, error) {
	keys := make([]string, len(owners))
	for i, owner := range owners {
		keys[i] = elementKey(owner)
	}
	return l.readDocuments(ctx, keys)
}

func (l *Ledger) readDocuments(ctx context.Context, keys []string) ([]store.Record, error) {
	if err := l.takeTurn(ctx); err != nil {
		return nil, err
	}
	defer l.endTurn()
	var all []store.Record
	err := bus.Each(keys, func(key string) (err error) {
		l.mu.Lock()
		d, held := l.held[key]
		l.mu.Unlock()
		var records []store.Record
		if held {
			records, err = l.load(ctx, d)
		}
		if !held || errors.Is(err, bus.ErrNoObject) { // a deletion from another node replaces segments
			_, records, err = l.readLatest(ctx, key)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		all = append(append(all, records...), l.pending[key]...)
		return err
	})
	return present(all), bus.Explain(err)
}
