package port_test

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/port"
)

// shared runs a test whose registry must claim each IP:port.
func shared(t *testing.T, claim func(context.Context, string) (bool, error), test func(*rig)) {
	virtual(t, func(r *rig) {
		r.registry = port.NewRegistry(port.Options{Dial: r.dial, Resolve: r.resolve, Claim: claim})
		defer r.registry.Close()
		test(r)
	})
}

func TestAnIPAndPortIsClaimedOnceUntilItIsGivenUp(t *testing.T) {
	var claims []string
	shared(t, func(_ context.Context, address string) (bool, error) {
		claims = append(claims, address)
		return false, nil
	}, func(r *rig) {
		d := r.device(echoTarget)
		c, neighbour := r.client(d.address), r.client(d.address)
		c.get("/")
		neighbour.get("/")
		assert.Equal(r, []string{d.address}, claims)

		require.ErrorIs(r, r.registry.Yield(r.Context(), d.address, "other", func() error { return assert.AnError }), assert.AnError)
		c.get("/")
		assert.Len(r, claims, 2, "a hand-over that failed may have arrived")
		r.registry.Sever()
		c.get("/")
		assert.Len(r, claims, 3)
	})
}

func TestTheWaitForAClaimIsNotPartOfTheTimeout(t *testing.T) {
	shared(t, func(context.Context, string) (bool, error) {
		time.Sleep(time.Hour)
		return true, nil
	}, func(r *rig) {
		d := r.device(echoTarget)
		assert.Equal(r, "/late", r.clientWith(port.Settings{MinGap: time.Second}, d.address).get("/late"))
		assert.Equal(r, []time.Duration{time.Hour + time.Second}, r.arrivals(d), "the other process may just have had a reply")
	})
}

func TestNothingLeavesWithoutTheClaim(t *testing.T) {
	refusal := errors.New("no room in the store")
	shared(t, func(context.Context, string) (bool, error) { return false, refusal }, func(r *rig) {
		d := r.device(echoTarget)
		c := r.client(d.address)
		failure := c.fails(write("POST", "/reboot", ""), port.Blocked)
		assert.False(r, failure.Sent)
		assert.Contains(r, failure.Message, "no room in the store")
		assert.Empty(r, r.dials)
		refusal = nil
		assert.Equal(r, "/next", c.get("/next"), "the slot was freed")
	})
}

func TestAnotherProcessWaitsInTheQueueAndFindsNoSocketOpen(t *testing.T) {
	shared(t, func(context.Context, string) (bool, error) { return false, nil }, func(r *rig) {
		d := r.device(func(s *seen) string {
			time.Sleep(time.Second)
			return echoTarget(s)
		})
		c := r.clientWith(port.Settings{MinGap: 100 * time.Millisecond}, d.address)
		var all sync.WaitGroup
		for _, step := range []func(){
			func() { c.get("/before") },
			func() {
				assert.NoError(r, r.registry.Yield(r.Context(), d.address, "node b", func() error {
					assert.Equal(r, 1100*time.Millisecond, time.Since(r.start))
					assert.Zero(r, r.open[d.address])
					return nil
				}))
			},
			func() { c.get("/after") },
		} {
			all.Go(step)
			synctest.Wait()
		}
		assert.Equal(r, "node b", r.registry.Queues()[0].Waiting[0])
		all.Wait()
		assert.Equal(r, []int{1, 2}, d.socketNumbers())

		require.NoError(r, r.registry.Yield(r.Context(), "127.0.0.1:1", "node b", func() error { return nil }))
		assert.Equal(r, []string{d.address}, r.queueAddresses(), "no queue stays for an IP:port that is not in use")
	})
}

func TestARequestDoesNotOutliveItsClaim(t *testing.T) {
	for name, wait := range map[string]struct{ gap, dial time.Duration }{"in the gap": {gap: 2 * time.Second}, "in the dial": {dial: 2 * time.Second}} {
		t.Run(name, func(t *testing.T) {
			virtual(t, func(r *rig) {
				r.registry = port.NewRegistry(port.Options{
					Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
						time.Sleep(wait.dial)
						return r.dial(ctx, network, address)
					},
					Permit: func() error { return nil }, // it has refused only while the request waited
					Claim:  func(context.Context, string) (bool, error) { return true, nil },
				})
				defer r.registry.Close()
				d := r.device(echoTarget)
				c, reboot := r.clientWith(port.Settings{MinGap: wait.gap}, d.address), write("POST", "/reboot", "")
				reboot.Timeout = time.Minute
				time.AfterFunc(time.Second, r.registry.Sever)
				assert.False(r, c.fails(reboot, port.Blocked).Sent)
				assert.Empty(r, d.got())
			})
		})
	}
}

func TestARegistryThatRetiresFinishesWhatItHasSentAndSendsNoMore(t *testing.T) {
	shared(t, func(context.Context, string) (bool, error) { return false, nil }, func(r *rig) {
		d := r.device(func(s *seen) string {
			time.Sleep(time.Second)
			return echoTarget(s)
		})
		c := r.client(d.address)
		var all sync.WaitGroup
		all.Go(func() { assert.Equal(r, "/sent", c.get("/sent")) })
		synctest.Wait()
		all.Go(func() { assert.False(r, c.fails(read("/queued"), port.Blocked).Sent) })
		synctest.Wait()
		r.registry.Retire(r.Context())
		assert.Equal(r, time.Second, time.Since(r.start))
		assert.Zero(r, r.open[d.address])
		all.Wait()
		assert.Equal(r, []string{"GET /sent"}, d.lines())
	})
}
