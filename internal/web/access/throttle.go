package access

import (
	"net/netip"
	"sync"
	"time"
)

const (
	failureWindow  = time.Minute
	clientFailures = 10
	nameFailures   = 30 // more than a client's, so that one client cannot keep a user out
	maxCounted     = 100_000
)

// throttle counts failed sign-ins in the present window.
type throttle struct {
	mu      sync.Mutex
	until   time.Time
	clients map[netip.Prefix]int
	names   map[string]int
}

// attempt counts a sign-in as failed before it is checked, so that parallel attempts are limited too. Calling succeeded
// removes it from the count.
func (t *throttle) attempt(client, name string) (succeeded func(), ok bool) {
	network := networkOf(client)
	t.mu.Lock()
	defer t.mu.Unlock()
	if now := time.Now(); !now.Before(t.until) {
		t.until, t.clients, t.names = now.Add(failureWindow), map[netip.Prefix]int{}, map[string]int{}
	}
	clients, names := t.clients, t.names
	if clients[network] >= clientFailures || name != "" && names[name] >= nameFailures || len(clients)+len(names) >= maxCounted {
		return nil, false
	}
	clients[network]++
	names[name]++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		clients[network]--
		names[name]--
	}, true
}

// networkOf returns an IPv4 client's address, or an IPv6 client's /64, all of which one host can use.
// Clients without an IP address share the zero prefix.
func networkOf(client string) netip.Prefix {
	addressPort, _ := netip.ParseAddrPort(client)
	address := addressPort.Addr().Unmap()
	network, _ := address.Prefix(min(address.BitLen(), 64))
	return network
}
