package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/port"
)

// maxCorrections is how often one request is made anew after a report: for the engine's id, and then for its clock.
const maxCorrections = 2

// remoteEngine is what a client knows of its agent. It is replaced, never changed.
type remoteEngine struct {
	usm.Engine
	keys    *usm.Keys
	suspect bool // a request has failed since discovery, so the agent may have been replaced
}

func (c *Client) doV3(ctx context.Context, o *Options, request pdu.PDU) (pdu.PDU, error) {
	engine := c.engine.Load()
	discovered := engine == nil || engine.suspect
	if discovered {
		var err error
		engine, err = c.discover(ctx, o)
		if err != nil {
			return pdu.PDU{}, notSent(err)
		}
	}
	level := c.credentials.User.Level()
	reply, err := c.request(ctx, o, engine, level, request)
	if err == nil {
		return reply, nil
	}
	if discovered && level&pdu.Encrypted != 0 && HasCause(err, port.Timeout) && c.cannotDecrypt(ctx, o) {
		err = c.failure(Auth, "answers user %s only without encryption, which means a decryption error: check priv and priv_password",
			c.credentials.User)
	}
	suspect := *c.engine.Load()
	suspect.suspect = true
	c.engine.Store(&suspect)
	return pdu.PDU{}, err
}

// notSent marks a failure after which the request has surely not been carried out: that of discovery, or a report.
func notSent(err error) error {
	if failed, ok := errors.AsType[*port.Error](err); ok {
		failed.Sent = false
	}
	return err
}

// probe returns a request that asks nothing, and its options.
func probe(o *Options) (*Options, pdu.PDU) {
	options := *o
	options.BeforeSend = nil
	return &options, pdu.PDU{Kind: pdu.Get, ID: newID()}
}

// discover asks the agent for its engine's id and clock.
func (c *Client) discover(ctx context.Context, o *Options) (*remoteEngine, error) {
	o, request := probe(o)
	header := usm.Header{ID: newID(), Flags: pdu.Reportable}
	_, m, err := c.sendV3(ctx, o, usm.Unsigned("", ""), header, request)
	if err != nil {
		return nil, err
	}
	return c.learn(m)
}

// learn keeps the id and the clock of the engine that sent m. It accepts a clock that has gone back, because many
// devices do not count their restarts. An old message cannot be replayed for that, as its id would not match.
func (c *Client) learn(m pdu.Message) (*remoteEngine, error) {
	if !usm.ValidEngineID(m.EngineID) {
		return nil, c.failure(port.Malformed, "gave an engine id of %d bytes", len(m.EngineID))
	}
	engine := &remoteEngine{Engine: usm.EngineOf(m)}
	if known := c.engine.Load(); known != nil && known.ID == engine.ID {
		engine.keys = known.keys
	} else {
		var err error
		engine.keys, err = c.credentials.User.Localize(engine.ID)
		if err != nil {
			return nil, &port.Error{Cause: port.BadRequest, Message: err.Error()}
		}
	}
	c.engine.Store(engine)
	return engine, nil
}

// request sends a request, and makes it anew if the agent reports another engine id or clock. That is safe for a Set
// too: an agent sends such a report in place of reading the PDU.
func (c *Client) request(ctx context.Context, o *Options, engine *remoteEngine, level pdu.Flags, request pdu.PDU) (pdu.PDU, error) {
	for corrections := 0; ; corrections++ {
		header := engine.Header(newID(), level|pdu.Reportable)
		reply, m, err := c.sendV3(ctx, o, engine.keys, header, request)
		if err != nil {
			return pdu.PDU{}, err
		}
		if reply.Kind == pdu.Response {
			if drift := m.Time - header.Time; level != 0 && (m.Boots != header.Boots || max(drift, -drift) > maxDrift) {
				_, _ = c.learn(m) // it cannot fail for a message that was verified
			}
			return reply, nil
		}
		counter, _, _ := reply.Bindings.Cut()
		outdated := counter.Name == usm.NotInTimeWindow || counter.Name == usm.UnknownEngineID ||
			usm.ValidEngineID(m.EngineID) && m.EngineID != engine.ID
		if !outdated || corrections == maxCorrections {
			return pdu.PDU{}, notSent(c.refusal(counter.Name))
		}
		engine, err = c.learn(m)
		if err != nil {
			return pdu.PDU{}, err
		}
	}
}

// maxDrift is how many seconds the copy of an agent's clock may be off before it is set again.
const maxDrift = 10

func (c *Client) sendV3(ctx context.Context, o *Options, keys *usm.Keys, h usm.Header, request pdu.PDU) (pdu.PDU, pdu.Message, error) {
	sealed, err := keys.Seal(h, pdu.Scoped{ContextEngineID: keys.EngineID(), Context: c.context(keys), PDU: request})
	if err != nil {
		return pdu.PDU{}, pdu.Message{}, &port.Error{Cause: port.BadRequest, Message: fmt.Sprintf("cannot encode the request: %v", err)}
	}
	x := newExchange(c, o, request)
	defer x.free()
	x.keys, x.header, x.datagram = keys, h, sealed
	err = x.run(ctx)
	return x.reply, x.message, err
}

// context returns the name of the context, which discovery goes without.
func (c *Client) context(keys *usm.Keys) string {
	if keys.EngineID() == "" {
		return ""
	}
	return c.credentials.Context
}

// cannotDecrypt reports whether the agent answers a signed request, but not the same request encrypted. That is the
// only sign of a wrong privacy password from agents that, like Net-SNMP, drop what they cannot decrypt.
func (c *Client) cannotDecrypt(ctx context.Context, o *Options) bool {
	answers := func(level pdu.Flags) bool {
		options, request := probe(o)
		_, err := c.request(ctx, options, c.engine.Load(), level, request)
		return err == nil || HasCause(err, Auth)
	}
	// The second signed request tells a wrong password from an outage that has just begun.
	return answers(pdu.Authenticated) && !answers(pdu.Authenticated|pdu.Encrypted) && answers(pdu.Authenticated)
}

var (
	unknownContext     = pdu.MustParseOID("1.3.6.1.6.3.12.1.5.0")
	unavailableContext = pdu.MustParseOID("1.3.6.1.6.3.12.1.4.0")
)

// refusal returns the failure for a report with that counter.
func (c *Client) refusal(counter pdu.OID) *port.Error {
	user := c.credentials.User
	switch counter {
	case usm.UnknownUser:
		return c.failure(Auth, "refused user %s: unknown user", user)
	case usm.WrongDigest:
		return c.failure(Auth, "refused user %s: wrong digest; check auth and auth_password", user)
	case usm.DecryptionError:
		return c.failure(Auth, "refused user %s: decryption error; check priv and priv_password", user)
	case usm.UnsupportedLevel:
		return c.failure(Auth, "refused user %s: unsupported security level; check whether the user has auth and priv", user)
	case usm.NotInTimeWindow:
		return c.failure(Auth, "refused user %s: not in time window, even by the agent's own clock", user)
	case usm.UnknownEngineID:
		return c.failure(Auth, "refused user %s: unknown engine id, even the one that the agent gave", user)
	case unknownContext, unavailableContext:
		return c.failure(Status, "does not have the context %q", c.credentials.Context)
	}
	return c.failure(Status, "refused the request with the report %v", counter)
}
