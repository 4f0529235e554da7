package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/drivers/snmp/internal/usm"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/port"
)

const (
	maxRequest  = 65507 // the most that fits a UDP datagram over IPv4
	maxOverhead = 400   // the headers of a reply, unless it is padded
)

// Datagram is one that was sent or received. It holds neither a community nor a key, and its PDU is never encrypted.
type Datagram struct {
	Received bool
	PDU      pdu.PDU // its Kind is 0 if the datagram could not be read
	Ignored  Reason  // why a received datagram is not the reply, or ""
	Size     int     // of one that is ignored

	Attempt      int           // from 1
	Waited, Took time.Duration // in the queue before a request; from a request to its reply
}

// Reason completes the sentence "A datagram was ignored, because it".
type Reason string

// The reasons to ignore a datagram.
const (
	NotSNMP        Reason = "is not valid SNMP"
	OtherVersion   Reason = "has another version"
	OtherID        Reason = "answers another request"
	OtherCommunity Reason = "has another community"
	OtherUser      Reason = "has another user or security level"
	WrongDigest    Reason = "has a wrong digest"
	NotDecrypted   Reason = "cannot be decrypted"
)

// exchange is one request and the wait for its reply.
type exchange struct {
	client   *Client
	options  *Options
	call     port.Call
	request  pdu.PDU
	datagram []byte // the request, encoded; a retry sends the same bytes

	community string     // v1 and v2c
	keys      *usm.Keys  // v3
	header    usm.Header // v3

	reply   pdu.PDU
	message pdu.Message // that the reply came in
	ignored Reason      // the last one, which may explain a timeout
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func newExchange(c *Client, o *Options, request pdu.PDU) *exchange {
	x := exchanges.Get().(*exchange)
	x.client, x.options, x.request = c, o, request
	x.call = port.Call{
		Timeout: o.Timeout, Retries: o.Retries, Resend: request.Kind != pdu.Set, MatchByID: true,
		BeforeSend: o.BeforeSend, Retrying: o.Retrying,
	}
	return x
}

func (x *exchange) free() {
	*x = exchange{datagram: x.datagram[:0]}
	exchanges.Put(x)
}

func (x *exchange) run(ctx context.Context) error {
	if len(x.datagram) > maxRequest {
		message := fmt.Sprintf("the request has %d bytes, and a datagram holds at most %d", len(x.datagram), maxRequest)
		return &port.Error{Cause: port.BadRequest, Message: message}
	}
	slot, err := x.client.handle.Do(ctx, &x.call, func() error { return x.attempt(ctx) })
	if err != nil {
		return x.explain(err)
	}
	slot.Release()
	x.observe(Datagram{Received: true, PDU: x.reply, Took: x.call.Took()})
	return nil
}

func (x *exchange) attempt(ctx context.Context) error {
	if err := x.call.Send(ctx, x.datagram); err != nil {
		return err
	}
	_, waited := x.call.Attempt()
	x.observe(Datagram{PDU: x.request, Waited: waited})
	for {
		datagram, err := x.call.ReceiveDatagram()
		if err != nil {
			return err
		}
		reply, reason := x.match(datagram)
		if reason == "" {
			if len(datagram) > len(reply.Bindings)+maxOverhead { // the caller counts only the bindings that it keeps
				reply.Bindings = pdu.List(strings.Clone(string(reply.Bindings)))
			}
			x.reply = reply
			return nil
		}
		x.ignore(datagram, reply, reason)
	}
}

// match reads a datagram. If that is not the reply to the request, it says why.
func (x *exchange) match(datagram string) (pdu.PDU, Reason) {
	var ok bool
	x.message, ok = pdu.ParseMessage(datagram)
	switch {
	case !ok:
		return pdu.PDU{}, NotSNMP
	case x.message.Version != x.client.credentials.Version:
		return pdu.PDU{}, OtherVersion
	case x.message.Version == pdu.V3:
		return x.matchV3()
	}
	reply, ok := pdu.Parse(x.message.Body)
	switch {
	case !ok:
		return pdu.PDU{}, NotSNMP
	case reply.Kind != pdu.Response || reply.ID != x.request.ID:
		return reply, OtherID
	case x.message.Community != x.community:
		return reply, OtherCommunity
	}
	return reply, ""
}

func (x *exchange) matchV3() (pdu.PDU, Reason) {
	m := x.message
	if m.ID != x.header.ID {
		return pdu.PDU{}, OtherID
	}
	keys := x.keys
	if m.Flags&pdu.Authenticated != 0 && m.EngineID != keys.EngineID() && usm.ValidEngineID(m.EngineID) {
		// An agent with a new engine id may sign the report that says so.
		if other, err := x.client.credentials.User.Localize(m.EngineID); err == nil {
			keys = other
		}
	}
	body, err := keys.Open(m)
	switch {
	case errors.Is(err, usm.ErrDigest):
		return pdu.PDU{}, WrongDigest
	case errors.Is(err, usm.ErrDecryption):
		return pdu.PDU{}, NotDecrypted
	case err != nil:
		return pdu.PDU{}, NotSNMP
	case body.Kind == pdu.Report: // most reports cannot be signed, and lack the request's id
		return body.PDU, ""
	case body.Kind != pdu.Response || body.ID != x.request.ID:
		return body.PDU, OtherID
	case m.Flags.Level() < x.header.Flags.Level():
		return body.PDU, OtherUser
	}
	return body.PDU, ""
}

func (x *exchange) ignore(datagram string, p pdu.PDU, reason Reason) {
	if reason != OtherID { // a late reply to an earlier request is normal
		x.ignored = reason
	}
	x.observe(Datagram{Received: true, PDU: p, Ignored: reason, Size: len(datagram)})
}

func (x *exchange) observe(d Datagram) {
	if x.options.Observe != nil {
		d.Attempt, _ = x.call.Attempt()
		x.options.Observe(d)
	}
}

// explain adds to a timeout what came in place of the reply.
func (x *exchange) explain(err error) error {
	failed, ok := errors.AsType[*port.Error](err)
	if !ok || failed.Cause != port.Timeout || x.ignored == "" {
		return err
	}
	switch x.ignored {
	case WrongDigest:
		return x.client.failure(Auth, "sent a reply with a wrong digest: check auth and auth_password")
	case NotDecrypted:
		return x.client.failure(Auth, "sent a reply that gives a decryption error: check priv and priv_password")
	}
	failed.Message += "; a datagram was ignored, because it " + string(x.ignored)
	return failed
}
