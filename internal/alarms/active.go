package alarms

import (
	"context"
	"slices"
	"strings"
)

// Filter picks alarms. Its zero value picks all.
type Filter struct {
	Element     string
	Parameter   string // a name
	MinSeverity Severity
	Sees        func(element string) bool // the caller's scope
}

func (f *Filter) sees(element string) bool { return f.Sees == nil || f.Sees(element) }

// Active returns the active alarms that a filter picks and whose ids come after one, oldest first.
func (m *Manager) Active(f Filter, after string) (alarms []*Alarm) {
	collect := func(monitor *monitor) {
		for _, c := range monitor.cells {
			if c.ID > after && c.Severity >= f.MinSeverity && (f.Parameter == "" || strings.EqualFold(f.Parameter, c.Parameter)) {
				alarms = append(alarms, new(c.Alarm))
			}
		}
	}
	if f.Element != "" {
		m.with(f.Element, collect)
	} else {
		m.each(collect)
	}
	alarms = slices.DeleteFunc(alarms, func(a *Alarm) bool { return !f.sees(a.Element) })
	slices.SortFunc(alarms, func(a, b *Alarm) int { return strings.Compare(a.ID, b.ID) })
	return alarms
}

// Get returns an active alarm.
func (m *Manager) Get(id string) (alarm Alarm, found bool) {
	found = m.withAlarm(id, func(c *cell) { alarm = c.Alarm })
	return alarm, found
}

// Acknowledge says that someone has seen an alarm, and returns it when that is on disk.
func (m *Manager) Acknowledge(ctx context.Context, id string, remark Remark) (alarm Alarm, err error) {
	if !m.withAlarm(id, func(c *cell) {
		c.Acknowledged = &Acknowledgement{Remark: remark, Time: now(), Severity: c.Severity}
		c.record(Acknowledged, c.Acknowledged.Time, remark, nil)
		alarm = c.Alarm
	}) {
		err = ErrNotFound
	}
	return alarm, m.syncUnless(ctx, err)
}

// withAlarm runs f for an alarm under its monitor's lock, if it is active.
func (m *Manager) withAlarm(id string, f func(*cell)) (found bool) {
	if indexed, ok := m.index.Load(id); ok {
		c := indexed.(*cell)
		c.monitor.run(func(*monitor) {
			if found = c.ID == id; found {
				f(c)
			}
		})
	}
	return found
}
