package ownership

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// Read implements store.Records. Of a kind that has owners, it gives those that are claimed here.
func (l *Ledger) Read(ctx context.Context, kind string) ([]store.Record, error) {
	if !slices.Contains(l.shared, kind) {
		l.mu.Lock()
		keys := slices.Collect(maps.Keys(l.held))
		l.mu.Unlock()
		records, err := l.readDocuments(ctx, keys)
		return slices.DeleteFunc(records, func(r store.Record) bool { return r.Kind != kind }), err
	}
	d, records, err := l.readLatest(ctx, kindKey(kind))
	if err != nil {
		return nil, bus.Explain(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.read[kind] = d
	return records, nil
}

// readLatest reads a document that another node may be writing, and whose segments may thus go meanwhile.
func (l *Ledger) readLatest(ctx context.Context, key string) (document, []store.Record, error) {
	d, err := l.fetch(ctx, key)
	for err == nil {
		records, loadErr := l.load(ctx, d)
		if loadErr == nil {
			return d, records, nil
		}
		failed := d.revision
		if d, err = l.fetch(ctx, key); err == nil && d.revision == failed {
			err = loadErr
		}
	}
	return d, nil, err
}

// Revision returns a number that rises whenever the records of one of some fleet-wide kinds change.
func (l *Ledger) Revision(ctx context.Context, kinds []string) (uint64, error) {
	var sum atomic.Uint64
	err := bus.Each(kinds, func(kind string) error {
		revision, err := l.bus.State.Latest(ctx, kindKey(kind), nil)
		sum.Add(revision)
		return err
	})
	return sum.Load(), bus.Explain(err)
}

// Commits returns how often fleet-wide records may have been changed from here.
func (l *Ledger) Commits() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.commits
}

// Commit implements store.Records. Fleet-wide records, of one kind, come first and may give store.ErrConflict.
// Records with an owner stay pending when they fail, since NATS may have taken them.
func (l *Ledger) Commit(ctx context.Context, records ...store.Record) error {
	shared := slices.DeleteFunc(slices.Clone(records), func(r store.Record) bool { return r.Owner != "" })
	if len(shared) == 0 {
		l.Write(records...)
		return l.Sync(ctx)
	}
	leased, _, err := l.within()
	if err != nil {
		return err
	}
	if err := l.commitShared(leased, shared); err != nil {
		return err
	}
	// What comes with such a change deletes the records of deleted elements. A node that runs one does so too.
	owned := slices.DeleteFunc(slices.Clone(records), func(r store.Record) bool { return r.Owner == "" })
	l.Write(owned...)
	if err := l.deleteElsewhere(leased, owned); err != nil {
		l.log.Warn("the records of a deleted element stay behind", "error", err)
	}
	return nil
}

func (l *Ledger) commitShared(ctx context.Context, records []store.Record) error {
	kind := records[0].Kind
	l.mu.Lock()
	d := l.read[kind]
	l.commits++
	l.mu.Unlock()
	d.key = kindKey(kind)
	written, err := l.write(ctx, d, lease.Holder{}, records)
	if errors.Is(err, bus.ErrChanged) || errors.Is(err, bus.ErrNoObject) {
		return store.ErrConflict
	} else if err != nil {
		return bus.Explain(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.read[kind] = written
	return nil
}

// deleteElsewhere deletes records whoever has claimed them, as that node may have died without its lease having ended.
// The claim stays, and a holder that lives builds on what it finds.
func (l *Ledger) deleteElsewhere(ctx context.Context, records []store.Record) error {
	return each(records, func(key string, records []store.Record) error {
		d, err := l.fetchLatest(ctx, key)
		if err != nil || d.revision == 0 {
			return err
		}
		if l.view.Gone(d.Holder) {
			d.Holder = lease.Holder{}
		}
		if _, err = l.write(ctx, d, d.Holder, records); errors.Is(err, bus.ErrChanged) { // by a holder that lives
			return nil
		} else if err != nil {
			return err
		}
		return l.drop(ctx, key)
	})
}

// each calls do for each document that some records belong in.
func each(records []store.Record, do func(key string, records []store.Record) error) error {
	byKey := map[string][]store.Record{}
	for _, r := range records {
		key := kindKey(r.Kind)
		if r.Owner != "" {
			key = elementKey(r.Owner)
		}
		byKey[key] = append(byKey[key], r)
	}
	return bus.Each(slices.Collect(maps.Keys(byKey)), func(key string) error { return do(key, byKey[key]) })
}
