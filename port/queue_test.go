package port_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/port"
)

func takesASecond(r *seen) string {
	time.Sleep(time.Second)
	return echoTarget(r)
}

func (r *rig) arrivals(d *device) []time.Duration {
	return each(d, func(s *seen) time.Duration { return s.at.Sub(r.start) })
}

// inOrder starts each request once the one before it has blocked, and waits for them all.
func inOrder(requests ...func()) {
	var all sync.WaitGroup
	for _, request := range requests {
		all.Go(request)
		synctest.Wait()
	}
	all.Wait()
}

func (r *rig) queueAddresses() []string {
	var all []string
	for _, q := range r.registry.Queues() {
		all = append(all, q.Address)
	}
	return all
}

func TestNamesOfOneAddressShareAQueueAndOtherPortsDoNot(t *testing.T) {
	virtual(t, func(r *rig) {
		r.names["a"], r.names["b"] = []string{"127.0.0.1"}, []string{"::ffff:127.0.0.1"}
		shared, other := r.deviceAt("127.0.0.1:80", takesASecond), r.deviceAt("127.0.0.1:81", takesASecond)
		inOrder(
			func() { r.client("a").get("/1") },
			func() { r.client("127.0.0.1").get("/2") },
			func() { r.client("b").get("/3") },
			func() { r.client("a:81").get("/4") },
		)
		assert.Equal(r, []string{"GET /1", "GET /2", "GET /3"}, shared.lines())
		assert.Equal(r, []time.Duration{0, time.Second, 2 * time.Second}, r.arrivals(shared))
		assert.Equal(r, []int{1, 2, 3}, shared.socketNumbers(), "no connection serves two names")
		assert.Equal(r, []time.Duration{0}, r.arrivals(other))
	})
}

func TestTheSlotIsHeldUntilReleaseAndWaitingIsNotTimed(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(takesASecond)
		request, shown := read("/"), &tap{}
		var held port.Response
		require.NoError(r, r.clientWith(port.Settings{Name: "first"}, d.address).Do(r.Context(), &request, &held))
		request.Timeout, request.Tap = 2*time.Second, shown
		inOrder(func() {
			assert.Equal(r, time.Second, r.clientWith(port.Settings{Name: "second"}, d.address).do(request).Took)
		}, func() {
			assert.Equal(r, []port.QueueStatus{{Address: d.address, Busy: true, Serving: "first", Since: r.start, Waiting: []string{"second"}}}, r.registry.Queues())
			time.Sleep(time.Minute)
			held.Release()
			held.Release()
			assert.Equal(r, "second", r.registry.Queues()[0].Serving)
		})
		assert.Equal(r, []time.Duration{time.Minute}, shown.waited)
		assert.Equal(r, []int{1, 1}, d.socketNumbers())
	})
}

func TestEachFurtherRequestQueuesAgain(t *testing.T) {
	for name, first := range map[string]string{
		"retry":     hangUp,
		"redirect":  reply("307 Moved", "", "Location: /a"),
		"challenge": reply("401 Unauthorized", "", `WWW-Authenticate: Basic realm="r"`),
	} {
		t.Run(name, func(t *testing.T) {
			virtual(t, func(r *rig) {
				answer := sequence(first, ok(""))
				d := r.device(func(s *seen) string {
					time.Sleep(time.Second)
					return answer(s)
				})
				request := read("/a")
				request.Retries, request.Username = 1, "admin"
				inOrder(func() { r.client(d.address).do(request) }, func() { r.client(d.address).get("/b") })
				assert.Equal(r, []string{"GET /a", "GET /b", "GET /a"}, d.lines())
			})
		})
	}
}

func TestMinGapRunsFromTheEndOfAReplyAndAppliesToThePort(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(takesASecond)
		gentle, eager := r.clientWith(port.Settings{MinGap: 5 * time.Second}, d.address), r.client(d.address)
		request := read("/")
		request.Timeout = 2 * time.Second
		for _, c := range []client{gentle, eager, eager, gentle} {
			c.do(request)
		}
		gentle.Close()
		eager.Close()
		r.client(d.address).do(request)
		assert.Equal(r, []time.Duration{0, 6 * time.Second, 7 * time.Second, 13 * time.Second, 19 * time.Second}, r.arrivals(d))
	})
}

func TestRetryAfterDelaysOnlyThatClient(t *testing.T) {
	for want, answer := range map[time.Duration]string{
		7 * time.Second: reply("429 Slow", "", "Retry-After: 7"),
		5 * time.Minute: reply("503 Busy", "", "Retry-After: 99999999999999999999"),
		time.Minute:     reply("503 Busy", "", "Date: Thu, 01 Jan 1970 00:00:00 GMT", "Retry-After: Thu, 01 Jan 1970 00:01:00 GMT"),
		0:               reply("500 Broken", "", "Retry-After: 7"),
	} {
		virtual(t, func(r *rig) {
			d := r.device(sequence(answer, ok("")))
			told, request := r.client(d.address), read("/")
			request.Retries = 3
			assert.GreaterOrEqual(r, told.do(request).Status, 429, "a status is never retried")
			inOrder(func() { told.get("/") }, func() { r.client(d.address).get("/") })
			assert.Equal(r, []time.Duration{0, 0, want}, r.arrivals(d))
		})
	}
}

func TestRetryAfterAlsoDelaysARequestThatIsAlreadyQueued(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(func(*seen) string {
			time.Sleep(time.Second)
			return reply("429 Slow", "", "Retry-After: 7")
		})
		told := r.client(d.address)
		inOrder(func() { told.get("/") }, func() { told.get("/") }, func() { r.client(d.address).get("/") })
		assert.Equal(r, []time.Duration{0, time.Second, 8 * time.Second}, r.arrivals(d))
	})
}

func TestUnusedQueuesAreDropped(t *testing.T) {
	virtual(t, func(r *rig) {
		d, moved := r.device(echoTarget), r.device(echoTarget)
		a, b := r.client(d.address), r.clientWith(port.Settings{MinGap: time.Second}, d.address)
		a.get("/")
		a.Close()
		assert.Equal(r, 1, r.open[d.address], "the other client may want it")
		b.SetAddress(0, address(r, moved.address))
		request := read("/")
		var held port.Response
		require.NoError(r, b.Do(r.Context(), &request, &held))
		b.Close()
		assert.Equal(r, []string{moved.address}, r.queueAddresses())
		held.Release()
		a.get("/late")
		assert.Equal(r, map[string]int{d.address: 0, moved.address: 0}, r.open)
		time.Sleep(2 * time.Second)
		assert.Empty(r, r.queueAddresses())
	})
}

func TestANameWithADeadAddressIsReached(t *testing.T) {
	for _, drops := range []bool{false, true} {
		virtual(t, func(r *rig) {
			r.names["device"] = []string{"127.0.0.2", "127.0.0.1"}
			if drops {
				r.devices["127.0.0.1:80"] = nil
			}
			d, c, shown := r.deviceAt("127.0.0.2:80", echoTarget), r.client("device"), &tap{}
			c.do(port.Request{Method: "POST", Tap: shown})
			c.get("/")
			assert.Equal(r, []string{"127.0.0.1:80", "127.0.0.2:80"}, r.dials)
			assert.Equal(r, []string{"attempt 1", "200"}, shown.events)
			assert.Equal(r, []string{d.address}, r.queueAddresses())
		})
	}
}

func TestAllDeadAddressesShareOneTimeout(t *testing.T) {
	virtual(t, func(r *rig) {
		r.names["device"] = []string{"127.0.0.1", "::1"}
		r.devices["127.0.0.1:80"], r.devices["[::1]:80"] = nil, nil
		c := r.client("device")
		c.fails(read("/"), port.Timeout)
		assert.Equal(r, 20*time.Second, time.Since(r.start))
		r.deviceAt("127.0.0.1:80", always(ok("4")))
		r.deviceAt("[::1]:80", always(ok("6")))
		assert.Equal(r, "4", c.get("/"), "back on the address that other names use")
	})
}

func TestLocalhostSharesTheQueueOfItsAddress(t *testing.T) {
	r := loopback(t)
	d := r.device(echoTarget)
	r.client(d.address).get("/")
	r.client("localhost:" + strconv.Itoa(address(r, d.address).Port)).get("/")
	assert.Equal(t, []string{d.address}, r.queueAddresses())
}

func TestANameWhoseAddressChangesIsFollowed(t *testing.T) {
	virtual(t, func(r *rig) {
		for _, ip := range []string{"127.0.0.1", "127.0.0.2", "127.0.0.3"} {
			r.deviceAt(ip+":80", always(ok(ip)))
		}
		c := r.client("device")
		assert.Equal(r, "cannot resolve device: no such host", c.fails(read("/"), port.DNS).Message)

		r.names["device"], r.lookups = []string{"127.0.0.1"}, 0
		for range 20 {
			assert.Equal(r, "127.0.0.1", c.get("/"))
			time.Sleep(time.Second)
		}
		assert.Equal(r, 1, r.lookups)

		r.names["device"] = []string{"127.0.0.2"}
		time.Sleep(10 * time.Second)
		assert.Equal(r, "127.0.0.2", c.get("/"), "though the old address still answers")

		r.names["device"] = []string{"127.0.0.3"}
		r.devices["127.0.0.2:80"].stop()
		delete(r.devices, "127.0.0.2:80")
		time.Sleep(3 * time.Second)
		assert.Equal(r, "127.0.0.3", c.get("/"), "at once, when the old address is dead")

		delete(r.names, "device")
		time.Sleep(time.Hour)
		assert.Equal(r, "127.0.0.3", c.get("/"), "while the name server is down")
		assert.Equal(r, []string{"127.0.0.3:80"}, r.queueAddresses())
	})
}

// Requests arrive, fail, are held and are cancelled at random.
func TestQueuesKeepOrderAndLoseNoSlot(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			virtual(t, func(r *rig) { runRandomRequests(r, rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

func runRandomRequests(r *rig, random *rand.Rand) {
	ms := func(n int) time.Duration { return time.Duration(random.IntN(n)) * time.Millisecond }
	var holders atomic.Int32
	d := r.device(func(s *seen) string {
		assert.Zero(r, holders.Load(), "a request went out while the slot was held")
		takes, _ := time.ParseDuration(s.Header.Get("Takes"))
		time.Sleep(takes)
		if takes == 3*time.Millisecond {
			return reply("200 OK", "cut")[:20] + hangUp
		}
		return echoTarget(s)
	})
	clients := []client{r.client(d.address), r.client(d.address), r.clientWith(port.Settings{MinGap: ms(3)}, d.address)}
	var all sync.WaitGroup
	shown := &tap{} // only ever called by the slot's holder, which the race detector checks
	for n := range 30 {
		c, deadline, hold := clients[random.IntN(3)], ms(80), ms(3)
		request := port.Request{
			URL: fmt.Sprintf("/%02d", n), Resend: random.IntN(3) > 0, Timeout: 5 * time.Millisecond, Tap: shown,
			Headers: []port.Header{{Key: "Takes", Value: ms(7).String()}},
		}
		all.Go(func() {
			ctx, cancel := context.WithTimeout(r.Context(), deadline)
			defer cancel()
			var response port.Response
			if c.Do(ctx, &request, &response) == nil {
				assert.EqualValues(r, 1, holders.Add(1))
				assert.Equal(r, request.URL, response.Body)
				time.Sleep(hold)
				holders.Add(-1)
				response.Release()
			}
		})
		synctest.Wait()
		time.Sleep(ms(3))
	}
	all.Wait()
	time.Sleep(time.Second)
	assert.True(r, slices.IsSorted(shown.heads), shown.heads)
	assert.Len(r, slices.Compact(slices.Sorted(slices.Values(d.lines()))), len(d.got()), "nothing was sent twice")
	assert.Equal(r, []port.QueueStatus{{Address: d.address, Waiting: []string{}}}, r.registry.Queues())
}
