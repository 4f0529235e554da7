package alarms

import (
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/protocols/value"
)

// cell is a place that has an alarm, or is waiting out the delay before one. Values that are normal have no cell.
// Its fields and methods need its monitor's lock.
type cell struct {
	monitor *monitor
	state   // without an ID until it is raised

	// Each severity is reached and left on its own clock, so a value that swings between
	// minor and major still raises a minor alarm in time.
	due   [config.Timeout]time.Time // when the alarm crosses that severity; zero where the value agrees with the alarm
	timer *time.Timer
	cause *exchange // of the last change that started one of those clocks

	unseen bool // the element has not had a value here since it started
}

func (c *cell) active() bool { return c.ID != "" }

// aim starts and stops the clocks for a value that has reached target. It reports whether it started any.
func (c *cell) aim(target Severity, l *limits, at time.Time) (started bool) {
	for severity := config.Warning; severity <= config.Critical; severity++ {
		switch reached := target >= severity; {
		case reached == (c.Severity >= severity):
			c.due[severity] = time.Time{}
		case !c.due[severity].IsZero():
		case reached:
			c.due[severity], started = at.Add(l.delay), true
		default:
			c.due[severity], started = at.Add(l.clearDelay), true
		}
	}
	return started
}

// advance crosses the severities that are due, and waits for the next.
func (c *cell) advance(at time.Time) {
	to, next := c.Severity, time.Time{}
	for i, due := range c.due {
		switch severity := Severity(i); {
		case due.IsZero():
		case due.After(at):
			if next.IsZero() || due.Before(next) {
				next = due
			}
		case severity > c.Severity:
			to, c.due[i] = max(to, severity), time.Time{}
		default:
			to, c.due[i] = min(to, severity-1), time.Time{}
		}
	}
	if to != c.Severity {
		c.become(to, Remark{})
	}
	switch {
	case next.IsZero():
		c.rest()
	case c.timer == nil:
		c.timer = c.monitor.after(next.Sub(at), func() {
			if c.timer != nil {
				c.advance(time.Now())
			}
		})
	default:
		c.timer.Reset(next.Sub(at))
	}
}

// rest stops the clocks, and drops a cell that has no alarm.
func (c *cell) rest() {
	if c.timer != nil {
		c.timer.Stop()
	}
	c.due, c.timer, c.cause = [config.Timeout]time.Time{}, nil, nil
	if !c.active() {
		delete(c.monitor.cells, c.Place)
	}
}

// doubt is for a value that is no longer known: the alarm stays as it is, and a delay starts anew with the next reading.
func (c *cell) doubt() {
	c.show(c.Value, c.Display, true)
	c.rest()
}

// show updates the reading beside an alarm, which is no event.
func (c *cell) show(v value.Value, display string, stale bool) {
	if c.active() && (v != c.Value || display != c.Display || stale != c.Stale) {
		c.monitor.touch()
	}
	c.Value, c.Display, c.Stale = v, display, stale
}

// clear ends the alarm for a reason other than its value.
func (c *cell) clear(why string) {
	if c.active() {
		c.become(config.Normal, Remark{Comment: why})
	}
	c.rest()
}

func (c *cell) become(to Severity, remark Remark) {
	at := now()
	if to == config.Normal {
		c.record(Cleared, at, remark, nil)
		c.count(-1)
		c.monitor.manager.index.remove(c.ID)
		c.state = state{Alarm: Alarm{Element: c.Element, Kind: c.Kind, Parameter: c.Parameter, ParameterID: c.ParameterID, Key: c.Key}, bookkeeping: bookkeeping{Place: c.Place}}
		return
	}
	event := Changed
	if c.active() {
		c.count(-1)
	} else {
		event, c.ID, c.Since, c.MaskedUntil = Raised, newID(), at, c.monitor.maskedUntil(c.Place)
		c.Incarnation, c.Generation = c.monitor.incarnation, c.monitor.generations[c.Place.Param]
		c.monitor.manager.index.add(c)
	}
	c.Severity, c.Peak, c.ChangedAt = to, max(c.Peak, to), at
	if c.Acknowledged != nil && to > c.Acknowledged.Severity {
		c.Acknowledged = nil
	}
	if c.cause != nil {
		c.Exchange = c.cause.id
	}
	c.count(+1)
	c.record(event, at, remark, c.cause)
}

// count adds the alarm to its element's tally or takes it out.
func (c *cell) count(delta int) {
	if !c.masked() {
		c.monitor.unmasked[c.Severity] += delta
	}
}

// record queues an event. Webhooks hear nothing of a masked alarm, except the end of one that they know.
func (c *cell) record(event EventType, at time.Time, remark Remark, cause *exchange) {
	notify := !c.masked() || event == Cleared && c.Announced
	c.Announced = c.Announced || notify
	c.Events++
	c.monitor.manager.history.add(&entry{
		Event:       Event{ID: c.eventID(c.ID), Type: event, Time: at, Remark: remark, Alarm: c.Alarm},
		bookkeeping: c.bookkeeping, notify: notify, cause: cause, moves: c.monitor.manager.outbox != nil && c.Element != NoElement,
	})
	c.monitor.touch()
}
