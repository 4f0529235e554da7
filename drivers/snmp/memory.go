package snmp

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/reader"
	"github.com/pollux-engine/pollux/protocols"
)

// memory is what the driver remembers of a device from one exchange to the next. A Get without rates or absent objects
// needs none of it.
type memory struct {
	anyAbsent atomic.Bool

	mu      sync.Mutex
	absent  map[*protocols.Param]bool // the scalars that have been logged as absent
	uptimes map[*protocols.Exchange]uptime
	tables  map[*table]*tableMemory
}

// tableMemory is guarded by the memory's mutex.
type tableMemory struct {
	sizer     reader.Sizer
	rows      int                     // of the last walk
	instances map[string]pdu.Instance // by key, if no column holds them
	stored    int                     // walks so far; a set may have the table walked between the requests of another walk
}

// table calls use with the mutex held.
func (m *memory) table(t *table, use func(*tableMemory)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	known := m.tables[t]
	if known == nil {
		if m.tables == nil {
			m.tables = map[*table]*tableMemory{}
		}
		known = new(tableMemory)
		m.tables[t] = known
	}
	use(known)
}

// notePresence notes whether the agent has a scalar. It reports whether the scalar has just gone missing.
func (m *memory) notePresence(p *protocols.Param, absent bool) bool {
	if !absent && !m.anyAbsent.Load() {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.absent[p] == absent {
		return false
	}
	if m.absent == nil {
		m.absent = map[*protocols.Param]bool{}
	}
	m.absent[p] = absent
	m.anyAbsent.Store(true)
	return absent
}

// tick is the unit of sysUpTime.
const tick = 10 * time.Millisecond

// uptime is a reading of sysUpTime that goes with an exchange's counters.
type uptime struct {
	ticks    uint32
	at       time.Time
	took     time.Duration // from the first of the counters to this reading
	counters pdu.List      // their OIDs, if those can change
}

// restarted notes a reading, and reports whether the exchange's counters do not follow on from the last ones.
func (m *memory) restarted(x *protocols.Exchange, now uptime) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	last, known := m.uptimes[x]
	if m.uptimes == nil {
		m.uptimes = map[*protocols.Exchange]uptime{}
	}
	m.uptimes[x] = now
	return !known || last.counters != now.counters || !now.follows(last)
}

// follows reports whether the device has been up all the time since the counters of an earlier reading.
func (u uptime) follows(last uptime) bool {
	const clockError = 10 // a device's clock may be off by one part in so many
	up, elapsed := time.Duration(u.ticks)*tick, u.at.Sub(last.at)
	advanced := time.Duration(u.ticks-last.ticks) * tick // it wraps after 497 days
	switch {
	case advanced == 0: // a coarse clock, or none
		return true
	case u.ticks < last.ticks:
		return (advanced - elapsed).Abs() <= elapsed/clockError+time.Second
	}
	return up >= elapsed-elapsed/clockError && time.Duration(last.ticks)*tick >= last.took
}
