package trap

import (
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// An inform counts as a repeat for so long after the first, among so many later ones of its subscription.
const (
	repeatWindow  = 15 * time.Minute
	maxRemembered = 10_000
)

// acknowledgement answers one inform's datagram when every element that has taken it is done.
type acknowledgement struct {
	finish  func(acted bool)
	waiting atomic.Int32
	failed  atomic.Bool
}

// newAcknowledgement returns one that waits for a first call of done.
func newAcknowledgement(a *arrival) *acknowledgement {
	r, answered, m, body, keys := a.receiver, a.answered, a.message, a.body, a.keys
	answer := func(ok bool) {
		if ok {
			answered(answerTo(m, body, keys, r.engine))
		} else {
			answered(nil)
		}
	}
	ack := &acknowledgement{finish: func(acted bool) {
		if acted {
			r.commits.after(answer)
		} else {
			answer(false)
		}
	}}
	ack.waiting.Store(1)
	return ack
}

func answerTo(m pdu.Message, body pdu.Scoped, keys *usm.Keys, engine usm.Engine) []byte {
	body.PDU = body.Reply(pdu.NoError, 0, body.Bindings)
	if m.Version != pdu.V3 {
		return pdu.AppendMessage(nil, m.Version, m.Community, body.PDU)
	}
	header := engine.Header(m.ID, m.Flags.Level())
	sealed, err := keys.Seal(header, body)
	if err != nil { // gosnmp cannot encode one of the values, and the sender needs only the id
		body.Bindings = ""
		sealed, _ = keys.Seal(header, body)
	}
	return sealed
}

func (ack *acknowledgement) done(acted bool) {
	if !acted {
		ack.failed.Store(true)
	}
	if ack.waiting.Add(-1) == 0 {
		ack.finish(!ack.failed.Load())
	}
}

// informKey leaves out the sender's port, which may differ in a repeat.
type informKey struct {
	source   netip.Addr
	id       int32
	bindings uint64 // their hash
}

// inform is one that a subscription has taken.
type inform struct {
	key  informKey
	time time.Time
	// The acknowledgements of the first datagram and of the latest repeat, until the inform is done.
	waiting []*acknowledgement
}

// recentInforms recognises repeats.
type recentInforms struct {
	byKey map[informKey]*inform
	queue []*inform // oldest first
}

// add notes an inform, and returns nil if it is a repeat. ack then waits until the first one is done.
func (r *recentInforms) add(t *Trap, ack *acknowledgement) *inform {
	r.expire(t.Time)
	key := informKey{t.Source, t.PDU.ID, xxhash.Sum64String(string(t.PDU.Bindings))}
	if first := r.byKey[key]; first != nil {
		if len(first.waiting) > 0 {
			for _, earlier := range first.waiting[1:] {
				earlier.done(false)
			}
			ack.waiting.Add(1)
			first.waiting = append(first.waiting[:1], ack)
		}
		return nil
	}
	if r.byKey == nil {
		r.byKey = map[informKey]*inform{}
	}
	ack.waiting.Add(1)
	i := &inform{key, t.Time, []*acknowledgement{ack}}
	r.byKey[key], r.queue = i, append(r.queue, i)
	return i
}

func (r *recentInforms) expire(now time.Time) {
	for len(r.queue) > 0 && (len(r.queue) >= maxRemembered || now.Sub(r.queue[0].time) > repeatWindow) {
		r.forget(r.queue[0])
		r.queue[0], r.queue = nil, r.queue[1:]
	}
}

func (r *recentInforms) forget(i *inform) {
	if r.byKey[i.key] == i {
		delete(r.byKey, i.key)
	}
}

// finish returns the acknowledgements that wait for an inform. If it has not acted, its repeat will count as new.
func (r *recentInforms) finish(i *inform, acted bool) []*acknowledgement {
	if !acted {
		r.forget(i)
	}
	waiting := i.waiting
	i.waiting = nil
	return waiting
}
