//go:build unix

package cluster_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func (r *rig) nodeWithLease(name, lease string) *node {
	defer func(usual string) { r.lease = usual }(r.lease)
	r.lease = lease
	return r.node(name)
}

// faultLog is a webhook that notes the events of Pollux's own alarms.
type faultLog struct {
	t   *testing.T
	url string

	mu     sync.Mutex
	events []gjson.Result
}

func newFaultLog(t *testing.T) *faultLog {
	l := &faultLog{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // one that is cut off is sent again
		event := gjson.ParseBytes(body)
		l.mu.Lock()
		defer l.mu.Unlock()
		repeated := slices.ContainsFunc(l.events, func(e gjson.Result) bool { return e.Get("id").Str == event.Get("id").Str })
		if gjson.ValidBytes(body) && event.Get("alarm.element").Str == "" && !repeated {
			l.events = append(l.events, event)
		}
	}))
	t.Cleanup(server.Close)
	l.url = server.URL
	return l
}

// launch starts a node that sends its alarms here.
func (l *faultLog) launch(n *node) *node {
	text, err := os.ReadFile(n.file())
	require.NoError(l.t, err)
	text = fmt.Appendf(text, "alarms: {webhooks: [{name: noc, url: %q, min_severity: major}]}\n", l.url)
	require.NoError(l.t, os.WriteFile(n.file(), text, 0o600))
	return n.launch().awaitStart()
}

// about returns the events of one fault, such as "raised by a".
func (l *faultLog) about(kind, key string) (events []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.events {
		if e.Get("alarm.kind").Str == kind && e.Get("alarm.key").Str == key {
			events = append(events, e.Get("type").Str+" by "+e.Get("alarm.node").Str)
		}
	}
	return events
}

// open returns the nodes that have raised a fault and not cleared it.
func (l *faultLog) open(kind, key string) (nodes []string) {
	for _, event := range l.about(kind, key) {
		if what, node, _ := strings.Cut(event, " by "); what == "raised" {
			nodes = append(nodes, node)
		} else if what == "cleared" {
			nodes = slices.DeleteFunc(nodes, func(n string) bool { return n == node })
		}
	}
	return nodes
}

func (l *faultLog) awaitOpen(count int, kind, key string) []string {
	l.t.Helper()
	await(l.t, fmt.Sprintf("%d alarms of the kind %s", count, kind), func() bool { return len(l.open(kind, key)) == count })
	return l.open(kind, key)
}

func TestOneSurvivorReportsADeadNodeUntilItIsBackOrForgotten(t *testing.T) {
	r, log := newRig(t, longLease), newFaultLog(t)
	survivors := map[string]*node{"a": log.launch(r.node("a")), "b": log.launch(r.node("b"))}
	a, victim := survivors["a"], r.nodeWithLease("c", shortLease).launch().awaitStart()
	r.awaitPlacement(a, survivors["b"], victim)

	victim.signal(syscall.SIGKILL)
	log.awaitOpen(1, "node", "c")
	r.awaitPlacement(a, survivors["b"])
	for _, n := range survivors {
		assert.Equal(t, `["c"]`, n.get("/cluster").Get("dead").Raw)
		assert.Contains(t, n.get("/metrics").text, `pollux_cluster_nodes{state="dead"} 1`)
		assert.Len(t, n.get("/alarms").Get(`items.#(kind=="node")#`).Array(), 1)
	}
	victim.launch().awaitStart()
	log.awaitOpen(0, "node", "c")
	r.awaitPlacement(a, survivors["b"], victim)

	victim.signal(syscall.SIGKILL)
	reporter := log.awaitOpen(1, "node", "c")[0]
	survivors[reporter].stop()
	delete(survivors, reporter)
	for name, last := range survivors {
		await(t, name+" to take the report over", func() bool { return slices.Contains(log.open("node", "c"), name) })
		last.expect(http.StatusNoContent, "DELETE /cluster/nodes/c", "")
		await(t, "the alarm to clear", func() bool { return !slices.Contains(log.open("node", "c"), name) })
		assert.False(t, last.get("/cluster").Get("dead").Exists())
		assert.Contains(t, last.get("/metrics").text, `pollux_cluster_nodes{state="stopped"} 1`)
	}
	assert.Empty(t, log.about("node", reporter), "a node that has left is no fault")
}

func TestEachNodeReportsTheLossOfNATS(t *testing.T) {
	r, log := newRig(t, shortLease), newFaultLog(t)
	a, b := log.launch(r.node("a")), log.launch(r.node("b"))
	r.awaitPlacement(a, b)

	r.stopNATS()
	assert.ElementsMatch(t, []string{"a", "b"}, log.awaitOpen(2, "nats", "lease"))
	metrics := a.get("/metrics").text
	assert.Contains(t, metrics, "pollux_cluster_connected 0")
	assert.Contains(t, metrics, `pollux_faults{kind="nats"} 1`)
	assert.NotContains(t, metrics, "pollux_cluster_nodes", "it cannot know")
	await(t, "the cause", func() bool { return strings.Contains(a.get("/cluster").Get("faults.0").Str, "NATS cannot be reached") })

	r.startNATS()
	log.awaitOpen(0, "nats", "lease")
}

func TestADrainThatCouldNeverFinishIsRefused(t *testing.T) {
	r := newRig(t, longLease)
	nodes := r.start("a", "b")
	a, b := nodes[0], nodes[1]
	for range 5 {
		var statuses [2]int
		var drains sync.WaitGroup
		for i, n := range nodes {
			drains.Go(func() { statuses[i] = n.call("PUT /cluster/nodes/"+n.name+"/drain", "").status })
		}
		drains.Wait()
		assert.Contains(t, statuses, http.StatusConflict, "both at once")
		for _, n := range nodes {
			n.expect(http.StatusNoContent, "DELETE /cluster/nodes/"+n.name+"/drain", "")
		}
	}

	r.configure(a, append(r.listing(), fmt.Sprintf("{name: only-a, address: %q}", r.devices.addresses[10])))
	a.expect(http.StatusOK, "POST /reload", "")
	await(t, "only-a", func() bool { return a.call("GET /elements/only-a", "").status == http.StatusOK })
	assert.Contains(t, a.expect(http.StatusConflict, "PUT /cluster/nodes/a/drain", "").text, "only-a")

	b.signal(syscall.SIGKILL)
	<-b.exited
	assert.Contains(t, a.expect(http.StatusConflict, "PUT /cluster/nodes/a/drain", "").text, "no other node is active", "though b still has its lease")
	a.awaitState("a", "active")
}
