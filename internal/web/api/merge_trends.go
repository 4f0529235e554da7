package api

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
)

// trendPath is where a node gives another its own recording of a trend. An element's node has checked the caller.
const trendPath = "/peer/trend"

type trendRequest struct {
	ID       archive.ID
	From, To time.Time
}

func (a *API) serveTrend(w http.ResponseWriter, r *http.Request) {
	var asked trendRequest
	var line []byte
	err := json.NewDecoder(r.Body).Decode(&asked)
	if err == nil {
		err = a.Trends.ReadOwn(r.Context(), trends.Query{ID: asked.ID, From: asked.From, To: asked.To}, func(item trends.Item) bool {
			line = item.AppendJSON(line[:0])
			_, err := w.Write(line)
			return err == nil
		})
	}
	if err != nil {
		panic(http.ErrAbortHandler)
	}
}

// trendsElsewhere returns a query's Elsewhere, which notes in v the nodes that do not answer and asks them no more.
// The replies end with the request.
func (a *API) trendsElsewhere(v *visit) func(context.Context, trends.Query) []iter.Seq2[trends.Item, error] {
	return func(ctx context.Context, q trends.Query) (recordings []iter.Seq2[trends.Item, error]) {
		body, _ := json.Marshal(trendRequest{q.ID, q.From, q.To}) // it is made of text, a number and times
		others := slices.DeleteFunc(a.Cluster.All(), func(node string) bool { return node == a.Cluster.Name() || slices.Contains(v.missing, node) })
		for p := range a.askAll(ctx, others, same(relay.Request{Method: http.MethodPost, Target: trendPath, Body: body})) {
			if p.failed() {
				v.missing = append(v.missing, p.node)
			} else {
				recordings = append(recordings, itemsOf(p))
			}
		}
		slices.Sort(v.missing)
		return recordings
	}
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
