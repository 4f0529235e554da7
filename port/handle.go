package port

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// Settings are one element's.
type Settings struct {
	Name   string        // shown in QueueStatus
	MinGap time.Duration // from the end of a reply to the next request on that port
	TLS    TLS

	// Only for HTTP.
	MaxBody    int64
	AllowHosts []string // host (any port), host:port or scheme://host[:port]
	Proxy      string   // http://[user:password@]host[:port]
}

// element is what the handles of one element share.
type element struct {
	registry  *Registry
	name      string
	minGap    time.Duration
	proxy     *proxy
	tls       *tlsProfile
	notBefore atomic.Pointer[time.Time] // set by a Retry-After header
}

// open fills in e from the settings. The caller must close e's TLS profile in the end.
func (e *element) open(r *Registry, s Settings) error {
	e.registry, e.name, e.minGap = r, s.Name, s.MinGap
	var err error
	if e.proxy, err = parseProxy(s.Proxy); err != nil {
		return err
	}
	e.tls, err = r.openProfile(s.TLS)
	return err
}

// pauseLeft returns how long the element must wait before its next request. Zero or less means no wait.
func (e *element) pauseLeft() time.Duration {
	if until := e.notBefore.Load(); until != nil {
		return time.Until(*until)
	}
	return 0
}

// Handle is one element's access to one address. It is safe for concurrent use.
type Handle struct {
	element *element
	address Address
	origin  string // scheme://host:port
	route   *route
	own     bool // it is one of the element's devices, and so gets its credentials, cookies and certificate
	closed  atomic.Bool
}

// Open checks the settings and returns a handle on an address. It does no I/O.
func (r *Registry) Open(s Settings, a Address) (*Handle, error) {
	e, h := new(element), new(Handle)
	if err := e.open(r, s); err != nil {
		return nil, err
	}
	h.open(e, a, true)
	return h, nil
}

func (h *Handle) open(e *element, a Address, own bool) {
	h.element, h.address, h.own = e, a, own
	h.origin = a.Scheme + "://" + a.HostPort()
	h.route = e.registry.openRoute(a, h.hostPort(), h.proxy() != nil)
}

// Address returns the address that the handle was opened on.
func (h *Handle) Address() Address { return h.address }

// Close gives up the handle's queue, whose socket closes when no other handle needs it. Calls that have begun may finish.
func (h *Handle) Close() {
	if !h.closed.Swap(true) {
		h.element.registry.closeRoute(h.route)
		h.element.registry.closeProfile(h.element.tls)
	}
}

func (h *Handle) hostPort() string { return h.origin[len(h.address.Scheme)+len("://"):] }

// proxy returns the proxy through which the address is reached, or nil.
func (h *Handle) proxy() *proxy {
	if h.address.Scheme == schemeHTTP || h.address.Scheme == schemeHTTPS {
		return h.element.proxy
	}
	return nil
}

// Do sends one request and reads its reply, with retries. For each attempt it waits for the address's slot and then
// runs exchange, which calls c.Send once and then c.Receive or c.ReceiveDatagram until it has the reply.
//
// If exchange returns nil, Do returns the slot, and nothing else is sent to that address until it is released.
// Otherwise the slot is free, also after a panic, and the error is an *Error or ctx's.
// An error of exchange's own is not retried, and has the cause Malformed unless it is an *Error.
func (h *Handle) Do(ctx context.Context, c *Call, exchange func() error) (Slot, error) {
	c.callState = callState{}
	defer c.abort()
	run := func() *Error {
		if err := exchange(); err != nil {
			return h.asFailure(err)
		}
		return nil
	}
	for {
		failed := c.attempt(ctx, h, run)
		if failed == nil {
			return c.takeSlot(), nil
		}
		if !c.countRetry(ctx, failed) || sleep(ctx, retryWait(c.retried)) != nil {
			c.leaveSilentAddress(ctx, failed)
			return Slot{}, c.finalError(ctx, failed)
		}
	}
}

func (h *Handle) asFailure(err error) *Error {
	if failed, ok := errors.AsType[*Error](err); ok {
		return new(*failed) // a copy, because Do sets its Sent
	}
	return failure(Malformed, "%s: %v", h.hostPort(), err)
}

// Slot is the right to use a network, IP and port, which one request has at a time. The zero value holds nothing.
type Slot struct{ queue *queue }

// Release frees the slot for the next request. A second call does nothing.
func (s *Slot) Release() {
	if q := s.queue; q != nil {
		s.queue = nil
		q.release()
	}
}
