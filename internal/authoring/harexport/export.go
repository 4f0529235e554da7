// Package harexport turns the events of an element's stream into the entries of a HAR file.
package harexport

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/drivers/http/har"
	"github.com/pollux-engine/pollux/engine/stream"
)

const (
	timeLayout  = "2006-01-02T15:04:05.000Z07:00"
	unknownSize = -1
)

// FromEvents returns the HTTP exchanges among an element's events, which are already masked. It leaves out a request
// whose outcome is not among them.
func FromEvents(events []stream.Event) []har.Entry {
	outcomes := map[stream.Seq]*stream.Event{}
	for i, e := range slices.Backward(events) {
		if e.Type == stream.Response || e.Type == stream.Error || e.Type == stream.Log {
			outcomes[e.Parent] = &events[i]
		}
	}
	var entries []har.Entry
	for i, e := range events {
		if outcome := outcomes[e.Seq]; isHTTPRequest(&events[i]) && outcome != nil {
			entries = append(entries, newEntry(&events[i], outcome))
		}
	}
	return entries
}

func isHTTPRequest(e *stream.Event) bool {
	scheme, _, _ := strings.Cut(e.URL, "://")
	return e.Type == stream.Request && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

func newEntry(request, outcome *stream.Event) har.Entry {
	took := float64(max(outcome.Time.Sub(request.Time), 0).Microseconds()) / 1000
	entry := har.Entry{Started: request.Time.Format(timeLayout), Time: took, Timings: har.Timings{Wait: took}, Request: newRequest(request)}
	switch outcome.Type {
	case stream.Response:
		entry.Response = newResponse(outcome)
	case stream.Error:
		entry.Response = har.Response{Message: newMessage("", outcome), Cause: outcome.Cause, Error: outcome.Message}
	default: // the note of a retry starts with its cause
		cause, message, _ := strings.Cut(outcome.Message, ": ")
		entry.Response = har.Response{Message: newMessage("", outcome), Cause: cause, Error: message}
	}
	return entry
}

func newMessage(version string, e *stream.Event) har.Message {
	m := har.Message{HTTPVersion: version, Cookies: []struct{}{}, Headers: []har.Pair{}, HeadersSize: unknownSize, BodySize: unknownSize}
	for _, h := range e.Headers {
		m.Headers = append(m.Headers, har.Pair(h))
	}
	return m
}

func newRequest(e *stream.Event) har.Request {
	r := har.Request{Method: e.Method, URL: e.URL, Message: newMessage("HTTP/1.1", e)}
	_, query, _ := strings.Cut(e.URL, "?")
	r.Query = har.QueryPairs(query)
	if e.BodySize > 0 {
		r.PostData = &har.PostData{MimeType: har.Header(r.Headers, "Content-Type"), Text: e.Body, Incomplete: e.BodyCut}
	}
	return r
}

func newResponse(e *stream.Event) har.Response {
	version, rest, _ := strings.Cut(e.StatusLine, " ")
	_, reason, _ := strings.Cut(rest, " ")
	r := har.Response{Status: e.Status, StatusText: reason, Message: newMessage(version, e)}
	r.Content = har.Content{Size: float64(e.BodySize), MimeType: har.Header(r.Headers, "Content-Type"), Text: e.Body, Incomplete: e.BodyCut}
	r.RedirectURL = har.Header(r.Headers, "Location")
	return r
}
