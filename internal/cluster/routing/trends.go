package routing

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/monitor/trends"
	"github.com/pollux-engine/pollux/internal/monitor/trends/archive"
	"github.com/pollux-engine/pollux/internal/web/api"
)

// trendPath is where a node gives its own part of a trend to another. The asking node has checked the caller's scope.
const trendPath = "/peer/trend"

type trendRequest struct {
	ID       archive.ID
	From, To time.Time
}

func (rt *Router) serveTrend(w http.ResponseWriter, r *http.Request) {
	var asked trendRequest
	var line []byte
	err := json.NewDecoder(r.Body).Decode(&asked)
	if err == nil {
		err = rt.trends.ReadOwn(r.Context(), trends.Query{ID: asked.ID, From: asked.From, To: asked.To}, func(item trends.Item) bool {
			line = item.AppendJSON(line[:0])
			_, err := w.Write(line)
			return err == nil
		})
	}
	if err != nil {
		panic(http.ErrAbortHandler)
	}
}

// ReadTrend implements api.Router. It does not ask a node again that is already missing from this reply.
func (rt *Router) ReadTrend(ctx context.Context, r *api.ClusterRequest, q trends.Query) (recordings []iter.Seq2[trends.Item, error]) {
	body, _ := json.Marshal(trendRequest{q.ID, q.From, q.To}) // text, numbers and times always encode
	missing := r.Missing()
	others := slices.DeleteFunc(rt.node.KnownNodes(), func(node string) bool { return node == rt.node.Name() || slices.Contains(missing, node) })
	for p := range rt.askAll(ctx, others, same(relay.Request{Method: http.MethodPost, Target: trendPath, Body: body})) {
		if p.failed() {
			missing = append(missing, p.node)
		} else {
			recordings = append(recordings, itemsOf(p))
		}
	}
	slices.Sort(missing)
	r.SetMissing(missing)
	return recordings
}

func itemsOf(recording io.Reader) iter.Seq2[trends.Item, error] {
	return func(yield func(trends.Item, error) bool) {
		for in := json.NewDecoder(recording); ; {
			var item trends.Item
			if err := in.Decode(&item); errors.Is(err, io.EOF) || !yield(item, err) || err != nil {
				return
			}
		}
	}
}
