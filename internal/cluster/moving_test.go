//go:build unix

package cluster_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// longLease is for tests in which no lease may lapse, however loaded the machine.
const longLease = "30s"

func (n *node) awaitState(of, state string) {
	await(n.t, of+" to be "+state, func() bool { return n.get("/cluster").Get(`nodes.#(name=="`+of+`").state`).Str == state })
}

func TestJoiningDrainingAndLeavingFailNoPollAndNoSet(t *testing.T) {
	r := newRig(t, longLease)
	nodes := r.start("a", "b")
	a, b, two := nodes[0], nodes[1], r.awaitPlacement(nodes...)
	sample := slices.Concat(two.on(a)[:4], two.on(b)[:4])
	load := r.load(a, sample)

	c := r.node("c").launch().awaitStart()
	three := r.awaitPlacement(a, b, c)
	for element, node := range three {
		assert.Contains(t, []string{two[element], "c"}, node, "a joining node takes only its share")
	}
	for i := len(r.devices.addresses); i < len(r.elements); i++ {
		assert.Equal(t, three[r.elements[i-len(r.devices.addresses)]], three[r.elements[i]], "elements at one IP:port stay together")
	}

	c.expect(http.StatusNoContent, "PUT /cluster/nodes/b/drain", "")
	a.awaitState("b", "drained")
	r.awaitPlacement(a, c)
	b.stop()
	b.launch().awaitStart().awaitState("b", "drained")
	a.expect(http.StatusNoContent, "DELETE /cluster/nodes/b/drain", "")
	assert.Equal(t, three, r.awaitPlacement(a, b, c))

	load.progress(sample)
	load.verify(c)
	assert.Empty(t, load.refused)

	c.stop()
	assert.Equal(t, two, r.awaitPlacement(a, b))
	assert.Empty(t, a.get("/alarms?parameter=order").Get("items").Array())
	for _, element := range r.elements {
		seen := r.devices.seen(element)
		assert.Equal(t, seen.logins-1, seen.logouts, "%s logs out each time that it moves", element)
		assert.Zero(t, seen.hungUp, element)
	}
	assert.NotContains(t, a.log()+b.log()+c.log(), "msg=failure")

	assert.Equal(t, `["c"]`, a.get("/cluster").Get("gone").Raw)
	a.expect(http.StatusConflict, "DELETE /cluster/nodes/b", "")
	a.expect(http.StatusNoContent, "DELETE /cluster/nodes/c", "")
	assert.False(t, a.get("/audit").Get("missing").Exists())
	a.expect(http.StatusNoContent, "PUT /cluster/nodes/b/drain", "")
	a.awaitState("b", "drained")
	a.expect(http.StatusConflict, "PUT /cluster/nodes/a/drain", "")
}

func TestElementsOfSeveralNodesTakeTurnsAtTheDeviceThatTheyFailOverTo(t *testing.T) {
	r := newRig(t, "5s")
	nodes := r.start("a", "b", "c")
	placed := r.awaitPlacement(nodes...)
	victim, a, b := busiest(nodes, placed)
	sample := placed.sample(nodes...)
	for _, element := range sample {
		a.expect(http.StatusOK, "PUT /elements/"+element+"/parameters/address", fmt.Sprintf(`{"value": %q}`, r.devices.addresses[0]))
	}
	load := r.load(a, sample)
	for range 5 {
		r.awaitPolls(append(sample, r.elements[0])...)
	}
	for _, element := range sample {
		assert.Equal(t, r.devices.addresses[0], r.devices.seen(element).at)
	}
	victim.signal(syscall.SIGKILL)
	r.awaitPlacement(a, b)
	load.progress(sample)
	load.verify(b)
}

func TestANodeThatLeavesLetsTheRequestOfATrialPollFinish(t *testing.T) {
	nodes := newRig(t, longLease).start("a", "b")
	a, b := nodes[0], nodes[1]
	var busy sync.Mutex
	arrived := make(chan struct{})
	slowAtFirst := sync.OnceFunc(func() {
		close(arrived)
		time.Sleep(3 * time.Second) // longer than a node takes to leave
	})
	device := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if assert.True(t, busy.TryLock(), "two requests at once") {
			defer busy.Unlock()
			slowAtFirst()
		}
	}))
	defer device.Close()
	trial := fmt.Sprintf(`{"address": %q}`, device.URL)
	go a.call("POST /elements/test", trial)
	<-arrived
	a.signal(syscall.SIGTERM)
	b.expect(http.StatusOK, "POST /elements/test", trial)
	<-a.exited
}

func TestASlowDeviceHoldsUpNoOtherElementOfANodeThatLeaves(t *testing.T) {
	r := newRig(t, longLease)
	nodes := r.start("a", "b")
	a, b := nodes[0], nodes[1]
	placed := r.awaitPlacement(nodes...).on(b)
	slow, other := placed[0], placed[1]
	arrived := r.devices.hangOnOrder(slow)
	a.expect(http.StatusOK, "PUT /elements/"+slow+"/parameters/order", `{"value": 1}`)
	<-arrived
	before, hungUp := r.devices.seen(other).logins, r.devices.seen(slow).hungUp
	b.signal(syscall.SIGTERM)
	await(t, other+" to move", func() bool { return r.devices.seen(other).logins > before })
	assert.Equal(t, hungUp, r.devices.seen(slow).hungUp, "it has moved only after the slow request was cut off")
	<-b.exited
	r.awaitPlacement(a, b.launch().awaitStart())
}

func TestANodeWhoseDiskFailsCanBeDrained(t *testing.T) {
	r := newRig(t, longLease)
	nodes := r.start("a", "b")
	a, b := nodes[0], nodes[1]
	element := r.awaitPlacement(nodes...).on(b)[0]
	alarm := heatAlarm(a, element).Get("id").Str
	db, err := sql.Open("sqlite", filepath.Join(b.dir, "data", "pollux.db")+"?_pragma=busy_timeout(60000)")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `CREATE TRIGGER broken BEFORE INSERT ON alarm_history BEGIN SELECT RAISE(FAIL, 'no room'); END`)
	require.NoError(t, err)
	a.expect(http.StatusInternalServerError, "POST /alarms/"+alarm+"/acknowledge", "")
	a.expect(http.StatusOK, "PUT /elements/"+element+"/parameters/note", `{"value": "kept"}`)

	a.expect(http.StatusNoContent, "PUT /cluster/nodes/b/drain", "")
	r.awaitPlacement(a)
	assert.Equal(t, "kept", a.get("/elements/"+element+"/parameters/note").Get("value").Str)
}

func TestNodesWhoseFilesDifferPollEachElementOnce(t *testing.T) {
	r := newRig(t, longLease)
	a, b, common := r.node("a"), r.node("b"), r.listing()
	at := func(name, address string) string { return fmt.Sprintf("{name: %s, address: %q}", name, address) }
	lone, contested := r.devices.addresses[10], r.devices.addresses[11]
	r.configure(a, append(common[:len(common):len(common)], at("only-a", lone), at("rival-a", contested)))
	r.configure(b, append(common, at("rival-b", contested)))
	a.launch()
	b.launch().awaitStart()
	a.awaitStart()

	r.elements = append(r.elements, "only-a", "one of the rivals")
	placed := r.awaitPlacement(b, a)
	assert.Equal(t, "a", placed["only-a"])
	assert.Equal(t, "a", b.get("/elements/only-a").Get("node").Str)
	loser := map[string]string{"a": "rival-b", "b": "rival-a"}[placed["unit-11"]]
	assert.Regexp(t, "nothing polls "+loser+".*the files of b and a differ", b.get("/cluster").Get("warnings").Raw)
	b.expect(http.StatusServiceUnavailable, "GET /elements/"+loser, "")

	alarm := heatAlarm(b, "only-a").Get("id").Str
	r.elements = r.elements[:len(common)]
	r.configure(a, r.listing())
	r.configure(b, r.listing())
	b.expect(http.StatusOK, "POST /reload", "")
	r.awaitPlacement(a, b)
	await(t, "the files to agree", func() bool { return !a.get("/cluster").Get("warnings").Exists() })
	await(t, "the removed element's alarm to end", func() bool { return b.get("/alarms/history?alarm="+alarm).Get("items.0.type").Str == "cleared" })
}

func TestANodeThatCannotBelongIsRefused(t *testing.T) {
	r := newRig(t, longLease)
	r.start("a")
	assert.Contains(t, r.node("b").launch("POLLUX_KEY=").refusal(), "a cluster needs POLLUX_KEY")
	assert.Contains(t, r.node("b").launch("POLLUX_KEY=ff"+key[2:]).refusal(), "give every node the same POLLUX_KEY")
	require.Contains(t, r.node("a").launch().refusal(), "another node a is running")
}
