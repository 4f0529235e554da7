// Package reader reads scalars and tables from an agent, with as many requests as that takes.
package reader

import (
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/drivers/snmp/client"
	"github.com/pollux-engine/pollux/drivers/snmp/pdu"
	"github.com/pollux-engine/pollux/port"
)

// Exchange sends one request and returns the response, as client.Client.Do does.
type Exchange func(request pdu.PDU) (pdu.PDU, error)

// Scalars are objects that are read together. Any number of goroutines may use one.
type Scalars struct {
	names []pdu.OID
	list  pdu.List
}

// NewScalars encodes the request for some objects.
func NewScalars(names ...pdu.OID) Scalars { return Scalars{names, pdu.Names(names...)} }

// List returns the bindings of the request.
func (s Scalars) List() pdu.List { return s.list }

// Get reads the objects, and appends their values to into. An object that the agent does not have gets a type that is
// Absent. It takes one request, unless the agent finds that too big or, in v1, refuses it for a missing object.
func (s Scalars) Get(exchange Exchange, into []pdu.Value) ([]pdu.Value, error) {
	if len(s.names) == 0 {
		return into, nil
	}
	request := pdu.PDU{Kind: pdu.Get, Bindings: s.list}
	reply, err := exchange(request)
	culprit := int(reply.Index) - 1
	switch {
	case err != nil:
		return nil, err
	case reply.Status == pdu.NoError:
		return s.values(reply.Bindings, into)
	case reply.Status == pdu.NoSuchName && len(s.names) == 1:
		return s.getWithout(0, exchange, into)
	case reply.Status == pdu.NoSuchName && culprit >= 0 && culprit < len(s.names):
		return s.getWithout(culprit, exchange, into)
	case (reply.Status == pdu.NoSuchName || reply.Status == pdu.TooBig) && len(s.names) > 1:
		return s.getHalves(exchange, into)
	}
	return nil, client.StatusError(request, reply)
}

func (s Scalars) values(bindings pdu.List, into []pdu.Value) ([]pdu.Value, error) {
	for _, name := range s.names {
		b, rest, ok := bindings.Cut()
		if !ok {
			return nil, malformed("the agent's reply lacks %v", name)
		}
		if b.Name != name {
			return nil, malformed("the agent's reply has %v in place of %v", b.Name, name)
		}
		into, bindings = append(into, b.Value), rest
	}
	return into, nil
}

func (s Scalars) getWithout(absent int, exchange Exchange, into []pdu.Value) ([]pdu.Value, error) {
	at := len(into) + absent
	into, err := NewScalars(slices.Concat(s.names[:absent], s.names[absent+1:])...).Get(exchange, into)
	if err != nil {
		return nil, err
	}
	return slices.Insert(into, at, pdu.Value{Type: pdu.NoSuchObject}), nil
}

func (s Scalars) getHalves(exchange Exchange, into []pdu.Value) ([]pdu.Value, error) {
	half := len(s.names) / 2
	into, err := NewScalars(s.names[:half]...).Get(exchange, into)
	if err != nil {
		return nil, err
	}
	return NewScalars(s.names[half:]...).Get(exchange, into)
}

func malformed(format string, args ...any) *port.Error {
	return &port.Error{Cause: port.Malformed, Message: fmt.Sprintf(format, args...), Sent: true}
}
