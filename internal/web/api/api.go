// Package api serves the REST API, its OpenAPI document, live updates and Prometheus metrics.
// Each route is declared once, with what it asks of its caller; route.go checks that for all of them.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/pollux-engine/pollux/internal/cluster"
	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/internal/monitor/trends"
	"github.com/pollux-engine/pollux/internal/monitor/writes"
	"github.com/pollux-engine/pollux/internal/web/access"
	"github.com/pollux-engine/pollux/internal/web/jobs"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/qactions"
)

// Options is what the API serves.
type Options struct {
	Fleet     *fleet.Fleet
	Ports     *port.Registry
	Scripts   *qactions.Pool
	Directory *access.Directory
	Audit     *access.Audit
	Writes    *writes.Manager
	Jobs      *jobs.Manager
	Alarms    *alarms.Manager
	Trends    *trends.Recorder
	Cluster   *cluster.Node // nil for a single Pollux
	Reload    func(context.Context) (fleet.Report, error)
	RowWith   func(fingerprint [16]byte) store.RowID // the row behind a key's stand-in
	Log       *slog.Logger
}

// API is the handler of every route. Serve it once the fleet is open: it then reports that all is well.
type API struct {
	Options
	mux      *http.ServeMux
	huma     huma.API
	routes   []route
	origins  *http.CrossOriginProtection
	repeats  repeats
	large    chan struct{} // holds a token for each large request that is being served
	live     context.Context
	endFeeds context.CancelFunc
}

// New returns the API. It limits the size of requests and how long a client may stall, so its server needs only a
// limit on reading headers and on idle connections.
func New(options Options) *API {
	a := &API{Options: options, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection()}
	a.large = make(chan struct{}, largeAtOnce)
	a.live, a.endFeeds = context.WithCancel(context.Background())
	a.huma = humago.New(a.mux, humaConfig())
	a.elementRoutes()
	a.parameterRoutes()
	a.rowRoutes()
	a.writeRoutes()
	a.streamRoutes()
	a.feedRoutes()
	a.jobRoutes()
	a.alarmRoutes()
	a.trendRoutes()
	a.definitionRoutes()
	a.protocolRoutes()
	a.monitorRoutes()
	a.clusterRoutes()
	a.sessionRoutes()
	a.userRoutes()
	a.tokenRoutes()
	a.auditRoutes()
	a.documentRoute()
	return a
}

// EndFeeds ends the replies that would go on for ever, so that the server can shut down.
func (a *API) EndFeeds() { a.endFeeds() }

func (a *API) ServeHTTP(plain http.ResponseWriter, r *http.Request) {
	w := impatientWriter{plain}
	defer func() { w.deadline(time.Now().Add(stallTimeout)) }() // for what the server has yet to flush
	defer a.survive(w, r)
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(stallTimeout)) // also for a body that nobody reads
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if a.origins.Check(r) != nil {
		writeProblem(w, refuse(http.StatusForbidden, "a page from another site may not change anything here"))
	} else if fallback, pattern := a.mux.Handler(r); pattern == "" {
		writeProblem(w, unrouted(w, r, fallback))
	} else {
		a.mux.ServeHTTP(w, r)
	}
}

// survive answers a request whose handler panicked, where net/http would only hang up.
func (a *API) survive(w http.ResponseWriter, r *http.Request) {
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		a.Log.Error("a request met a fault in Pollux", "route", r.Pattern, "panic", cause, "stack", string(debug.Stack()))
		writeProblem(w, refuse(http.StatusInternalServerError, "a fault in Pollux; its log has the details"))
	}
}

// unrouted rewords the plain text with which the mux answers a request that matches no route.
func unrouted(w http.ResponseWriter, r *http.Request, fallback http.Handler) *huma.ErrorModel {
	said := httptest.NewRecorder()
	fallback.ServeHTTP(said, r)
	if allow := said.Header().Get("Allow"); allow != "" {
		w.Header().Set("Allow", allow)
		return refuse(http.StatusMethodNotAllowed, "this path takes %s", allow)
	}
	return refuse(http.StatusNotFound, "there is no such route; %s/openapi.json lists them", Prefix)
}
