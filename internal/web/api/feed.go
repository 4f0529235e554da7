package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

const (
	// EventStream is the media type of a feed.
	EventStream = "text/event-stream"
	// FeedInterval is how often a feed checks for changes. Nothing is pushed to a feed, so polling never waits for a browser.
	FeedInterval = 200 * time.Millisecond
	// HeartbeatInterval is how often a feed calls Beat.
	HeartbeatInterval = 15 * time.Second
)

// feeds serves the replies that consist of server-sent events.
type feeds struct {
	auth authenticator
	ctx  context.Context // ends when the server shuts down
	end  context.CancelFunc
}

// serve sends server-sent events until the client leaves, its credential ends, the element leaves its scope, or the
// server stops.
func (s *feeds) serve(c *call, run func(context.Context, Feed) error) (*huma.StreamResponse, error) {
	return streamed(EventStream, func(w http.ResponseWriter) error {
		ctx, cancel := s.contextOf(c)
		defer cancel()
		w.Header().Set("X-Accel-Buffering", "no")
		f := Feed{s.auth.confirming(c, w), func() bool {
			return c.element == nil || c.api.Fleet.Get(c.element.Name()) == c.element && c.sees(c.element)
		}}
		if f.Beat() == nil && c.request.Method != http.MethodHead {
			_ = run(ctx, f) // the client reconnects after any end, and then gets the error
		}
		return nil
	})
}

// contextOf returns a context that ends when a feed must end. The credential of a relayed request is watched by the
// node that the client is connected to.
func (s *feeds) contextOf(c *call) (context.Context, context.CancelFunc) {
	var ctx context.Context
	var cancel context.CancelFunc
	if c.relayed {
		ctx, cancel = context.WithCancel(c)
	} else {
		ctx, cancel = s.auth.directory.WhileValid(c, c.caller)
	}
	disarm := context.AfterFunc(s.ctx, cancel)
	return ctx, func() {
		disarm()
		cancel()
	}
}

// poll serves a feed that calls sendChanges every FeedInterval.
func (s *feeds) poll(c *call, sendChanges func(Feed) error) (*huma.StreamResponse, error) {
	return s.serve(c, func(ctx context.Context, f Feed) error {
		ticks, beats := time.Tick(FeedInterval), time.Tick(HeartbeatInterval)
		err := cmp.Or(sendChanges(f), f.Flush())
		for err == nil {
			select {
			case <-ctx.Done():
				err = ctx.Err()
			case <-beats:
				err = f.Beat()
			case <-ticks:
				err = cmp.Or(sendChanges(f), f.Flush())
			}
		}
		return err
	})
}

// Feed writes server-sent events.
type Feed struct {
	w       http.ResponseWriter
	allowed func() bool // the client may still see what it asked for
}

var errNoLongerAllowed = errors.New("the element was changed, deleted or moved out of the caller's scope")

// Send buffers an event. Its name and id may be empty.
func (f Feed) Send(name, id string, data any) error {
	if !f.allowed() {
		return errNoLongerAllowed
	}
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	if name != "" {
		name = "event: " + name + "\n"
	}
	if id != "" {
		id = "id: " + id + "\n"
	}
	_, err = fmt.Fprintf(f.w, "%s%sdata: %s\n\n", name, id, text)
	return err
}

// Flush sends the buffered events.
func (f Feed) Flush() error {
	if !f.allowed() {
		return errNoLongerAllowed
	}
	return http.NewResponseController(f.w).Flush()
}

// Beat sends a comment. It keeps proxies from closing a quiet feed, and fails when the client has gone.
func (f Feed) Beat() error {
	if _, err := f.w.Write([]byte(":\n\n")); err != nil {
		return err
	}
	return f.Flush()
}
