package alarms

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"sync"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// recordsReader is the reader of the history that keeps the records of active alarms.
const recordsReader = "records"

// progress holds each reader's position in the history. The positions in memory count; they are saved when the disk
// allows.
type progress struct {
	db *store.Store

	mu             sync.Mutex
	readers        map[string]int64 // the Seq of the last entry, by name
	discarded      []int64          // entries that the records' reader has passed over, until they are deleted
	changes, saved int              // how many there have been, and are on disk
}

// load reads the readers' positions, and returns the highest Seq that has been used.
func (p *progress) load(ctx context.Context) (last int64, err error) {
	err = p.db.Reader().QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'alarm_history'`).Scan(&last)
	if err != nil {
		return 0, err
	}
	p.readers = map[string]int64{recordsReader: last}
	return last, scan(ctx, p.db.Reader(), func(name string, seq int64) bool {
		p.readers[name] = seq
		return true
	}, `SELECT name, seq FROM alarm_readers`)
}

func (p *progress) position(reader string) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.readers[reader]
}

func (p *progress) positions() []int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.readers))
}

// advance moves a reader on. The entries in discarded then cease to be part of the history.
func (p *progress) advance(reader string, seq int64, discarded ...int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.readers[reader], p.discarded = seq, append(p.discarded, discarded...)
	p.changes++
}

// keep forgets every reader except the given ones and recordsReader. A new reader starts at last.
func (p *progress) keep(readers []string, last int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.readers, func(name string, _ int64) bool { return name != recordsReader && !slices.Contains(readers, name) })
	for _, name := range readers {
		if _, known := p.readers[name]; !known {
			p.readers[name] = last
		}
	}
	p.changes++
}

// recorded returns the position of the records' reader, and the entries before it that it has passed over.
func (p *progress) recorded() (upTo int64, except []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.readers[recordsReader], slices.Clone(p.discarded)
}

func (p *progress) snapshot() (readers map[string]int64, discarded []int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.readers), slices.Clone(p.discarded)
}

func (p *progress) save(ctx context.Context) error {
	p.mu.Lock()
	changes, idle := p.changes, p.changes == p.saved && len(p.discarded) == 0
	p.mu.Unlock()
	if idle {
		return nil
	}
	deleted := map[int64]bool{}
	err := transact(ctx, p.db, func(tx *sql.Tx) error {
		readers, discarded := p.snapshot() // only now, so that of two saves the later has the newer positions
		_, err := tx.ExecContext(ctx, `DELETE FROM alarm_readers`)
		for name, seq := range readers {
			if err == nil {
				_, err = tx.ExecContext(ctx, `INSERT INTO alarm_readers VALUES (?, ?)`, name, seq)
			}
		}
		if err == nil && len(discarded) > 0 {
			err = scan(ctx, tx, func(seq int64, gone bool) bool {
				deleted[seq] = gone
				return true
			}, `DELETE FROM alarm_history WHERE seq IN (SELECT value FROM json_each(?)) RETURNING seq, true`, jsonList(discarded))
		}
		return err
	})
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.saved = max(p.saved, changes)
		p.discarded = slices.DeleteFunc(p.discarded, func(seq int64) bool { return deleted[seq] }) // the rest are not in the table yet
	}
	return err
}
