package bus_test

import (
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/natstest"
)

var large = strings.Repeat("0123456789", 50_000)

func stored(t *testing.T, b *bus.Bus) (subjects int) {
	subjects, _ = natstest.Subjects(t, b, "OBJ_pollux_objects", ">")
	return subjects
}

// The first release stored its objects with NATS's client, and may run beside this one during an upgrade.
func TestObjectsAreThoseOfNATSsClient(t *testing.T) {
	b := natstest.Connect(t, natstest.Start(t, server.Options{}))
	client := must(must(jetstream.New(b.Conn)).ObjectStore(t.Context(), "pollux_objects"))
	for _, name := range []string{"replaced.x", "deleted.x", "marked.x"} {
		must(client.PutBytes(t.Context(), name, b.Seal(large)))
	}
	var text string
	require.NoError(t, b.Objects.Get(t.Context(), "replaced.x", &text))
	assert.True(t, text == large)

	for _, content := range []string{"small", large} {
		require.NoError(t, b.Objects.Put(t.Context(), "replaced.x", content))
		assert.True(t, string(b.Seal(content)) == must(client.GetString(t.Context(), "replaced.x")))
	}
	require.NoError(t, b.Objects.Delete(t.Context(), "deleted.x"))
	require.NoError(t, client.Delete(t.Context(), "marked.x"))
	for _, name := range []string{"deleted.x", "marked.x"} {
		require.ErrorIs(t, b.Objects.Get(t.Context(), name, &text), bus.ErrNoObject)
	}
	assert.Equal(t, []string{"marked.x", "replaced.x"}, must(b.Objects.Names(t.Context())))
	assert.Equal(t, 3, stored(t, b), "a marker, and one object's description and chunks")
}

func TestAFullStoreIsNamedAndKeepsNoPartOfAnObject(t *testing.T) {
	b := natstest.Connect(t, natstest.Start(t, server.Options{JetStreamMaxStore: int64(len(large)) * 3 / 2}))
	require.NoError(t, b.Objects.Put(t.Context(), "first", large))
	err := bus.Explain(b.Objects.Put(t.Context(), "second", large))
	require.ErrorIs(t, err, bus.ErrFull)
	assert.ErrorContains(t, err, "max_file_store")
	assert.Equal(t, []string{"first"}, must(b.Objects.Names(t.Context())))

	require.NoError(t, b.Objects.Delete(t.Context(), "first"))
	assert.NoError(t, b.Objects.Put(t.Context(), "second", large))
}

// No request is large, so the time limit of each is one on progress, and a lease's renewal gets in between.
func TestAnObjectTravelsInSmallRequests(t *testing.T) {
	b := natstest.Connect(t, natstest.Start(t, server.Options{}))
	reads, writes := must(b.Conn.SubscribeSync("$JS.API.STREAM.MSG.GET.>")), must(b.Conn.SubscribeSync("$O.>"))
	require.NoError(t, b.Objects.Put(t.Context(), "name", large))
	require.NoError(t, b.Objects.Get(t.Context(), "name", new(string)))
	require.NoError(t, b.Conn.Flush())
	const chunks = 4
	assert.Equal(t, 2+chunks, pending(reads))
	assert.Equal(t, 1+chunks, pending(writes))
}

func TestAKeyThatHasBeenWrittenSinceIsNotDeleted(t *testing.T) {
	b := natstest.Connect(t, natstest.Start(t, server.Options{}))
	first := must(b.State.Swap(t.Context(), "key", 1, 0))
	second := must(b.State.Swap(t.Context(), "key", 2, first))
	require.NoError(t, b.State.Delete(t.Context(), "key", first))
	assert.Equal(t, second, must(b.State.Latest(t.Context(), "key", nil)))

	require.NoError(t, b.State.Delete(t.Context(), "key", second))
	_, err := b.State.Swap(t.Context(), "key", 3, second)
	require.ErrorIs(t, err, bus.ErrChanged)
	_, err = b.State.Swap(t.Context(), "key", 3, 0)
	assert.NoError(t, err)
}

func pending(s *nats.Subscription) int {
	count, _, err := s.Pending()
	return must(count, err)
}
