package routing

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/cluster"
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
	"github.com/pollux-engine/pollux/internal/web/api"
)

// mergeFeed serves this node's own feed to another node. For a client, the handler goes on to call WatchFleet.
func (rt *Router) mergeFeed(r *api.ClusterRequest) error {
	if r.Relayed {
		return rt.serveRunning(r)
	}
	if err := rt.node.Permit(); err != nil {
		return err
	}
	return r.Serve()
}

// nodeEvent is an event of a node's feed. One without a name marks the end of that feed.
type nodeEvent struct {
	node, name string
	data       []byte
}

// nodeFeed is the state of one node's feed.
type nodeFeed struct {
	stop     context.CancelFunc // nil while it is not being followed
	tally    *alarms.Tally      // nil until its first events have come
	elements map[string]api.Element
	failed   bool // it has ended, and not yet begun again
}

// fleetWatch merges the nodes' feeds for one client.
type fleetWatch struct {
	node    *cluster.Node
	request *api.ClusterRequest
	events  chan nodeEvent
	feeds   map[string]*nodeFeed

	changed      map[string]bool        // the elements whose change has yet to be sent
	unassigned   map[string]api.Element // the last summaries of the elements that no node lists
	tallyChanged bool
	started      bool
	sentMissing  []string
}

// missingNodes is the data of the event "nodes".
type missingNodes struct {
	Missing []string `json:"missing"`
}

// WatchFleet implements api.Router.
func (rt *Router) WatchFleet(ctx context.Context, r *api.ClusterRequest, f api.Feed) error {
	w := &fleetWatch{
		node: rt.node, request: r, events: make(chan nodeEvent), feeds: map[string]*nodeFeed{},
		changed: map[string]bool{}, unassigned: map[string]api.Element{},
	}
	ticks, beats := time.Tick(api.FeedInterval), time.Tick(api.HeartbeatInterval)
	w.followNodes(ctx)
	for err := error(nil); ; {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case n := <-w.events:
			err = w.apply(n)
		case <-beats:
			err = f.Beat()
		case <-ticks:
			w.followNodes(ctx)
			err = cmp.Or(rt.node.Permit(), w.sendChanges(f), f.Flush())
		}
		if err != nil {
			return err
		}
	}
}

func (w *fleetWatch) followNodes(ctx context.Context) {
	live := w.node.LiveNodes()
	for _, node := range live {
		s := cmp.Or(w.feeds[node], &nodeFeed{elements: map[string]api.Element{}})
		w.feeds[node] = s
		if s.stop == nil {
			var following context.Context
			following, s.stop = context.WithCancel(ctx)
			go w.follow(ctx, following, node)
		}
	}
	for node, s := range w.feeds {
		switch {
		case slices.Contains(live, node):
		case s.stop != nil:
			s.stop()
		default:
			delete(w.feeds, node)
		}
	}
}

// follow passes on a node's events until following ends. It then sends the end mark, unless ctx has ended too.
func (w *fleetWatch) follow(ctx, following context.Context, node string) {
	send := func(n nodeEvent) {
		select {
		case w.events <- n:
		case <-ctx.Done():
		}
	}
	defer send(nodeEvent{node: node})
	reply, err := w.node.Ask(following, node, newRequest(w.request, http.MethodGet, api.Prefix+"/live"))
	if err != nil {
		return
	}
	defer reply.Close()
	for in, name := bufio.NewReader(reply), ""; ; {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		} else if event, ok := bytes.CutPrefix(line, []byte("event: ")); ok {
			name = string(bytes.TrimSpace(event))
		} else if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok {
			send(nodeEvent{node, name, data})
		}
	}
}

func (w *fleetWatch) apply(n nodeEvent) error {
	s := w.feeds[n.node]
	switch n.name {
	case "":
		s.stop()
		w.tallyChanged = w.tallyChanged || s.tally != nil
		s.stop, s.tally, s.failed = nil, nil, true
		for name := range s.elements {
			w.unassign(s, name)
		}
	case "alarms":
		w.tallyChanged, s.tally, s.failed = true, &alarms.Tally{}, false
		return json.Unmarshal(n.data, s.tally)
	case "elements":
		var changes api.FleetChanges
		err := json.Unmarshal(n.data, &changes)
		for _, summary := range changes.Changed {
			s.elements[summary.Name], w.changed[summary.Name] = summary, true
			delete(w.unassigned, summary.Name)
		}
		for _, name := range changes.Removed {
			w.unassign(s, name)
		}
		return err
	}
	return nil
}

// unassign shows an element in the state error, without a node, unless or until another node lists it.
func (w *fleetWatch) unassign(s *nodeFeed, name string) {
	summary := s.elements[name]
	delete(s.elements, name)
	summary.Node, summary.State, w.changed[name] = "", string(engine.Broken), true
	if w.summaryOf(name).Name == "" {
		w.unassigned[name] = summary
	}
}

// summaryOf prefers a node on which the element is not stopped, because its old node may list it a moment longer.
func (w *fleetWatch) summaryOf(name string) api.Element {
	best := w.unassigned[name]
	for _, s := range w.feeds {
		if summary, listed := s.elements[name]; listed && (best.Name == "" || best.State == string(engine.Stopped)) {
			best = summary
		}
	}
	return best
}

func (w *fleetWatch) sendChanges(f api.Feed) error {
	missing := []string{}
	for node, s := range w.feeds {
		if s.failed {
			missing = append(missing, node)
		} else if s.tally == nil && !w.started { // the first event must hold the whole fleet
			return nil
		}
	}
	err := cmp.Or(w.sendElements(f), w.sendAlarms(f))
	slices.Sort(missing)
	if err == nil && !slices.Equal(missing, w.sentMissing) {
		w.sentMissing, err = missing, f.Send("nodes", "", missingNodes{missing})
	}
	w.started = true
	return err
}

func (w *fleetWatch) sendElements(f api.Feed) error {
	changes := api.FleetChanges{All: !w.started, Changed: []api.Element{}, Removed: []string{}}
	for _, name := range slices.Sorted(maps.Keys(w.unassigned)) {
		if !w.node.HasElement(name) || !w.request.Sees(name) {
			changes.Removed = append(changes.Removed, name)
			delete(w.unassigned, name)
			delete(w.changed, name)
		}
	}
	for name := range w.changed {
		changes.Changed = append(changes.Changed, w.summaryOf(name))
	}
	clear(w.changed)
	if w.started && len(changes.Changed)+len(changes.Removed) == 0 {
		return nil
	}
	slices.SortFunc(changes.Changed, func(a, b api.Element) int { return strings.Compare(a.Name, b.Name) })
	return f.Send("elements", "", changes)
}

func (w *fleetWatch) sendAlarms(f api.Feed) error {
	if !w.tallyChanged {
		return nil
	}
	w.tallyChanged = false
	sum := alarms.Tally{BySeverity: map[alarms.Severity]int{}}
	for _, s := range w.feeds {
		if s.tally != nil {
			sum.Unacknowledged, sum.Masked = sum.Unacknowledged+s.tally.Unacknowledged, sum.Masked+s.tally.Masked
			for severity, count := range s.tally.BySeverity {
				sum.BySeverity[severity] += count
			}
		}
	}
	return f.Send("alarms", "", sum)
}
