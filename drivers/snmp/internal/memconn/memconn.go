// Package memconn is a datagram socket in memory. Unlike net.Pipe it queues what nobody reads yet, as UDP does, and it
// needs no goroutine for the other side.
package memconn

import (
	"net"
	"os"
	"sync"
	"time"
)

// queueSize is how many unread datagrams a socket holds. More are dropped.
const queueSize = 64

// Handler is the other side. It gets each datagram that is written, and may call send at once, later or never.
type Handler func(datagram string, send func([]byte))

type conn struct {
	handler Handler

	mu       sync.Mutex
	changed  sync.Cond
	queue    [][]byte
	closed   bool
	deadline time.Time
}

// New returns a socket to a handler.
func New(handler Handler) net.Conn {
	c := &conn{handler: handler}
	c.changed.L = &c.mu
	return c
}

// update makes a change that a waiting Read must see.
func (c *conn) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.changed.Broadcast()
}

func (c *conn) Write(datagram []byte) (int, error) {
	c.mu.Lock()
	closed := c.closed
	c.mu.Unlock()
	if closed {
		return 0, net.ErrClosed
	}
	c.handler(string(datagram), c.deliver)
	return len(datagram), nil
}

func (c *conn) deliver(datagram []byte) {
	c.update(func() {
		if len(c.queue) < queueSize {
			c.queue = append(c.queue, datagram)
		}
	})
}

func (c *conn) Read(into []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		switch {
		case c.closed:
			return 0, net.ErrClosed
		case !c.deadline.IsZero() && !time.Now().Before(c.deadline):
			return 0, os.ErrDeadlineExceeded
		case len(c.queue) > 0:
			size := copy(into, c.queue[0])
			c.queue = c.queue[1:]
			return size, nil
		}
		c.wait()
	}
}

// wait returns after a change, or at the deadline.
func (c *conn) wait() {
	if !c.deadline.IsZero() {
		defer time.AfterFunc(time.Until(c.deadline), func() { c.update(func() {}) }).Stop()
	}
	c.changed.Wait()
}

func (c *conn) Close() error {
	c.update(func() { c.closed = true })
	return nil
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.update(func() { c.deadline = t })
	return nil
}

func (c *conn) SetDeadline(t time.Time) error    { return c.SetReadDeadline(t) }
func (c *conn) SetWriteDeadline(time.Time) error { return nil } // a write never waits
func (c *conn) LocalAddr() net.Addr              { return &net.UDPAddr{} }
func (c *conn) RemoteAddr() net.Addr             { return &net.UDPAddr{} }
