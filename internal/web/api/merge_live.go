package api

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
	"github.com/pollux-engine/pollux/internal/monitor/alarms"
)

// mergedFeed is for the fleet's live feed. The handler merges; each node gives its own.
func mergedFeed(x *crossing) error {
	if x.relayed {
		return x.serveRunning()
	}
	if err := x.Cluster.Permit(); err != nil {
		return err
	}
	return x.serve()
}

// news is an event of a node's feed. One without a name is the end of that feed.
type news struct {
	node, name string
	data       []byte
}

// source is a node's feed.
type source struct {
	stop   context.CancelFunc // nil while it is not being followed
	tally  *alarms.Tally      // nil until its first events have come
	lines  map[string]element
	failed bool // it has ended, and not yet begun again
}

// clusterWatch remembers what a client has been told of all the nodes' elements and alarms.
type clusterWatch struct {
	api     *API
	visit   *visit
	news    chan news
	sources map[string]*source

	changed    map[string]bool    // names that the client has yet to hear of
	homeless   map[string]element // the last lines of those that no node lists
	newTally   bool
	begun      bool
	toldAbsent []string
}

// missingNodes is the event nodes.
type missingNodes struct {
	Missing []string `json:"missing"`
}

func (a *API) watchCluster(ctx context.Context, v *visit, f feed) error {
	w := &clusterWatch{
		api: a, visit: v, news: make(chan news), sources: map[string]*source{},
		changed: map[string]bool{}, homeless: map[string]element{},
	}
	glances, beats := time.Tick(glance), time.Tick(heartbeat)
	w.followNodes(ctx)
	for err := error(nil); ; {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case n := <-w.news:
			err = w.hear(n)
		case <-beats:
			err = f.beat()
		case <-glances:
			w.followNodes(ctx)
			err = cmp.Or(a.Cluster.Permit(), w.tell(f), f.flush())
		}
		if err != nil {
			return err
		}
	}
}

func (w *clusterWatch) followNodes(ctx context.Context) {
	live := w.api.Cluster.Live()
	for _, node := range live {
		s := cmp.Or(w.sources[node], &source{lines: map[string]element{}})
		if w.sources[node] = s; s.stop == nil {
			var following context.Context
			following, s.stop = context.WithCancel(ctx)
			go w.follow(ctx, following, node)
		}
	}
	for node, s := range w.sources {
		switch {
		case slices.Contains(live, node):
		case s.stop != nil:
			s.stop()
		default:
			delete(w.sources, node)
		}
	}
}

// follow passes on a node's events until following ends, and then the end, unless the whole feed has ended.
func (w *clusterWatch) follow(ctx, following context.Context, node string) {
	send := func(n news) {
		select {
		case w.news <- n:
		case <-ctx.Done():
		}
	}
	defer send(news{node: node})
	reply, err := w.api.Cluster.Ask(following, node, w.visit.onward(http.MethodGet, Prefix+"/live"))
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
			send(news{node, name, data})
		}
	}
}

func (w *clusterWatch) hear(n news) error {
	s := w.sources[n.node]
	switch n.name {
	case "":
		s.stop()
		w.newTally = w.newTally || s.tally != nil
		s.stop, s.tally, s.failed = nil, nil, true
		for name := range s.lines {
			w.disown(s, name)
		}
	case "alarms":
		w.newTally, s.tally, s.failed = true, &alarms.Tally{}, false
		return json.Unmarshal(n.data, s.tally)
	case "elements":
		var changes fleetChanges
		err := json.Unmarshal(n.data, &changes)
		for _, line := range changes.Changed {
			s.lines[line.Name], w.changed[line.Name] = line, true
			delete(w.homeless, line.Name)
		}
		for _, name := range changes.Removed {
			w.disown(s, name)
		}
		return err
	}
	return nil
}

// disown shows that nothing is known to poll an element, unless or until another node says that it does.
func (w *clusterWatch) disown(s *source, name string) {
	line := s.lines[name]
	delete(s.lines, name)
	line.Node, line.State, w.changed[name] = "", string(engine.Broken), true
	if w.lineOf(name).Name == "" {
		w.homeless[name] = line
	}
}

// lineOf prefers the node where an element is not stopped, as its old node may list it a moment longer.
func (w *clusterWatch) lineOf(name string) element {
	best := w.homeless[name]
	for _, s := range w.sources {
		if line, listed := s.lines[name]; listed && (best.Name == "" || best.State == string(engine.Stopped)) {
			best = line
		}
	}
	return best
}

func (w *clusterWatch) tell(f feed) error {
	absent := []string{}
	for node, s := range w.sources {
		if s.failed {
			absent = append(absent, node)
		} else if s.tally == nil && !w.begun { // the first event is the whole fleet
			return nil
		}
	}
	err := cmp.Or(w.tellElements(f), w.tellAlarms(f))
	if slices.Sort(absent); err == nil && !slices.Equal(absent, w.toldAbsent) {
		w.toldAbsent, err = absent, f.send("nodes", "", missingNodes{absent})
	}
	w.begun = true
	return err
}

func (w *clusterWatch) tellElements(f feed) error {
	changes := fleetChanges{All: !w.begun, Changed: []element{}, Removed: []string{}}
	for _, name := range slices.Sorted(maps.Keys(w.homeless)) {
		if !w.api.Cluster.Has(name) || !w.api.seesName(w.visit, name) {
			changes.Removed = append(changes.Removed, name)
			delete(w.homeless, name)
			delete(w.changed, name)
		}
	}
	for name := range w.changed {
		changes.Changed = append(changes.Changed, w.lineOf(name))
	}
	if clear(w.changed); w.begun && len(changes.Changed)+len(changes.Removed) == 0 {
		return nil
	}
	slices.SortFunc(changes.Changed, func(a, b element) int { return strings.Compare(a.Name, b.Name) })
	return f.send("elements", "", changes)
}

func (w *clusterWatch) tellAlarms(f feed) error {
	if !w.newTally {
		return nil
	}
	w.newTally = false
	sum := alarms.Tally{BySeverity: map[alarms.Severity]int{}}
	for _, s := range w.sources {
		if s.tally != nil {
			sum.Unacknowledged, sum.Masked = sum.Unacknowledged+s.tally.Unacknowledged, sum.Masked+s.tally.Masked
			for severity, count := range s.tally.BySeverity {
				sum.BySeverity[severity] += count
			}
		}
	}
	return f.send("alarms", "", sum)
}
