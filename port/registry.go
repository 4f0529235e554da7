// Package port carries HTTP requests to devices, one at a time for each IP:port.
//
// A Registry holds one first-in-first-out queue for each IP:port, whatever names lead to it. The request at its front
// has the slot, and with it the queue's only connection. A Client is one element's view of the devices: its addresses,
// cookies and authentication. Everything runs on the goroutine that calls Do.
//
// Locks are taken in the order Client.mu, Registry.mu, and neither is held while waiting.
package port

import (
	"context"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Options replace the network. A nil field is the system's.
type Options struct {
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Permit, if set, is asked just before each connection and each request. Its error fails that as Blocked.
	Permit func() error
	// Claim, if set, returns once no other process uses an IP:port, and says whether one just has. It is called with
	// the slot before the first request there, and again after Yield or Sever. Its error fails the request as Blocked.
	Claim func(ctx context.Context, address string) (handedOver bool, err error)
	// MaxSockets is the most sockets that are open at once. 0 is DefaultMaxSockets.
	MaxSockets int
}

// Registry holds the queues that all clients share.
type Registry struct {
	options Options
	era     atomic.Uint32 // counts how often all claims have been ended
	retired atomic.Bool   // and no new one is made

	mu       sync.Mutex // also guards every queue and route
	queues   map[string]*queue
	routes   map[routeKey]*route
	profiles map[profileKey]*tlsProfile
	sockets  *sockets
	closed   bool
}

// NewRegistry returns an empty registry.
func NewRegistry(o Options) *Registry {
	if o.Dial == nil {
		o.Dial = new(net.Dialer).DialContext
	}
	if o.Resolve == nil {
		o.Resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if o.MaxSockets <= 0 {
		o.MaxSockets = DefaultMaxSockets()
	}
	return &Registry{
		options: o, sockets: newSockets(o.MaxSockets),
		queues: map[string]*queue{}, routes: map[routeKey]*route{}, profiles: map[profileKey]*tlsProfile{},
	}
}

// Close closes the idle connections now, and each of the others when its request has ended.
func (r *Registry) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	for q := range maps.Values(r.queues) {
		q.tidy()
	}
}

// Sever is for when Permit begins to refuse. It resets every connection, also under a request, and drops what the
// system has yet to send on it.
func (r *Registry) Sever() {
	r.era.Add(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	for q := range maps.Values(r.queues) {
		if tcp, ok := q.socket.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0) // which fails only when it is closed already
		}
		if q.socket != nil {
			_ = q.socket.Close()
		}
	}
}

// Endpoints returns each IP:port at which an address may be queued.
func (r *Registry) Endpoints(ctx context.Context, a Address) ([]string, error) {
	if _, err := netip.ParseAddr(a.Host); err == nil {
		return []string{a.HostPort()}, nil
	}
	return r.resolve(ctx, a, DefaultTimeout)
}

// QueueStatus is what one IP:port is doing.
type QueueStatus struct {
	Address string    `json:"address"`
	Busy    bool      `json:"busy"`
	Serving string    `json:"serving,omitempty"` // the client that has the slot
	Since   time.Time `json:"since,omitzero"`
	Waiting []string  `json:"waiting"` // clients, the next first
}

// Queues returns the queues in use, ordered by address.
func (r *Registry) Queues() []QueueStatus {
	r.mu.Lock()
	all := make([]QueueStatus, 0, len(r.queues))
	for _, q := range r.queues {
		all = append(all, q.status())
	}
	r.mu.Unlock()
	slices.SortFunc(all, func(a, b QueueStatus) int { return strings.Compare(a.Address, b.Address) })
	return all
}
