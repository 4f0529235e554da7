package alarms

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// Lease is a node's right to act for the elements that it has claimed.
type Lease interface {
	Valid() error
	Context() context.Context // ends when the lease does
}

// checkpointKind is the kind of record that says up to which of a node's history entries an element's records are
// current.
const checkpointKind = "alarm-checkpoint"

// checkpoint identifies that entry. Time distinguishes it from an entry with the same Seq in an earlier data folder.
type checkpoint struct {
	Seq  int64     `json:"seq"`
	Time time.Time `json:"time"`
}

func (c checkpoint) covers(e *entry) bool { return e.Seq <= c.Seq && !e.Time.After(c.Time) }

func checkpointsOf(node string, batch []*entry) (records []store.Record) {
	last := map[string]checkpoint{}
	for _, e := range batch {
		last[e.Alarm.Element] = checkpoint{e.Seq, e.Time}
	}
	for element, c := range last {
		records = append(records, store.Record{Kind: checkpointKind, Owner: element, Key: node, Data: encode(c)})
	}
	return records
}

// OutlastingKinds returns the kinds of record that must stay when their element is deleted, until its alarms have been
// cleared and webhooks have been told.
func OutlastingKinds() []string { return []string{alarmKind, outboxKind, checkpointKind} }

// IsOwnKind reports whether EndElements handles a kind of record.
func IsOwnKind(kind string) bool { return kind == maskKind || slices.Contains(OutlastingKinds(), kind) }

// IsDelivery reports whether a kind of record is that of undelivered events.
func IsDelivery(kind string) bool { return kind == outboxKind }

// Resume lets a node work under a new lease. Call it before the node claims an element, when no write of records is
// pending. An entry that was unconfirmed when the last lease ended stays in the history if its element's records have
// it. The others are discarded: they were never shown or sent, and the element's next node has evaluated the values
// again.
func (m *Manager) Resume(l Lease) error {
	w, ctx := m.recordWriter, l.Context()
	m.history.catchUp(ctx)
	w.writeMu.Lock()
	defer w.writeMu.Unlock()
	last := m.history.last()
	discarded, err := w.unrecorded(ctx, w.unconfirmedEntries(ctx))
	if err != nil {
		return err
	}
	if len(discarded) > 0 {
		m.log.Warn("alarm changes that did not reach NATS are discarded; the elements' values are judged anew", "changes", len(discarded))
	}
	w.takeQueue()
	m.history.progress.advance(recordsReader, last, discarded...)
	m.history.saveProgress()
	m.outbox.resume(l)
	return nil
}

// unconfirmedEntries returns the entries that may or may not be in their elements' records. It leaves out entries that
// webhooks get from the history: those were written before this node used an outbox, and they stay.
func (w *recordWriter) unconfirmedEntries(ctx context.Context) []*entry {
	after := w.history.progress.position(recordsReader)
	unwritten := slices.DeleteFunc(w.history.unwritten(), func(e *entry) bool { return e.Seq <= after || !e.viaOutbox })
	written, err := w.history.table.read(ctx, `seq > ? AND element != '' AND NOT notify`, after)
	if err != nil { // which must not keep the node from polling
		w.history.log.Error("the alarm history cannot be read, so it may keep changes that did not reach NATS", "error", store.Explain(err))
	}
	return append(written, unwritten...)
}

func (w *recordWriter) unrecorded(ctx context.Context, entries []*entry) (seqs []int64, err error) {
	checkpoints := map[string]checkpoint{}
	for _, e := range entries {
		checkpoints[e.Alarm.Element] = checkpoint{}
	}
	records, err := w.records.ReadOwned(ctx, slices.Collect(maps.Keys(checkpoints))...)
	for _, r := range records {
		var c checkpoint
		if r.Kind == checkpointKind && r.Key == w.node && json.Unmarshal(r.Data, &c) == nil {
			checkpoints[r.Owner] = c
		}
	}
	for _, e := range entries {
		if !checkpoints[e.Alarm.Element].covers(e) {
			seqs = append(seqs, e.Seq)
		}
	}
	slices.Sort(seqs)
	return slices.Compact(seqs), err
}

// Deliver starts sending the undelivered events of an element that this node has claimed but does not run.
func (m *Manager) Deliver(ctx context.Context, element string) error {
	records, err := m.records.ReadOwned(ctx, element)
	if err == nil {
		m.adopt(element, records)
	}
	return err
}

// EndElements is Deliver for elements that no longer exist: it also ends their alarms and masks.
func (m *Manager) EndElements(ctx context.Context, elements ...string) error {
	if len(elements) == 0 {
		return nil
	}
	m.recordWriter.catchUp(ctx)
	records, err := m.records.ReadOwned(ctx, elements...)
	if err != nil {
		return err
	}
	m.endOwners(records)
	m.history.catchUp(ctx)
	if err := m.recordWriter.flush(); err != nil {
		return err
	}
	for _, r := range records { // so that nothing is left of a deleted element once its events have been delivered
		if r.Kind == checkpointKind {
			m.records.Write(store.Record{Kind: r.Kind, Owner: r.Owner, Key: r.Key})
		}
	}
	for _, element := range elements {
		m.records.Write(store.Record{Kind: checkpointKind, Owner: element, Key: m.node})
	}
	return nil
}

// HandOver prepares stopped elements for their next node: it stops sending their events, and stores what that node
// needs to continue. It does not need the disk.
func (m *Manager) HandOver(ctx context.Context, elements []string) error {
	m.history.catchUp(ctx)
	m.outbox.release(elements)
	return m.recordWriter.flushAndSync(ctx)
}

// Undelivered returns the elements whose events this node has yet to deliver.
func (m *Manager) Undelivered(ctx context.Context) map[string]bool {
	m.recordWriter.catchUp(ctx)
	return m.outbox.elements()
}
