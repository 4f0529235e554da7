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

// Read implements store.Records. For a kind that belongs to elements, it returns the records of the elements claimed
// here.
func (s *Store) Read(ctx context.Context, kind string) ([]store.Record, error) {
	if !slices.Contains(s.fleetKinds, kind) {
		s.mu.Lock()
		keys := slices.Collect(maps.Keys(s.held))
		s.mu.Unlock()
		records, err := s.readDocuments(ctx, keys)
		return slices.DeleteFunc(records, func(r store.Record) bool { return r.Kind != kind }), err
	}
	d, records, err := s.readLatest(ctx, kindKey(kind))
	if err != nil {
		return nil, bus.Explain(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read[kind] = d
	return records, nil
}

// readLatest reads a document that another node may be writing. It starts again if a segment is replaced meanwhile.
func (s *Store) readLatest(ctx context.Context, key string) (document, []store.Record, error) {
	d, err := s.fetch(ctx, key)
	for err == nil {
		records, loadErr := s.load(ctx, d)
		if loadErr == nil {
			return d, records, nil
		}
		failed := d.revision
		if d, err = s.fetch(ctx, key); err == nil && d.revision == failed {
			err = loadErr
		}
	}
	return d, nil, err
}

// Revision returns a number that rises whenever the records of one of some fleet-wide kinds change.
func (s *Store) Revision(ctx context.Context, kinds []string) (uint64, error) {
	var sum atomic.Uint64
	err := bus.Each(kinds, func(kind string) error {
		revision, err := s.bus.State.Latest(ctx, kindKey(kind), nil)
		sum.Add(revision)
		return err
	})
	return sum.Load(), bus.Explain(err)
}

// Commits returns how often fleet-wide records may have been changed from here.
func (s *Store) Commits() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.commits
}

// Commit implements store.Records. Fleet-wide records must all be of one kind. They are written first, and may give
// store.ErrConflict. An element's records stay pending after a failure, since NATS may have stored them.
func (s *Store) Commit(ctx context.Context, records ...store.Record) error {
	fleetRecords := slices.DeleteFunc(slices.Clone(records), func(r store.Record) bool { return r.Owner != "" })
	if len(fleetRecords) == 0 {
		s.Write(records...)
		return s.Sync(ctx)
	}
	leased, _, err := s.leaseContext()
	if err != nil {
		return err
	}
	if err := s.commitFleetWide(leased, fleetRecords); err != nil {
		return err
	}
	// Element records in such a commit are deletions for deleted elements. The node that runs an element deletes them
	// too.
	owned := slices.DeleteFunc(slices.Clone(records), func(r store.Record) bool { return r.Owner == "" })
	s.Write(owned...)
	if err := s.deleteElsewhere(leased, owned); err != nil {
		s.log.Warn("the records of a deleted element stay behind", "error", err)
	}
	return nil
}

func (s *Store) commitFleetWide(ctx context.Context, records []store.Record) error {
	kind := records[0].Kind
	s.mu.Lock()
	d := s.read[kind]
	s.commits++
	s.mu.Unlock()
	d.key = kindKey(kind)
	written, err := s.write(ctx, d, lease.Holder{}, records)
	if errors.Is(err, bus.ErrChanged) || errors.Is(err, bus.ErrNoObject) {
		return store.ErrConflict
	} else if err != nil {
		return bus.Explain(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read[kind] = written
	return nil
}

// deleteElsewhere deletes records even if another node has claimed them, because that node may have died with its lease
// still valid. The claim stays, and a live holder rereads the document before its next write.
func (s *Store) deleteElsewhere(ctx context.Context, records []store.Record) error {
	return eachDocument(records, func(key string, records []store.Record) error {
		d, err := s.fetchLatest(ctx, key)
		if err != nil || d.revision == 0 {
			return err
		}
		if s.view.Gone(d.Holder) {
			d.Holder = lease.Holder{}
		}
		if _, err = s.write(ctx, d, d.Holder, records); errors.Is(err, bus.ErrChanged) { // a live holder has written, and deletes them itself
			return nil
		} else if err != nil {
			return err
		}
		return s.drop(ctx, key)
	})
}

// eachDocument groups records by document, and calls do for each group.
func eachDocument(records []store.Record, do func(key string, records []store.Record) error) error {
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
