package snmp

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/snmp/internal/traprule"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/drivers/snmp/trap"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

var tooManyTraps = fmt.Sprintf("an element takes at most %d traps a second, after a burst of %d", trap.MaxRate, trap.MaxBurst)

func loadTraps(b *protocols.Builder) {
	traprule.Load(b, slices.ContainsFunc(b.Protocol.Connections, func(c protocols.Connection) bool {
		_, isOurs := c.Spec.(*connectionSpec)
		return isOurs
	}))
}

// trapFeed passes an element's traps from the receiver to its inbox. A nil one takes no traps.
type trapFeed struct {
	inbox      driver.Inbox
	rules      []*traprule.Rule
	connection int // whose entry point the logic of traps holds
	sources    *trapSources
}

// openTraps returns nil if the protocol takes no traps, or the engine has no receiver.
func openTraps(config *driver.Config) (*trapFeed, error) {
	var receiver *trap.Receiver
	for _, listener := range config.Listeners {
		if ours, ok := listener.(*trap.Receiver); ok {
			receiver = ours
		}
	}
	rules := traprule.Of(config.Protocol)
	if receiver == nil || config.Inbox == nil || len(rules) == 0 {
		return nil, nil
	}
	f, spec := &trapFeed{inbox: config.Inbox, rules: rules}, &connectionSpec{version: pdu.V2c}
	for i, c := range slices.Backward(config.Protocol.Connections) {
		if own, isOurs := c.Spec.(*connectionSpec); isOurs {
			f.connection, spec = i, own
		}
	}
	settings := settingsIn(config)
	subscription, err := receiver.Subscribe(trap.Config{
		Community: settings.trapCommunity(spec), User: settings.user(), Wants: f.wants, Deliver: f.deliver, Dropped: f.dropped,
	})
	if err != nil {
		return nil, err
	}
	f.sources = newTrapSources(subscription, config.Ports, rules)
	for i, c := range config.Protocol.Connections {
		if _, isOurs := c.Spec.(*connectionSpec); isOurs {
			f.setAddress(i, config.Connections[i].Address)
		}
	}
	for p := range f.sources.listed {
		config.Inbox.Watch(p, func(v value.Value) { f.sources.setList(p, v.String()) })
	}
	f.sources.start()
	return f, nil
}

// trapCommunity returns "" for a v3 element whose settings name no community: the default must not let others in.
func (s Settings) trapCommunity(spec *connectionSpec) string {
	if version, _ := s.version(spec.version); version == pdu.V3 {
		return cmp.Or(s.TrapCommunity, s.Community)
	}
	return cmp.Or(s.TrapCommunity, s.Community, spec.community, DefaultCommunity)
}

func (f *trapFeed) setAddress(connection int, a port.Address) {
	if f != nil {
		f.sources.setAddress(connection, a)
	}
}

func (f *trapFeed) close() {
	if f != nil {
		f.sources.close()
	}
}

func (f *trapFeed) takes(rule *traprule.Rule, source netip.Addr, name pdu.OID) bool {
	return rule.Takes(name) && f.sources.allow(rule, source)
}

func (f *trapFeed) wants(source netip.Addr, name pdu.OID) bool {
	return slices.ContainsFunc(f.rules, func(rule *traprule.Rule) bool { return f.takes(rule, source, name) })
}

// deliver pushes a trap once for each rule that takes it. It reports whether there was room for any.
func (f *trapFeed) deliver(t *trap.Trap) (taken bool) {
	var waiting atomic.Int32
	var missed atomic.Bool
	done := func(handled bool) {
		if !handled {
			missed.Store(true)
		}
		if waiting.Add(-1) == 0 {
			t.Done(!missed.Load())
		}
	}
	waiting.Store(1)
	for _, rule := range f.rules {
		if !f.takes(rule, t.Source, t.OID) {
			continue
		}
		waiting.Add(1)
		if f.inbox.Push(driver.Pushed{
			Exchange: rule.Exchange, Connection: f.connection, Size: len(t.PDU.Bindings), Done: done,
			Handle: func(h driver.Host) error { return handleTrap(h, rule, t) },
		}) {
			taken = true
		} else {
			done(false)
		}
	}
	if taken {
		done(true)
	}
	return taken
}

func handleTrap(h driver.Host, rule *traprule.Rule, t *trap.Trap) error {
	for _, secret := range rule.Secrets(t.Bindings) {
		h.Learn(secret)
	}
	// The stream gets no secret binding at all, so nothing that reads it has to know them.
	shown := t.PDU
	shown.Bindings = shown.Bindings[:len(shown.Bindings)-len(t.Bindings)] + rule.Shown(t.Bindings)
	h.Received(trafficOf(t.Source.String(), t.Version, shown, ""))
	return rule.Apply(h, t)
}

// dropped marks the values that a dropped trap would have set. Without a name, it may have been any trap.
func (f *trapFeed) dropped(name pdu.OID) {
	var exchanges []*protocols.Exchange
	for _, rule := range f.rules {
		if name == "" || rule.Takes(name) {
			exchanges = append(exchanges, rule.Exchange)
		}
	}
	f.inbox.Drop(tooManyTraps, exchanges...)
}
