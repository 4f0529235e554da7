package endpoints

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/natstest"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/port"
)

// device fails the test if two requests overlap. It answers /hold only when it is told to.
type device struct {
	address      port.Address
	held, answer chan struct{}
}

func newDevice(t *testing.T) *device {
	d := &device{held: make(chan struct{}), answer: make(chan struct{})}
	var busy sync.Mutex
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !assert.True(t, busy.TryLock(), "two requests at once") {
			return
		}
		defer busy.Unlock()
		time.Sleep(time.Millisecond) // time in which another request could overlap
		if r.URL.Path == "/hold" {
			d.held <- struct{}{}
			<-d.answer
		}
		_, _ = io.WriteString(w, "done")
	}))
	t.Cleanup(s.Close)
	var err error
	d.address, err = port.ParseAddress(s.URL, 0)
	require.NoError(t, err)
	return d
}

// node has one client of the device.
type node struct {
	*Claims
	lease  *lease.Lease
	relay  *relay.Relay
	ports  *port.Registry
	client *port.Client
}

func (n *node) Lease() *lease.Lease         { return n.lease }
func (n *node) RecoveryTime() time.Duration { return time.Minute }

func (n *node) Ask(ctx context.Context, name string, request relay.Request) (*relay.Reply, error) {
	return n.relay.Do(ctx, relay.Peer{Node: name, Process: name}, request)
}

func join(t *testing.T, b *bus.Bus, d *device, name string) *node {
	n, view := &node{}, lease.NewView(b.Nodes)
	var err error
	n.lease, err = view.Acquire(t.Context(), lease.Member{Holder: lease.Holder{Node: name}, Length: time.Hour})
	require.NoError(t, err)
	n.Claims = New(n, view, b.State)
	n.ports = port.NewRegistry(port.Options{Claim: n.Claim, Permit: n.lease.Valid})
	n.relay, err = relay.Listen(b, name, time.Hour, n.Handler(n.ports))
	require.NoError(t, err)
	n.client, err = n.ports.NewClient(port.Settings{}, []port.Address{d.address})
	require.NoError(t, err)
	t.Cleanup(func() {
		n.relay.Close()
		n.ports.Close()
		_ = n.lease.End(context.Background()) // unless the test has
	})
	return n
}

func newNodes(t *testing.T) (d *device, a, b, c *node) {
	d, connection := newDevice(t), natstest.Connect(t, natstest.Start(t, server.Options{}))
	return d, join(t, connection, d, "a"), join(t, connection, d, "b"), join(t, connection, d, "c")
}

// send begins a request, and tells how it has ended.
func (n *node) send(ctx context.Context, path string) <-chan error {
	ended := make(chan error, 1)
	go func() {
		var response port.Response
		err := n.client.Do(ctx, &port.Request{Method: http.MethodGet, URL: path, Timeout: time.Minute, Resend: true}, &response)
		if err == nil {
			response.Release()
		}
		ended <- err
	}()
	return ended
}

func (n *node) awaitWaiting(t *testing.T, names ...string) {
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Equal(t, names, n.ports.Queues()[0].Waiting)
	}, time.Minute, time.Millisecond)
}

func TestNodesThatAllWantOneDeviceUseItOneAtATime(t *testing.T) {
	_, a, b, c := newNodes(t)
	var all sync.WaitGroup
	for _, n := range []*node{a, a, b, b, c} {
		all.Go(func() {
			for range 50 {
				assert.NoError(t, <-n.send(t.Context(), "/"))
			}
		})
	}
	all.Wait()
}

func TestANodeKeepsAnIPAndPortWithoutNATS(t *testing.T) {
	d, s := newDevice(t), natstest.Start(t, server.Options{})
	a := join(t, natstest.Connect(t, s), d, "a")
	require.NoError(t, <-a.send(t.Context(), "/"))
	natstest.Stop(s)
	assert.NoError(t, <-a.send(t.Context(), "/"))
}

func TestAWaitEndsWithTheHoldersLease(t *testing.T) {
	d, a, b, _ := newNodes(t)
	require.NoError(t, <-a.send(t.Context(), "/"))
	stuck := make(chan struct{})
	defer close(stuck)
	go func() {
		_ = a.ports.Yield(t.Context(), d.address.HostPort(), "stuck", func() error { d.held <- struct{}{}; <-stuck; return nil })
	}()
	<-d.held
	waiting := b.send(t.Context(), "/")
	a.awaitWaiting(t, "node b")
	require.NoError(t, a.lease.End(t.Context()))
	assert.NoError(t, <-waiting)
}

func TestAWaitEndsWithTheNodesOwnLease(t *testing.T) {
	d, a, b, _ := newNodes(t)
	holding := a.send(t.Context(), "/hold")
	<-d.held
	waiting := b.send(t.Context(), "/")
	a.awaitWaiting(t, "node b")
	require.NoError(t, b.lease.End(t.Context()))
	assert.ErrorContains(t, <-waiting, lease.ErrLapsed.Error())
	close(d.answer)
	assert.NoError(t, <-holding)
	assert.NoError(t, <-a.send(t.Context(), "/"))
}

func TestAnIPAndPortThatWasHandedToANodeTooLateGoesOn(t *testing.T) {
	d, a, b, c := newNodes(t)
	_, err := a.swap(t.Context(), a.lease, d.address.HostPort(), b.lease.Holder)
	require.NoError(t, err)
	assert.NoError(t, <-c.send(t.Context(), "/"), "b hands on what it did not know that it had")
}

func TestNodesDoNotWaitForEachOtherAfterALateHandOver(t *testing.T) {
	d, a, b, _ := newNodes(t)
	address := d.address.HostPort()
	require.NoError(t, <-a.send(t.Context(), "/"))
	late := make(chan error)
	go func() {
		late <- a.ports.Yield(t.Context(), address, "an earlier request of b", func() error {
			d.held <- struct{}{}
			<-d.answer
			_, err := a.swap(t.Context(), a.lease, address, b.lease.Holder)
			return err
		})
	}()
	<-d.held
	first := a.send(t.Context(), "/")
	a.awaitWaiting(t, "")
	second := b.send(t.Context(), "/")
	a.awaitWaiting(t, "", "node b")
	close(d.answer)
	for _, ended := range []<-chan error{late, first, second} {
		assert.NoError(t, <-ended)
	}
}

func TestANodeWhoseLeaseHasLapsedHandsNothingOver(t *testing.T) {
	d, a, b, _ := newNodes(t)
	require.NoError(t, <-a.send(t.Context(), "/"))
	require.NoError(t, a.lease.End(t.Context()))
	_, err := a.swap(t.Context(), a.lease, d.address.HostPort(), b.lease.Holder)
	assert.ErrorIs(t, err, lease.ErrLapsed)
}

func TestANodeKeepsItsQueuePositionWhileTheIPAndPortGoesToOthers(t *testing.T) {
	d, a, b, c := newNodes(t)
	first := a.send(t.Context(), "/hold")
	<-d.held
	second := b.send(t.Context(), "/hold")
	a.awaitWaiting(t, "node b")
	third := c.send(t.Context(), "/")
	a.awaitWaiting(t, "node b", "node c")
	last := a.send(t.Context(), "/hold")
	a.awaitWaiting(t, "node b", "node c", "")
	d.answer <- struct{}{}
	<-d.held
	b.awaitWaiting(t, "node a")
	d.answer <- struct{}{}
	select {
	case err := <-third:
		assert.NoError(t, err)
		<-d.held
	case <-d.held:
		assert.Fail(t, "a later request went first, as it would for as long as a and b keep the device busy")
	}
	close(d.answer)
	for _, ended := range []<-chan error{first, second, last} {
		assert.NoError(t, <-ended)
	}
}

func TestClaimsThatAreNotNeededLeaveNoKeys(t *testing.T) {
	d, connection := newDevice(t), natstest.Connect(t, natstest.Start(t, server.Options{}))
	a, b, address := join(t, connection, d, "a"), join(t, connection, d, "b"), d.address.HostPort()
	keys := func() int {
		count, _ := natstest.Subjects(t, connection, "KV_pollux_state", "$KV.pollux_state.endpoint.*")
		return count
	}
	require.NoError(t, <-a.send(t.Context(), "/"))
	require.NoError(t, b.Release(t.Context(), b.ports, address))
	require.NoError(t, b.Sweep(t.Context(), slices.Values([]string{})))
	assert.Equal(t, 1, keys(), "only its holder gives a claim up")
	require.NoError(t, a.Release(t.Context(), a.ports, address))
	assert.Zero(t, keys())

	require.NoError(t, <-a.send(t.Context(), "/"))
	assert.Equal(t, 1, keys(), "the next request claims it again")
	require.NoError(t, a.lease.End(t.Context()))
	require.NoError(t, a.Sweep(t.Context(), slices.Values([]string{address})))
	assert.Equal(t, 1, keys())
	require.NoError(t, a.Sweep(t.Context(), slices.Values([]string{})))
	assert.Zero(t, keys())
}
