package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// flushDelay is how long written records wait, so that a value that changes often costs few transactions.
const flushDelay = 400 * time.Millisecond

// probeSize is how much the disk must take before it counts as working again.
const probeSize = 64 << 10

// ErrConflict means that a Commit of fleet-wide records failed because another node has changed them since this node
// read them. Read them again, and repeat the change.
var ErrConflict = errors.New("another node changed the same thing just now; try again")

// RetryOnConflict runs change. After an ErrConflict it calls reread and runs change again, up to 20 times in all.
func RetryOnConflict(change, reread func() error) error {
	const tries = 20
	err := change()
	for try := 1; try < tries && errors.Is(err, ErrConflict); try++ {
		err = reread()
		if err == nil {
			err = change()
		}
	}
	return err
}

// Record is a piece of state that follows its owner.
type Record struct {
	Kind  string
	Owner string // an element's name, or "" for what belongs to the whole fleet
	Key   string
	Data  []byte // nil deletes the record; it must not be changed once written
}

// Records is where state is kept. A read sees every earlier write, on disk or not, in order of owner, kind and key.
type Records interface {
	// Write never waits for the disk. Its records get there together, within a second or as soon as that is possible.
	Write(records ...Record)
	// Sync returns once all earlier writes are on disk.
	Sync(ctx context.Context) error
	// Commit puts all the records on disk now, or fails and forgets them.
	Commit(ctx context.Context, records ...Record) error
	// Read returns the records of one kind.
	Read(ctx context.Context, kind string) ([]Record, error)
	// ReadOwned returns the records of these owners, of every kind.
	ReadOwned(ctx context.Context, owners ...string) ([]Record, error)
}

type recordID struct{ owner, kind, key string }

func (r Record) id() recordID { return recordID{r.Owner, r.Kind, r.Key} }

// Write implements Records.
func (s *Store) Write(records ...Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pending = make(map[recordID][]byte, len(records))
	}
	for _, record := range records {
		s.pending[record.id()] = record.Data
	}
	s.flushLater()
}

// flushLater needs mu.
func (s *Store) flushLater() {
	if s.flush == nil && !s.closed {
		s.flush = time.AfterFunc(flushDelay, s.flushDue)
	}
}

// flushDue writes the pending records. After a failure it also writes a probe, since no other write may come to show
// that the disk works again.
func (s *Store) flushDue() {
	s.mu.Lock()
	failing := s.failing && !s.closed
	s.mu.Unlock()
	var probe []Record
	if failing {
		probe = []Record{{Kind: "probe", Data: make([]byte, probeSize)}, {Kind: "probe"}}
	}
	_ = s.Commit(context.Background(), probe...) // finishCommit reports a failure
}

// Sync implements Records. Callers that wait for one transaction share the next.
func (s *Store) Sync(ctx context.Context) error { return s.Commit(ctx) }

// Commit implements Records.
func (s *Store) Commit(ctx context.Context, records ...Record) error {
	if err := s.flushMu.LockContext(ctx); err != nil {
		return err
	}
	defer s.flushMu.Unlock()
	earlier := s.takePending()
	if len(earlier)+len(records) == 0 {
		return nil
	}
	// A transaction that has begun is not cancelled, so that its outcome is always known.
	err := Explain(s.transact(context.WithoutCancel(ctx), earlier, records))
	s.finishCommit(earlier, err)
	return err
}

func (s *Store) takePending() map[recordID][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.flush != nil {
		s.flush.Stop()
	}
	pending := s.pending
	s.pending, s.flush = nil, nil
	if s.failing { // until a write has succeeded
		s.flushLater()
	}
	return pending
}

// finishCommit reports a transaction's outcome. After a failure it puts the records back in pending, unless newer ones
// have replaced them.
func (s *Store) finishCommit(earlier map[recordID][]byte, err error) {
	s.mu.Lock()
	if err != nil && len(earlier) > 0 {
		maps.Copy(earlier, s.pending)
		s.pending = earlier
	}
	log, report, wasFailing := s.log, s.report, s.failing
	s.failing = err != nil
	if s.failing {
		s.flushLater()
	}
	s.mu.Unlock()

	if err != nil {
		report(fmt.Errorf("state cannot be saved: %w", err))
	} else {
		report(nil)
	}
	if err != nil && !wasFailing {
		log.Error("state cannot be saved; it is kept in memory and tried again", "error", err)
	} else if err == nil && wasFailing {
		log.Info("state is being saved again")
	}
}

func (s *Store) transact(ctx context.Context, earlier map[recordID][]byte, records []Record) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // which does nothing after a commit
	put, err := tx.PrepareContext(ctx, `INSERT INTO records (owner, kind, key, data) VALUES (?, ?, ?, coalesce(?, x''))
		ON CONFLICT DO UPDATE SET data = excluded.data WHERE data != excluded.data`)
	if err != nil {
		return err
	}
	remove, err := tx.PrepareContext(ctx, `DELETE FROM records WHERE owner = ? AND kind = ? AND key = ?`)
	if err != nil {
		return err
	}
	for _, r := range append(sorted(earlier), records...) {
		if r.Data == nil {
			_, err = remove.ExecContext(ctx, r.Owner, r.Kind, r.Key)
		} else {
			_, err = put.ExecContext(ctx, r.Owner, r.Kind, r.Key, r.Data)
		}
		if err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Read implements Records.
func (s *Store) Read(ctx context.Context, kind string) ([]Record, error) {
	return s.read(ctx, `kind = ?`, kind, func(id recordID) bool { return id.kind == kind })
}

// ReadAll returns every record.
func (s *Store) ReadAll(ctx context.Context) ([]Record, error) {
	return s.read(ctx, `kind != ?`, "", func(recordID) bool { return true })
}

// ReadOwned implements Records.
func (s *Store) ReadOwned(ctx context.Context, owners ...string) ([]Record, error) {
	list, err := json.Marshal(owners)
	if err != nil {
		return nil, err
	}
	owners = slices.Sorted(slices.Values(owners))
	return s.read(ctx, `owner IN (SELECT value FROM json_each(?))`, string(list), func(id recordID) bool {
		_, found := slices.BinarySearch(owners, id.owner)
		return found
	})
}

// read lays the pending records that match over the stored ones that meet the same condition.
func (s *Store) read(ctx context.Context, condition, argument string, match func(recordID) bool) ([]Record, error) {
	if err := s.flushMu.LockContext(ctx); err != nil {
		return nil, err
	}
	defer s.flushMu.Unlock()
	found, err := s.query(ctx, condition, argument)
	if err != nil {
		return nil, Explain(err)
	}
	s.mu.Lock()
	for id, data := range s.pending {
		if data == nil {
			delete(found, id)
		} else if match(id) {
			found[id] = data
		}
	}
	s.mu.Unlock()
	return sorted(found), nil
}

func (s *Store) query(ctx context.Context, condition, argument string) (map[recordID][]byte, error) {
	rows, err := s.reader.QueryContext(ctx, `SELECT owner, kind, key, data FROM records WHERE `+condition, argument)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := map[recordID][]byte{}
	for rows.Next() {
		var r Record
		if err := rows.Scan(&r.Owner, &r.Kind, &r.Key, &r.Data); err != nil {
			return nil, err
		}
		if r.Data == nil {
			r.Data = []byte{} // an empty blob is read as nil
		}
		found[r.id()] = r.Data
	}
	return found, rows.Err()
}

// Latest returns the last record for each owner, kind and key, in that order. Deletions are among them.
func Latest(records []Record) []Record {
	data := make(map[recordID][]byte, len(records))
	for _, record := range records {
		data[record.id()] = record.Data
	}
	return sorted(data)
}

func sorted(data map[recordID][]byte) []Record {
	records := make([]Record, 0, len(data))
	for id, data := range data {
		records = append(records, Record{Kind: id.kind, Owner: id.owner, Key: id.key, Data: data})
	}
	slices.SortFunc(records, func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key))
	})
	return records
}
