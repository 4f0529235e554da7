package port

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"
)

const (
	lookupLifetime = 30 * time.Second
	// A name whose addresses are all dead is looked up again sooner, but not on every poll.
	lookupPause = 2 * time.Second
)

type routeKey struct {
	name    string // as a queue's, but with the host as given
	proxied bool
}

// route leads from a host and port to the queue of the address that answers. All but key is guarded by Registry.mu.
type route struct {
	key       routeKey
	users     int
	addresses []string // names of queues, IPv4 first
	queue     *queue   // of the address in use
	lookedUp  time.Time
	literal   bool // the host is an IP address
}

func (r *Registry) openRoute(a Address, hostPort string, proxied bool) *route {
	key := routeKey{a.queueName(hostPort), proxied}
	r.mu.Lock()
	defer r.mu.Unlock()
	rt := r.routes[key]
	if rt == nil {
		rt = &route{key: key}
		if _, err := netip.ParseAddr(a.Host); err == nil {
			rt.literal, rt.addresses = true, []string{key.name}
		}
		r.routes[key] = rt
	}
	rt.users++
	return rt
}

func (r *Registry) closeRoute(rt *route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rt.users--
	if rt.users == 0 {
		delete(r.routes, rt.key)
		rt.leaveQueue()
	}
}

func (rt *route) leaveQueue() {
	if q := rt.queue; q != nil {
		rt.queue = nil
		q.routes--
		q.dropIfUnused()
	}
}

// untried counts the addresses that are not known to be dead.
func (rt *route) untried(dead []string) int {
	n := 0
	for _, address := range rt.addresses {
		if !slices.Contains(dead, address) {
			n++
		}
	}
	return n
}

// needsLookup reports whether the name should be looked up before a request goes out.
func (rt *route) needsLookup(now time.Time, dead []string) bool {
	if rt.literal {
		return false
	}
	age := now.Sub(rt.lookedUp)
	return rt.addresses == nil || age >= lookupLifetime || age >= lookupPause && rt.untried(dead) == 0
}

// pick returns the queue of the address in use or, if that is dead, of the next. If all are dead it returns nil, and
// the next request starts from the first address again, so that all names of the device end up in one queue.
func (r *Registry) pick(rt *route, dead []string) *queue {
	if rt.queue != nil && !slices.Contains(dead, rt.queue.address) {
		return rt.queue
	}
	next := slices.IndexFunc(rt.addresses, func(address string) bool { return !slices.Contains(dead, address) })
	if next < 0 {
		if len(rt.addresses) > 1 {
			rt.leaveQueue()
		}
		return nil
	}
	return r.moveRoute(rt, rt.addresses[next])
}

// moveRoute points a route at another of its addresses, and returns that queue. It needs Registry.mu.
func (r *Registry) moveRoute(rt *route, address string) *queue {
	rt.leaveQueue()
	q := r.queueAt(address)
	if rt.users > 0 { // otherwise the route's last handle was closed during this request
		rt.queue = q
		q.routes++
	}
	return q
}

// lookUp refreshes a route. While the name server is down, the addresses that it last gave stay in use.
// It needs Registry.mu, and unlocks it during the lookup.
func (r *Registry) lookUp(ctx context.Context, rt *route, a Address, timeout time.Duration) *Error {
	addresses, err := func() ([]string, error) {
		r.mu.Unlock()
		defer r.mu.Lock()
		return r.resolve(ctx, a, timeout)
	}()
	switch {
	case err == nil:
		rt.addresses = addresses
		if rt.queue != nil && !slices.Contains(addresses, rt.queue.address) {
			rt.leaveQueue()
		}
	case rt.addresses != nil:
	case rt.key.proxied && ctx.Err() == nil: // only the proxy may know the name
		rt.addresses = []string{rt.key.name}
	default:
		if lookup, ok := errors.AsType[*net.DNSError](err); ok {
			err = errors.New(lookup.Err)
		}
		return failure(DNS, "cannot resolve %s: %v", a.Host, err)
	}
	return nil
}

// shortOfLookups reports whether descriptors could run out if all names were looked up at once. A lookup takes two.
func (r *Registry) shortOfLookups() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return 3*len(r.routes) > r.sockets.limit
}

func (r *Registry) resolve(ctx context.Context, a Address, timeout time.Duration) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if r.shortOfLookups() {
		if r.sockets.lookups.acquire(ctx) != nil {
			return nil, fmt.Errorf("other lookups take all the descriptors that are left for them; raise %s", fileLimit())
		}
		defer r.sockets.lookups.release()
	}
	found, err := r.options.Resolve(ctx, a.Host)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, errors.New("it has no address")
	}
	ips := make([]netip.Addr, len(found))
	for i, ip := range found {
		ips[i] = ip.Unmap()
	}
	// In a fixed order, so that all names of a device choose the same queue.
	slices.SortFunc(ips, netip.Addr.Compare)
	var addresses []string
	for _, ip := range slices.Compact(ips) {
		addresses = append(addresses, a.queueName(netip.AddrPortFrom(ip, uint16(a.Port)).String()))
	}
	return addresses, nil
}
