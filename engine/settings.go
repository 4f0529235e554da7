package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// What applies when neither the element, the protocol nor Settings.Fallback says otherwise.
const (
	DefaultTimeout        = 5 * time.Second
	DefaultRetries        = 1
	DefaultElementTimeout = 30 * time.Second
)

// Settings describe one element.
type Settings struct {
	Name               string
	Protocol           *protocols.Protocol
	Addresses          []string // of connections 0, 1, ...
	Username, Password string
	CallerCredentials  bool                   // a job brings its own username and password
	Parameters         map[string]value.Value // values at start, by id or name
	MaxValues          int64                  // the bytes that its values may take; 0 is DefaultMaxValues, or 16 times Port.MaxBody if that is more

	// Timing wins over the protocol's PortSettings, which win over Fallback.
	Timing, Fallback protocols.Timing
	Port             port.Settings

	Saved []Saved                     // what the ValueStore was given in earlier runs; it wins over Parameters
	Watch func(*protocols.Param) bool // whose changes the Observer hears of; nil is none
}

// connection is a real connection's settings, with every default applied.
type connection struct {
	address port.Address
	timeout time.Duration
	retries int
}

// configured is a parameter's value from the settings.
type configured struct {
	param *protocols.Param
	value value.Value
}

var errNoProtocol = errors.New("the element has no protocol; see the findings of loading it")

// Check reports what would keep an element from being made.
func (s Settings) Check() error {
	if s.Protocol == nil {
		return errNoProtocol
	}
	_, connectionErr := s.connections()
	_, parameterErr := s.configured()
	return errors.Join(connectionErr, parameterErr)
}

// Devices returns where the element's connections go, unless a dynamic ip parameter moves them.
func (s Settings) Devices() (addresses []port.Address) {
	connections, _ := s.connections() // Check reports the error
	for _, c := range connections {
		if c.address.Host != "" {
			addresses = append(addresses, c.address)
		}
	}
	return addresses
}

// timing applies the defaults to one connection's PortSettings.
func (s Settings) timing(number int) protocols.Timing {
	var own protocols.Timing
	if number < len(s.Protocol.Connections) {
		own = s.Protocol.Connections[number].Timing
	}
	return protocols.Timing{
		Timeout:        cmp.Or(s.Timing.Timeout, own.Timeout, s.Fallback.Timeout, DefaultTimeout),
		Retries:        cmp.Or(s.Timing.Retries, own.Retries, s.Fallback.Retries, new(DefaultRetries)),
		ElementTimeout: cmp.Or(s.Timing.ElementTimeout, own.ElementTimeout, s.Fallback.ElementTimeout, DefaultElementTimeout),
		SlowPoll:       cmp.Or(s.Timing.SlowPoll, own.SlowPoll, s.Fallback.SlowPoll),
	}
}

func (s Settings) connections() ([]connection, error) {
	wanted := s.Protocol.Connections
	if len(s.Addresses) > max(len(wanted), 1) {
		return nil, fmt.Errorf("%d addresses are given, but protocol %s has %d connection(s)", len(s.Addresses), s.Protocol.Name, len(wanted))
	}
	connections := make([]connection, max(len(wanted), 1))
	for i := range connections {
		timing := s.timing(i)
		connections[i] = connection{timeout: timing.Timeout, retries: *timing.Retries}
		if i == 0 && s.Protocol.Virtual {
			continue
		}
		if i >= len(s.Addresses) || s.Addresses[i] == "" {
			return nil, fmt.Errorf("protocol %s needs an address for connection %d", s.Protocol.Name, i)
		}
		var err error
		if connections[i].address, err = port.ParseAddress(s.Addresses[i], wanted[i].Port); err != nil {
			return nil, err
		}
	}
	return connections, nil
}

func (s Settings) configured() ([]configured, error) {
	var values []configured
	var problems []error
	for _, ref := range slices.Sorted(maps.Keys(s.Parameters)) {
		p := s.Protocol.FindParam(ref)
		if p == nil {
			problems = append(problems, fmt.Errorf("protocol %s has no parameter %q", s.Protocol.Name, ref))
			continue
		}
		v, ok := p.Convert(s.Parameters[ref])
		if p.Array != nil || p.Table != nil {
			problems = append(problems, fmt.Errorf("parameter %q is a table or a column, and cannot be given a value", ref))
		} else if !ok {
			problems = append(problems, fmt.Errorf("parameter %q takes a number", ref))
		} else if _, err := s.dynamicAddress(p, v); err != nil {
			problems = append(problems, fmt.Errorf("parameter %q: %w", ref, err))
		}
		values = append(values, configured{p, v})
	}
	return values, errors.Join(problems...)
}

// dynamicAddress checks the configured value of a dynamic ip parameter.
func (s Settings) dynamicAddress(p *protocols.Param, v value.Value) (port.Address, error) {
	if p.DynamicIP == nil {
		return port.Address{}, nil
	}
	return overrideAddress(port.Address{}, v)
}

// overrideAddress returns the address that a dynamic ip value means. What the value leaves out stays as
// configured, so that a bare IP does not turn https into http. An empty value is the configured address.
func overrideAddress(configured port.Address, v value.Value) (port.Address, error) {
	text := strings.TrimSpace(v.String())
	if text == "" {
		return configured, nil
	}
	if strings.Contains(text, "://") {
		return port.ParseAddress(text, 0)
	}
	address, err := port.ParseAddress(text, configured.Port)
	if configured.Scheme == "https" {
		address.Scheme = configured.Scheme
	}
	address.Prefix = cmp.Or(address.Prefix, configured.Prefix)
	return address, err
}
