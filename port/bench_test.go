package port_test

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/port"
)

// poller returns a function that polls a loopback device, which allocates nothing to answer.
func poller(t testing.TB, answer string) func() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var serving sync.WaitGroup
	serving.Go(func() {
		in, out := make([]byte, 4096), []byte(answer)
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for _, err = conn.Read(in); err == nil; _, err = conn.Read(in) {
			_, _ = conn.Write(out)
		}
	})
	c, err := port.NewRegistry(port.Options{}).NewClient(port.Settings{}, []port.Address{address(t, listener.Addr().String())})
	require.NoError(t, err)
	t.Cleanup(func() {
		c.Close()
		_ = listener.Close()
		serving.Wait()
	})
	ctx, request, response := t.Context(), read("/status"), new(port.Response)
	poll := func() {
		if err := c.Do(ctx, &request, response); err != nil {
			t.Fatal(err)
		}
		response.Release()
	}
	poll()
	return poll
}

func sized(size int) string {
	return ok(strings.Repeat("x", size), "Content-Type: application/json; charset=utf-8")
}

func chunked(size int) string {
	const chunk = 10_000
	return "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" +
		strings.Repeat(fmt.Sprintf("%x\r\n%s\r\n", chunk, strings.Repeat("x", chunk)), size/chunk) + "0\r\n\r\n"
}

// The times include the device's, which runs in this process.
func BenchmarkPoll(b *testing.B) {
	for _, c := range []struct {
		name   string
		answer func(int) string
		size   int
	}{
		{"400B", sized, 400}, {"20KB", sized, 20_000}, {"20KB chunked", chunked, 20_000},
		{"30MB", sized, 30_000_000}, {"30MB chunked", chunked, 30_000_000},
	} {
		b.Run(c.name, func(b *testing.B) {
			poll := poller(b, c.answer(c.size))
			b.ReportAllocs()
			for b.Loop() {
				poll()
			}
		})
	}
}

func TestAPollAllocatesOnlyItsReply(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no direct system calls on sockets")
	}
	assert.LessOrEqual(t, testing.AllocsPerRun(200, poller(t, sized(400))), 1.0)
}

func TestALargeReplyCostsAtMostTwiceItsSize(t *testing.T) {
	const size = 6_000_000
	for _, answer := range []string{sized(size), chunked(size)} {
		poll := poller(t, answer)
		var before, after runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&before)
		poll()
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2.1*size))
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// An idle element has polled once and keeps its connection, whose own cost is left out.
func BenchmarkIdleElement(b *testing.B) {
	const elements = 10_000
	for b.Loop() {
		before := liveBytes()
		registry := port.NewRegistry(port.Options{Dial: dialCanned})
		clients := make([]*port.Client, elements)
		for i := range clients {
			c, err := registry.NewClient(port.Settings{}, []port.Address{address(b, fmt.Sprint("127.0.0.1:", 10_000+i))})
			require.NoError(b, err)
			request, response := read("/status"), port.Response{}
			require.NoError(b, c.Do(b.Context(), &request, &response))
			response.Release()
			clients[i] = c
		}
		b.ReportMetric(float64(liveBytes()-before)/elements, "B/element")
		for _, c := range clients {
			c.Close()
		}
	}
}

// cannedConn answers one request.
type cannedConn struct {
	net.Conn
	answer strings.Reader
}

func dialCanned(context.Context, string, string) (net.Conn, error) {
	return &cannedConn{answer: *strings.NewReader("HTTP/1.1 204 No Content\r\n\r\n")}, nil
}

func (c *cannedConn) Read(p []byte) (int, error)  { return c.answer.Read(p) }
func (c *cannedConn) Write(p []byte) (int, error) { return len(p), nil }
func (c *cannedConn) SetDeadline(time.Time) error { return nil }
func (c *cannedConn) Close() error                { return nil }

func TestAUDPPollAllocatesOnlyItsReply(t *testing.T) {
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	device := listenUDP(t)
	serving.Go(func() {
		buffer := make([]byte, 100)
		for n, from, err := device.ReadFromUDPAddrPort(buffer); err == nil; n, from, err = device.ReadFromUDPAddrPort(buffer) {
			_, _ = device.WriteToUDPAddrPort(buffer[:n], from)
		}
	})
	h := loopback(t).handle(port.Settings{}, "udp://"+device.LocalAddr().String())
	ctx, request := t.Context(), []byte("request")
	assert.LessOrEqual(t, testing.AllocsPerRun(200, func() {
		call := port.Call{Timeout: time.Minute, Resend: true, MatchByID: true}
		slot, err := h.Do(ctx, &call, func() error {
			if err := call.Send(ctx, request); err != nil {
				return err
			}
			_, err := call.ReceiveDatagram()
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		slot.Release()
	}), 1.0)
}
