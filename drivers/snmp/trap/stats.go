package trap

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// The list of unmatched traps has so many entries, and at most so many for one source, so that one noisy sender does
// not hide the others.
const (
	maxUnmatched        = 100
	maxUnmatchedPerHost = 10
)

// maxOIDBytes is the size of the longest valid OID.
const maxOIDBytes = 128 * 5

// Unmatched counts the traps of one kind that no element took.
type Unmatched struct {
	Source netip.Addr
	OID    pdu.OID // empty if the trap could not be read
	Reason Reason
	Count  uint64
	Last   time.Time
}

// Stats are a receiver's counts since it was made.
type Stats struct {
	Received  uint64      // datagrams
	Dropped   uint64      // traps beyond the limits of a subscription, counted for each subscription
	Overflow  uint64      // datagrams that did not fit the socket's buffer; only Linux counts them
	Unmatched uint64      // traps that no element took
	Recent    []Unmatched // the latest first
}

type statistics struct {
	received, dropped, overflow atomic.Uint64

	mu     sync.Mutex
	total  uint64
	recent []Unmatched // the latest last
}

// Stats returns the counts.
func (r *Receiver) Stats() Stats {
	s := &r.stats
	s.mu.Lock()
	defer s.mu.Unlock()
	recent := slices.Clone(s.recent)
	slices.Reverse(recent)
	return Stats{s.received.Load(), s.dropped.Load(), s.overflow.Load(), s.total, recent}
}

// Count counts a datagram that has arrived here, and lists it if it is unmatched.
func (r *Receiver) Count(source netip.Addr, o Outcome) {
	r.stats.received.Add(1)
	if o.Reason != "" {
		r.stats.unmatched(Unmatched{Source: source, OID: o.OID, Reason: o.Reason, Count: 1, Last: time.Now()})
	}
}

func (s *statistics) unmatched(entry Unmatched) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total++
	replaced, ofSource := -1, 0
	for i := len(s.recent) - 1; i >= 0 && replaced < 0; i-- {
		old := &s.recent[i]
		if old.Source != entry.Source {
			continue
		}
		ofSource++
		if old.OID == entry.OID && old.Reason == entry.Reason {
			replaced, entry.OID, entry.Count = i, old.OID, old.Count+1
		} else if ofSource == maxUnmatchedPerHost {
			replaced = i
		}
	}
	if entry.Count == 1 {
		entry.OID = pdu.OID(strings.Clone(string(entry.OID))) // so that the datagram is not kept
	}
	if replaced < 0 && len(s.recent) == maxUnmatched {
		replaced = 0
	}
	if replaced >= 0 {
		s.recent = slices.Delete(s.recent, replaced, replaced+1)
	}
	s.recent = append(s.recent, entry)
}

// name returns the trap's OID, if that can be read without keys.
func (a *arrival) name() pdu.OID {
	p := a.body.PDU
	if p.Kind == 0 && a.message.Version != pdu.V3 {
		p, _ = pdu.Parse(a.message.Body)
	}
	if name, _, ok := split(p); ok && len(name) <= maxOIDBytes {
		return name
	}
	return ""
}
