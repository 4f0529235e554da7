package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/pollux-engine/pollux/internal/fleet"
	"github.com/pollux-engine/pollux/internal/web/access"
)

// Prefix stands before the path of every route but health and metrics.
const Prefix = "/api/v1"

// need is what a route asks of its caller. Nobody meets the zero need.
type need struct {
	anyone     bool
	role       access.Role
	wholeFleet bool // the caller's scope is not limited
}

func (n need) String() string {
	switch {
	case n.anyone:
		return "no credentials"
	case n.wholeFleet:
		return fmt.Sprintf("the role %s over the whole fleet", n.role)
	}
	return "the role " + string(n.role)
}

var (
	anyone        = need{anyone: true}
	viewer        = need{role: access.Viewer}
	operator      = need{role: access.Operator}
	administrator = need{role: access.Administrator}
	fleetViewer   = need{role: access.Viewer, wholeFleet: true}
	fleetAdmin    = need{role: access.Administrator, wholeFleet: true}
)

// route declares an operation once, for the mux, the OpenAPI document, the guard and the audit log.
type route struct {
	id        string // the operation's id, and its action in the audit log
	pattern   string // method and path; the guard looks up an {element} in it, and checks it against the scope
	need      need
	reach     reach // how a cluster serves it
	summary   string
	bare      bool     // the path has no Prefix
	status    int      // of a success, when that is not 200, or 204 for a reply without a body
	maxBody   int64    // when that is not 1 MiB
	maxValues int      // in the body, when that is not defaultMaxValues
	produces  []string // the media types of a reply that the handler writes itself
}

func (r route) methodAndPath() (method, path string) {
	method, path, _ = strings.Cut(r.pattern, " ")
	if !r.bare {
		path = Prefix + path
	}
	return method, path
}

// reply is a JSON body.
type reply[T any] struct{ Body T }

//nolint:unparam // it has a handler's results, to be returned as they are
func answer[T any](body T) (*reply[T], error) { return &reply[T]{body}, nil }

// nothing is a request without input, or a reply without a body.
type nothing struct{}

// visit is one request that the guard has let through.
type visit struct {
	context.Context
	request  *http.Request
	caller   access.Caller
	element  *fleet.Element // the one in the path, if there is one
	audit    access.AuditEntry
	recorded bool     // the audit log has it already
	leave    func()   // in a cluster, lets the element move on before the request has ended; may be nil
	relayed  bool     // another node has let it in, and passed it on
	sought   bool     // that node is asking all for something that one has
	byName   bool     // the element in the path need not run here
	missing  []string // the nodes whose part of the reply is absent

	body       []byte // once it has been read
	largeSlots chan struct{}
	isLarge    bool // it holds one of those
}

type visitKey struct{}

// sees reports whether an element is in the caller's scope.
func (v *visit) sees(e *fleet.Element) bool {
	return v.caller.Unlimited() || v.caller.Covers(e.Name(), e.Definition().Settings().Labels)
}

// note says in the audit log what the request was about. It must be given no secret.
func (v *visit) note(format string, args ...any) { v.audit.Detail = fmt.Sprintf(format, args...) }

// handle adds a route. A handler's error becomes problem JSON, and any method but GET is written to the audit log.
func handle[In, Out any](a *API, r route, handler func(*visit, *In) (*Out, error)) {
	var success int
	huma.Register(a.huma, a.operation(r), func(ctx context.Context, in *In) (*Out, error) {
		v := ctx.Value(visitKey{}).(*visit)
		out, err := handler(v, in)
		a.announce(v)
		if err != nil {
			problem := a.problemOf(v, err)
			a.record(v, problem.Status)
			return nil, problem
		}
		a.record(v, cmp.Or(v.audit.Status, success))
		return out, nil
	})
	success, a.routes = a.documented(r).DefaultStatus, append(a.routes, r)
}

func (a *API) operation(r route) huma.Operation {
	method, path := r.methodAndPath()
	op := huma.Operation{
		OperationID: r.id, Method: method, Path: path, Summary: r.summary, Description: "Needs " + r.need.String() + ".",
		DefaultStatus: r.status, MaxBodyBytes: r.maxBody, BodyReadTimeout: stallTimeout,
		SkipValidateParams: r.bare, // probes and scrapers add parameters of their own
		Middlewares:        huma.Middlewares{a.guard(r)},
	}
	if !r.need.anyone {
		op.Security = []map[string][]string{{"token": {}}, {"session": {}}}
	}
	if strings.Contains(path, "{element}") {
		op.Parameters = []*huma.Param{{Name: "element", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}}
	}
	if len(r.produces) > 0 {
		op.Responses = map[string]*huma.Response{"200": {Content: map[string]*huma.MediaType{}}}
		for _, mediaType := range r.produces {
			op.Responses["200"].Content[mediaType] = &huma.MediaType{}
		}
	}
	return op
}

// documented returns a route's entry in the OpenAPI document.
func (a *API) documented(r route) *huma.Operation {
	method, path := r.methodAndPath()
	item := a.huma.OpenAPI().Paths[path]
	return map[string]*huma.Operation{
		http.MethodGet: item.Get, http.MethodPost: item.Post, http.MethodPut: item.Put, http.MethodDelete: item.Delete,
	}[method]
}

// guard is the one place where a request is let in or refused. It runs before the body is read.
func (a *API) guard(r route) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		request, w := humago.Unwrap(ctx)
		v := &visit{Context: request.Context(), request: request, largeSlots: a.large}
		defer v.freeLargeSlot()
		v.audit = access.AuditEntry{Action: r.id, Client: request.RemoteAddr, Element: request.PathValue("element")}
		serve := func() error {
			err := a.findElement(v)
			if err == nil {
				err = v.admitBody(w, r)
			}
			if err == nil {
				next(huma.WithValue(ctx, visitKey{}, v))
			}
			return err
		}
		err := a.admit(v, r.need)
		if err == nil {
			err = a.checkQuery(r, request.URL.RawQuery)
		}
		if err == nil && a.Cluster != nil {
			err = r.reach(&crossing{API: a, visit: v, route: r, w: w, serve: serve})
		} else if err == nil {
			err = serve()
		}
		if err != nil {
			problem := a.problemOf(v, err)
			if problem.Status != http.StatusUnauthorized { // strangers cannot fill the log
				a.record(v, problem.Status)
			}
			writeProblem(w, problem)
			v.discardBody(w)
		}
	}
}

func (a *API) admit(v *visit, n need) (err error) {
	if n.anyone {
		return nil
	}
	if v.caller, v.relayed = v.Value(callerKey{}).(access.Caller); !v.relayed {
		if v.caller, err = a.identify(v); err != nil {
			return err
		}
	}
	if !v.caller.Role.Includes(n.role) || n.wholeFleet && !v.caller.Unlimited() {
		return refuse(http.StatusForbidden, "this needs %s, which %s does not have", n, v.caller)
	}
	return a.refuseRepeat(v)
}

func (a *API) findElement(v *visit) (err error) {
	if name := v.request.PathValue("element"); name != "" && !v.byName {
		v.element, err = a.find(v, name)
	}
	return err
}

// find returns an element. One outside the caller's scope is as absent as one that does not exist.
func (a *API) find(v *visit, name string) (*fleet.Element, error) {
	if e := a.Fleet.Get(name); e != nil && v.sees(e) {
		return e, nil
	}
	return nil, noElement(name)
}

func noElement(name string) error { return refuse(http.StatusNotFound, "there is no element %q", name) }

// seesName is for what may outlast its element, such as a job or an old alarm. Without an element there are no labels.
func (a *API) seesName(v *visit, name string) bool {
	if name == "" { // Pollux itself
		return v.caller.Unlimited()
	}
	if d := a.Fleet.Defined(name); d != nil {
		return v.caller.Covers(name, d.Settings().Labels)
	}
	return v.caller.Covers(name, nil)
}

// record writes to the audit log. When that fails, what was done is still done, so the reply must still say so.
func (a *API) record(v *visit, status int) {
	if v.reads() || v.recorded ||
		status == http.StatusTooManyRequests && v.caller.Name == "" || status == http.StatusNotFound && v.sought {
		return
	}
	entry := v.audit
	entry.User, entry.Status, entry.Detail = v.caller.String(), status, v.mask(entry.Detail)
	if err := a.Audit.Record(context.WithoutCancel(v), entry); err != nil {
		a.Log.Error("the audit log cannot be written", "error", err, "user", entry.User, "action", entry.Action,
			"element", entry.Element, "detail", entry.Detail, "status", status)
	}
}

// mask hides the secrets of the request's element.
func (v *visit) mask(text string) string {
	if v.element == nil {
		return text
	}
	return v.element.Stream().Mask(text)
}
