package simulator

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pollux-engine/pollux/internal/authoring/har"
)

// largestRequest is the most that a device reads for one request, head and body.
const largestRequest = 32 << 20

// Doubt says why an answer is not what the real device would have given. It is empty for a good one.
type Doubt string

// The doubts read as the end of a sentence about the request.
const (
	Unanswered Doubt = "has no reply"
	Incomplete Doubt = "has a reply that was not recorded whole"
	OtherBody  Doubt = "was recorded with another body"
)

// Device answers requests. Its exported fields must be set before it serves.
type Device struct {
	Loop bool // begin again after the last reply to a request, instead of repeating it

	// Answering is told of each request, one at a time, and may change the reply. It must not block.
	Answering func(Request, *Reply, Doubt)

	mu      sync.Mutex
	scripts []*script // the latest first
}

// Add gives the device replies that win over those that it has.
func (d *Device) Add(replies []Reply) {
	s := newScript(replies)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.scripts = slices.Insert(d.scripts, 0, s)
}

func (d *Device) answer(r Request) Reply {
	d.mu.Lock()
	defer d.mu.Unlock()
	reply, doubt := d.choose(r)
	d.Answering(r, &reply, doubt)
	return reply
}

func (d *Device) choose(r Request) (reply Reply, doubt Doubt) {
	for _, s := range d.scripts {
		found, otherBody := s.find(r)
		if found == nil {
			continue
		}
		if reply = found.next(d.Loop); reply.Recorded && s.hosts[hostOf(r.Host)] == 0 {
			reply = reply.redirectedTo(r.Host)
		}
		if reply.Incomplete {
			doubt = Incomplete
		} else if otherBody {
			doubt = OtherBody
		}
		return reply, doubt
	}
	return Reply{
		Status: http.StatusNotFound, Headers: []har.Pair{{Name: "Content-Type", Value: "text/plain"}},
		Body: []byte("the simulated device has no reply to this request\n"),
	}, Unanswered
}

// Serve answers the requests on a connection until either side hangs up or ctx ends, and closes it.
// It writes its own replies, since net/http would mend the very things that a device gets wrong.
func (d *Device) Serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	limited := &io.LimitedReader{R: conn}
	for in := bufio.NewReader(limited); ; {
		limited.N = largestRequest
		request, last, err := readRequest(in)
		if err != nil {
			return
		}
		reply := d.answer(request)
		if reply.Fault == Timeout {
			_, _ = io.Copy(io.Discard, in) // until the poller gives up
			return
		}
		if reply.Delay > 0 { // a read, unlike a sleep, ends when the poller hangs up
			_ = conn.SetReadDeadline(time.Now().Add(reply.Delay))
			_, _ = in.Peek(1)
			_ = conn.SetReadDeadline(time.Time{})
		}
		message, hangUp := reply.encode(request.Method, last)
		if len(message) == 0 {
			return
		}
		if _, err := conn.Write(message); err != nil || hangUp {
			return
		}
	}
}

func readRequest(in *bufio.Reader) (r Request, last bool, err error) {
	parsed, err := http.ReadRequest(in)
	if err != nil {
		return r, false, err
	}
	body, err := io.ReadAll(parsed.Body)
	_, target := har.SplitURL(parsed.RequestURI)
	return Request{Method: parsed.Method, Host: parsed.Host, Target: target, Header: parsed.Header, Body: string(body)}, parsed.Close, err
}
