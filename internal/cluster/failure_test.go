//go:build unix

package cluster_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/internal/cluster/natstest"
	"github.com/pollux-engine/pollux/internal/fleet/server"
)

// shortLease is for tests whose checks hold even if a loaded machine lets another lease lapse on the way.
const shortLease = "3s"

// busiest puts the node with the most elements first.
func busiest(nodes []*node, placed placement) (victim, a, b *node) {
	slices.SortFunc(nodes, func(a, b *node) int { return len(placed.on(b)) - len(placed.on(a)) })
	return nodes[0], nodes[1], nodes[2]
}

// startWithVictim runs three nodes, of which only the one that is to fail can lose its lease on a loaded machine.
func startWithVictim(t *testing.T) (r *rig, nodes []*node) {
	r = newRig(t, longLease)
	nodes = []*node{r.nodeWithLease("victim", shortLease).launch(), r.node("a").launch(), r.node("b").launch()}
	for _, n := range nodes {
		n.awaitStart()
	}
	return r, nodes
}

func heatAlarm(n *node, element string) (alarm reply) {
	await(n.t, "the alarm of "+element, func() bool {
		alarm.Result = n.call("GET /alarms?parameter=heat&element="+element, "").Get("items.0")
		return alarm.Exists()
	})
	return alarm
}

func TestAKilledNodesElementsGoOnElsewhereAsTheyWere(t *testing.T) {
	r := newRig(t, "5s")
	nodes := r.start("a", "b", "c")
	before := r.awaitPlacement(nodes...)
	victim, a, b := busiest(nodes, before)
	own := before.on(victim)
	paused, stopped, watched, writing, working := own[0], own[1], own[2], own[3], own[4]

	a.expect(http.StatusOK, "POST /elements/"+paused+"/pause", "")
	a.expect(http.StatusOK, "POST /elements/"+stopped+"/pause", "")
	await(t, "its last poll", func() bool { // a stop would cut that poll off while another element's begins
		return a.get("/elements/"+stopped+"/queues").Get("queues.0.running").Type == gjson.Null
	})
	a.expect(http.StatusOK, "POST /elements/"+stopped+"/stop", "")
	a.expect(http.StatusOK, "PUT /elements/"+watched+"/parameters/note", `{"value": "kept"}`)
	alarm := heatAlarm(a, watched).Get("id").Str
	a.expect(http.StatusOK, "POST /alarms/"+alarm+"/acknowledge", `{"comment": "seen"}`)
	mask := b.expect(http.StatusCreated, "POST /alarms/"+alarm+"/mask", `{"duration": "1h"}`).Get("id").Str
	load := r.load(a, before.sample(nodes...))

	inFlight := r.devices.hangOnOrder(writing)
	victim.expect(http.StatusOK, "PUT /elements/"+writing+"/parameters/order", `{"value": 7001}`, "Once-Key", "first")
	victim.expect(http.StatusOK, "PUT /elements/"+writing+"/parameters/order", `{"value": 7002}`)
	<-inFlight
	victim.signal(syscall.SIGKILL)
	killed := time.Now()
	assert.Equal(t, `["`+victim.name+`"]`, a.get("/elements").Get("missing").Raw)
	await(t, "another node to answer", func() bool { return a.call("GET /elements/"+working, "").status == http.StatusOK })
	after := r.awaitPlacement(a, b)
	t.Logf("all elements were polled again %.1f s after the kill", time.Since(killed).Seconds())

	for _, n := range []*node{a, b} {
		assert.Subset(t, after.on(n), before.on(n), "only the dead node's elements move")
	}
	assert.Equal(t, "paused", b.get("/elements/"+paused).Get("state").Str)
	assert.Equal(t, "stopped", b.get("/elements/"+stopped).Get("state").Str)
	assert.Equal(t, "kept", b.get("/elements/"+watched+"/parameters/note").Get("value").Str)
	assert.Equal(t, "seen", b.get("/alarms/"+alarm).Get("acknowledged.comment").Str)
	assert.Equal(t, mask, b.get("/masks").Get("items.0.id").Str)
	load.progress(before.sample(victim))
	load.verify(b)

	b.expect(http.StatusConflict, "PUT /elements/"+writing+"/parameters/order", `{"value": 7001}`, "Once-Key", "first")
	cutShort := func() []gjson.Result { return b.get("/alarms?element=" + writing).Get(`items.#(kind=="set")#`).Array() }
	require.Len(t, cutShort(), 1)
	for order, status := range map[int]string{7001: "unknown", 7002: "failed"} {
		id := writeOf(b, writing, order).Get("id").Str
		assert.Equal(t, status, a.get("/writes/"+id).Get("status").Str)
		assert.Contains(t, cutShort()[0].Get("display").Str, fmt.Sprintf("order = %d by token/POLLUX_TOKEN (%s, %s)", order, status, id))
	}
	a.expect(http.StatusOK, "POST /alarms/"+cutShort()[0].Get("id").Str+"/acknowledge", "")
	assert.Empty(t, cutShort(), "an acknowledgement ends it")
	ids := func(path string) (ids []string) {
		for _, id := range a.get(path).Get("items.#.id").Array() {
			ids = append(ids, id.Str)
		}
		return ids
	}
	all := ids("/writes?limit=25000")
	assert.True(t, slices.IsSortedFunc(all, func(x, y string) int { return strings.Compare(y, x) }), "the nodes' writes are merged, newest first")
	assert.Equal(t, all[3:6], ids("/writes?limit=3&cursor="+a.get("/writes?limit=3").Get("next").Str))
	assert.False(t, r.devices.hasOrder(writing, 7002), "a set that was still queued is not sent by another node")

	assert.Equal(t, `["`+victim.name+`"]`, a.get("/audit").Get("missing").Raw)
	victim.launch().awaitStart()
	assert.Equal(t, before, r.awaitPlacement(nodes...))
	assert.Empty(t, cutShort(), "it is reported once")
	assert.False(t, a.get("/audit").Get("missing").Exists())
	verifyTrend(a, working)
}

func TestACallerIsToldOfAWriteWhoseNodeDies(t *testing.T) {
	r := newRig(t, "10s")
	nodes := r.start("a", "b")
	element := r.awaitPlacement(nodes...).on(nodes[1])[0]
	inFlight, replied := r.devices.hangOnOrder(element), make(chan reply)
	nodes[0].expect(http.StatusOK, "PUT /elements/"+element+"/parameters/order", `{"value": 1}`)
	<-inFlight
	go func() { replied <- nodes[0].call("POST /elements/"+element+"/groups/poll/run", `{"sync": true}`) }()
	var job string
	await(t, "the job", func() bool {
		job = nodes[0].get("/jobs").Get("items.0.id").Str
		return job != ""
	})
	nodes[1].signal(syscall.SIGKILL)
	got := <-replied
	assert.Equal(t, http.StatusGatewayTimeout, got.status)
	assert.Contains(t, got.text, "the outcome is unknown")
	assert.Contains(t, nodes[0].expect(http.StatusServiceUnavailable, "GET /jobs/"+job, "").text, "node b may have it")
}

func TestAFrozenNodeSendsNothingWhenItIsResumed(t *testing.T) {
	r, nodes := startWithVictim(t)
	before := r.awaitPlacement(nodes...)
	victim, a, b := nodes[0], nodes[1], nodes[2]
	load, element := r.load(a, before.sample(nodes...)), before.on(victim)[0]

	// The second set waits behind the first, and would go out at once on resuming.
	inFlight := r.devices.hangOnOrder(element)
	for _, order := range []string{"7001", "7002"} {
		a.expect(http.StatusOK, "PUT /elements/"+element+"/parameters/order", `{"value": `+order+`}`)
	}
	<-inFlight
	victim.signal(syscall.SIGSTOP)
	r.awaitPlacement(a, b)
	b.expect(http.StatusOK, "PUT /elements/"+element+"/parameters/order", `{"value": 7003}`)
	load.progress(before.sample(victim))
	victim.signal(syscall.SIGCONT)

	assert.Equal(t, before, r.awaitPlacement(nodes...))
	assert.Contains(t, victim.log(), "the lease has lapsed")
	assert.EqualValues(t, 7003, victim.get("/elements/"+element+"/parameters/order").Get("value").Int())
	assert.False(t, r.devices.hasOrder(element, 7002))
	assert.True(t, writeOf(a, element, 7002).Get("interrupted").Bool())
	load.progress(before.sample(victim))
	load.verify(victim)
	verifyTrend(a, before.sample(victim)[0])
}

func TestAReplacedProcessServesNoRequest(t *testing.T) {
	r := newRig(t, "5s")
	nodes := r.start("a", "b")
	a, old, elements := nodes[0], nodes[1], r.awaitPlacement(nodes...).sample(nodes[1])
	revoked := a.expect(http.StatusCreated, "POST /tokens", `{"name": "revoked", "role": "administrator"}`).Get("token").Str
	old.signal(syscall.SIGSTOP)
	r.awaitPlacement(a)
	r.awaitPlacement(a, r.node("b").launch().awaitStart())
	a.expect(http.StatusNoContent, "DELETE /tokens/revoked", "")
	old.signal(syscall.SIGCONT)
	await(t, "it to find its name taken", func() bool { return strings.Contains(old.log(), "another node b is running") })

	assert.GreaterOrEqual(t, old.as(revoked).call("DELETE /cluster/nodes/a/drain", "").status, http.StatusUnauthorized)
	load := r.load(a, elements)
	for range 10 {
		load.progress(elements)
	}
	load.verify(a)
}

func TestANodeThatIsCutOffStopsBeforeAnotherStarts(t *testing.T) {
	r, nodes := startWithVictim(t)
	before := r.awaitPlacement(nodes...)
	victim, a, b := nodes[0], nodes[1], nodes[2]
	load, element := r.load(a, before.sample(nodes...)), before.on(victim)[0]
	logouts := r.devices.seen(element).logouts

	victim.cable.pull()
	refused := victim.expect(http.StatusServiceUnavailable, "PUT /elements/"+element+"/parameters/order", `{"value": 7001}`)
	assert.Contains(t, refused.text, "NATS")
	r.awaitPlacement(a, b)
	assert.Equal(t, logouts, r.devices.seen(element).logouts, "no logout goes out without the lease")
	assert.False(t, victim.get("/cluster").Get("connected").Bool())
	for _, path := range []string{"/healthz", "/elements/" + element} {
		victim.expect(http.StatusServiceUnavailable, "GET "+path, "")
	}
	assert.Equal(t, `["nats"]`, victim.get("/alarms").Get("items.#.kind").Raw)
	viewer := a.expect(http.StatusCreated, "POST /tokens", `{"name": "meanwhile", "role": "viewer"}`).Get("token").Str
	load.progress(before.sample(victim))

	victim.cable.plug()
	assert.Equal(t, before, r.awaitPlacement(nodes...))
	await(t, "the new token", func() bool { return victim.as(viewer).call("GET /elements", "").status == http.StatusOK })
	assert.False(t, r.devices.hasOrder(element, 7001), "a set that is not in JetStream is not carried out")
	load.progress(before.sample(victim))
	load.verify(victim)
	verifyTrend(a, element)
}

func TestNodesRecoverFromARestartOfNATS(t *testing.T) {
	r := newRig(t, shortLease)
	nodes := r.start("a", "b", "c")
	before := r.awaitPlacement(nodes...)
	sample := before.sample(nodes...)
	load, alarm := r.load(nodes[0], sample), heatAlarm(nodes[0], sample[0]).Get("id").Str
	nodes[1].expect(http.StatusOK, "POST /alarms/"+alarm+"/acknowledge", "")

	r.stopNATS()
	r.startNATS()
	load.progress(sample)

	r.stopNATS()
	late := r.node("d").launch()
	for _, n := range nodes {
		await(t, "the lease to lapse", func() bool { return n.call("GET /healthz", "").status == http.StatusServiceUnavailable })
	}
	await(t, "the new node to wait", func() bool { return strings.Contains(late.log(), "waiting for NATS") })
	late.stop()
	r.startNATS()

	assert.Equal(t, before, r.awaitPlacement(nodes...))
	assert.True(t, nodes[2].get("/alarms/"+alarm).Get("acknowledged").Exists())
	load.progress(sample)
	load.verify(nodes[1])
}

func TestNodesRecoverWhenNATSHasLostItsLatestWrites(t *testing.T) {
	r := newRig(t, shortLease)
	nodes := r.start("a", "b")
	before, earlier := r.awaitPlacement(nodes...), t.TempDir()
	outage := func() {
		r.stopNATS()
		for _, n := range nodes {
			await(t, "the lease to lapse", func() bool { return n.call("GET /healthz", "").status == http.StatusServiceUnavailable })
		}
	}
	outage()
	require.NoError(t, os.CopyFS(earlier, os.DirFS(r.natsDir)))
	r.startNATS()
	r.awaitPlacement(nodes...)
	outage()
	r.natsDir = earlier // as after a power cut
	r.startNATS()

	assert.Equal(t, before, r.awaitPlacement(nodes...))
	r.load(nodes[0], before.sample(nodes...)).verify(nodes[1])
}

func TestNoNodePollsWithoutTheStateThatNATSHasLost(t *testing.T) {
	r := newRig(t, shortLease)
	nodes := r.start("a", "b")
	a, b, element, kept := nodes[0], nodes[1], r.elements[0], r.natsDir
	a.expect(http.StatusOK, "PUT /elements/"+element+"/parameters/note", `{"value": "kept"}`)
	b.stop()
	r.stopNATS()
	r.natsDir = t.TempDir()
	r.startNATS()
	const advice = "NATS does not have the cluster that this node belongs to; check `cluster.nats`"
	await(t, "the running node to say so", func() bool { return strings.Contains(a.log(), advice) })
	assert.Contains(t, b.launch().refusal(), advice)
	account, err := r.nats.Load().Jsz(nil)
	require.NoError(t, err)
	assert.Zero(t, account.Streams, "nothing is in the way of a restore")

	founder := r.start("c")[0]
	assert.Contains(t, b.launch().refusal(), advice, "a new cluster has the old one's name")
	require.NoError(t, os.Remove(filepath.Join(b.dir, "data", "cluster-id")))
	r.awaitPlacement(founder, b.launch().awaitStart())
	a.expect(http.StatusServiceUnavailable, "GET /healthz", "")

	founder.stop()
	b.stop()
	r.stopNATS()
	r.natsDir = kept
	r.startNATS()
	r.awaitPlacement(a)
	assert.Equal(t, "kept", a.get("/elements/"+element+"/parameters/note").Get("value").Str)
}

func TestANodesFolderIsRefusedWithoutItsCluster(t *testing.T) {
	r := newRig(t, longLease)
	a, restored := r.start("a")[0], r.node("restored")
	a.stop()
	require.NoError(t, server.Backup(t.Context(), filepath.Join(a.dir, "data"), filepath.Join(restored.dir, "data")))
	for _, n := range []*node{a, restored} {
		n.configure(unit, "null", r.listing())
		assert.Contains(t, n.launch().refusal(), "belongs to a cluster")
	}
	require.NoError(t, os.Remove(filepath.Join(a.dir, "data", "cluster-id")))
	a.launch().awaitStart()
	r.awaitPolls(r.elements...)
}

// replicatedNATS starts three servers that form one JetStream. They find each other through cables.
func replicatedNATS(t *testing.T) (servers []*nats.Server, urls string) {
	var addresses [3]atomic.Value
	var routes []string
	for i := range addresses {
		addresses[i].Store("")
		routes = append(routes, "nats://"+newCable(t, func() string { return addresses[i].Load().(string) }).Addr().String())
	}
	for i := range addresses {
		s := natstest.Start(t, nats.Options{
			ServerName: fmt.Sprint("nats-", i), Routes: nats.RoutesFromStr(strings.Join(routes, ",")),
			Cluster: nats.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: nats.RANDOM_PORT},
		})
		addresses[i].Store(s.ClusterAddr().String())
		servers, urls = append(servers, s), urls+","+s.ClientURL()
	}
	await(t, "JetStream to form", func() bool {
		return slices.ContainsFunc(servers, func(s *nats.Server) bool { return len(s.JetStreamClusterPeers()) == len(servers) })
	})
	return servers, urls[1:]
}

func TestTheClusterOutlivesOneOfThreeNATSServers(t *testing.T) {
	r := newRig(t, "5s")
	servers, urls := replicatedNATS(t)
	nodes := []*node{r.node("a"), r.node("b"), r.node("c")}
	for _, n := range nodes {
		n.configure(unit, fmt.Sprintf("{nats: %q, node: %s, replicas: 3}", urls, n.name), r.listing())
		n.launch()
	}
	for _, n := range nodes {
		n.awaitStart()
	}
	before := r.awaitPlacement(nodes...)
	load := r.load(nodes[0], before.sample(nodes...))
	leader := slices.IndexFunc(servers, func(s *nats.Server) bool {
		return s.JetStreamIsStreamLeader(nats.DEFAULT_GLOBAL_ACCOUNT, "KV_pollux_state")
	})
	natstest.Stop(servers[max(leader, 0)])
	load.progress(before.sample(nodes...))
	load.progress(before.sample(nodes...))
	assert.Equal(t, before, r.awaitPlacement(nodes...))
	load.verify(nodes[1])
}
