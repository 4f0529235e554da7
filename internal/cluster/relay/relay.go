// Package relay carries HTTP requests between nodes over NATS request-reply.
//
// The caller pushes the request in pieces and then pulls the reply in pieces, so a body can be of any size, a slow
// reader holds its writer back, and a node that has gone is noticed in the middle of a quiet stream. Nothing is ever
// sent twice.
package relay

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
)

// Why a request has no reply.
var (
	ErrNotSent = errors.New("cannot be reached")
	ErrUnknown = errors.New("did not answer") // it may have acted on the request
)

// idleTimeout is how long a call is kept without a message from its caller, whose own client may be slow to read.
const idleTimeout = time.Minute

// Relay sends and serves one node's requests. Only nodes that have the cluster's key can reach its handler.
type Relay struct {
	bus      *bus.Bus
	process  string
	timeout  time.Duration // for one answer
	handler  http.Handler
	listener *nats.Subscription
	ctx      context.Context
	stop     context.CancelFunc

	mu    sync.Mutex
	calls map[string]*serverCall
}

// Peer identifies a node by its process. An earlier process with the same name may still be listening. If both got a
// request, the old one's refusal could hide that the new one has carried it out.
type Peer struct {
	Node, Process string
	Timeout       time.Duration // the peer's own timeout, if it differs from this node's
}

// message is one step of a call, sent by the caller.
type message struct {
	Call   string `json:"call"`
	Head   *head  `json:"head,omitempty"` // only in the first message
	Data   []byte `json:"data,omitempty"`
	More   bool   `json:"more,omitempty"` // more of the request's body follows
	Cancel bool   `json:"cancel,omitempty"`
}

type head struct {
	Method string      `json:"method"`
	Target string      `json:"target"`
	Header http.Header `json:"header"`
	Client string      `json:"client"`
}

// answer is what the handler has written since the last step. It is empty if the handler has written nothing.
type answer struct {
	Status int         `json:"status,omitempty"`
	Header http.Header `json:"header,omitempty"`
	Data   []byte      `json:"data,omitempty"`
	End    bool        `json:"end,omitempty"`
	Broken bool        `json:"broken,omitempty"` // the reply is not whole
}

// Listen serves a process's requests with handler. A request fails if its node sends nothing for as long as timeout.
func Listen(b *bus.Bus, process string, timeout time.Duration, handler http.Handler) (r *Relay, err error) {
	r = &Relay{bus: b, process: process, timeout: timeout, handler: handler, calls: map[string]*serverCall{}}
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.listener, err = b.Conn.Subscribe(b.Subject(process), func(m *nats.Msg) { go r.receive(m) })
	return r, err
}

// Close ends the calls that are being served.
func (r *Relay) Close() {
	_ = r.listener.Unsubscribe() // it fails only when the connection is already closed
	r.stop()
}

func (r *Relay) receive(m *nats.Msg) {
	var step message
	if r.bus.Unseal(m.Data, &step) == nil {
		_ = m.Respond(r.bus.Seal(r.serve(step))) // on failure the caller times out
	}
}

// pieceSize leaves room for the encoding and the headers.
func (r *Relay) pieceSize() int { return int(min(r.bus.Conn.MaxPayload()/2, 256<<10)) }
