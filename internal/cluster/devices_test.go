//go:build unix

package cluster_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// devices are endpoints that check what reaches them. An element logs in at each start, and gets the next login number
// in the header Visit. A later request with an older number comes from a node that should have stopped.
type devices struct {
	t         *testing.T
	addresses []string

	mu       sync.Mutex
	elements map[string]*deviceRecord
	hang     map[string]chan struct{} // an element's next order is not answered; closed when it has come
}

// deviceRecord is what a device has seen of one element.
type deviceRecord struct {
	logins, logouts, polls int
	heat                   int
	hungUp                 int    // requests whose sender did not wait for the reply
	at                     string // where it was last polled
	orders                 map[int]bool
}

func newDevices(t *testing.T, count int) *devices {
	d := &devices{t: t, elements: map[string]*deviceRecord{}, hang: map[string]chan struct{}{}}
	for range count {
		var busy sync.Mutex
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !assert.True(t, busy.TryLock(), "two requests at once on %s", r.Host) {
				return
			}
			hang := d.serve(w, r)
			time.Sleep(5 * time.Millisecond) // a device takes its time, which is when others could overlap
			busy.Unlock()
			if hang {
				<-r.Context().Done()
			}
			if r.Context().Err() != nil {
				d.update(r.Header.Get("Element"), func(v *deviceRecord) { v.hungUp++ })
			}
		}))
		t.Cleanup(server.Close)
		d.addresses = append(d.addresses, server.Listener.Addr().String())
	}
	return d
}

func (d *devices) update(element string, f func(*deviceRecord)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.elements[element] == nil {
		d.elements[element] = &deviceRecord{heat: 70, orders: map[int]bool{}}
	}
	f(d.elements[element])
}

func (d *devices) seen(element string) (seen deviceRecord) {
	d.update(element, func(v *deviceRecord) {
		seen = deviceRecord{logins: v.logins, logouts: v.logouts, polls: v.polls, hungUp: v.hungUp, at: v.at}
	})
	return seen
}

func (d *devices) hasOrder(element string, order int) (has bool) {
	d.update(element, func(v *deviceRecord) { has = v.orders[order] })
	return has
}

func (d *devices) hangOnOrder(element string) <-chan struct{} {
	arrived := make(chan struct{})
	d.update(element, func(*deviceRecord) { d.hang[element] = arrived })
	return arrived
}

func (d *devices) serve(w http.ResponseWriter, r *http.Request) (hang bool) {
	element := r.Header.Get("Element")
	d.update(element, func(v *deviceRecord) {
		if r.URL.Path == "/login" {
			v.logins++
			w.Header().Set("Visit", strconv.Itoa(v.logins))
			return
		}
		assert.Equal(d.t, strconv.Itoa(v.logins), r.Header.Get("Visit"), "%s of %s came after another node had begun", r.URL, element)
		switch r.URL.Path {
		case "/logout":
			v.logouts++
		case "/status":
			v.polls, v.at = v.polls+1, r.Host
			fmt.Fprintf(w, `{"polls": %d, "heat": %d}`, v.polls, v.heat)
		case "/order":
			order, err := strconv.Atoi(r.Header.Get("Order"))
			assert.NoError(d.t, err)
			assert.False(d.t, v.orders[order], "order %d of %s came twice", order, element)
			v.orders[order], hang = true, d.hang[element] != nil
			if hang {
				close(d.hang[element])
				delete(d.hang, element)
			}
		}
	})
	return hang
}

// cable is a TCP proxy between a node and NATS. While it is pulled it drops all data, as a broken network does.
type cable struct {
	net.Listener
	target func() string

	mu      sync.Mutex
	pulled  bool
	sockets []net.Conn
}

func newCable(t *testing.T, target func() string) *cable {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c := &cable{Listener: listener, target: target}
	t.Cleanup(func() {
		assert.NoError(t, c.Close())
		c.plug()
	})
	go func() {
		for near, err := c.Accept(); err == nil; near, err = c.Accept() {
			go c.carry(near)
		}
	}()
	return c
}

func (c *cable) carry(near net.Conn) {
	defer near.Close()
	address := c.target()
	if address == "" {
		return
	}
	far, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	c.mu.Lock()
	c.sockets = append(c.sockets, near, far)
	c.mu.Unlock()
	go func() {
		defer far.Close()
		_, _ = io.Copy(lossy{c, far}, near)
	}()
	_, _ = io.Copy(lossy{c, near}, far)
}

type lossy struct {
	*cable
	to io.Writer
}

func (l lossy) Write(data []byte) (int, error) {
	l.mu.Lock()
	pulled := l.pulled
	l.mu.Unlock()
	if pulled {
		return len(data), nil
	}
	return l.to.Write(data)
}

func (c *cable) pull() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pulled = true
}

// plug ends the connections that have lost bytes, and lets new ones through.
func (c *cable) plug() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, socket := range c.sockets {
		_ = socket.Close()
	}
	c.pulled, c.sockets = false, nil
}
