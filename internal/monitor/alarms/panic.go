package alarms

import (
	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// OfPanic is the kind of the alarm about a fault in Pollux that has stopped an element. The element is soon running
// again, so the alarm lasts until it is acknowledged.
const OfPanic Scope = "panic"

// Failed implements engine.Observer. One failure is no alarm, unless it is a panic.
func (m *Manager) Failed(e *engine.Element, f engine.Failure) {
	if f.Cause == engine.CausePanic {
		m.Raise(e.Name(), e.Stream(), Condition{Kind: OfPanic, Severity: config.Major, Text: f.Message, Event: f.Seq})
	}
}
