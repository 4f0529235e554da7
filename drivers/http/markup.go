// Package http is the driver for devices with an HTTP interface. It reads the <HTTP> markup of a protocol, and runs
// its sessions: requests, logins, conditional requests and pages.
package http

import (
	"fmt"

	"github.com/pollux-engine/pollux/protocols"
)

// Markup adds HTTP to the protocol language: the connection type http, and sessions with their requests.
type Markup struct{}

// loader reads the sessions of one protocol file.
type loader struct {
	*protocols.Builder
	sessions  *protocols.List[protocols.Operation]
	exchanges map[exchangeKey]*protocols.Exchange // those that have an id
}

type exchangeKey struct {
	session *protocols.Operation
	id      int
}

// Load implements [protocols.Markup].
func (Markup) Load(b *protocols.Builder) {
	l := &loader{b, b.Operations("session", b.Root.All("HTTP", "Session")), map[exchangeKey]*protocols.Exchange{}}
	for op := range l.sessions.All() { // first for all of them, since a login may be defined further down
		op.Spec = &Session{Operation: op}
	}
	for op, n := range l.sessions.All() {
		l.session(sessionOf(op), n)
	}
	b.GroupItem("Session", l.groupItem)
	b.TriggerTime(l.sessions.Event("timeout", func(op *protocols.Operation) *[]*protocols.Trigger { return &op.OnTimeout }))
	b.Finally(l.check)
}

// groupItem reads a Session tag in a group. It sends all the session's exchanges, or the one in its connection attribute.
func (l *loader) groupItem(_ *protocols.Group, n *protocols.Node) protocols.GroupItem {
	op := l.sessions.Find(n)
	if op == nil {
		return protocols.GroupItem{}
	}
	id, chosen := n.Attr("connection").Int()
	if !chosen {
		return protocols.GroupItem{Operation: op, Exchanges: op.Exchanges}
	}
	if x := l.exchanges[exchangeKey{op, id}]; x != nil {
		return protocols.GroupItem{Operation: op, Exchanges: []*protocols.Exchange{x}}
	}
	l.Fail(n.Attr("connection"), protocols.CodeUnknownID, fmt.Sprintf("session %d has no <Connection> with id %d", op.ID, id),
		"correct the id; to choose the device's connection, put the attribute on <Group>")
	return protocols.GroupItem{Operation: op}
}

func sessionOf(op *protocols.Operation) *Session { return op.Spec.(*Session) }
func exchangeOf(x *protocols.Exchange) *Exchange { return x.Spec.(*Exchange) }
