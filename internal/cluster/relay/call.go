package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"

	"github.com/nats-io/nats.go"
)

// Request is an HTTP request for a node.
type Request struct {
	Method string
	Target string // path and query
	Header http.Header
	Client string // the address of the original client
	Body   []byte
}

// Reply is a node's answer. Its body must be closed, and reading it fails if the reply is incomplete.
type Reply struct {
	Status int
	Header http.Header
	io.ReadCloser
}

// Do sends a request to a node, which may be this one, and returns when its reply begins.
// The error is ErrNotSent, ErrUnknown, or that of ctx.
func (r *Relay) Do(ctx context.Context, to Peer, request Request) (*Reply, error) {
	c := &clientCall{relay: r, ctx: ctx, to: to, call: rand.Text()}
	if request.Header == nil {
		request.Header = http.Header{}
	}
	step, body := message{Head: &head{request.Method, request.Target, request.Header, request.Client}}, request.Body
	for more := true; more; step = (message{}) {
		n := min(len(body), r.pieceSize())
		step.Data, body = body[:n], body[n:]
		more = len(body) > 0
		step.More = more
		if err := c.sendStep(step); err != nil {
			return nil, c.failure(err, more || unsent(err))
		}
	}
	for c.last.Status == 0 {
		if err := c.sendStep(message{}); err != nil {
			return nil, c.failure(err, false)
		}
	}
	return &Reply{c.last.Status, c.last.Header, c}, nil
}

func unsent(err error) bool {
	return errors.Is(err, nats.ErrNoResponders) || errors.Is(err, nats.ErrReconnectBufExceeded) || errors.Is(err, nats.ErrMaxPayload)
}

// clientCall is the caller's side of a call, and the body of its Reply.
type clientCall struct {
	relay *Relay
	ctx   context.Context
	to    Peer
	call  string
	last  answer
	ended atomic.Bool // the handler has ended, or has been cancelled
}

var errBroken = errors.New("it broke its reply off")

func (c *clientCall) failure(err error, unsent bool) error {
	_ = c.Close()
	c.last = answer{End: true, Broken: true} // a piece may be lost, so nothing follows it
	switch {
	case c.ctx.Err() != nil:
		return c.ctx.Err()
	case unsent:
		return fmt.Errorf("node %s %w", c.to.Node, ErrNotSent)
	}
	return fmt.Errorf("node %s %w (%v)", c.to.Node, ErrUnknown, err) //nolint:errorlint // a timeout here is not the caller's
}

func (c *clientCall) sendStep(step message) error {
	r := c.relay
	step.Call, c.last = c.call, answer{}
	if c.to.Process == r.process {
		defer context.AfterFunc(c.ctx, func() { r.serve(message{Call: c.call, Cancel: true}) })()
		c.last = r.serve(step)
	} else if err := c.sendOverNATS(step); err != nil {
		return err
	}
	if c.last.End {
		c.ended.Store(true)
	}
	if c.last.Broken {
		return errBroken
	}
	return nil
}

func (c *clientCall) sendOverNATS(step message) error {
	b := c.relay.bus
	ctx, cancel := context.WithTimeout(c.ctx, cmp.Or(c.to.Timeout, c.relay.timeout))
	defer cancel()
	reply, err := b.Conn.RequestWithContext(ctx, b.Subject(c.to.Process), b.Seal(step))
	if err != nil {
		return err
	}
	return b.Unseal(reply.Data, &c.last)
}

func (c *clientCall) Read(into []byte) (int, error) {
	for len(c.last.Data) == 0 || c.last.Broken {
		if c.last.Broken {
			return 0, c.failure(errBroken, false)
		} else if c.last.End {
			return 0, io.EOF
		} else if err := c.sendStep(message{}); err != nil {
			return 0, c.failure(err, false)
		}
	}
	n := copy(into, c.last.Data)
	c.last.Data = c.last.Data[n:]
	return n, nil
}

// Close cancels the handler if it is still running. It is safe to call concurrently with Read.
func (c *clientCall) Close() error {
	r, cancel := c.relay, message{Call: c.call, Cancel: true}
	if c.ended.Swap(true) {
		return nil
	}
	if c.to.Process == r.process {
		r.serve(cancel)
		return nil
	}
	return r.bus.Conn.Publish(r.bus.Subject(c.to.Process), r.bus.Seal(cancel))
}
