package routing

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/internal/web/api"
)

// nodeReply is one node's reply, or why there is none.
type nodeReply struct {
	node string
	*relay.Reply
	err error
}

// askAll asks some nodes concurrently. Each nodeReply arrives when its reply begins, and can be read until ctx ends.
func (rt *Router) askAll(ctx context.Context, nodes []string, request func(node string) relay.Request) <-chan nodeReply {
	replies := make(chan nodeReply, len(nodes))
	var asking sync.WaitGroup
	for _, node := range nodes {
		asking.Go(func() {
			reply, err := rt.node.Ask(ctx, node, request(node))
			if err == nil {
				context.AfterFunc(ctx, func() { _ = reply.Close() })
			}
			replies <- nodeReply{node, reply, err}
		})
	}
	go func() {
		asking.Wait()
		close(replies)
	}()
	return replies
}

func same(request relay.Request) func(string) relay.Request {
	return func(string) relay.Request { return request }
}

// failed reports whether a node has not been able to answer.
func (p nodeReply) failed() bool { return p.err != nil || p.Status >= http.StatusInternalServerError }

// partial reports whether a node's reply is absent or incomplete.
func (p nodeReply) partial() bool { return p.failed() || p.Header.Get(api.MissingHeader) != "" }

func (rt *Router) findRunning(r *api.ClusterRequest) error {
	if r.Relayed {
		r.SkipAuditOfNotFound()
		return rt.serveRunning(r)
	}
	return rt.find(r, rt.node.LiveNodes())
}

func (rt *Router) findStored(r *api.ClusterRequest) error {
	if r.Relayed {
		r.SkipAuditOfNotFound()
		return r.Serve()
	}
	return rt.find(r, rt.node.KnownNodes())
}

// findAlarm serves this node's own faults directly, so that they can be acknowledged while NATS is unreachable.
func (rt *Router) findAlarm(r *api.ClusterRequest) error {
	id := r.HTTP.PathValue("id")
	if !slices.ContainsFunc(rt.alarms.Faults(), func(a alarms.Alarm) bool { return a.ID == id }) {
		return rt.findRunning(r)
	}
	if r.Relayed {
		r.SkipAuditOfNotFound()
	}
	return r.Serve()
}

// find sends a request to some nodes, and passes on the reply of the one that has its subject. The others answer 404
// and change nothing.
func (rt *Router) find(r *api.ClusterRequest, nodes []string) error {
	request, err := copyRequest(r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r)
	defer cancel()
	var silent []string
	var absent *relay.Reply
	for p := range rt.askAll(ctx, nodes, same(request)) {
		switch {
		case p.err == nil && p.Status != http.StatusNotFound && p.Status != http.StatusServiceUnavailable:
			copyReply(r, p.Reply, cancel)
			return nil
		case p.partial():
			silent = append(silent, p.node)
		default:
			absent = p.Reply
		}
	}
	slices.Sort(silent)
	if len(silent) > 0 {
		advice := "so the outcome is unknown"
		if r.ReadOnly() {
			advice = "so try again when it is back, or `pollux cluster forget` it if it has gone for good"
		}
		return api.Refuse(http.StatusServiceUnavailable, "node %s may have it, but did not answer in full, %s", strings.Join(silent, " or "), advice)
	}
	r.AuditNotFound()
	copyReply(r, absent, cancel)
	return nil
}

func (rt *Router) broadcast(r *api.ClusterRequest) error {
	if r.Relayed {
		return r.Serve()
	}
	request, err := copyRequest(r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(r))
	defer cancel()
	var own *relay.Reply
	var failures []string
	for p := range rt.askAll(ctx, rt.node.LiveNodes(), same(request)) {
		switch {
		case p.err != nil:
			failures = append(failures, p.err.Error())
		case p.node == rt.node.Name():
			own = p.Reply
		case p.Status != http.StatusOK:
			problem, _ := io.ReadAll(p) // the status alone shows the failure
			failures = append(failures, "node "+p.node+": "+gjson.GetBytes(problem, "detail").String())
		}
	}
	slices.Sort(failures)
	if own == nil || own.Status == http.StatusOK && len(failures) > 0 {
		return api.Refuse(http.StatusBadGateway, "it was done on all nodes but these: %s", strings.Join(failures, "; "))
	}
	copyReply(r, own, cancel)
	return nil
}
