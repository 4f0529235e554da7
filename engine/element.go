package engine

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// State is what an element is doing.
type State string

// The states of an element. Broken is for one that its owner could not make; an Element never has it.
const (
	Active  State = "active"
	Timeout State = "timeout"
	Paused  State = "paused"
	Stopped State = "stopped"
	Broken  State = "error"
)

// Element is one device with its protocol. Any goroutine may call its methods. While idle it has no goroutine.
type Element struct {
	engine   *Engine
	protocol *protocols.Protocol
	program  *program
	journal  *stream.Journal
	version  atomic.Uint64

	name                     string
	connections              []connection
	elementTimeout, slowPoll time.Duration
	*extras
	watched []bool // by Param.Index; nil when nothing is

	mu        sync.Mutex
	control   gate  // held while starting or stopping
	life      *life // nil while stopped
	state     State
	used      bool // it has run, so the next start resets its values
	closed    bool
	scalars   row // a slot for every parameter, by Param.Index
	tables    []table
	usage     usage
	origins   origins
	flips     uint64                           // how often values may have become stale or fresh
	snapshots map[*protocols.Param]value.Value // as the last save action left them
	outbox    *outbox                          // nil when there is nothing to tell
	restarts  *restarts                        // nil until it has panicked
}

// extras are the settings that much of a large fleet does without. They never change.
type extras struct {
	own               credentials
	callerCredentials bool
	port              *port.Settings // nil when all are the defaults
	configured        []configured
	valueLimit        int64 // 0 is the default
}

func (g *Engine) extrasOf(s Settings) (*extras, error) {
	configured, err := s.configured()
	x := extras{own: credentials{s.Username, s.Password}, callerCredentials: s.CallerCredentials, configured: configured, valueLimit: s.MaxValues}
	if s.Port.Name = ""; !reflect.ValueOf(s.Port).IsZero() {
		x.port = new(s.Port)
	}
	if reflect.ValueOf(x).IsZero() {
		return &g.noExtras, err
	}
	return new(x), err
}

// NewElement returns a stopped element that has its saved, configured and default values.
func (g *Engine) NewElement(s Settings) (*Element, error) {
	if s.Protocol == nil {
		return nil, errNoProtocol
	}
	timing := s.timing(0)
	e := &Element{
		engine: g, protocol: s.Protocol, name: s.Name, state: Stopped,
		elementTimeout: timing.ElementTimeout, slowPoll: timing.SlowPoll,
	}
	var err error
	if e.connections, err = s.connections(); err != nil {
		return nil, err
	}
	if e.extras, err = g.extrasOf(s); err != nil {
		return nil, err
	}
	if e.port != nil || len(s.Protocol.Hosts) > 0 {
		client, err := g.options.Ports.NewClient(e.portSettings(), nil) // so that bad TLS or proxy settings show now, not at the start
		if err != nil {
			return nil, err
		}
		client.Close()
	}
	if err := g.adopt(e); err != nil {
		return nil, err
	}
	e.journal = g.options.Streams.NewLog(s.Protocol)
	e.journal.Pin(s.Password)
	for _, secret := range s.Protocol.Secrets {
		e.journal.Pin(secret)
	}
	if s.Watch != nil && g.options.Observer != nil && slices.ContainsFunc(s.Protocol.Params, s.Watch) {
		e.watch(s.Watch)
	}
	e.resetValues(s.Saved)
	return e, nil
}

func (e *Element) watch(wanted func(*protocols.Param) bool) {
	e.watched = make([]bool, len(e.protocol.Params))
	for _, p := range e.protocol.Params {
		if p.Array == nil && !p.Secret && wanted(p) {
			e.watched[p.Index] = true
			if p.Table != nil {
				e.watched[p.Table.Index] = true
			}
		}
	}
}

func (e *Element) newClient() (*port.Client, error) {
	addresses := make([]port.Address, 0, 2) // on the stack
	for _, c := range e.connections {
		addresses = append(addresses, c.address)
	}
	return e.engine.options.Ports.NewClient(e.portSettings(), addresses)
}

func (e *Element) portSettings() (s port.Settings) {
	if e.port != nil {
		s = *e.port
	}
	s.Name, s.AllowHosts = e.name, slices.Concat(s.AllowHosts, e.protocol.Hosts)
	return s
}

// Name returns the element's name.
func (e *Element) Name() string { return e.name }

// Protocol returns the protocol that the element runs.
func (e *Element) Protocol() *protocols.Protocol { return e.protocol }

// Stream returns the element's Stream Viewer events.
func (e *Element) Stream() *stream.Journal { return e.journal }

// Version grows whenever a value, its staleness or age, or the state may have changed.
func (e *Element) Version() uint64 { return e.version.Load() }

// Address returns where connection 0 goes now, or "" for a virtual element.
func (e *Element) Address() string {
	if e.protocol.Virtual {
		return ""
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.address(0).String()
}

// State returns what the element is doing.
func (e *Element) State() State {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.state
}

// updateState derives the state, and announces a new one as caused by the event parent. The mutex is held.
func (e *Element) updateState(parent stream.Seq) {
	state := Active
	switch l := e.life; {
	case l == nil:
		state = Stopped
	case l.paused:
		state = Paused
	case l.timedOut:
		state = Timeout
	}
	if state == e.state {
		return
	}
	e.state = state
	e.version.Add(1)
	seq := e.journal.Add(&stream.Entry{Type: stream.State, Parent: parent, Time: time.Now(), Text: string(state)})
	if observer := e.engine.options.Observer; observer != nil {
		observer.StateChanged(e, state, seq)
	}
}
