package trap

import (
	"crypto/subtle"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
)

// Each subscription takes MaxRate traps a second, after a burst of MaxBurst. Further ones are dropped and counted.
const (
	MaxRate  = 2000
	MaxBurst = 5000
)

// spareRate is how many more a second it takes of other kinds than the one that it has last dropped. A port that flaps
// then does not hide a power supply that fails.
const spareRate = 100

// maxReports is how many v3 reports a second one subscription causes.
const maxReports = 200

// Trap is a trap or an inform, for one subscription. It holds neither a community nor a key.
type Trap struct {
	Source   netip.Addr
	Time     time.Time
	Version  pdu.Version
	PDU      pdu.PDU  // whole, for the Stream Viewer
	OID      pdu.OID  // which trap it is
	Bindings pdu.List // after sysUpTime and the trap's OID

	subscription *Subscription
	inform       *inform
}

// Done must be called once for each trap that Deliver has taken. acted says whether the trap's logic has run. An inform
// is answered only then.
func (t *Trap) Done(acted bool) {
	if t.inform == nil {
		return
	}
	s := t.subscription
	s.mu.Lock()
	waiting := s.informs.finish(t.inform, acted)
	s.mu.Unlock()
	for _, ack := range waiting {
		ack.done(acted)
	}
}

// Config says which traps an element takes. Its functions must be quick, and safe for concurrent use.
type Config struct {
	Community string   // of v1 and v2c traps; "" takes none
	User      usm.User // of v3 traps; the zero value takes none

	Wants   func(source netip.Addr, name pdu.OID) bool
	Deliver func(*Trap) bool   // false drops the trap
	Dropped func(name pdu.OID) // for each trap beyond MaxRate; a v3 trap has not been read then, and has no name
}

// Sources are the addresses whose traps count.
type Sources struct {
	Addresses []netip.Addr
	Match     func(netip.Addr) bool // if set, it takes further addresses; it is asked for every datagram
}

// Subscription is one element's share of the traps.
type Subscription struct {
	receiver *Receiver
	config   Config
	sources  Sources // guarded by the receiver's lock

	traps, spare, reports *rate.Limiter
	keys                  keyCache

	mu          sync.Mutex
	informs     recentInforms
	lastDropped pdu.OID
}

// Subscribe returns a subscription that has no sources yet. It fails only for an invalid user.
func (r *Receiver) Subscribe(c Config) (*Subscription, error) {
	if c.User != (usm.User{}) {
		if err := c.User.Check(); err != nil {
			return nil, err
		}
	}
	s := &Subscription{
		receiver: r, config: c, traps: rate.NewLimiter(MaxRate, MaxBurst), spare: rate.NewLimiter(spareRate, spareRate),
		reports: rate.NewLimiter(maxReports, maxReports),
	}
	s.keys.user = c.User
	return s, nil
}

// SetSources replaces the addresses whose traps count.
func (s *Subscription) SetSources(sources Sources) {
	r := s.receiver
	without := func(list []*Subscription) []*Subscription {
		return slices.DeleteFunc(slices.Clone(list), func(other *Subscription) bool { return other == s })
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range s.sources.Addresses {
		r.byAddress[a] = without(r.byAddress[a])
		if len(r.byAddress[a]) == 0 {
			delete(r.byAddress, a)
		}
	}
	if s.sources.Match != nil {
		r.byPattern = without(r.byPattern)
	}
	s.sources = Sources{Match: sources.Match}
	for _, a := range sources.Addresses {
		a = plain(a)
		if !slices.Contains(s.sources.Addresses, a) {
			s.sources.Addresses = append(s.sources.Addresses, a)
			r.byAddress[a] = append(slices.Clip(r.byAddress[a]), s)
		}
	}
	if sources.Match != nil {
		r.byPattern = append(r.byPattern, s)
	}
}

// Close ends the subscription. A datagram that is being handled may still be delivered.
func (s *Subscription) Close() { s.SetSources(Sources{}) }

// named reports whether a message has the subscription's community, or its user's name.
func (s *Subscription) named(m pdu.Message) bool {
	if m.Version == pdu.V3 {
		return m.User == s.config.User.Name && m.User != ""
	}
	return subtle.ConstantTimeCompare([]byte(m.Community), []byte(s.config.Community)) == 1 && m.Community != ""
}

// admit reports whether MaxRate leaves room for a trap. If not, it counts a drop.
func (s *Subscription) admit(now time.Time, name pdu.OID) bool {
	if s.traps.AllowN(now, 1) || s.admitSpare(now, name) {
		return true
	}
	s.receiver.stats.dropped.Add(1)
	s.config.Dropped(name)
	return false
}

func (s *Subscription) admitSpare(now time.Time, name pdu.OID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastDropped != "" && name != s.lastDropped && s.spare.AllowN(now, 1) {
		return true
	}
	s.lastDropped = name
	return false
}

// deliver passes a trap on, unless it repeats an inform. ack is nil unless it is an inform.
func (s *Subscription) deliver(t *Trap, ack *acknowledgement) {
	if ack != nil {
		s.mu.Lock()
		t.inform = s.informs.add(t, ack)
		s.mu.Unlock()
		if t.inform == nil {
			return
		}
	}
	if !s.config.Deliver(t) {
		s.receiver.stats.dropped.Add(1)
		t.Done(false)
	}
}
