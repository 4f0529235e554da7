package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/internal/values"
	"github.com/pollux-engine/pollux/engine/stream"
)

// span is a stream event that is still open, with what was current before it.
type span struct {
	seq     stream.Seq
	outer   values.Frame
	changes values.ChangeScope
}

// record adds an event that the current one caused.
func (x *execution) record(entry *stream.Entry) stream.Seq {
	entry.Parent, entry.Time, entry.Key = x.Seq, x.Now, x.Row.Key
	return x.e.journal.Add(entry)
}

// note is record for an event that has only an item and a text.
func (x *execution) note(kind stream.Type, id int, text string) stream.Seq {
	return x.record(&stream.Entry{Type: kind, ID: id, Text: text})
}

func (x *execution) log(message string) { x.note(stream.Log, 0, message) }

// open records an event, and makes it the cause of what follows until close.
func (x *execution) open(s *span, kind stream.Type, id int, text string) {
	x.openEntry(s, &stream.Entry{Type: kind, ID: id, Text: text})
}

func (x *execution) openEntry(s *span, entry *stream.Entry) {
	entry.Open = true
	*s = span{seq: x.record(entry), outer: x.Frame, changes: x.Changes.ChangeScope}
	x.Seq = s.seq
	x.Changes.ChangeScope = values.ChangeScope{First: len(x.Changes.List), Listed: true}
}

// close completes the event with its timings and changes, and puts back the frame from before it.
func (x *execution) close(s *span, waited, took time.Duration) {
	c := &x.Changes
	x.e.journal.End(s.seq, waited, took, c.List[c.First:], c.Count)
	c.List, c.ChangeScope = c.List[:c.First], s.changes
	x.Frame = s.outer
}

// since moves the execution's clock, and returns how long ago start was.
func (x *execution) since(start time.Time) time.Duration {
	x.Now = time.Now()
	return x.Now.Sub(start)
}
