// Package endpoints lets only one node at a time send requests to an IP:port.
//
// Each IP:port has a key that names its holder. A node claims the key before its first request, and keeps it until its
// lease ends or another node asks for it. The asking node waits in the holder's queue for the IP:port. When it reaches
// the front, the holder writes that node's name into the key. Placement keeps an IP:port's elements together, so this is rare.
//
// A node reads and writes the key only while it holds its own queue's slot, so no request of its own runs meanwhile.
package endpoints

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/port"
)

// Path is where a node is asked for an IP:port, by POST.
const Path = "/peer/endpoint"

const (
	retryWait = 250 * time.Millisecond
	// checkInterval is how often a node that waits in another's queue checks whether it still needs to.
	checkInterval = time.Second
)

// Node is what the claims need of their node.
type Node interface {
	Lease() *lease.Lease // the latest
	Ask(ctx context.Context, node string, request relay.Request) (*relay.Reply, error)
	RecoveryTime() time.Duration // how long to keep trying while NATS is unreachable
}

// Claims claims and hands over IP:ports for one node.
type Claims struct {
	node     Node
	view     *lease.View
	bucket   bus.Bucket
	inflight *semaphore.Weighted // limits calls to NATS, since a fleet's first polls all claim at once
}

// claim is the value of an IP:port's key.
type claim struct {
	Holder lease.Holder `json:"holder"`
}

// handoverRequest is the body of a request to Path.
type handoverRequest struct {
	Address string       `json:"address"`
	For     lease.Holder `json:"for"`
}

// New returns the claims of a node, which are kept in bucket.
func New(node Node, view *lease.View, bucket bus.Bucket) *Claims {
	return &Claims{node: node, view: view, bucket: bucket, inflight: semaphore.NewWeighted(bus.InFlight)}
}

const keyPrefix = "endpoint."

func key(address string) string { return keyPrefix + bus.Token(address) }

// Claim is port.Options.Claim. It waits for another node as a request waits in a queue, for as long as it takes.
func (c *Claims) Claim(ctx context.Context, address string) (handedOver bool, err error) {
	l := c.node.Lease()
	return c.obtain(ctx, l, address, l.Holder)
}

// obtain gets an IP:port for next, which is this node or the one at the front of this node's queue. If a third node holds
// the IP:port by now, this node first fetches it back. Sending next on to the end of that node's queue could starve it.
func (c *Claims) obtain(ctx context.Context, l *lease.Lease, address string, next lease.Holder) (handedOver bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.Context(), cancel)()
	for answered := time.Now(); ; {
		holder, err := c.swap(ctx, l, address, next)
		if err == nil && holder != next {
			handedOver = true
			if c.await(ctx, holder, handoverRequest{address, l.Holder}) {
				holder = l.Holder
			}
		}
		switch {
		case err == nil && holder == next:
			return handedOver, nil
		case err == nil && holder == l.Holder: // fetched back, and yet to be handed on
			answered = time.Now()
			continue
		case err == nil || errors.Is(err, bus.ErrChanged):
			answered = time.Now()
		case !errors.Is(err, bus.ErrUnreachable) || time.Since(answered) > c.node.RecoveryTime():
			return false, fmt.Errorf("it cannot be claimed for this node: %w", err)
		}
		select {
		case <-time.After(retryWait):
		case <-ctx.Done():
			return false, cmp.Or(l.Valid(), ctx.Err())
		}
	}
}

// swap gives an IP:port to next, if l's node or no node holds it. It returns who has it afterwards.
func (c *Claims) swap(ctx context.Context, l *lease.Lease, address string, next lease.Holder) (lease.Holder, error) {
	if err := c.inflight.Acquire(ctx, 1); err != nil {
		return lease.Holder{}, bus.Explain(err)
	}
	defer c.inflight.Release(1)
	holder, revision, err := c.read(ctx, address)
	if err != nil || holder != l.Holder && !c.view.Gone(holder) {
		return holder, err
	}
	if err := l.Valid(); err != nil { // after a lapse, a request that was cut off may still be running at the device
		return holder, err
	}
	_, err = c.bucket.Swap(ctx, key(address), claim{next}, revision)
	return next, bus.Explain(err)
}

// read asks the NATS leader. With a replica's outdated answer, two nodes could each wait in the other's queue.
func (c *Claims) read(ctx context.Context, address string) (_ lease.Holder, revision uint64, err error) {
	var stored claim
	revision, err = c.bucket.Latest(ctx, key(address), &stored)
	return stored.Holder, revision, bus.Explain(err)
}

// await asks the holder for an IP:port, and reports whether it has handed it over.
func (c *Claims) await(ctx context.Context, holder lease.Holder, request handoverRequest) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		c.watch(ctx, holder, request)
	}()
	body, _ := json.Marshal(request) // it holds only text and a number
	reply, err := c.node.Ask(ctx, holder.Node, relay.Request{Method: http.MethodPost, Target: Path, Body: body})
	if err != nil {
		return false
	}
	defer reply.Close()
	return reply.Status == http.StatusNoContent
}

// watch returns when there is no more need to wait: the holder has gone, or a request that was abandoned earlier has been granted.
func (c *Claims) watch(ctx context.Context, holder lease.Holder, request handoverRequest) {
	for checks := time.Tick(checkInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-checks:
		}
		if c.view.Gone(holder) || c.inflight.Acquire(ctx, 1) != nil {
			return
		}
		current, _, err := c.read(ctx, request.Address)
		c.inflight.Release(1)
		if err == nil && current == request.For {
			return
		}
	}
}

// Release deletes this node's claim on an IP:port that it no longer needs.
func (c *Claims) Release(ctx context.Context, ports *port.Registry, address string) error {
	l := c.node.Lease()
	return ports.Yield(ctx, address, "", func() error {
		holder, revision, err := c.read(ctx, address)
		if err != nil || holder != l.Holder {
			return err
		}
		return bus.Explain(c.bucket.Delete(ctx, key(address), revision))
	})
}

// Sweep deletes the claims whose holders have gone, except on the IP:ports that are in use.
func (c *Claims) Sweep(ctx context.Context, inUse iter.Seq[string]) error {
	return c.bucket.EachOther(ctx, keyPrefix, inUse, func(key string) error {
		var stored claim
		revision, err := c.bucket.Latest(ctx, key, &stored)
		if err != nil || !c.view.Gone(stored.Holder) {
			return err
		}
		return c.bucket.Delete(ctx, key, revision)
	})
}

// Handler serves Path for the node that has these ports.
func (c *Claims) Handler(ports *port.Registry) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var asked handoverRequest
		err := json.NewDecoder(r.Body).Decode(&asked)
		if err == nil {
			err = ports.Yield(r.Context(), asked.Address, "node "+asked.For.Node, func() error {
				_, err := c.obtain(r.Context(), c.node.Lease(), asked.Address, asked.For)
				return err
			})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}
