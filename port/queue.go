package port

import (
	"container/list"
	"context"
	"net"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// queue serves the requests for one IP:port in the order of their arrival.
type queue struct {
	registry *Registry
	address  string

	// Guarded by Registry.mu.
	routes  int     // that lead here
	holder  *Client // has the slot
	since   time.Time
	waiting *list.List // of *waiter; made on first need
	retries *retryablehttp.Client
	socket  net.Conn // the latest, kept for Sever where there is a Permit

	// The holder's.
	link        link
	lastReply   time.Time
	gap         time.Duration // the min_gap of the client that got it
	claimed     bool
	era         uint32 // of the claim
	hasSocket   bool   // it is among sockets.owners
	slow        bool   // its last attempt was
	inSlowShare bool
}

type waiter struct {
	client *Client
	turn   chan struct{} // closed when the slot is its
	place  *list.Element
}

// queueAt needs Registry.mu.
func (r *Registry) queueAt(address string) *queue {
	q := r.queues[address]
	if q == nil {
		q = &queue{registry: r, address: address}
		r.queues[address] = q
	}
	return q
}

// join takes the slot and returns nil, or takes a place at the end. It needs Registry.mu.
func (q *queue) join(c *Client, now time.Time) *waiter {
	if q.holder == nil {
		q.holder, q.since = c, now
		return nil
	}
	if q.waiting == nil {
		q.waiting = list.New()
	}
	w := &waiter{client: c, turn: make(chan struct{})}
	w.place = q.waiting.PushBack(w)
	return w
}

// await returns with the slot, or with ctx's error and without it.
func (q *queue) await(ctx context.Context, w *waiter) error {
	select {
	case <-w.turn:
		return nil
	case <-ctx.Done():
	}
	q.registry.mu.Lock()
	defer q.registry.mu.Unlock()
	select {
	case <-w.turn:
		q.passOn()
	default:
		q.waiting.Remove(w.place)
	}
	return ctx.Err()
}

func (q *queue) release() {
	q.registry.mu.Lock()
	defer q.registry.mu.Unlock()
	q.passOn()
}

// passOn gives the slot to the first who waits. It needs Registry.mu.
func (q *queue) passOn() {
	q.settleSocket()
	if q.waiting == nil || q.waiting.Len() == 0 {
		q.holder = nil
		q.tidy()
		return
	}
	w := q.waiting.Remove(q.waiting.Front()).(*waiter)
	q.holder, q.since = w.client, time.Now()
	close(w.turn)
}

// tidy drops a queue that nobody uses. It needs Registry.mu.
func (q *queue) tidy() {
	r := q.registry
	if q.holder != nil || q.routes > 0 && !r.closed {
		return
	}
	r.sockets.takeBack(q)
	if q.routes > 0 || r.queues[q.address] != q {
		return
	}
	// The gap after the last reply also binds an element that takes this one's place.
	if left := time.Until(q.lastReply.Add(q.gap)); left > 0 && !r.closed {
		time.AfterFunc(left, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			q.tidy()
		})
		return
	}
	delete(r.queues, q.address)
}

// status needs Registry.mu.
func (q *queue) status() QueueStatus {
	s := QueueStatus{Address: q.address, Waiting: []string{}}
	if q.holder != nil {
		s.Busy, s.Serving, s.Since = true, q.holder.name, q.since
	}
	if q.waiting != nil {
		for place := q.waiting.Front(); place != nil; place = place.Next() {
			s.Waiting = append(s.Waiting, place.Value.(*waiter).client.name)
		}
	}
	return s
}

// sleep waits for d, or until ctx ends.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
