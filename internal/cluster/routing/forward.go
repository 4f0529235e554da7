package routing

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/web/api"
)

// newRequest returns a request for another node, on behalf of r's caller.
func newRequest(r *api.ClusterRequest, method, target string) relay.Request {
	caller, _ := json.Marshal(r.Caller) // text and a time always encode
	return relay.Request{Method: method, Target: target, Header: http.Header{callerHeader: {string(caller)}}, Client: r.HTTP.RemoteAddr}
}

// copyRequest returns a copy of r for another node.
func copyRequest(r *api.ClusterRequest) (relay.Request, error) {
	request := newRequest(r, r.HTTP.Method, r.HTTP.URL.RequestURI())
	for _, key := range []string{"Accept", "Content-Type", "Last-Event-Id"} {
		if values := r.HTTP.Header[key]; values != nil {
			request.Header[key] = values
		}
	}
	var err error
	request.Body, err = r.Body()
	return request, err
}

func (rt *Router) forwardToNode(r *api.ClusterRequest) error {
	node := r.HTTP.PathValue("node")
	if node == rt.node.Name() {
		return r.Serve()
	}
	if !slices.Contains(rt.node.LiveNodes(), node) {
		return api.Refuse(http.StatusNotFound, "there is no running node %q; these are running: %s", node, strings.Join(rt.node.LiveNodes(), ", "))
	}
	request, err := copyRequest(r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r)
	defer cancel()
	reply, err := rt.node.Ask(ctx, node, request)
	if err != nil {
		return explainNoAnswer(r, err)
	}
	copyReply(r, reply, cancel)
	return nil
}

// explainNoAnswer tells the client of a change that it may have been made.
func explainNoAnswer(r *api.ClusterRequest, err error) error {
	if errors.Is(err, relay.ErrUnknown) && !r.ReadOnly() {
		return fmt.Errorf("the outcome is unknown, and the request is not sent again: %w", err)
	}
	return err
}

// copyReply sends a node's reply to the client. cancel must interrupt the reading of that reply.
func copyReply(r *api.ClusterRequest, reply *relay.Reply, cancel func()) {
	defer reply.Close()
	maps.Copy(r.Writer.Header(), reply.Header)
	r.Writer.WriteHeader(reply.Status)
	if reply.Header.Get("Content-Type") == api.EventStream {
		r.CopyFeed(reply, cancel)
	} else if _, err := io.Copy(r.Writer, reply); err != nil {
		panic(http.ErrAbortHandler)
	}
}
