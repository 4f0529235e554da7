package server

import (
	"net"
	"net/http"
	"sync"
)

// overLimitSlack is how many connections past the limit are kept long enough to be told so.
const overLimitSlack = 32

// connections keeps the API's clients from taking the descriptors that devices and the store need.
type connections struct {
	limit int

	mu   sync.Mutex
	open map[net.Conn]struct{}
	idle map[net.Conn]struct{} // those between two requests
}

func newConnections(limit int) *connections {
	return &connections{limit: limit, open: map[net.Conn]struct{}{}, idle: map[net.Conn]struct{}{}}
}

// track is an http.Server's ConnState. At the limit, an idle connection makes way for a new one.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.idle, conn)
	switch state {
	case http.StateNew:
		for idle := range c.idle {
			if len(c.open) < c.limit {
				break
			}
			c.drop(idle)
		}
		c.open[conn] = struct{}{}
		if len(c.open) > c.limit+overLimitSlack {
			c.drop(conn)
		}
	case http.StateIdle:
		c.idle[conn] = struct{}{}
	case http.StateClosed, http.StateHijacked:
		delete(c.open, conn)
	}
}

func (c *connections) drop(conn net.Conn) {
	delete(c.open, conn)
	delete(c.idle, conn)
	if secure, ok := conn.(interface{ NetConn() net.Conn }); ok { // whose own Close may wait for the client
		conn = secure.NetConn()
	}
	_ = conn.Close() // the server then ends it
}

func (c *connections) overLimit() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.open) > c.limit
}
