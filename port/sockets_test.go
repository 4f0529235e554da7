package port_test

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/port"
)

// withFiles runs a test in which a dial fails as the system's would once so many sockets are open.
func withFiles(t *testing.T, files, maxSockets int, test func(*rig)) {
	virtual(t, func(r *rig) {
		var open atomic.Int32
		r.registry = port.NewRegistry(port.Options{MaxSockets: maxSockets, Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if int(open.Add(1)) > files {
				open.Add(-1)
				assert.Less(r, files, maxSockets, "more sockets than MaxSockets")
				return nil, &net.OpError{Op: "dial", Err: syscall.EMFILE}
			}
			conn, err := r.dial(ctx, network, address)
			if err != nil {
				open.Add(-1)
				return nil, err
			}
			return countedConn{conn, sync.OnceFunc(func() { open.Add(-1) })}, nil
		}})
		defer r.registry.Close()
		test(r)
	})
}

func (r *rig) clients(count int, handle func(*seen) string) (all []client) {
	for range count {
		all = append(all, r.client(r.device(handle).address))
	}
	return all
}

func answeringAfter(d time.Duration) func(*seen) string {
	return func(*seen) string {
		time.Sleep(d)
		return ok("late")
	}
}

func TestIdleSocketsAreClosedOnlyAtTheLimit(t *testing.T) {
	withFiles(t, 4, 4, func(r *rig) {
		all := r.clients(4, echoTarget)
		for _, c := range append(all, all...) {
			c.get("/")
		}
		assert.Len(t, r.dials, 4)
		all = append(all, r.clients(6, echoTarget)...)
		for _, c := range append(all, all...) {
			assert.Equal(t, "/a", c.get("/a"))
		}
	})
}

func TestRequestsWaitInOrderForASocketWithoutUsingUpTheirTimeout(t *testing.T) {
	withFiles(t, 2, 2, func(r *rig) {
		var running sync.WaitGroup
		for i, c := range r.clients(10, answeringAfter(900*time.Millisecond)) {
			running.Go(func() {
				request, shown := read("/"), &tap{}
				request.Timeout, request.Tap = time.Second, shown
				_, err := c.try(r.Context(), request)
				assert.NoError(t, err)
				assert.Equal(t, []time.Duration{time.Duration(i/2) * 900 * time.Millisecond}, shown.waited)
			})
			synctest.Wait()
		}
		running.Wait()
	})
}

func TestSlowDevicesLeaveSocketsForTheOthersAndAreAllPolled(t *testing.T) {
	withFiles(t, 8, 8, func(r *rig) {
		ctx, stop := context.WithCancel(r.Context())
		var running sync.WaitGroup
		slow := append(r.clients(15, silent), r.clients(15, answeringAfter(15*time.Second))...)
		for _, c := range slow {
			running.Go(func() {
				for ctx.Err() == nil {
					_, _ = c.try(ctx, read("/"))
				}
			})
		}
		quick := r.clients(5, echoTarget)
		time.Sleep(2 * time.Minute) // each has been found slow
		for range 60 {
			time.Sleep(5 * time.Second)
			began := time.Now()
			for _, c := range quick {
				c.get("/")
			}
			require.Zero(t, time.Since(began))
		}
		stop()
		running.Wait()
		for _, d := range r.devices {
			assert.GreaterOrEqual(t, len(d.got()), 4, d.address)
		}
	})
}

func TestGivingUpTheWaitForASocketLosesNone(t *testing.T) {
	withFiles(t, 1, 1, func(r *rig) {
		all := r.clients(3, echoTarget)
		var held port.Response
		require.NoError(t, all[0].Do(r.Context(), new(read("/")), &held))
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		_, err := all[1].try(ctx, read("/"))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		held.Release()
		all[0].Close()
		assert.Equal(t, "/a/b", all[2].get("/a")+all[1].get("/b"))
	})
}

func TestWhenTheProcessIsOutOfDescriptorsAnIdleSocketMakesRoom(t *testing.T) {
	withFiles(t, 1, 100, func(r *rig) {
		all := r.clients(2, echoTarget)
		all[0].get("/")
		var held port.Response
		require.NoError(t, all[1].Do(r.Context(), new(read("/")), &held))
		defer held.Release()
		assert.Contains(t, all[0].fails(read("/"), port.Refused).Message, "out of file descriptors; raise ")
	})
}

func TestLookupsAreLimitedWhileDescriptorsAreShort(t *testing.T) {
	virtual(t, func(r *rig) {
		var atOnce atomic.Int32
		r.registry = port.NewRegistry(port.Options{MaxSockets: 16, Dial: r.dial, Resolve: func(context.Context, string) ([]netip.Addr, error) {
			assert.LessOrEqual(t, int(atOnce.Add(1)), 9)
			defer atOnce.Add(-1)
			time.Sleep(time.Second)
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}})
		defer r.registry.Close()
		r.deviceAt("127.0.0.1:80", echoTarget)
		var all []client
		for i := range 50 {
			all = append(all, r.client(fmt.Sprint("device", i)))
		}
		var running sync.WaitGroup
		for _, c := range all {
			running.Go(func() {
				_, err := c.try(r.Context(), read("/"))
				assert.NoError(t, err)
			})
		}
		running.Wait()
	})
}

// faultyTap panics when it is shown a request, or else its reply.
type faultyTap struct {
	tap
	early bool
}

func (f *faultyTap) Sent(string, string, string, int, time.Duration) {
	if f.early {
		panic("in Sent")
	}
}
func (*faultyTap) Received(*port.Response) { panic("in Received") }

func TestAPanicDuringARequestFreesTheSlotAndTheSocket(t *testing.T) {
	withFiles(t, 1, 1, func(r *rig) {
		all := r.clients(2, echoTarget)
		for _, early := range []bool{true, false} {
			request := read("/")
			request.Tap = &faultyTap{early: early}
			assert.Panics(t, func() { _ = all[0].Do(r.Context(), &request, new(port.Response)) })
			assert.Equal(t, "/a/b", all[1].get("/a")+all[0].get("/b"))
		}
	})
}
