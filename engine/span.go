package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
)

// maxListedChanges is how many changes one stream event lists. The rest are only counted.
const maxListedChanges = 16

// changeLog collects what the open spans have changed. A change belongs to the innermost one.
type changeLog struct {
	list  []stream.Change
	base  int // where the innermost span's changes begin
	count int // its changes, listed or not
	open  bool
}

func (c *changeLog) wantsMore() bool { return c.open && c.count < maxListedChanges }

// span is a stream event that is still open, with what was current before it.
type span struct {
	seq         stream.Seq
	outer       frame
	base, count int
	open        bool
}

// open records an event, and makes it the cause of what follows until close.
func (t *turn) open(entry *stream.Entry) span {
	entry.Open = true
	s := span{seq: t.record(entry), outer: t.frame, base: t.changes.base, count: t.changes.count, open: t.changes.open}
	t.seq = s.seq
	t.changes.base, t.changes.count, t.changes.open = len(t.changes.list), 0, true
	return s
}

// close completes the event with its timings and changes, and puts back the frame from before it.
func (t *turn) close(s *span, waited, took time.Duration) {
	c := &t.changes
	t.e.journal.End(s.seq, waited, took, c.list[c.base:], c.count)
	c.list, c.base, c.count, c.open = c.list[:c.base], s.base, s.count, s.open
	t.frame = s.outer
}

// since moves the turn's clock, and returns how long ago start was.
func (t *turn) since(start time.Time) time.Duration {
	t.now = time.Now()
	return t.now.Sub(start)
}
