package routing

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/http"

	"github.com/pollux-engine/pollux/internal/web/api"
	"github.com/pollux-engine/pollux/internal/web/api/metrics"
)

func (rt *Router) mergeMetrics(r *api.ClusterRequest) error {
	if r.Relayed {
		return rt.serveRunning(r)
	}
	if err := rt.node.Permit(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r)
	defer cancel()
	var bodies []*bufio.Reader
	var missing []string
	for p := range rt.askAll(ctx, rt.node.LiveNodes(), same(newRequest(r, http.MethodGet, r.HTTP.URL.Path))) {
		if p.partial() {
			missing = append(missing, p.node)
		}
		if !p.failed() {
			bodies = append(bodies, bufio.NewReader(p))
		}
	}
	api.SetMissingHeader(r.Writer, missing)
	r.Writer.Header().Set("Content-Type", metrics.MediaType)
	_, err := io.WriteString(r.Writer, metrics.Header)
	for _, body := range bodies {
		_, skipErr := body.Discard(len(metrics.Header))
		if _, copyErr := body.WriteTo(r.Writer); cmp.Or(err, skipErr, copyErr) != nil {
			panic(http.ErrAbortHandler)
		}
	}
	return nil
}
