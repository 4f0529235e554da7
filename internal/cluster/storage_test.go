//go:build unix

package cluster_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	nats "github.com/nats-io/nats-server/v2/server"
	natsclient "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/natstest"
)

func (r *rig) stream(name string) (jetstream.JetStream, jetstream.Stream) {
	conn, err := natsclient.Connect(r.nats.Load().ClientURL())
	require.NoError(r.t, err)
	r.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(waitLimit))
	require.NoError(r.t, err)
	stream, err := js.Stream(r.t.Context(), name)
	require.NoError(r.t, err)
	return js, stream
}

func TestDeletedElementsLeaveNothingInNATS(t *testing.T) {
	r, spare := newRig(t, longLease), newDevices(t, 4)
	nodes := r.start("a", "b")
	_, state := r.stream("KV_pollux_state")
	_, objects := r.stream("OBJ_pollux_objects")
	subjects := func(stream jetstream.Stream, pattern string) int {
		info, err := stream.Info(t.Context(), jetstream.WithSubjectFilter(pattern))
		require.NoError(t, err)
		return len(info.State.Subjects)
	}
	count := func() [3]int {
		return [3]int{subjects(state, "$KV.*.element.*"), subjects(state, "$KV.*.endpoint.*"), subjects(objects, "$O.*.C.segment.>")}
	}
	before := count()
	nodes[0].expect(http.StatusOK, "PUT /protocols/uploaded", uploadedUnit(t))
	for i, address := range spare.addresses {
		name := fmt.Sprint("made-", i)
		nodes[0].expect(http.StatusCreated, "POST /elements", fmt.Sprintf(`{"name": %q, "protocol": "uploaded", "address": %q}`, name, address))
		nodes[1].expect(http.StatusOK, "PUT /elements/"+name+"/parameters/note", `{"value": "`+strings.Repeat("x", 50_000)+`"}`)
		await(t, "a poll of "+name, func() bool { return spare.seen(name).polls > 0 })
	}
	assert.Equal(t, [3]int{before[0] + 4, before[1] + 4, before[2] + 4}, count())
	for i := range spare.addresses {
		nodes[0].expect(http.StatusNoContent, fmt.Sprint("DELETE /elements/made-", i), "")
	}
	await(t, "their keys to go", func() bool { return count() == before })
}

// limitNATS must come before any node starts.
func (r *rig) limitNATS(size int64) {
	r.stopNATS()
	r.nats.Store(natstest.Start(r.t, nats.Options{StoreDir: r.natsDir, JetStreamMaxStore: size}))
}

func TestWritesThatDoNotFitAreAFaultOnEveryNode(t *testing.T) {
	r, log := newRig(t, longLease), newFaultLog(t)
	r.limitNATS(1 << 20)
	a, b := log.launch(r.node("a")), log.launch(r.node("b"))
	element := r.awaitPlacement(a, b).on(b)[0]
	js, objects := r.stream("OBJ_pollux_objects")
	_, err := js.Publish(t.Context(), "$O.pollux_objects.C.filler", make([]byte, 600_000))
	require.NoError(t, err)

	note := strings.Repeat("x", 400_000)
	assert.Contains(t, a.call("PUT /elements/"+element+"/parameters/note", `{"value": "`+note+`"}`).text, "the store of NATS is full")
	assert.Contains(t, log.awaitOpen(1, "nats", "state"), "b")
	await(t, "the other node to tell of it", func() bool { return strings.Contains(a.get("/cluster").Get("faults.0").Str, "is full") })

	require.NoError(t, objects.Purge(t.Context(), jetstream.WithPurgeSubject("$O.pollux_objects.C.filler")))
	log.awaitOpen(0, "nats", "state")
	await(t, "the fault to go", func() bool { return !a.get("/cluster").Get("faults").Exists() })
}

func TestAStoreTooFullForALeaseIsNamed(t *testing.T) {
	r := newRig(t, shortLease)
	r.limitNATS(1 << 20)
	a := r.start("a")[0]
	js, objects := r.stream("OBJ_pollux_objects")
	await(t, "the cause", func() bool {
		for size := 1 << 19; size > 0; size /= 2 {
			_, _ = js.Publish(t.Context(), "$O.pollux_objects.C.filler", make([]byte, size)) // where it fits
		}
		faults := a.get("/cluster").Get("faults").Raw
		return strings.Contains(faults, "has no lease, and polls nothing: the store of NATS is full")
	})
	require.NoError(t, objects.Purge(t.Context(), jetstream.WithPurgeSubject("$O.pollux_objects.C.filler")))
	r.awaitPlacement(a)
}
