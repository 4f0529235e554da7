// Package client sends SNMP requests to one agent, through the queue of the agent's port. It owns no socket and no
// goroutine.
package client

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/port"
)

// DefaultPort is where agents listen.
const DefaultPort = 161

// User is a v3 user. Its Check method says what is wrong with it.
type User = usm.User

// Credentials say how to speak to an agent.
type Credentials struct {
	Version                   pdu.Version
	Community, WriteCommunity string // v1 and v2c
	User                      User   // v3
	Context                   string // v3
}

// Options are those of one request.
type Options struct {
	Timeout time.Duration // for one attempt
	Retries int           // a Set is tried again only if it was not sent

	BeforeSend func(context.Context) error // as in port.Call; not called for discovery
	Retrying   func(*port.Error)           // as in port.Call
	Observe    func(Datagram)              // if set, it is shown everything that is sent and received
}

// Client is safe for concurrent use.
type Client struct {
	handle      *port.Handle
	credentials Credentials
	engine      atomic.Pointer[remoteEngine] // nil until discovery; each client has its own, as engine ids can repeat
}

// New returns a client for the agent at the handle's address. It does no I/O.
func New(handle *port.Handle, credentials Credentials) (*Client, error) {
	if credentials.Version == pdu.V3 {
		if err := credentials.User.Check(); err != nil {
			return nil, err
		}
	}
	return &Client{handle: handle, credentials: credentials}, nil
}

// Version returns the version of SNMP that c speaks.
func (c *Client) Version() pdu.Version { return c.credentials.Version }

// Do sends a Get, GetNext, GetBulk or Set under a new id, and returns the agent's Response, whatever its error status.
// The error is a *port.Error or ctx's.
func (c *Client) Do(ctx context.Context, o *Options, request pdu.PDU) (pdu.PDU, error) {
	request.ID = newID()
	if c.credentials.Version == pdu.V3 {
		return c.doV3(ctx, o, request)
	}
	x := newExchange(c, o, request)
	defer x.free()
	x.community = c.credentials.Community
	if request.Kind == pdu.Set {
		x.community = c.credentials.WriteCommunity
	}
	x.datagram = pdu.AppendMessage(x.datagram, c.credentials.Version, x.community, request)
	err := x.run(ctx)
	return x.reply, err
}

// newID returns an id that a third party cannot guess and that other elements on the socket are unlikely to use.
func newID() int32 { return 1 + rand.Int32N(math.MaxInt32) }

// The causes of failure that SNMP adds to the port's.
const (
	Auth   port.Cause = "auth"
	Status port.Cause = "status"
)

// HasCause reports whether err is a failure with that cause.
func HasCause(err error, cause port.Cause) bool {
	failed, ok := errors.AsType[*port.Error](err)
	return ok && failed.Cause == cause
}

// StatusError returns the failure that a reply's error status stands for, or nil if it has none.
func StatusError(request, reply pdu.PDU) error {
	if reply.Status == pdu.NoError {
		return nil
	}
	message := "the agent answered " + reply.Status.String()
	asked := request.Bindings.Slice()
	switch {
	case reply.Index > 0 && int(reply.Index) <= len(asked):
		message += " for " + asked[reply.Index-1].Name.String()
	case len(asked) == 1:
		message += " for " + asked[0].Name.String()
	case len(asked) > 1:
		message += fmt.Sprintf(" for %v and %d more", asked[0].Name, len(asked)-1)
	}
	return &port.Error{Cause: Status, Message: message, Sent: true}
}

// failure returns an error about a request that the agent has received.
func (c *Client) failure(cause port.Cause, format string, args ...any) *port.Error {
	return &port.Error{Cause: cause, Message: c.handle.Address().HostPort() + " " + fmt.Sprintf(format, args...), Sent: true}
}
