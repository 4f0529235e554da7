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

// Request is what a node is asked.
type Request struct {
	Method string
	Target string // path and query
	Header http.Header
	Client string // the address that it first came from
	Body   []byte
}

// Reply is a node's answer. Its body must be closed, and gives an error where it is not whole.
type Reply struct {
	Status int
	Header http.Header
	io.ReadCloser
}

// Do sends a request to a node, which may be this one, and returns when its reply begins.
// The error is ErrNotSent, ErrUnknown, or that of ctx.
func (r *Relay) Do(ctx context.Context, to Peer, request Request) (*Reply, error) {
	p := &puller{relay: r, ctx: ctx, to: to, call: rand.Text()}
	if request.Header == nil {
		request.Header = http.Header{}
	}
	step, body := message{Head: &head{request.Method, request.Target, request.Header, request.Client}}, request.Body
	for more := true; more; step = (message{}) {
		n := min(len(body), r.pieceSize())
		step.Data, body = body[:n], body[n:]
		more = len(body) > 0
		step.More = more
		if err := p.take(step); err != nil {
			return nil, p.failure(err, more || unsent(err))
		}
	}
	for p.last.Status == 0 {
		if err := p.take(message{}); err != nil {
			return nil, p.failure(err, false)
		}
	}
	return &Reply{p.last.Status, p.last.Header, p}, nil
}

func unsent(err error) bool {
	return errors.Is(err, nats.ErrNoResponders) || errors.Is(err, nats.ErrReconnectBufExceeded) || errors.Is(err, nats.ErrMaxPayload)
}

// puller is a call at its caller.
type puller struct {
	relay *Relay
	ctx   context.Context
	to    Peer
	call  string
	last  answer
	ended atomic.Bool // the handler needs no word from here any more
}

var errBroken = errors.New("it broke its reply off")

func (p *puller) failure(err error, unsent bool) error {
	_ = p.Close()
	p.last = answer{End: true, Broken: true} // a piece may be lost, so nothing follows it
	switch {
	case p.ctx.Err() != nil:
		return p.ctx.Err()
	case unsent:
		return fmt.Errorf("node %s %w", p.to.Node, ErrNotSent)
	}
	return fmt.Errorf("node %s %w (%v)", p.to.Node, ErrUnknown, err) //nolint:errorlint // a timeout here is not the caller's
}

func (p *puller) take(step message) error {
	r := p.relay
	step.Call, p.last = p.call, answer{}
	if p.to.Process == r.process {
		defer context.AfterFunc(p.ctx, func() { r.serve(message{Call: p.call, Cancel: true}) })()
		p.last = r.serve(step)
	} else if err := p.ask(step); err != nil {
		return err
	}
	if p.last.End {
		p.ended.Store(true)
	}
	if p.last.Broken {
		return errBroken
	}
	return nil
}

func (p *puller) ask(step message) error {
	b := p.relay.bus
	ctx, cancel := context.WithTimeout(p.ctx, cmp.Or(p.to.Patience, p.relay.patience))
	defer cancel()
	reply, err := b.Conn.RequestWithContext(ctx, b.Subject(p.to.Process), b.Seal(step))
	if err != nil {
		return err
	}
	return b.Unseal(reply.Data, &p.last)
}

func (p *puller) Read(into []byte) (int, error) {
	for len(p.last.Data) == 0 || p.last.Broken {
		if p.last.Broken {
			return 0, p.failure(errBroken, false)
		} else if p.last.End {
			return 0, io.EOF
		} else if err := p.take(message{}); err != nil {
			return 0, p.failure(err, false)
		}
	}
	n := copy(into, p.last.Data)
	p.last.Data = p.last.Data[n:]
	return n, nil
}

// Close ends the handler if it is still at work. It may be called beside Read.
func (p *puller) Close() error {
	r, cancel := p.relay, message{Call: p.call, Cancel: true}
	if p.ended.Swap(true) {
		return nil
	}
	if p.to.Process == r.process {
		r.serve(cancel)
		return nil
	}
	return r.bus.Conn.Publish(r.bus.Subject(p.to.Process), r.bus.Seal(cancel))
}
