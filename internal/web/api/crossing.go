package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"

	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/web/access"
)

const (
	// callerHeader counts only in what comes from another node.
	callerHeader  = "Pollux-Caller"
	missingHeader = "Pollux-Missing"
)

// reach is how a cluster serves a route. It runs on the node that was asked, and again on each that it asks in turn.
// It returns an error only if it has written nothing.
type reach func(*crossing) error

// crossing is a request in a cluster, whose caller has the role that it needs.
type crossing struct {
	*API
	*visit
	route route
	w     http.ResponseWriter
	serve func() error // runs the route's handler on this node
}

type callerKey struct{}

// Peers returns the handler for what other nodes pass on. It believes what they say about the caller.
func (a *API) Peers() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+trendPath, a.serveTrend)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		var caller access.Caller
		if err := json.Unmarshal([]byte(r.Header.Get(callerHeader)), &caller); err != nil {
			writeProblem(w, refuse(http.StatusUnauthorized, "the other node did not name the caller"))
			return
		}
		a.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
	})
	return mux
}

// onward returns a request for another node, which carries the caller's identity and not the credential.
func (v *visit) onward(method, target string) relay.Request {
	caller, _ := json.Marshal(v.caller) // it is made of text and a time
	return relay.Request{Method: method, Target: target, Header: http.Header{callerHeader: {string(caller)}}, Client: v.request.RemoteAddr}
}

// copyRequest returns the request for another node. It can still be served here.
func (x *crossing) copyRequest() (relay.Request, error) {
	request := x.onward(x.request.Method, x.request.URL.RequestURI())
	for _, key := range []string{"Accept", "Content-Type", "Last-Event-Id"} {
		if values := x.request.Header[key]; values != nil {
			request.Header[key] = values
		}
	}
	var err error
	request.Body, err = x.readBody(x.route)
	return request, err
}

// forward lets one node answer.
func (x *crossing) forward(node string, request relay.Request) error {
	ctx, cancel := context.WithCancel(x)
	defer cancel()
	reply, err := x.Cluster.Ask(ctx, node, request)
	if err != nil {
		return x.unanswered(err)
	}
	x.pass(reply, cancel)
	return nil
}

func (x *crossing) unanswered(err error) error {
	if errors.Is(err, relay.ErrUnknown) && !x.reads() {
		return fmt.Errorf("the outcome is unknown, and the request is not sent again: %w", err)
	}
	return err
}

// pass gives the client a node's reply. cancel must interrupt the reading of it.
func (x *crossing) pass(reply *relay.Reply, cancel func()) {
	defer reply.Close()
	maps.Copy(x.w.Header(), reply.Header)
	x.w.WriteHeader(reply.Status)
	if reply.Header.Get("Content-Type") == eventStream {
		ctx, done := x.while(x.visit)
		defer done()
		defer context.AfterFunc(ctx, cancel)()
		_, _ = io.Copy(flusher{x.confirming(x.visit, x.w)}, reply) // however a feed ends, the client connects again
	} else if _, err := io.Copy(x.w, reply); err != nil {
		panic(http.ErrAbortHandler)
	}
}

type flusher struct{ http.ResponseWriter }

func (f flusher) Write(data []byte) (int, error) {
	n, err := f.ResponseWriter.Write(data)
	return n, cmp.Or(err, http.NewResponseController(f.ResponseWriter).Flush())
}

// part is one node's reply, or why there is none.
type part struct {
	node string
	*relay.Reply
	err error
}

// askAll asks nodes side by side. Each part comes as its reply begins, and lives until ctx ends.
func (a *API) askAll(ctx context.Context, nodes []string, request func(node string) relay.Request) <-chan part {
	parts := make(chan part, len(nodes))
	var asking sync.WaitGroup
	for _, node := range nodes {
		asking.Go(func() {
			reply, err := a.Cluster.Ask(ctx, node, request(node))
			if err == nil {
				context.AfterFunc(ctx, func() { _ = reply.Close() })
			}
			parts <- part{node, reply, err}
		})
	}
	go func() {
		asking.Wait()
		close(parts)
	}()
	return parts
}

func same(request relay.Request) func(string) relay.Request {
	return func(string) relay.Request { return request }
}

// failed reports whether a node has not been able to answer.
func (p part) failed() bool { return p.err != nil || p.Status >= http.StatusInternalServerError }

// partial reports whether a node lacks some of what it should have.
func (p part) partial() bool { return p.failed() || p.Header.Get(missingHeader) != "" }

func noteMissing(w http.ResponseWriter, nodes []string) {
	if len(nodes) > 0 {
		w.Header().Set(missingHeader, strings.Join(nodes, ", "))
	}
}

// serveRunning serves this node's part of what is in the running elements, and says if they are not all there yet.
func (x *crossing) serveRunning() error {
	leave, ok := x.Cluster.Enter("")
	if !ok {
		return lease.ErrLapsed
	}
	if !x.Cluster.Settled() {
		noteMissing(x.w, []string{x.Cluster.Name()})
	}
	return x.serveInside(leave)
}

// serveInside keeps elements from leaving under a change. A read holds none back, as it may go on for ever.
func (x *crossing) serveInside(leave func()) error {
	if x.reads() {
		leave()
	} else {
		x.leave = sync.OnceFunc(leave)
		defer x.leave()
	}
	return x.serve()
}
