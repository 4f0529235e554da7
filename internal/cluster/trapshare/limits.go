package trapshare

import (
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/pollux-engine/pollux/drivers/snmp/trap"
)

// What a node passes on, so that a flood cannot keep NATS from renewing leases. A datagram counts once for each
// kilobyte that it has begun. One sender may exceed an element's limit, so that the element notices the flood too.
const (
	senderRate, senderBurst = trap.MaxRate * 5 / 4, trap.MaxBurst * 5 / 4
	totalRate, totalBurst   = 3 * senderRate, 3 * senderBurst

	maxSenders = 10_000
)

type limits struct {
	total *rate.Limiter

	mu       sync.Mutex
	bySender map[netip.Addr]*rate.Limiter
}

func newLimits() limits {
	return limits{total: rate.NewLimiter(totalRate, totalBurst), bySender: map[netip.Addr]*rate.Limiter{}}
}

func (l *limits) allow(sender netip.Addr, size int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.bySender[sender]
	if own == nil {
		if len(l.bySender) == maxSenders {
			clear(l.bySender)
		}
		own = rate.NewLimiter(senderRate, senderBurst)
		l.bySender[sender] = own
	}
	now, cost := time.Now(), 1+size>>10
	return own.AllowN(now, cost) && l.total.AllowN(now, cost)
}
