package stream

import (
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/internal/lib/mask"
)

// tapeOverhead is what an entry on a tape costs beside its text.
const tapeOverhead = 256

// Tape holds an element's traffic whole, for a recording. Unlike the journal it cuts no body and forgets no secret.
type Tape struct {
	journal *Journal

	// The journal's mutex guards these.
	entries []decoded
	secrets mask.Secrets
	room    int
}

// StartTape keeps every request and response from now on, and every error and log that may tell why a request has
// no response, until they take more than limit bytes. A journal feeds its latest tape only.
func (j *Journal) StartTape(limit int) *Tape {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.tape = &Tape{journal: j, room: limit}
	j.tape.secrets.Learn(j.secrets.All()...)
	return j.tape
}

func (t *Tape) add(seq Seq, e *Entry, at time.Time) {
	if t.room < 0 || !mayHoldSecrets(e.Type) && e.Type != Error && e.Type != Log {
		return
	}
	if t.room -= tapeOverhead + len(e.Text) + len(e.Head) + len(e.Body); t.room >= 0 {
		t.entries = append(t.entries, decoded{seq: seq, bodySize: len(e.Body), Entry: Entry{
			Type: e.Type, Parent: e.Parent, Time: at, ID: e.ID, Cause: e.Cause, Waited: e.Waited, Took: e.Took, Attempt: e.Attempt, Status: e.Status,
			Text: strings.Clone(e.Text), Head: strings.Clone(e.Head), Body: strings.Clone(e.Body),
		}})
	}
}

// Room returns how many more bytes fit. It is negative once an event has been left out.
func (t *Tape) Room() int {
	t.journal.mu.Lock()
	defer t.journal.mu.Unlock()
	return t.room
}

// Events returns what the tape holds, oldest first, without any secret that has become known since it started.
func (t *Tape) Events() []Event {
	var secrets mask.Secrets
	t.journal.mu.Lock()
	entries := slices.Clip(t.entries)
	secrets.Learn(t.secrets.All()...)
	t.journal.mu.Unlock()

	catalog := t.journal.catalog
	for i := range entries {
		d := &entries[i]
		names := catalog.session(d.ID).names
		secrets.Learn(slices.Concat(mask.Named(d.Head, names), mask.Named(d.Body, names))...)
	}
	v, events := view{t.journal, catalog, secrets.Masker()}, make([]Event, len(entries))
	for i := range entries {
		events[i] = v.event(&entries[i])
	}
	return events
}
