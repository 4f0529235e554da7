package alarms

import (
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/pollux-engine/pollux/internal/store"
)

const (
	pruneInterval = time.Hour

	// exchangesKept is the most bytes of exchanges that are kept for alarms that have moved on.
	exchangesKept = 1 << 30
)

// Query picks events of the history. An empty field picks all.
type Query struct {
	Filter
	Alarm    string // an id
	Type     EventType
	From, To time.Time
	Before   int64 // an event's Seq
	Limit    int
}

// History returns the events that a query picks, newest first.
func (m *Manager) History(ctx context.Context, q Query) (events []Event, err error) {
	_ = m.history.flush(ctx) // what is on disk can be read even when nothing can be written
	if q.Before == 0 {
		q.Before = math.MaxInt64
	}
	for size := min(q.Limit, batchSize); ; size = batchSize { // the caller's scope may hide any number of entries
		where, arguments := q.conditions()
		batch, err := m.history.read(ctx, where+` ORDER BY seq DESC LIMIT ?`, append(arguments, size)...)
		for _, e := range batch {
			if q.Before = e.Seq; len(events) < q.Limit && q.seesPast(e.Alarm.Element, e.Incarnation) {
				events = append(events, e.Event)
			}
		}
		if err != nil || len(batch) < size || len(events) == q.Limit {
			return events, store.Explain(err)
		}
	}
}

func (q *Query) conditions() (where string, arguments []any) {
	where, arguments = `seq < ? AND severity >= ?`, []any{q.Before, int(q.MinSeverity)}
	and := func(given bool, condition string, argument any) {
		if given {
			where, arguments = where+" AND "+condition, append(arguments, argument)
		}
	}
	and(q.Element != "", `element = ?`, q.Element)
	and(q.Parameter != "", `parameter = ?`, q.Parameter)
	and(q.Alarm != "", `alarm = ?`, q.Alarm)
	and(q.Type != "", `type = ?`, string(q.Type))
	and(!q.From.IsZero(), `time >= ?`, q.From.UnixMilli())
	and(!q.To.IsZero(), `time <= ?`, q.To.UnixMilli())
	return where, arguments
}

func (h *history) read(ctx context.Context, where string, arguments ...any) (entries []*entry, err error) {
	rows, err := h.db.Reader().QueryContext(ctx, `SELECT seq, entry FROM alarm_history WHERE `+where, arguments...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var e entry
		var data []byte
		if err := rows.Scan(&e.Seq, &data); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &e); err != nil {
			return nil, err
		}
		e.Alarm.Kind = e.Place.Scope
		entries = append(entries, &e)
	}
	return entries, rows.Err()
}

// placeOf returns how far a reader has got. A new one starts at the end.
func (h *history) placeOf(ctx context.Context, reader string) (seq int64, err error) {
	_, err = h.db.Writer().ExecContext(ctx, `INSERT OR IGNORE INTO alarm_readers SELECT ?, coalesce(max(seq), 0) FROM alarm_history`, reader)
	if err == nil {
		err = h.db.Reader().QueryRowContext(ctx, `SELECT seq FROM alarm_readers WHERE name = ?`, reader).Scan(&seq)
	}
	return seq, err
}

func (h *history) advance(ctx context.Context, reader string, seq int64) error {
	_, err := h.db.Writer().ExecContext(ctx, `UPDATE alarm_readers SET seq = ? WHERE name = ?`, seq, reader)
	return err
}

// keepReaders forgets all readers but these and the records.
func (h *history) keepReaders(ctx context.Context, readers []string) error {
	list, err := json.Marshal(append(readers, recordsReader))
	if err == nil {
		_, err = h.db.Writer().ExecContext(ctx, `DELETE FROM alarm_readers WHERE name NOT IN (SELECT value FROM json_each(?))`, string(list))
	}
	return err
}

// pruneHourly comes with writing, so a history that does not grow costs nothing.
func (h *history) pruneHourly(ctx context.Context) {
	if time.Since(h.pruned) < pruneInterval {
		return
	}
	h.pruned = time.Now()
	if err := h.prune(ctx, time.Now().Add(-time.Duration(h.retention.Load())).UnixMilli()); err != nil {
		h.log.Warn("old alarm history cannot be deleted", "error", store.Explain(err))
	}
}

func (h *history) prune(ctx context.Context, before int64) error {
	inUse, err := json.Marshal(h.inUse())
	if err != nil {
		return err
	}
	for deleted := int64(batchSize); deleted == batchSize; {
		result, err := h.db.Writer().ExecContext(ctx,
			`DELETE FROM alarm_history WHERE seq IN (SELECT seq FROM alarm_history WHERE time < ? LIMIT ?)`, before, batchSize)
		if err != nil {
			return err
		}
		if deleted, err = result.RowsAffected(); err != nil {
			return err
		}
	}
	_, err = h.db.Writer().ExecContext(ctx, `DELETE FROM alarm_exchanges WHERE id IN (
		SELECT id FROM (
			SELECT id, time, sum(length(events)) OVER (ORDER BY id DESC) AS total FROM alarm_exchanges
			WHERE id NOT IN (SELECT value FROM json_each(?)))
		WHERE time < ? OR total > ?)`, string(inUse), before, exchangesKept)
	return err
}
