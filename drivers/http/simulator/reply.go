package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/pollux-engine/pollux/drivers/http/har"
)

// Reply is what a device does with the requests that fit it.
type Reply struct {
	Request    Pattern
	Containing string // must be in the request's body

	// A recorded reply fits its own request, where only masked secrets stand for any text.
	Recorded    bool
	RequestBody string

	Status     int // 0 is 200
	Reason     string
	Headers    []har.Pair
	Body       []byte
	Incomplete bool // Body is only the start of the real one
	Delay      time.Duration
	Fault      Fault
}

// Fault is a way in which a device fails to answer.
type Fault string

// Each fault is named after what the poller sees.
const (
	Timeout   Fault = "timeout"
	Refused   Fault = "refused" // on a connection that is already open, the same as Closed
	Closed    Fault = "closed"
	Truncated Fault = "truncated"
	Malformed Fault = "malformed"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Fault) UnmarshalText(text []byte) error {
	*f = Fault(strings.ToLower(strings.TrimSpace(string(text))))
	if !slices.Contains([]Fault{"", Timeout, Refused, Closed, Truncated, Malformed}, *f) {
		return errors.New("write timeout, refused, closed, truncated or malformed")
	}
	return nil
}

// encode returns the reply as it goes on the wire, and whether the device then hangs up.
func (r *Reply) encode(method string, last bool) (message []byte, hangUp bool) {
	switch r.Fault {
	case Refused, Closed:
		return nil, true
	case Malformed:
		return []byte("this is not HTTP\r\n\r\n"), true
	}
	status, body, length := cmp.Or(r.Status, http.StatusOK), r.Body, len(r.Body)
	reason := cmp.Or(r.Reason, http.StatusText(status))
	if !httpguts.ValidHeaderFieldValue(reason) {
		reason = ""
	}
	message = fmt.Appendf(nil, "HTTP/1.1 %03d %s\r\n", status, reason)
	for _, h := range r.Headers {
		if httpguts.ValidHeaderFieldName(h.Name) && httpguts.ValidHeaderFieldValue(h.Value) && !strings.EqualFold(h.Name, "Content-Length") {
			message = fmt.Appendf(message, "%s: %s\r\n", h.Name, h.Value)
		}
	}
	if last {
		message = append(message, "Connection: close\r\n"...)
	}
	bodiless := method == http.MethodHead || status == http.StatusNoContent || status == http.StatusNotModified
	cut := r.Fault == Truncated || r.Incomplete
	switch {
	case cut && bodiless: // only its head can be cut
		return message[:len(message)-1], true
	case cut:
		body, length = body[:len(body)/2], max(length, 1)
	case bodiless:
		body = nil
	}
	return append(fmt.Appendf(message, "Content-Length: %d\r\n\r\n", length), body...), last || cut
}

// redirectedTo returns the reply with a Location on its own host pointed at another, which plays that host.
func (r Reply) redirectedTo(host string) Reply {
	r.Headers = slices.Clone(r.Headers)
	for i, h := range r.Headers {
		if origin, target := har.SplitURL(h.Value); strings.EqualFold(h.Name, "Location") && origin != "" && hostOf(origin) == r.Request.Host {
			r.Headers[i].Value = "http://" + host + target
		}
	}
	return r
}
