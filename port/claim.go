package port

import (
	"context"
	"errors"
	"time"
)

var errClaimEnded = errors.New("this process has given the IP:port up")

// claim makes sure that no other process uses the IP:port, where there are others. The caller has the slot.
// It reports whether that took time.
func (q *queue) claim(ctx context.Context) (waited bool, err error) {
	r := q.registry
	era := r.era.Load()
	if r.options.Claim == nil || q.claimed && q.era == era {
		return false, nil
	}
	if r.retired.Load() {
		return false, errClaimEnded
	}
	handedOver, err := r.options.Claim(ctx, q.address)
	if q.claimed, q.era = err == nil, era; handedOver {
		q.lastReply = time.Now() // for all that is known here, so that this client's own gap is kept too
	}
	return true, err
}

// stillPermitted is asked for a new socket. Permit alone would let through a request that has waited out a whole
// refusal, in a gap or a dial, while its IP:port may have gone to another process. Sever closes all older sockets.
func (q *queue) stillPermitted() error {
	r := q.registry
	if err := r.options.Permit(); err != nil || !q.claimed || q.era == r.era.Load() {
		return err
	}
	return errClaimEnded
}

// Yield lets another process have an IP:port. It waits in that queue under a name, as a request would, closes the
// connection, and calls hand while it still has the slot. The next request from here must Claim the IP:port again.
func (r *Registry) Yield(ctx context.Context, address, name string, hand func() error) error {
	r.mu.Lock()
	q := r.queueAt(address)
	w := q.join(&Client{name: name}, time.Now())
	r.mu.Unlock()
	if w != nil {
		if err := q.await(ctx, w); err != nil {
			return err
		}
	}
	defer q.release()
	if err := sleep(ctx, time.Until(q.lastReply.Add(q.gap))); err != nil {
		return err
	}
	q.link.close()
	q.claimed = false
	return hand()
}

// Retire ends all claims for good. It lets the requests that have been sent finish until ctx ends, and then severs.
func (r *Registry) Retire(ctx context.Context) {
	r.retired.Store(true)
	r.era.Add(1)
	for _, q := range r.Queues() {
		_ = r.Yield(ctx, q.Address, "", func() error { return nil }) // it fails only with ctx
	}
	r.Sever()
}
