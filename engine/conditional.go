package engine

import (
	"net/http"
	"slices"
	"strings"
	"time"

	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// maxLastReplies is how many bytes an element keeps of the replies that a 304 may confirm. Past it they are
// forgotten, which costs each one more request.
const maxLastReplies = 32 << 20

// lastReplies holds the last good reply of each request that can be conditional. Its parameters cannot stand in
// for that: other sessions, rows and pages write them too, and logic clears them. The element's mutex guards it.
type lastReplies struct {
	byRequest map[conditional]*lastReply
	size      int
	pruneAt   int // the count at which those of rows that have gone are next dropped
}

// conditional names a request.
type conditional struct {
	exchange   *protocols.Exchange
	connection int
	row        *row
	page       int
}

type lastReply struct {
	body    string
	headers []value.Value // beside Response.Headers
	size    int

	url, etag string
	asOf      time.Time // the latest that the device has given for it; zero without one
}

// isSubjectOf reports whether a request's conditions are about this reply. Pages, rows and URLs that share the
// parameter for a condition send each other's, and a 304 to that says nothing of their own last replies. r may be nil.
func (r *lastReply) isSubjectOf(request *port.Request) bool {
	if r == nil || r.url != request.URL {
		return false
	}
	return !slices.ContainsFunc(request.Headers, func(h port.Header) bool {
		if strings.EqualFold(h.Key, "If-Modified-Since") {
			since, err := http.ParseTime(h.Value)
			return err == nil && !r.asOf.IsZero() && since.After(r.asOf)
		}
		return isCondition(h.Key) && r.etag != "" && bareTag(h.Value) != r.etag
	})
}

// bareTag returns an ETag without its quotes and its mark of weakness.
func bareTag(etag string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(etag), "W/"), `"`)
}

// noteTimes follows the reply itself, and each 304 that confirms it.
func (r *lastReply) noteTimes(response *port.Response) {
	for _, key := range [...]string{"Last-Modified", "Date"} {
		if text, present := response.Header(key); present {
			if at, err := http.ParseTime(text); err == nil && at.After(r.asOf) {
				r.asOf = at
			}
		}
	}
}

func isCondition(header string) bool {
	return strings.EqualFold(header, "If-None-Match") || strings.EqualFold(header, "If-Modified-Since")
}

func canBeConditional(x *protocols.Exchange) bool {
	return slices.ContainsFunc(httpExchange(x).Request.Headers, func(h httpdriver.Field) bool { return isCondition(h.Key) })
}

func (r *lastReplies) forget(key conditional) {
	if old := r.byRequest[key]; old != nil {
		r.size -= old.size
		delete(r.byRequest, key)
	}
}

func (r *lastReplies) keep(key conditional, reply *lastReply) {
	if len(r.byRequest) >= r.pruneAt {
		for old := range r.byRequest {
			if old.row != nil && old.row.removed {
				r.forget(old)
			}
		}
		r.pruneAt = 2*len(r.byRequest) + 1
	}
	if r.forget(key); r.byRequest == nil || r.size+reply.size > maxLastReplies {
		*r = lastReplies{byRequest: map[conditional]*lastReply{}}
	}
	r.byRequest[key], r.size = reply, r.size+reply.size
}

// conditionalOf is called with the mutex held.
func (t *turn) conditionalOf(x *protocols.Exchange) conditional {
	key := conditional{exchange: x, connection: t.connection}
	if t.walk.perRow() {
		key.row = t.lastKnownRow()
	}
	if t.walk.pages != nil {
		key.page = t.walk.pages.count
	}
	return key
}

// sendConditional is send for a request that may be answered with 304, which then stands for the last good reply.
// Without one, as after a restart with a saved ETag, it asks once more without its conditions.
func (t *turn) sendConditional(s *protocols.Operation, x *protocols.Exchange) *Failure {
	failure := t.send(s, x)
	if failure != nil || t.halted || t.response.Status != http.StatusNotModified ||
		!slices.ContainsFunc(t.request.Headers, func(h port.Header) bool { return isCondition(h.Key) }) {
		return failure
	}
	t.e.locked(func() {
		if last := t.identity.lastReplies.byRequest[t.conditionalOf(x)]; last.isSubjectOf(&t.request) {
			t.exchange.confirmed = last
		}
	})
	if t.exchange.confirmed != nil {
		t.response.Body = t.exchange.confirmed.body
		return nil
	}
	if hasBody(&httpExchange(x).Request) && !t.request.Resend {
		return nil
	}
	t.response.Release()
	t.exchange.unconditional = true
	defer func() { t.exchange.unconditional = false }()
	return t.send(s, x)
}

// noteLastReply follows a reply to a request that can be conditional. Any other than a good one may have brought
// another ETag, with which a 304 would confirm the wrong reply.
func (t *turn) noteLastReply(x *protocols.Exchange, good bool) {
	const overhead = 256
	t.e.mu.Lock()
	defer t.e.mu.Unlock()
	switch key := t.conditionalOf(x); {
	case t.exchange.confirmed != nil:
		t.exchange.confirmed.noteTimes(&t.response)
	case !good || t.response.Status/100 != 2 || t.response.Status == http.StatusNoContent:
		t.identity.lastReplies.forget(key)
	default:
		etag, _ := t.response.Header("ETag")
		reply := &lastReply{body: t.response.Body, url: t.request.URL, etag: strings.Clone(bareTag(etag))}
		reply.size = overhead + len(reply.body) + len(reply.url) + len(reply.etag)
		reply.noteTimes(&t.response)
		for i := range httpExchange(x).Response.Headers {
			v := t.replyHeader(x, i).Clone()
			reply.headers, reply.size = append(reply.headers, v), reply.size+int(v.Size())
		}
		t.identity.lastReplies.keep(key, reply)
	}
}

// replyHeader returns the value of one of the headers that a reply stores. A 304 need not repeat them.
func (t *turn) replyHeader(x *protocols.Exchange, i int) value.Value {
	if text, present := t.response.HeaderLines(httpExchange(x).Response.Headers[i].Key); present {
		return value.Text(text)
	}
	if last := t.exchange.confirmed; last != nil {
		return last.headers[i]
	}
	return value.Value{}
}
