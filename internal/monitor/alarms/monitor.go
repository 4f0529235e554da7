package alarms

import (
	"strings"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/lineage"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// rowGrace is how long a script that fills a table row by row has to bring back the rows from before a restart.
const rowGrace = time.Minute

// monitor holds one element's alarms and masks. An element that monitors nothing has none until its first timeout or mask.
type monitor struct {
	manager     *Manager
	element     string
	incarnation string

	mu          sync.Mutex
	plan        *plan
	generations lineage.Generations
	cells       map[place]*cell
	masks       map[place]*mask
	unmasked    [config.Timeout + 1]int // alarms, by severity
	latest      *exchange               // shared by the alarms that one reply causes
	version     uint64                  // the manager's, when an alarm or a mask last changed here
	released    bool

	// awaited holds the tables that have alarms on unseen rows, with the timer of their grace once it runs.
	awaited map[*protocols.Param]*time.Timer
}

// after runs f under the lock, unless the monitor has been released by then.
func (m *monitor) after(wait time.Duration, f func()) *time.Timer {
	return time.AfterFunc(wait, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if !m.released {
			f()
		}
	})
}

func (m *monitor) touch() { m.version = m.manager.version.Add(1) }

func (m *monitor) add(s state) *cell {
	if m.cells == nil {
		m.cells = map[place]*cell{}
	}
	s.Kind = s.Place.Scope
	c := &cell{monitor: m, state: s}
	m.cells[s.Place] = c
	return c
}

// leaveBehind ends the alarms and masks of parameters whose ids now mean others.
func (m *monitor) leaveBehind(generations lineage.Generations) {
	const why = "its id now means another parameter"
	m.generations = generations
	for at, c := range m.cells {
		if at.Scope == OfValue && c.Generation != generations[at.Param] {
			c.clear(why)
		}
	}
	for at, mask := range m.masks {
		if at.Scope == OfValue && mask.Generation != generations[at.Param] {
			m.unmask(mask, Remark{Comment: why})
		}
	}
}

// follow puts the element's alarms under a plan, and clears those that have no place in it.
func (m *monitor) follow(protocol *protocols.Protocol, p *plan) {
	m.plan = p
	for at, c := range m.cells {
		param := protocol.ParamByID(at.Param)
		switch {
		case at.Scope == OfTimeout:
			if protocol.Virtual {
				c.clear("the element has no device")
			}
		case at.Scope == OfStale:
			m.raiseStale(nil, Condition{Text: c.Display})
		case at.Scope != OfValue:
		case param == nil || (param.Table == nil) != at.Row.IsZero(),
			!p.namesRows(param) && p.limitsOf(param, config.Row{Key: c.Key}, &limits{}) == nil: // else its next reading decides
			c.clear("no longer monitored")
		default:
			c.Parameter = param.Name
		}
	}
	m.interrupt(protocol)
}

// interrupt is for an element that is not running. When it is again, its values are reported anew, and rows may have gone.
func (m *monitor) interrupt(protocol *protocols.Protocol) {
	m.stopWaiting()
	m.latest = nil
	for at, c := range m.cells {
		if at.Scope != OfValue && at.Scope != OfTimeout {
			continue
		}
		if c.doubt(); at.Row.IsZero() || !c.active() {
			continue
		}
		if m.awaited == nil {
			m.awaited = map[*protocols.Param]*time.Timer{}
		}
		c.unseen, m.awaited[protocol.ParamByID(at.Param).Table] = true, nil
	}
}

func (m *monitor) stopWaiting() {
	for _, timer := range m.awaited {
		if timer != nil {
			timer.Stop()
		}
	}
	m.awaited = nil
}

func (m *monitor) changed(e *engine.Element, change *engine.Change, scratch *limits) {
	p := change.Param
	if change.Filled {
		m.clearUnseen(e.Protocol(), p)
		return
	}
	row := config.Row{Key: change.Key}
	if m.plan.namesRows(p) {
		row.DisplayKey = e.DisplayKeyOf(change)
	}
	l := m.plan.limitsOf(p, row, scratch)
	if timer, awaited := m.awaited[p.Table]; awaited && timer == nil && !change.Stale {
		m.awaited[p.Table] = m.after(rowGrace, func() { m.clearUnseen(e.Protocol(), p.Table) })
	}
	if l == nil && !m.plan.namesRows(p) {
		return
	}
	var c *cell
	if len(m.cells) > 0 { // which spares most elements the hashing
		c = m.cells[placeOf(change)]
	}
	if c != nil {
		c.unseen = false
	}
	switch known := !change.Removed && !change.Stale && !change.Value.IsEmpty(); {
	case known && l != nil:
		m.judge(e, change, l, c)
	case c != nil && change.Removed:
		c.clear("the row is gone")
	case c != nil && known: // its row has another display key now
		c.clear("no longer monitored")
	case c != nil:
		c.doubt()
	}
}

func placeOf(change *engine.Change) place {
	return place{OfValue, change.Param.ID, store.RowOf(change.Key)}
}

// judge holds a reading against its limits. c is nil if the place has no cell.
func (m *monitor) judge(e *engine.Element, change *engine.Change, l *limits, c *cell) {
	p, journal := change.Param, e.Stream()
	target := l.grade(change.Value, change.Exception)
	if c == nil {
		if target == config.Normal {
			return
		}
		c = m.add(state{
			Alarm:       Alarm{Element: m.element, Parameter: p.Name, ParameterID: p.ID, Key: strings.Clone(journal.Key(p, change.Key))},
			bookkeeping: bookkeeping{Place: placeOf(change)},
		})
	}
	shown := change.Value
	if shown.Kind() == value.KindText {
		shown = value.Text(clip(journal.Mask(shown.String())))
	}
	c.show(shown, p.Format(shown), false)
	at := time.Now()
	if c.aim(target, l, at) && (target != config.Normal || c.Severity > config.Warning) {
		c.cause = m.exchange(journal, change.Seq)
	}
	c.advance(at)
}

// clip copies as much of a text as is worth keeping with each event.
func clip(text string) string {
	const most = 1024
	return strings.Clone(value.Shorten(text, most))
}

// exchange takes what led to an event out of the journal, which will not hold it for long.
func (m *monitor) exchange(journal *stream.Journal, seq stream.Seq) *exchange {
	if m.latest == nil || m.latest.seq != seq {
		m.latest = newExchange(seq, journal.Exchange(seq))
	}
	return m.latest
}

// clearUnseen is for a table that has been filled again: rows that have not come back went while nobody looked.
func (m *monitor) clearUnseen(protocol *protocols.Protocol, table *protocols.Param) {
	timer, awaited := m.awaited[table]
	if !awaited {
		return
	}
	if timer != nil {
		timer.Stop()
	}
	delete(m.awaited, table)
	for at, c := range m.cells {
		if c.unseen && protocol.ParamByID(at.Param).Table == table {
			c.clear("the row is gone")
		}
	}
}

// release forgets the element's alarms and masks without ending them.
func (m *monitor) release() {
	m.released = true
	m.stopWaiting()
	for _, c := range m.cells {
		c.rest()
		m.manager.index.remove(c.ID)
	}
	for _, mask := range m.masks {
		mask.timer.Stop()
	}
	m.cells, m.masks, m.plan = nil, nil, nil
}

func (m *monitor) severity() Severity {
	severity := config.Timeout
	for severity > config.Normal && m.unmasked[severity] == 0 {
		severity--
	}
	return severity
}
