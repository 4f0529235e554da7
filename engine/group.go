package engine

import (
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
)

// runWaiting runs a group that has left its queue, with all that its cause needs round it.
func (t *turn) runWaiting(w *waiting) {
	note := ""
	if w.job != nil {
		note = w.job.begin()
	}
	if caller := w.caller(); caller != nil {
		t.actAs(*caller)
		defer t.identity.client.Close()
	}
	seq, ran := t.runGroup(w.group, t.now.Sub(w.since), note)
	if t.halted && t.cause != nil && (w.job == nil || !w.job.isCancelled()) {
		t.seq = seq
		t.fail(CauseDropped, describeGroup(w.group)+" was cut short: the element was stopped; a request in flight may have reached the device")
	}
	var result JobResult
	if w.job != nil {
		result = w.job.result(t, seq, ran)
	}
	if w.caller() != nil {
		t.seq = seq
		t.logOut()
	}
	if w.job != nil {
		t.leave()
		w.job.finish(result)
	}
}

// runGroup runs a group's triggers and items, unless its condition is false. It returns its stream event.
func (t *turn) runGroup(g *protocols.Group, waited time.Duration, note string) (seq stream.Seq, ran bool) {
	entry := stream.Entry{Type: stream.Group, ID: g.ID, Waited: waited, Text: note}
	if !g.Condition.Holds(t) {
		entry.Text = "skipped: condition is false"
		return t.record(&entry), false
	}
	t.e.engine.groups.Add(1)
	start, s := t.now, t.open(&entry)
	t.changes.open = false // a reply's own parameters are in its response event already
	if len(g.Before) > 0 {
		t.fireAll(g.Before)
		t.yield(isForced)
	}
	var source originID
	for i := range g.Items {
		item := &g.Items[i]
		if t.halted || t.isStopped() {
			break
		}
		if item.Operation != nil {
			source = t.runSession(item.Operation, item.Exchanges)
		} else {
			t.perform(item.Effect)
		}
		t.yield(isForced)
		if item.Next > 0 && !t.halted {
			t.waitAfterItem(item.Next)
		}
	}
	t.origin = source // logic after a group usually reads what the group has just fetched
	t.fireAll(g.After)
	t.changes.count = 0
	t.close(&s, waited, t.since(start))
	return s.seq, true
}

func (t *turn) isStopped() bool {
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	return t.run != nil && t.run.stopped
}
