package writes

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/alarms"
	"github.com/pollux-engine/pollux/internal/config"
	"github.com/pollux-engine/pollux/protocols/value"
)

// raiseAlarm gives an element with newly interrupted writes the alarm that lists them. If it has that alarm already,
// a new one lists both, so that webhooks hear of it and nobody acknowledges a list that they have not seen. It needs mu.
func (m *Manager) raiseAlarm(e *engine.Element) {
	h := m.kept.byElement[e.Name()]
	if h == nil {
		return
	}
	defer m.prune()
	if !slices.ContainsFunc(h.entries, (*entry).awaitsAlarm) {
		return
	}
	alarm := m.options.Alarms.Raised(e.Name(), alarms.OfSet)
	listed := slices.DeleteFunc(slices.Clone(h.entries), func(w *entry) bool {
		return !w.Interrupted || w.Alarm != "" && w.Alarm != alarm.ID
	})
	if text := describe(listed); text != alarm.Display { // it is the same if a crash came between the alarm and its listings
		seq := e.Stream().Add(&stream.Entry{Type: stream.Error, Time: time.Now(), Cause: string(engine.CauseInterrupted), Text: text})
		m.options.Alarms.Clear(e.Name(), alarms.OfSet, "a new alarm lists more writes")
		m.options.Alarms.Raise(e.Name(), e.Stream(), alarms.Condition{Kind: alarms.OfSet, Severity: config.Major, Text: text, Event: seq})
		alarm = m.options.Alarms.Raised(e.Name(), alarms.OfSet)
	}
	for _, w := range listed {
		w.Alarm = alarm.ID
	}
	m.listed = append(m.listed, listed...)
	m.storeSoon()
}

func (e *entry) awaitsAlarm() bool { return e.Interrupted && e.Alarm == "" }

// storeListings notes in writes' records which alarm lists them, once that is on disk. Until then, whoever reads
// the records raises it again.
func (m *Manager) storeListings(ctx context.Context) {
	m.mu.Lock()
	listed := slices.Clone(m.listed)
	m.mu.Unlock()
	if len(listed) == 0 || m.options.Alarms.Sync(ctx) != nil { // which logs a failure
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	done := make(map[*entry]bool, len(listed))
	for _, e := range listed {
		done[e] = true
	}
	m.listed = slices.DeleteFunc(m.listed, func(e *entry) bool { return done[e] })
	m.save(nil, slices.DeleteFunc(listed, func(e *entry) bool { return m.kept.byID[e.ID] != e })...)
}

// describe lists as many interrupted writes as an alarm has room for, first those that the device may have got.
func describe(interrupted []*entry) string {
	const room, longest = 960, 40
	var unknown, failed []*entry
	for _, w := range interrupted {
		if w.Status == engine.WriteUnknown {
			unknown = append(unknown, w)
		} else {
			failed = append(failed, w)
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "writes were cut short, and are not sent again: %d may have reached the device, %d did not", len(unknown), len(failed))
	for i, w := range slices.Concat(unknown, failed) {
		target := w.Parameter
		if w.Key != "" {
			target += "[" + value.Shorten(w.Key, longest) + "]"
		}
		if !w.Value.IsEmpty() {
			target += " = " + value.Shorten(w.Value.String(), longest)
		}
		item := fmt.Sprintf("; %s by %s (%s, %s)", target, w.User, w.Status, w.ID)
		if text.Len()+len(item) > room {
			return fmt.Sprintf("%s; and %d more", &text, len(interrupted)-i)
		}
		text.WriteString(item)
	}
	return text.String()
}
