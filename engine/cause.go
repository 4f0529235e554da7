package engine

import (
	"maps"
	"sort"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// cause is the set or job behind some work. It passes through linked logic and the groups that this queues,
// never through a timer. Requests with a cause are not sent twice.
type cause struct {
	set    uint64           // its number among the element's sets; 0 for a job
	param  *protocols.Param // the one that the user set
	caller *credentials     // of a job that brought its own
	writes []carried        // that the work is for; the list is not changed once shared
}

func (c *cause) isSet() bool { return c != nil && c.set != 0 }

// address names a scalar, or one cell.
type address struct {
	param *protocols.Param
	key   string
}

// recall is what a queued group remembers of the logic that queued it, so that a later set cannot change
// what it sends. It is complete once that logic has ended.
type recall struct {
	group   *protocols.Group
	key     string // of its row
	after   int    // how many writes came before it was queued
	own     map[address]value.Value
	all     map[address]value.Value // everything that its cause has written; shared, and not changed
	settled chan struct{}           // nil when waiting for the entry point is enough
	size    int64                   // its share of the text that the logic has written
}

// memory is what a turn with a cause has written to parameters that requests use.
type memory struct {
	known    map[address]value.Value // from before this stretch of linked logic; not changed once shared
	writes   map[address][]noted
	count    int
	recalls  []*recall
	unshared int64 // the text written since the last promise
}

type noted struct {
	number int
	value  value.Value
}

// remember notes a write of a turn that has a cause, unless a group would go on to send the wrong value for it.
func (t *turn) remember(at place, v value.Value) {
	_, written := t.memory.lookup(address{at.param, at.row.key})
	switch set := t.cause.param; {
	case !written && t.loggingIn && t.identity == &t.life.identity:
		// The token is the element's, and a later login replaces it.
	case written && t.replying && set != nil && set.Setter && set.Twin == at.param:
		// What the device reports before the write goes out must not take the place of the user's value.
	default:
		t.memory.note(at, v)
		t.e.usage.queued += v.Size()
	}
}

func (m *memory) note(at place, v value.Value) {
	if m.writes == nil {
		m.writes = map[address][]noted{}
	}
	a := address{at.param, at.row.key}
	writes := m.writes[a]
	if last := len(writes) - 1; last >= 0 && (m.recalls == nil || writes[last].number >= m.recalls[len(m.recalls)-1].after) {
		m.unshared -= writes[last].value.Size()
		writes = writes[:last] // no group was queued in between, so none can want it
	}
	m.writes[a] = append(writes, noted{m.count, v.Clone()})
	m.count++
	m.unshared += v.Size()
}

func (m *memory) lookup(a address) (value.Value, bool) {
	if writes := m.writes[a]; writes != nil {
		return writes[len(writes)-1].value, true
	}
	v, ok := m.known[a]
	return v, ok
}

// promise returns the recall for a group that is being queued.
func (m *memory) promise(g *protocols.Group, key string) *recall {
	r := &recall{group: g, key: key, after: m.count, size: m.unshared}
	m.recalls, m.unshared = append(m.recalls, r), 0
	return r
}

// inherit starts from what a group remembers.
func (m *memory) inherit(r *recall) {
	if m.known = r.all; len(r.own) > 0 {
		m.known = maps.Clone(r.all)
		maps.Copy(m.known, r.own)
	}
}

// settle completes the recalls when linked logic has ended. A group gets the last value written, also if that came
// after it was queued: triggers run before QActions. Only a write that a later group goes on to use is not its own.
func (m *memory) settle(p *program) {
	if m.writes == nil && m.recalls == nil {
		return
	}
	all := make(map[address]value.Value, len(m.known)+len(m.writes))
	maps.Copy(all, m.known)
	for a := range m.writes {
		all[a], _ = m.lookup(a)
	}
	m.shareSize()
	type claim struct{ before, chosen int } // of the nearest later group: the writes before it, and the one that it got
	claims := map[address]claim{}
	for i := len(m.recalls) - 1; i >= 0; i-- {
		r := m.recalls[i]
		r.all, r.own = all, map[address]value.Value{}
		for _, a := range r.addresses(p) {
			writes := m.writes[a]
			if writes == nil {
				continue
			}
			mine := claim{before: sort.Search(len(writes), func(i int) bool { return writes[i].number >= r.after })}
			switch later, claimed := claims[a]; {
			case !claimed:
				mine.chosen = len(writes) - 1
			case later.before == mine.before:
				mine.chosen = later.chosen
			case mine.before == 0:
				mine.chosen = later.before - 1
			default:
				mine.chosen = mine.before - 1
			}
			claims[a], r.own[a] = mine, writes[mine.chosen].value
		}
		if r.settled != nil {
			close(r.settled)
		}
	}
	*m = memory{known: all}
}

// shareSize adds to the last recall the text that none has yet.
func (m *memory) shareSize() {
	if len(m.recalls) == 0 {
		return
	}
	for _, v := range m.known {
		m.unshared += v.Size()
	}
	m.recalls[len(m.recalls)-1].size += m.unshared
}

func (r *recall) addresses(p *program) (all []address) {
	if r.group == nil {
		return nil
	}
	for _, param := range p.uses[r.group.Index] {
		all = append(all, addressOf(param, r.key))
	}
	return all
}

func addressOf(p *protocols.Param, key string) address {
	if !p.IsColumn() {
		key = ""
	}
	return address{p, key}
}

// remembered is the values that a turn's requests are built from.
type remembered turn

func (r *remembered) Value(p *protocols.Param) value.Value {
	t := (*turn)(r)
	if t.cause != nil {
		if v, ok := t.memory.lookup(addressOf(p, t.row.key)); ok {
			return v
		}
	}
	if p.IsColumn() && t.row.table == p.Table {
		t.e.mu.Lock()
		defer t.e.mu.Unlock()
		if r := t.lastKnownRow(); r != nil {
			return r.cells[p.Column].current()
		}
		return value.Value{}
	}
	return t.Value(p)
}

// ownRow is the row that a set or a queued group is about. It outlasts the row's removal from its table:
// a request for a row that has gone must still name that row, and not go out with empty cells.
type ownRow struct {
	rowContext
	last *row
}

// lastKnownRow returns the current row, as it last was if it has gone, or nil. The mutex is held.
func (t *turn) lastKnownRow() *row {
	if t.row.table == nil {
		return nil
	}
	r := t.e.table(t.row.table).byKey[t.row.key]
	if r == nil && t.ownRow.rowContext == t.row {
		return t.ownRow.last
	}
	return r
}

// recalled returns p's value for an action or a script. In work that a set caused, the parameter that was set
// still reads as that set left it, so that a request built just before sending has the right value too.
func (t *turn) recalled(p *protocols.Param) value.Value {
	if t.cause != nil && t.cause.param == p {
		return (*remembered)(t).Value(p)
	}
	return t.Value(p)
}
