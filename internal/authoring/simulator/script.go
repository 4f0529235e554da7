package simulator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/mask"
)

// route is the replies to one kind of request, which answer in turn.
type route struct {
	order      int
	line, body string // of a recorded request, canonical
	replies    []*Reply
	turn       int
}

func (r *route) host() string { return r.replies[0].Request.Host }

func (r *route) next(loop bool) Reply {
	i := min(r.turn, len(r.replies)-1)
	if loop {
		i = r.turn % len(r.replies)
	}
	r.turn++
	return *r.replies[i]
}

// script is a list of replies, arranged for finding the one that answers.
type script struct {
	written  []*route
	recorded map[string][]*route // by line
	masked   []*route            // recorded, with a secret in the line
	hosts    map[string]int      // how many recorded replies each has
}

func newScript(replies []Reply) *script {
	type key struct {
		request    Pattern
		recorded   bool
		containing string
	}
	s, routes := &script{recorded: map[string][]*route{}, hosts: map[string]int{}}, map[key]*route{}
	for i := range replies {
		reply := &replies[i]
		k := key{reply.Request, reply.Recorded, reply.Containing}
		if reply.Recorded {
			k.request.Target, k.containing = canonicalLine(reply.Request.Method, reply.Request.Target), canonicalBody(reply.RequestBody)
			s.hosts[reply.Request.Host]++
		}
		if routes[k] == nil {
			routes[k] = &route{order: i, line: k.request.Target, body: k.containing}
			s.file(routes[k], reply.Recorded)
		}
		routes[k].replies = append(routes[k].replies, reply)
	}
	return s
}

func (s *script) file(r *route, recorded bool) {
	switch {
	case !recorded:
		s.written = append(s.written, r)
	case strings.Contains(r.line, mask.Hidden):
		s.masked = append(s.masked, r)
	default:
		s.recorded[r.line] = append(s.recorded[r.line], r)
	}
}

// find returns the first route that answers, or nil. otherBody is set when a recorded request had another body.
func (s *script) find(r Request) (found *route, otherBody bool) {
	found, otherBody = s.findRecorded(r)
	for _, written := range s.written {
		if found != nil && found.order < written.order {
			break
		}
		if reply := written.replies[0]; reply.Request.answers(r) && strings.Contains(r.Body, reply.Containing) {
			return written, false
		}
	}
	return found, otherBody
}

func (s *script) findRecorded(r Request) (found *route, otherBody bool) {
	candidates := s.onOneHost(s.withLine(canonicalLine(r.Method, r.Target)), hostOf(r.Host))
	if len(candidates) == 0 {
		return nil, false
	}
	body := canonicalBody(r.Body)
	for _, c := range candidates {
		if c.body == body {
			return c, false
		} else if fitsMasked(c.body, body) && (found == nil || len(c.body) > len(found.body)) {
			found = c
		}
	}
	if found == nil && len(candidates) == 1 {
		return candidates[0], true
	}
	return found, false
}

// withLine returns the routes of a request line, or else of the masked line that leaves the least open.
func (s *script) withLine(line string) (routes []*route) {
	if exact := s.recorded[line]; exact != nil {
		return slices.Clone(exact)
	}
	for _, r := range s.masked {
		switch {
		case !fitsMaskedLine(r.line, line):
		case len(routes) == 0 || len(r.line) > len(routes[0].line):
			routes = []*route{r}
		case r.line == routes[0].line:
			routes = append(routes, r)
		}
	}
	return routes
}

// onOneHost keeps the routes of the host that was asked for or, if that was never recorded, of the busiest.
func (s *script) onOneHost(routes []*route, host string) []*route {
	if s.hosts[host] == 0 && len(routes) > 0 {
		host = slices.MaxFunc(routes, func(a, b *route) int { return cmp.Compare(s.hosts[a.host()], s.hosts[b.host()]) }).host()
	}
	return slices.DeleteFunc(routes, func(r *route) bool { return r.host() != host })
}
