package api

import (
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

const (
	// stallTimeout is how long a request's body, or one piece of a reply, may take. A whole reply has no limit, so that
	// feeds can stay open.
	stallTimeout = 30 * time.Second
	pieceSize    = 64 << 10
)

// deadlineWriter fails a write to a client that has stopped reading. It ignores writers that have no deadlines.
type deadlineWriter struct{ http.ResponseWriter }

func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w deadlineWriter) deadline(at time.Time) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(at)
}

func (w deadlineWriter) Write(data []byte) (written int, err error) {
	defer w.deadline(time.Time{}) // in HTTP/2 it would also end a stream that is only idle
	for piece := range slices.Chunk(data, pieceSize) {
		w.deadline(time.Now().Add(stallTimeout))
		n, err := w.ResponseWriter.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// FlushError is what http.ResponseController calls.
func (w deadlineWriter) FlushError() error {
	defer w.deadline(time.Time{})
	w.deadline(time.Now().Add(stallTimeout))
	return http.NewResponseController(w.ResponseWriter).Flush()
}

// streamed returns a reply that write produces. The status has been sent by the time write fails, so the connection is
// then cut: the client must not take a partial reply for a whole one.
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
