package har

import (
	"net/url"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/engine/stream"
)

const (
	timeLayout  = "2006-01-02T15:04:05.000Z07:00"
	unknownSize = -1
)

// FromEvents returns the exchanges among an element's events, which are already masked. It leaves out a request
// whose outcome is not among them.
func FromEvents(events []stream.Event) []Entry {
	outcomes := map[stream.Seq]*stream.Event{}
	for i, e := range slices.Backward(events) {
		if e.Type == stream.Response || e.Type == stream.Error || e.Type == stream.Log {
			outcomes[e.Parent] = &events[i]
		}
	}
	var entries []Entry
	for i, e := range events {
		if outcome := outcomes[e.Seq]; e.Type == stream.Request && outcome != nil {
			entries = append(entries, newEntry(&events[i], outcome))
		}
	}
	return entries
}

func newEntry(request, outcome *stream.Event) Entry {
	took := float64(max(outcome.Time.Sub(request.Time), 0).Microseconds()) / 1000
	entry := Entry{Started: request.Time.Format(timeLayout), Time: took, Timings: Timings{Wait: took}, Request: newRequest(request)}
	switch outcome.Type {
	case stream.Response:
		entry.Response = newResponse(outcome)
	case stream.Error:
		entry.Response = Response{Message: newMessage("", outcome), Cause: outcome.Cause, Error: outcome.Message}
	default: // the note of a retry starts with its cause
		cause, message, _ := strings.Cut(outcome.Message, ": ")
		entry.Response = Response{Message: newMessage("", outcome), Cause: cause, Error: message}
	}
	return entry
}

func newMessage(version string, e *stream.Event) Message {
	m := Message{HTTPVersion: version, Cookies: []struct{}{}, Headers: []Pair{}, HeadersSize: unknownSize, BodySize: unknownSize}
	for _, h := range e.Headers {
		m.Headers = append(m.Headers, Pair(h))
	}
	return m
}

func newRequest(e *stream.Event) Request {
	r := Request{Method: e.Method, URL: e.URL, Message: newMessage("HTTP/1.1", e)}
	_, query, _ := strings.Cut(e.URL, "?")
	r.Query = QueryPairs(query)
	if e.BodySize > 0 {
		r.PostData = &PostData{MimeType: Header(r.Headers, "Content-Type"), Text: e.Body, Incomplete: e.BodyCut}
	}
	return r
}

func newResponse(e *stream.Event) Response {
	version, rest, _ := strings.Cut(e.StatusLine, " ")
	_, reason, _ := strings.Cut(rest, " ")
	r := Response{Status: e.Status, StatusText: reason, Message: newMessage(version, e)}
	r.Content = Content{Size: float64(e.BodySize), MimeType: Header(r.Headers, "Content-Type"), Text: e.Body, Incomplete: e.BodyCut}
	r.RedirectURL = Header(r.Headers, "Location")
	return r
}

// QueryPairs returns a query's values, decoded and in order. Unlike url.ParseQuery it drops nothing that devices
// accept, such as a semicolon or a lone percent sign.
func QueryPairs(query string) []Pair {
	pairs := []Pair{}
	for field := range strings.SplitSeq(query, "&") {
		if name, text, _ := strings.Cut(field, "="); field != "" {
			pairs = append(pairs, Pair{Unescape(name), Unescape(text)})
		}
	}
	return pairs
}

// Unescape decodes a name or a value of a query, and returns one with a bad escape as it is.
func Unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// Header returns the first value of a header, whatever its name's letter case.
func Header(headers []Pair, name string) string {
	if i := slices.IndexFunc(headers, func(h Pair) bool { return strings.EqualFold(h.Name, name) }); i >= 0 {
		return headers[i].Value
	}
	return ""
}
