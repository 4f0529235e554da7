package ownership

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/natstest"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

var long = strings.Repeat("x", 2*largestTail)

func objects(t testing.TB, s *Store) (subjects int, size uint64) {
	return natstest.Subjects(t, s.bus, "OBJ_pollux_objects", ">")
}

func assertKeys(t *testing.T, s *Store, want int) {
	t.Helper()
	keys, _ := natstest.Subjects(t, s.bus, "KV_pollux_state", "$KV.pollux_state.element.*")
	assert.Equal(t, want, keys)
}

// replaceRows gives a table of 20 rows new keys.
func replaceRows(round int) (records []store.Record) {
	for row := range 20 {
		records = append(records, saved(fmt.Sprint(round, "/", row), long[:1000]),
			store.Record{Kind: "saved", Owner: "e", Key: fmt.Sprint(round-1, "/", row)})
	}
	return records
}

func TestStorageStaysLevelUnderAChangingTable(t *testing.T) {
	a := join(t, natstest.Connect(t, natstest.Start(t, server.Options{JetStreamMaxStore: 256 << 10})), "a")
	require.True(t, take(t, a, "e"))
	for round := range 100 {
		require.NoError(t, a.Commit(t.Context(), replaceRows(round)...))
	}
	subjects, _ := objects(t, a)
	assert.Equal(t, 2, subjects, "one segment's description and chunks")
	assert.Len(t, owned(t, a, "e"), 20)
}

func TestADeletedElementLeavesNothing(t *testing.T) {
	for _, claimed := range []bool{true, false} {
		a, b := newStores(t)
		require.True(t, take(t, a, "e"))
		require.NoError(t, a.Commit(t.Context(), saved("1", long)))
		if !claimed {
			require.NoError(t, a.Release([]string{"e"}))
		}
		require.NoError(t, b.Drop(t.Context(), []string{"e"}))
		assert.Len(t, owned(t, b, "e"), 1, "one that is only taken out of the file keeps its records")

		require.NoError(t, b.Commit(t.Context(), store.Record{Kind: "saved", Owner: "e", Key: "1"}, store.Record{Kind: "user", Key: "e"}))
		if claimed {
			assertKeys(t, a, 1)
			require.NoError(t, a.Release([]string{"e"}))
			require.NoError(t, a.Drop(t.Context(), []string{"e"}))
		}
		assertKeys(t, a, 0)
		subjects, _ := objects(t, a)
		assert.Zero(t, subjects)
		assert.True(t, take(t, b, "e"), "the name can be used again")
	}
}

func TestANodeThatHasLostADeletedElementDoesNotBringItBack(t *testing.T) {
	a, _ := newStores(t)
	require.True(t, take(t, a, "e"))
	require.NoError(t, a.lease.End(t.Context()))
	a.Write(saved("1", "late"))
	require.NoError(t, a.Drop(t.Context(), []string{"e"}))
	renew(t, a, "a")
	require.ErrorIs(t, a.Sync(t.Context()), ErrLost)
	assertKeys(t, a, 0)
}

func TestASweepDeletesOnlyWhatCanNeverBeUsed(t *testing.T) {
	a, b := newStores(t)
	for _, element := range []string{"e", "in use", "deleted"} {
		require.True(t, take(t, a, element))
	}
	require.NoError(t, a.Release([]string{"in use", "deleted"}))
	js, err := jetstream.New(a.bus.Conn)
	require.NoError(t, err)
	client, err := js.ObjectStore(t.Context(), "pollux_objects")
	require.NoError(t, err)
	for _, name := range []string{"segment.KEPT", "segment.MARKED"} { // as the first release stored them
		_, err = client.PutBytes(t.Context(), name, a.bus.Seal([]store.Record{saved("old", "released")}))
		require.NoError(t, err)
	}
	require.NoError(t, client.Delete(t.Context(), "segment.MARKED"))
	d := a.held[elementKey("e")]
	require.NoError(t, a.bus.Objects.Put(t.Context(), segmentName(d), "of a write that never arrived"))
	_, err = js.Publish(t.Context(), "$O.pollux_objects.C."+segmentName(d)+".X", []byte("of an upload that broke off"))
	require.NoError(t, err)
	d.Segments = []segment{{Name: "segment.KEPT", Size: 10 * len(long)}}
	d, err = a.write(t.Context(), d, lease.Holder{}, []store.Record{saved("new", long)})
	require.NoError(t, err)
	underWay := segmentName(d)
	require.NoError(t, a.bus.Objects.Put(t.Context(), underWay, "of a write that may yet arrive"))

	require.NoError(t, b.Sweep(t.Context(), slices.Values([]string{"in use"})))
	names, err := b.bus.Objects.Names(t.Context())
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"segment.KEPT", d.Segments[1].Name, underWay}, names)
	assert.Len(t, owned(t, b, "e"), 2)
	assertKeys(t, b, 2)
}

func TestAFullStoreIsReportedUntilThereIsRoom(t *testing.T) {
	a := join(t, natstest.Connect(t, natstest.Start(t, server.Options{JetStreamMaxStore: largestTail})), "a")
	reports := make(chan error, 1000)
	a.ReportTo(func(err error) { reports <- err })
	require.True(t, take(t, a, "e"))
	require.ErrorIs(t, a.Commit(t.Context(), saved("1", long)), bus.ErrFull)
	require.ErrorIs(t, <-reports, bus.ErrFull)

	require.NoError(t, a.Commit(t.Context(), saved("1", "short")))
	for range len(reports) - 1 {
		<-reports
	}
	assert.NoError(t, <-reports)
}

// BenchmarkAChangingSavedTable reports what NATS holds at the end, which must not grow with the number of writes.
func BenchmarkAChangingSavedTable(b *testing.B) {
	a := join(b, natstest.Connect(b, natstest.Start(b, server.Options{})), "a")
	require.True(b, take(b, a, "e"))
	for round := 0; b.Loop(); round++ {
		require.NoError(b, a.Commit(b.Context(), replaceRows(round)...))
	}
	subjects, size := objects(b, a)
	b.ReportMetric(float64(subjects), "subjects")
	b.ReportMetric(float64(size), "stored-B")
}
