package alarms

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/lib/lock"
)

const (
	flushDelay = 100 * time.Millisecond
	retryDelay = time.Second
	batchSize  = 5000 // entries in a transaction, so that a storm does not keep users' sets from the disk

	// stallLimit is how long one transaction may take before the disk counts as failing.
	stallLimit = 15 * time.Second
)

// history puts what happens to alarms in its table, and then publishes it to the records and the webhooks.
// While the disk fails, entries are published at once, and wait in memory for the table.
type history struct {
	table    *table
	progress *progress
	log      *slog.Logger
	publish  func([]*entry) // must not block
	report   func(error)    // gets the disk's error, or nil once the disk works again

	// writeMu is held while writing. It is taken before any monitor's lock.
	writeMu lock.Mutex

	mu      sync.Mutex
	backlog backlog
	failing bool
	timer   *time.Timer // nil unless a flush is due
	closed  bool
}

func (h *history) add(e *entry) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.backlog.add(e)
	if h.backlog.overfull() {
		h.backlog.condense(h.progress.positions())
	}
	if h.failing {
		h.publish(h.backlog.publishUnwritten())
	}
	h.flushAfter(flushDelay)
}

// flushAfter needs mu.
func (h *history) flushAfter(delay time.Duration) {
	if h.timer == nil && !h.closed {
		h.timer = time.AfterFunc(delay, func() { _ = h.flush(context.Background(), true) }) // which reports a failure
	}
}

// catchUp is a best-effort flush: it does not wait for a disk that is known to fail.
func (h *history) catchUp(ctx context.Context) {
	if !h.isFailing() {
		_ = h.flush(ctx, false)
	}
}

func (h *history) isFailing() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failing
}

// flush writes every entry that has been added. After a failure it schedules a retry. Only the background flush sets
// expire: other flushes can run after elements have stopped, when their exchanges would wrongly look unused.
func (h *history) flush(ctx context.Context, expire bool) error {
	if err := h.writeMu.LockContext(ctx); err != nil {
		return err
	}
	defer h.writeMu.Unlock()
	ctx = context.WithoutCancel(ctx) // so that the outcome of a transaction is always known
	h.mu.Lock()
	if h.timer != nil {
		h.timer.Stop()
		h.timer = nil
	}
	last, skipped := h.backlog.last, h.backlog.takeSkipped()
	h.mu.Unlock()
	if skipped > 0 {
		h.log.Error("alarms changed faster than the disk took them; the history lacks some steps or exchanges", "skipped", skipped)
	}
	if err := h.write(ctx, last); err != nil {
		return h.fail(err)
	}
	h.recover()
	if expire {
		h.table.expireHourly(ctx)
	}
	return nil
}

// write stores the entries up to last, and only then the exchanges, so that no alarm waits for a large reply.
func (h *history) write(ctx context.Context, last int64) error {
	for batch := h.beginBatch(last); len(batch) > 0; batch = h.beginBatch(last) {
		stall := time.AfterFunc(stallLimit, func() { _ = h.fail(fmt.Errorf("the disk has taken nothing for %s", stallLimit)) })
		err := h.table.insert(ctx, batch)
		stall.Stop()
		h.endBatch(err == nil)
		if err != nil {
			return err
		}
	}
	h.mu.Lock()
	exchanges := slices.Clone(h.backlog.exchanges)
	h.mu.Unlock()
	written, err := h.table.insertExchanges(ctx, exchanges)
	h.mu.Lock()
	h.backlog.dropExchanges(written)
	h.mu.Unlock()
	if err != nil {
		return err
	}
	return h.progress.save(ctx)
}

func (h *history) beginBatch(last int64) []*entry {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.backlog.beginBatch(last)
}

func (h *history) endBatch(written bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.publish(h.backlog.endBatch(written))
}

// fail lets the records and the webhooks go on without the disk, and returns the error as it is reported.
func (h *history) fail(err error) error {
	err = fmt.Errorf("the alarm history cannot be saved: %w", store.Explain(err))
	h.mu.Lock()
	wasFailing := h.failing
	h.failing = true
	h.publish(h.backlog.publishUnwritten())
	h.flushAfter(retryDelay)
	h.mu.Unlock()
	h.report(err)
	if !wasFailing {
		h.log.Error("alarms cannot be saved; they are sent, kept in memory and tried again", "error", err)
	}
	return err
}

func (h *history) recover() {
	h.mu.Lock()
	wasFailing := h.failing
	h.failing = false
	h.mu.Unlock()
	if wasFailing {
		h.report(nil)
		h.log.Info("alarms are being saved again")
	}
}

// saveProgress writes the readers' positions. While the disk fails, it leaves that to the next flush.
func (h *history) saveProgress() {
	if h.isFailing() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stallLimit)
	defer cancel()
	if err := h.progress.save(ctx); err != nil {
		_ = h.fail(err)
	}
}

// last returns the Seq of the latest entry.
func (h *history) last() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.backlog.last
}

// unwritten returns the entries that are not in the table yet. They must not be changed.
func (h *history) unwritten() []*entry {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.backlog.entries)
}

// toNotify returns the next entries after a position that this node sends to webhooks, and the position that follows
// them. That position equals after when there are no more entries.
func (h *history) toNotify(ctx context.Context, after int64) ([]*entry, int64, error) {
	const limit = 100
	h.mu.Lock()
	written, next := h.backlog.written, h.backlog.publishedAfter(after)
	h.mu.Unlock()
	switch {
	case after < written:
		batch, err := h.table.read(ctx, `seq > ? AND seq <= ? AND notify ORDER BY seq LIMIT ?`, after, written, limit)
		if len(batch) == limit {
			written = batch[limit-1].Seq
		}
		return batch, written, err
	case next == nil:
		return nil, after, nil
	case next.notify && !next.viaOutbox:
		return []*entry{next}, next.Seq, nil
	}
	return nil, next.Seq, nil
}

func (h *history) close() error {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	return h.flush(context.Background(), false)
}

// clearUnsaved clears the alarms that were never written to disk. Webhooks have received them, but the next start will
// not know them and could never clear them.
func (h *history) clearUnsaved() {
	unwritten, open := h.unwritten(), map[string]*entry{}
	for _, e := range unwritten {
		if e.Type == Cleared {
			delete(open, e.Alarm.ID)
		} else if !e.viaOutbox && (e.Type == Raised || open[e.Alarm.ID] != nil) {
			open[e.Alarm.ID] = e
		}
	}
	for _, e := range unwritten {
		if open[e.Alarm.ID] == e {
			end := &entry{metadata: e.metadata, notify: e.Announced}
			end.Events++
			end.Event = Event{end.eventID(e.Alarm.ID), Cleared, now(), Remark{Comment: "Pollux stopped before it could save this alarm"}, e.Alarm, 0}
			h.add(end)
		}
	}
}
