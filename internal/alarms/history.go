package alarms

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/internal/store"
)

const (
	flushDelay = 100 * time.Millisecond
	retryDelay = time.Second
	batchSize  = 5000 // entries in a transaction, so that a storm does not keep users' sets from the disk

	// recordsReader is the reader of the history that keeps the records of active alarms.
	recordsReader = "records"
)

// history writes what happens to alarms: first to its table, and then to the elements' records.
type history struct {
	db        *store.Store
	records   store.Records
	log       *slog.Logger
	retention atomic.Int64    // a time.Duration
	written   func()          // is told of new entries on disk
	report    func(error)     // is told whether entries can be put on disk
	inUse     func() []string // gives the exchanges of active alarms

	// turn is held while writing, and guards the fields below it. It is taken before any monitor's lock.
	turn      chan struct{}
	unwritten []*entry // taken from the queue, and not yet in the table
	unapplied []*entry // in the table, and not yet in the records
	failing   bool
	pruned    time.Time

	mu     sync.Mutex
	queue  queue
	timer  *time.Timer // nil unless a flush is due
	closed bool
}

func (h *history) add(e *entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queue.add(e)
	h.flushAfter(flushDelay)
}

// flushAfter needs mu.
func (h *history) flushAfter(delay time.Duration) {
	if h.timer == nil && !h.closed {
		h.timer = time.AfterFunc(delay, func() { _ = h.flush(context.Background()) }) // which logs a failure
	}
}

// flush puts every entry that has been added on disk. After a failure it tries again by itself.
func (h *history) flush(ctx context.Context) error {
	select {
	case h.turn <- struct{}{}:
		defer func() { <-h.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx = context.WithoutCancel(ctx) // so that the outcome of a transaction is always known
	h.mu.Lock()
	if h.timer != nil {
		h.timer.Stop()
		h.timer = nil
	}
	h.mu.Unlock()
	err := h.write(ctx) // what a failure left comes first
	if err == nil {
		h.takeQueue()
		err = h.write(ctx)
	}
	return h.settle(store.Explain(err))
}

func (h *history) takeQueue() {
	h.mu.Lock()
	taken := h.queue
	h.queue = queue{}
	h.mu.Unlock()
	h.unwritten = taken.all()
	if taken.skipped > 0 {
		h.log.Error("alarms changed faster than the disk took them; the history lacks some steps or exchanges", "skipped", taken.skipped)
	}
}

func (h *history) settle(err error) error {
	if err != nil {
		h.mu.Lock()
		h.flushAfter(retryDelay)
		h.mu.Unlock()
	}
	if err != nil && !h.failing {
		h.log.Error("alarms cannot be saved; they are kept in memory and tried again", "error", err)
	} else if err == nil && h.failing {
		h.log.Info("alarms are being saved again")
	}
	h.failing = err != nil
	return err
}

// write puts all the entries in the table before any in the records, since the table alone makes them safe.
func (h *history) write(ctx context.Context) error {
	if len(h.unwritten)+len(h.unapplied) == 0 {
		return nil
	}
	for len(h.unwritten) > 0 {
		batch := h.unwritten[:min(len(h.unwritten), batchSize)]
		err := h.insert(ctx, batch)
		if h.report(failure(err)); err != nil {
			return err
		}
		h.unwritten, h.unapplied = h.unwritten[len(batch):], append(h.unapplied, batch...)
		h.written()
	}
	for len(h.unapplied) > 0 {
		batch := h.unapplied[:min(len(h.unapplied), batchSize)]
		if err := h.apply(ctx, batch); err != nil {
			return err
		}
		h.unapplied = h.unapplied[len(batch):]
	}
	h.unwritten, h.unapplied = nil, nil
	h.pruneHourly(ctx)
	return nil
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the alarm history cannot be saved: %w", store.Explain(err))
}

func (h *history) insert(ctx context.Context, batch []*entry) error {
	tx, err := h.db.Writer().BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // which does nothing after a commit
	insert, err := tx.PrepareContext(ctx, `INSERT INTO alarm_history
		(time, alarm, element, parameter, severity, type, exchange, notify, entry) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	for _, e := range batch {
		if err := errors.Join(insertEntry(ctx, insert, e), insertExchange(ctx, tx, e)); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for _, e := range batch {
		if e.cause != nil {
			e.cause.events = nil
		}
	}
	return nil
}

func insertEntry(ctx context.Context, insert *sql.Stmt, e *entry) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	a := &e.Alarm
	result, err := insert.ExecContext(ctx, e.Time.UnixMilli(), a.ID, a.Element, a.Parameter, int(a.Severity), string(e.Type), e.Exchange, e.notify, data)
	if err == nil {
		e.Seq, err = result.LastInsertId()
	}
	return err
}

func insertExchange(ctx context.Context, tx *sql.Tx, e *entry) error {
	if e.cause == nil || len(e.cause.events) == 0 {
		return nil
	}
	data, err := json.Marshal(e.cause.events)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO alarm_exchanges VALUES (?, ?, ?)`, e.cause.id, e.Time.UnixMilli(), data)
	}
	return err
}

// apply brings the records up to the last of some entries. Doing so twice does no harm.
func (h *history) apply(ctx context.Context, batch []*entry) (err error) {
	records := make([]store.Record, len(batch))
	for i, e := range batch {
		records[i] = store.Record{Kind: alarmKind, Owner: e.Alarm.Element, Key: e.Place.key()}
		if e.Type == Cleared {
			continue
		}
		if records[i].Data, err = json.Marshal(state{e.Alarm, e.bookkeeping}); err != nil {
			return err
		}
	}
	for _, e := range batch {
		if e.Place.Scope == OfSet { // its alarm takes the place of the note
			records = append(records, store.Record{Kind: setKind, Owner: e.Alarm.Element, Key: e.Place.key()})
		}
	}
	records = slices.DeleteFunc(records, func(r store.Record) bool { return r.Owner == NoElement })
	if err := h.records.Commit(ctx, records...); err != nil {
		return err
	}
	return h.advance(ctx, recordsReader, batch[len(batch)-1].Seq)
}

// recover applies the entries that a crash kept from the records.
func (h *history) recover(ctx context.Context) error {
	after, err := h.placeOf(ctx, recordsReader)
	for err == nil {
		var batch []*entry
		if batch, err = h.read(ctx, `seq > ? ORDER BY seq LIMIT ?`, after, batchSize); len(batch) == 0 {
			break
		}
		after, err = batch[len(batch)-1].Seq, h.apply(ctx, batch)
	}
	return err
}

func (h *history) close() error {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	return h.flush(context.Background())
}
