package alarms

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/config"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/store"
	"github.com/pollux-engine/pollux/protocols/value"
)

// setKind is the kind of record that notes a set for as long as it is being carried out.
const setKind = "unfinished-set"

// setNote is all that is known of a set whose node has gone. It holds no secret.
type setNote struct {
	Place     place       `json:"place"` // of its alarm; no other set has the same
	Parameter string      `json:"parameter"`
	Key       string      `json:"key,omitempty"`
	Value     value.Value `json:"value"`
	User      string      `json:"user"`
	Time      time.Time   `json:"time"`
}

func noteOf(journal *stream.Journal, set engine.Set) setNote {
	w, shown := set.Param.Writer(), value.Text(config.Redaction)
	if !w.Secret && !set.Param.Secret {
		if shown = set.Value; shown.Kind() == value.KindText {
			shown = value.Text(clip(journal.Mask(shown.String())))
		}
	}
	return setNote{place{OfSet, w.ID, store.RowOf(newID())}, w.Name, clip(journal.Mask(set.Key)), shown, set.User, now()}
}

// NoteSet stores that a set, which the element would accept, is about to be carried out, and returns its Done.
// Unless that is told that the set has finished, here or wherever the element runs next, an alarm says that its
// outcome is unknown. The alarm lasts until it is acknowledged.
func (m *Manager) NoteSet(ctx context.Context, e *fleet.Element, set engine.Set) (done func(finished bool), err error) {
	note := noteOf(e.Stream(), set)
	gone := store.Record{Kind: setKind, Owner: e.Name(), Key: note.Place.key()}
	noted := gone
	if noted.Data, err = json.Marshal(note); err != nil {
		return nil, err
	}
	if err := m.records.Commit(ctx, noted); err != nil {
		m.records.Write(gone) // the note may have arrived all the same
		return nil, err
	}
	return func(finished bool) {
		if finished {
			m.records.Write(gone)
		} else {
			m.reportUnknown(e, note)
		}
	}, nil
}

func (m *Manager) reportUnfinished(e *fleet.Element, records []store.Record) {
	for _, record := range records {
		if record.Kind != setKind {
			continue
		}
		var note setNote
		if err := json.Unmarshal(record.Data, &note); err != nil {
			m.log.Error("the note of an unfinished set cannot be read", "element", e.Name(), "error", err)
		} else {
			m.reportUnknown(e, note)
		}
	}
}

func (m *Manager) reportUnknown(e *fleet.Element, note setNote) {
	at := note.Place
	text := fmt.Sprintf("unknown whether the set of %s to %s, by %s at %s, reached the device; it is not sent again",
		note.Parameter, note.Value, note.User, note.Time.Format(time.RFC3339))
	m.ensure(e.Name(), func(monitor *monitor) {
		if monitor.cells[at] != nil {
			return
		}
		c := monitor.add(state{
			Alarm:       Alarm{Element: e.Name(), Parameter: note.Parameter, ParameterID: at.Param, Key: note.Key, Value: note.Value, Display: text},
			bookkeeping: bookkeeping{Place: at},
		})
		seq := e.Stream().Add(&stream.Entry{Type: stream.Error, Time: time.Now(), Cause: "unknown", Text: text})
		c.cause = monitor.exchange(e.Stream(), seq)
		c.become(config.Major, Remark{})
		c.rest()
	})
}
