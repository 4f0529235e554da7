package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

const (
	// stallTimeout is how long a request's body, or one piece of a reply, may take. A whole reply has no limit,
	// so that streams live.
	stallTimeout = 30 * time.Second
	pieceSize    = 64 << 10
	heartbeat    = 15 * time.Second
	eventStream  = "text/event-stream"
)

// impatientWriter gives up on a client that has stopped reading. Deadlines are best effort: not every writer has them.
type impatientWriter struct{ http.ResponseWriter }

func (w impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w impatientWriter) deadline(at time.Time) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(at)
}

func (w impatientWriter) Write(data []byte) (written int, err error) {
	defer w.deadline(time.Time{}) // in HTTP/2 it would also end a stream that is only idle
	for piece := range slices.Chunk(data, pieceSize) {
		w.deadline(time.Now().Add(stallTimeout))
		n, err := w.ResponseWriter.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// FlushError is what http.ResponseController calls.
func (w impatientWriter) FlushError() error {
	defer w.deadline(time.Time{})
	w.deadline(time.Now().Add(stallTimeout))
	return http.NewResponseController(w.ResponseWriter).Flush()
}

// streamed is a reply that write makes itself. Once that has begun the status is out, so after a failure the
// connection is cut, lest the client take a part for the whole.
func streamed(mediaType string, write func(http.ResponseWriter) error) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_, w := humago.Unwrap(ctx)
		w.Header().Set("Content-Type", mediaType)
		if write(w) != nil {
			panic(http.ErrAbortHandler)
		}
	}}, nil
}

// streamedJSON is for a route that has other media types beside JSON.
func streamedJSON[T any](body T) (*huma.StreamResponse, error) {
	return streamed("application/json", func(w http.ResponseWriter) error { return huma.DefaultJSONFormat.Marshal(w, body) })
}

// feed writes server-sent events.
type feed struct {
	w       http.ResponseWriter
	allowed func() bool // the client may still see what it asked for
}

var errOutOfSight = errors.New("the element was changed, deleted or moved out of the caller's scope")

// send buffers an event. Its name and id may be empty.
func (f feed) send(name, id string, data any) error {
	if !f.allowed() {
		return errOutOfSight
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

func (f feed) flush() error {
	if !f.allowed() {
		return errOutOfSight
	}
	return http.NewResponseController(f.w).Flush()
}

// beat keeps proxies from closing a quiet feed, and finds out when the client has gone.
func (f feed) beat() error {
	if _, err := f.w.Write([]byte(":\n\n")); err != nil {
		return err
	}
	return f.flush()
}
