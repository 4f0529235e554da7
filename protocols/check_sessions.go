package protocols

import (
	"fmt"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// checkLogouts warns of a logout on a session that is nobody's login.
func (l *loader) checkLogouts() {
	logins := map[*Session]bool{}
	for _, s := range l.protocol.Sessions {
		logins[s.Login] = true
	}
	l.sessions.each(func(s *Session, n *markup.Node) {
		if s.Logout != nil && !logins[s] {
			l.noEffect(n.Attr("logout"), "on a session that is no login", "put it on the session that a login attribute names")
		}
	})
}

// checkReplies warns when two entry points store replies in one parameter: they do not wait for each other, so one's
// logic may read the other's reply.
func (l *loader) checkReplies() {
	type use struct {
		exchange   *Exchange
		connection int
	}
	seen, first, warned := map[use]bool{}, map[*Param]int{}, map[*Param]bool{}
	for _, g := range l.protocol.Groups {
		for _, e := range g.exchanges() {
			if seen[use{e, g.Connection}] {
				continue
			}
			seen[use{e, g.Connection}] = true
			for _, p := range e.Response.params() {
				if other, stored := first[p]; !stored {
					first[p] = g.Connection
				} else if other != g.Connection && !warned[p] {
					warned[p] = true
					l.add(e.Pos, Warning, codeSharedReply,
						fmt.Sprintf("connections %d and %d both store replies in %s", other, g.Connection, p.label()),
						"give each its own parameter, since one's logic may read the other's reply")
				}
			}
		}
	}
}

// replyParams returns the parameters in which some reply is stored.
func (l *loader) replyParams() map[*Param]bool {
	replies := map[*Param]bool{}
	for _, s := range l.protocol.Sessions {
		for _, e := range s.Exchanges {
			for _, p := range e.Response.params() {
				replies[p] = true
			}
		}
	}
	return replies
}

// checkRanges refuses a Range that would filter a device's readings. What a script sets, it never did.
func (l *loader) checkRanges() {
	replies := l.replyParams()
	l.params.each(func(p *Param, n *markup.Node) {
		if filter := n.Child("Interprete", "Range"); filter != nil && p.Type != Write && (p.Extract != nil || replies[p]) {
			l.Fail(filter, schema.CodeUnsupported, "Pollux does not drop readings outside the <Range> of <Interprete>",
				"move it to <Display>, or test the value in a QAction")
		}
	})
}

func (g *Group) exchanges() (all []*Exchange) {
	for _, item := range g.Items {
		all = append(all, item.Exchanges...)
	}
	return all
}

func (r *Response) params() (params []*Param) {
	for _, p := range [...]*Param{r.Status, r.Content} {
		if p != nil {
			params = append(params, p)
		}
	}
	for _, header := range r.Headers {
		params = append(params, header.Param)
	}
	return params
}

// checkVirtual warns of a request for the device in a protocol that has none.
func (l *loader) checkVirtual() {
	if !l.protocol.Virtual {
		return
	}
	for _, g := range l.protocol.Groups {
		for _, e := range g.exchanges() {
			if g.Connection == 0 && e.Request.URLParam == nil && e.Request.literalOrigin() == "" {
				l.add(g.Pos, Warning, codeRequest, fmt.Sprintf("group %d sends a request, but a virtual protocol has no device", g.ID),
					"make the protocol's Type http")
				break
			}
		}
	}
}
