package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/cluster/relay"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// ownerLook is how often a request looks for an element that is between two nodes.
const ownerLook = 100 * time.Millisecond

// anywhere is for what every node has, and for what is about the node itself.
func anywhere(x *crossing) error { return x.serve() }

// anywhereByName is for the definition of the element in the path, which every node has.
func anywhereByName(x *crossing) error {
	if name := x.request.PathValue("element"); x.Fleet.Defined(name) == nil || !x.seesName(x.visit, name) {
		return noElement(name)
	}
	x.byName = true
	return x.serve()
}

// atOwner is for the node that runs the element in the path.
func atOwner(x *crossing) error {
	name := x.request.PathValue("element")
	if leave, ok := x.Cluster.Enter(name); ok {
		return x.serveInside(leave)
	}
	if x.relayed {
		x.w.WriteHeader(http.StatusMisdirectedRequest)
		return nil
	}
	request, err := x.copyRequest()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(x)
	defer cancel()
	reply, err := x.askOwner(ctx, x.visit, name, request)
	if err != nil {
		return x.unanswered(err)
	}
	x.pass(reply, cancel)
	return nil
}

// askOwner waits for an element that is moving. It sends a request again only if that certainly did nothing.
func (a *API) askOwner(ctx context.Context, v *visit, name string, request relay.Request) (*relay.Reply, error) {
	for end := time.Now().Add(a.Cluster.Patience()); time.Now().Before(end); {
		if !a.Cluster.Has(name) || !a.seesName(v, name) {
			return nil, noElement(name)
		}
		node, err := a.Cluster.Owner(ctx, name)
		if err != nil {
			return nil, err
		}
		if node != "" {
			switch reply, err := a.Cluster.Ask(ctx, node, request); {
			case err == nil && reply.Status == http.StatusMisdirectedRequest:
				_ = reply.Close()
			case errors.Is(err, relay.ErrNotSent), errors.Is(err, relay.ErrUnknown) && request.Method == http.MethodGet:
			default:
				return reply, err
			}
		}
		select {
		case <-time.After(ownerLook):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, refuse(http.StatusServiceUnavailable, "no node is running element %q just now, so nothing was done; try again", name)
}

// describeAtOwner answers a change of an element's settings, which is stored whether or not a node runs it yet.
func (a *API) describeAtOwner(v *visit, name string) (*reply[element], error) {
	a.announce(v)
	d := a.Fleet.Defined(name)
	if d == nil {
		return nil, noElement(name)
	}
	line := element{
		Name: name, Protocol: d.Protocol.Name, Address: d.Redacted().Address, Labels: d.Settings().Labels,
		State: string(engine.Broken), Severity: config.Normal.String(),
	}
	if told, err := a.askOwner(v, v, name, v.onward(http.MethodGet, Prefix+"/elements/"+url.PathEscape(name))); err == nil {
		defer told.Close()
		if told.Status == http.StatusOK {
			_ = json.NewDecoder(told).Decode(&line) // else it stays as it is
		}
	}
	v.note("%s at %s", d.Settings().Protocol, line.Address)
	return answer(line)
}

// atNode is for the node in the path.
func atNode(x *crossing) error {
	node := x.request.PathValue("node")
	if node == x.Cluster.Name() {
		return x.serve()
	}
	if !slices.Contains(x.Cluster.Live(), node) {
		return refuse(http.StatusNotFound, "there is no running node %q; these are running: %s", node, strings.Join(x.Cluster.Live(), ", "))
	}
	request, err := x.copyRequest()
	if err != nil {
		return err
	}
	return x.forward(node, request)
}

// whereActive is for the one node whose running elements have the id in the path.
func whereActive(x *crossing) error { return x.seek(x.Cluster.Live(), x.serveRunning) }

// whereLogged is for the one node whose data folder has the id in the path.
func whereLogged(x *crossing) error { return x.seek(x.Cluster.All(), x.serve) }

// seek asks all the nodes. Those that do not have the thing do nothing.
func (x *crossing) seek(nodes []string, serve func() error) error {
	if x.sought = x.relayed; x.relayed {
		return serve()
	}
	request, err := x.copyRequest()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(x)
	defer cancel()
	var silent []string
	var absent *relay.Reply
	for p := range x.askAll(ctx, nodes, same(request)) {
		switch {
		case p.err == nil && p.Status != http.StatusNotFound && p.Status != http.StatusServiceUnavailable:
			x.pass(p.Reply, cancel)
			return nil
		case p.partial():
			silent = append(silent, p.node)
		default:
			absent = p.Reply
		}
	}
	if slices.Sort(silent); len(silent) > 0 {
		advice := "so the outcome is unknown"
		if x.reads() {
			advice = "so try again when it is back, or `pollux cluster forget` it if it has gone for good"
		}
		return refuse(http.StatusServiceUnavailable, "node %s may have it, but did not answer in full, %s", strings.Join(silent, " or "), advice)
	}
	x.record(x.visit, http.StatusNotFound)
	x.pass(absent, cancel)
	return nil
}

// everywhere is for what each node does for itself. The reply is this node's, unless another has failed.
func everywhere(x *crossing) error {
	if x.relayed {
		return x.serve()
	}
	request, err := x.copyRequest()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(x))
	defer cancel()
	var own *relay.Reply
	var failures []string
	for p := range x.askAll(ctx, x.Cluster.Live(), same(request)) {
		switch {
		case p.err != nil:
			failures = append(failures, p.err.Error())
		case p.node == x.Cluster.Name():
			own = p.Reply
		case p.Status != http.StatusOK:
			problem, _ := io.ReadAll(p) // its status says enough
			failures = append(failures, "node "+p.node+": "+gjson.GetBytes(problem, "detail").String())
		}
	}
	if slices.Sort(failures); own == nil || own.Status == http.StatusOK && len(failures) > 0 {
		return refuse(http.StatusBadGateway, "it was done on all nodes but these: %s", strings.Join(failures, "; "))
	}
	x.pass(own, cancel)
	return nil
}
