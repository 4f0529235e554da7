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

// abandoned is how long a call is kept without a word from its caller, whose own client may be slow to read.
const abandoned = time.Minute

// Relay is one node's end. Its handler is only ever called by nodes that have the cluster's key.
type Relay struct {
	bus      *bus.Bus
	process  string
	patience time.Duration // for one answer
	handler  http.Handler
	listener *nats.Subscription
	ctx      context.Context
	stop     context.CancelFunc

	mu    sync.Mutex
	calls map[string]*call
}

// Peer is the process that has a node's name. One that had the name before may still be listening, and if both got a
// request, the refusal of the one would hide that the other has carried it out.
type Peer struct {
	Node, Process string
	Patience      time.Duration // that it listens with, if that is not this node's
}

// message is a step of a call, from its caller.
type message struct {
	Call   string `json:"call"`
	Head   *head  `json:"head,omitempty"` // in the first
	Data   []byte `json:"data,omitempty"`
	More   bool   `json:"more,omitempty"` // of the request's body
	Cancel bool   `json:"cancel,omitempty"`
}

type head struct {
	Method string      `json:"method"`
	Target string      `json:"target"`
	Header http.Header `json:"header"`
	Client string      `json:"client"`
}

// answer is what has come of a call since its last step. It is empty while the handler has nothing to say.
type answer struct {
	Status int         `json:"status,omitempty"`
	Header http.Header `json:"header,omitempty"`
	Data   []byte      `json:"data,omitempty"`
	End    bool        `json:"end,omitempty"`
	Broken bool        `json:"broken,omitempty"` // the reply is not whole
}

// Listen serves a process's requests with handler. A node that says nothing for as long as patience has not answered.
func Listen(b *bus.Bus, process string, patience time.Duration, handler http.Handler) (r *Relay, err error) {
	r = &Relay{bus: b, process: process, patience: patience, handler: handler, calls: map[string]*call{}}
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.listener, err = b.Conn.Subscribe(b.Subject(process), func(m *nats.Msg) { go r.receive(m) })
	return r, err
}

// Close ends the calls that are being served.
func (r *Relay) Close() {
	_ = r.listener.Unsubscribe() // which fails only when the connection is closed already
	r.stop()
}

func (r *Relay) receive(m *nats.Msg) {
	var step message
	if r.bus.Unseal(m.Data, &step) == nil {
		_ = m.Respond(r.bus.Seal(r.serve(step))) // the caller finds that no answer came
	}
}

// pieceSize leaves room for the encoding and the headers.
func (r *Relay) pieceSize() int { return int(min(r.bus.Conn.MaxPayload()/2, 256<<10)) }
