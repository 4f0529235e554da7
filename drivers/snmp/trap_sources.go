package snmp

import (
	"context"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/traprule"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
)

// How long a device's name is believed, and how soon a lookup that has failed is tried again.
const (
	trapLookupPeriod = time.Minute
	trapLookupRetry  = 5 * time.Second
)

// trapSources keeps a subscription's sources current as names resolve, and as dynamic ip and ipid parameters change.
type trapSources struct {
	subscription *trap.Subscription
	ports        *port.Registry
	usesOwn      bool // some rule has no ipid
	usesAny      bool // some rule has ipid="*"

	// current has the senders by ipid parameter, and under nil the element's own addresses. It is replaced, never changed.
	current atomic.Pointer[map[*protocols.Param]trapSenders]

	mu      sync.Mutex
	hosts   map[int]*trapHost // by connection
	listed  map[*protocols.Param]trapSenders
	started bool // false again once it is closed
}

// trapHost is the host of one of the element's connections.
type trapHost struct {
	addresses []netip.Addr
	stop      func() // ends the lookups of a name
}

// trapSenders are addresses, and patterns for more.
type trapSenders struct {
	addresses []netip.Addr
	pattern   *regexp.Regexp // may be nil
}

func (s trapSenders) matchesPattern(a netip.Addr) bool {
	return s.pattern != nil && s.pattern.MatchString(a.String())
}

func newTrapSources(subscription *trap.Subscription, ports *port.Registry, rules []*traprule.Rule) *trapSources {
	s := &trapSources{subscription: subscription, ports: ports, hosts: map[int]*trapHost{}, listed: map[*protocols.Param]trapSenders{}}
	for _, rule := range rules {
		switch {
		case rule.AnySource:
			s.usesAny = true
		case rule.Sources == nil:
			s.usesOwn = true
		default:
			s.listed[rule.Sources] = trapSenders{}
		}
	}
	return s
}

// allow reports whether a rule takes traps from an address.
func (s *trapSources) allow(rule *traprule.Rule, source netip.Addr) bool {
	senders := (*s.current.Load())[rule.Sources]
	return rule.AnySource || slices.Contains(senders.addresses, source) || senders.matchesPattern(source)
}

// start lets traps arrive.
func (s *trapSources) start() { s.change(func() { s.started = true }) }

func (s *trapSources) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started = false
	for _, host := range s.hosts {
		host.stop()
	}
	s.subscription.Close()
}

// setList takes an ipid parameter's value: addresses and patterns, with commas between them.
func (s *trapSources) setList(p *protocols.Param, list string) {
	var senders trapSenders
	var patterns []string
	for _, item := range markup.Split(list, ",;") {
		if a, ok := parseTrapSender(item); ok {
			senders.addresses = append(senders.addresses, a)
		} else {
			patterns = append(patterns, item)
		}
	}
	if len(patterns) > 0 {
		senders.pattern = traprule.Wildcards(patterns...)
	}
	s.change(func() { s.listed[p] = senders })
}

// parseTrapSender reads an IP address, and ignores a port after it.
func parseTrapSender(text string) (netip.Addr, bool) {
	a, err := netip.ParseAddr(text)
	if withPort, portErr := netip.ParseAddrPort(strings.TrimPrefix(text, "udp://")); portErr == nil {
		a, err = withPort.Addr(), nil
	}
	return a.Unmap().WithZone(""), err == nil
}

func (s *trapSources) setAddress(connection int, a port.Address) {
	if !s.usesOwn {
		return
	}
	host := &trapHost{stop: func() {}}
	s.change(func() {
		if old := s.hosts[connection]; old != nil {
			old.stop()
		}
		s.hosts[connection] = host
		if ip, ok := parseTrapSender(a.Host); ok {
			host.addresses = []netip.Addr{ip}
		} else {
			s.lookUpRegularly(host, a)
		}
	})
}

// lookUpRegularly needs mu. A name that fails to resolve keeps its last addresses; the element's polls report the failure.
func (s *trapSources) lookUpRegularly(host *trapHost, a port.Address) {
	ctx, cancel := context.WithCancel(context.Background())
	var timer *time.Timer
	timer = time.AfterFunc(0, func() {
		endpoints, err := s.ports.Endpoints(ctx, a)
		s.change(func() {
			switch {
			case ctx.Err() != nil:
			case err != nil:
				timer.Reset(trapLookupRetry)
			default:
				timer.Reset(trapLookupPeriod)
				host.addresses = nil
				for _, endpoint := range endpoints {
					ip, _ := parseTrapSender(endpoint)
					host.addresses = append(host.addresses, ip)
				}
			}
		})
	})
	host.stop = func() {
		cancel()
		timer.Stop()
	}
}

// change runs f under the lock, and puts the result in force.
func (s *trapSources) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	if !s.started {
		return
	}
	var own trapSenders
	for _, host := range s.hosts {
		own.addresses = append(own.addresses, host.addresses...)
	}
	current := maps.Clone(s.listed)
	current[nil] = own
	s.current.Store(&current)

	var sources trap.Sources
	var patterned []trapSenders
	for _, senders := range current {
		sources.Addresses = append(sources.Addresses, senders.addresses...)
		if senders.pattern != nil {
			patterned = append(patterned, senders)
		}
	}
	if s.usesAny || len(patterned) > 0 {
		sources.Match = func(a netip.Addr) bool {
			return s.usesAny || slices.ContainsFunc(patterned, func(senders trapSenders) bool { return senders.matchesPattern(a) })
		}
	}
	s.subscription.SetSources(sources)
}
