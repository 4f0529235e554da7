package ownership

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/cluster/natstest"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	_ "github.com/pollux-engine/pollux/internal/lib/fixedseed"
)

func newStores(t *testing.T) (a, b *Store) {
	connection := natstest.Connect(t, natstest.Start(t, server.Options{}))
	return join(t, connection, "a"), join(t, connection, "b")
}

func join(t testing.TB, b *bus.Bus, node string) *Store {
	s := New(b, lease.NewView(b.Nodes), []string{"user"}, slog.New(slog.DiscardHandler))
	renew(t, s, node)
	return s
}

func renew(t testing.TB, s *Store, node string) {
	held, err := s.view.Acquire(t.Context(), lease.Member{Holder: lease.Holder{Node: node}, Length: time.Hour})
	require.NoError(t, err)
	t.Cleanup(func() { _ = held.End(context.Background()) })
	s.Use(held)
}

func take(t require.TestingT, s *Store, element string) bool {
	held, err := s.Take(element)
	require.NoError(t, err)
	return held
}

func saved(key, data string) store.Record {
	return store.Record{Kind: "saved", Owner: "e", Key: key, Data: []byte(data)}
}

func owned(t require.TestingT, s *Store, element string) []store.Record {
	records, err := s.ReadOwned(context.Background(), element)
	require.NoError(t, err)
	return append([]store.Record{}, records...)
}

func TestRecordsFollowTheirElementThroughAnyWritesAndMoves(t *testing.T) {
	a, b := newStores(t)
	rapid.Check(t, func(t *rapid.T) {
		element, holder, other := rand.Text(), a, b
		require.True(t, take(t, holder, element))
		var writes []store.Record
		for range rapid.IntRange(1, 12).Draw(t, "steps") {
			r := store.Record{Kind: "saved", Owner: element, Key: rapid.StringMatching(`[a-f]`).Draw(t, "key")}
			if size := rapid.SampledFrom([]int{-1, 0, 10, largestTail / 2, largestTail, 5 * largestTail}).Draw(t, "size"); size >= 0 {
				r.Data = bytes.Repeat([]byte{byte(len(writes))}, size)
			}
			holder.Write(r)
			other.Write(store.Record{Kind: "saved", Owner: element, Key: "stray", Data: []byte{}})
			writes = append(writes, r)
			switch rapid.IntRange(0, 2).Draw(t, "then") {
			case 0:
				require.NoError(t, holder.Sync(context.Background()))
			case 1:
				require.False(t, take(t, other, element))
				require.NoError(t, holder.Release([]string{element}))
				require.True(t, take(t, other, element))
				holder, other = other, holder
			}
		}
		require.Equal(t, present(writes), owned(t, holder, element))
	})
}

func TestALargeTableIsKeptInFewSegments(t *testing.T) {
	a, b := newStores(t)
	require.True(t, take(t, a, "e"))
	for i := range 128 {
		require.NoError(t, a.Commit(t.Context(), saved(fmt.Sprint(i), string(make([]byte, largestTail)))))
	}
	assert.LessOrEqual(t, len(a.held[elementKey("e")].Segments), 7)
	assert.Len(t, owned(t, b, "e"), 128)
}

func TestANodeThatHasLostAnElementCannotWriteToIt(t *testing.T) {
	a, b := newStores(t)
	require.True(t, take(t, a, "e"))
	require.True(t, take(t, a, "kept"))
	require.NoError(t, a.Commit(t.Context(), saved("1", "old")))
	require.NoError(t, a.lease.End(t.Context()))
	late := store.Record{Kind: "saved", Owner: "kept", Data: []byte("late")}
	require.ErrorIs(t, a.Commit(t.Context(), saved("1", "stale"), late), lease.ErrLapsed)

	require.Eventually(t, func() bool { return take(t, b, "e") }, time.Minute, time.Millisecond)
	require.NoError(t, b.Commit(t.Context(), saved("1", "new")))
	renew(t, a, "a")
	assert.ErrorIs(t, a.Sync(t.Context()), ErrLost)
	assert.ErrorIs(t, a.Sync(t.Context()), ErrLost, "each caller hears of it")
	a.Forget()
	assert.Equal(t, []store.Record{saved("1", "new")}, owned(t, a, "e"))
	assert.Equal(t, []store.Record{late}, owned(t, b, "kept"), "what nobody has claimed still gets its records")
}

func TestAWriteWhoseAnswerWasLostIsBuiltOn(t *testing.T) {
	a, b := newStores(t)
	require.True(t, take(t, a, "e"))
	d := a.held[elementKey("e")]
	_, err := a.write(t.Context(), d, d.Holder, []store.Record{saved("1", "arrived")})
	require.NoError(t, err)
	require.NoError(t, a.Commit(t.Context(), saved("2", "next")))
	assert.Equal(t, []store.Record{saved("1", "arrived"), saved("2", "next")}, owned(t, b, "e"))
}

func TestAReleaseWhoseAnswerWasLostEndsTheClaim(t *testing.T) {
	a, b := newStores(t)
	require.True(t, take(t, a, "e"))
	a.Write(saved("1", "last"))
	unanswered, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, a.flushing.LockContext(t.Context()))
	require.Error(t, a.flushDocument(unanswered, elementKey("e"), true))
	_, err := a.write(t.Context(), a.held[elementKey("e")], lease.Holder{}, []store.Record{saved("1", "last")})
	require.NoError(t, err)
	a.flushing.Unlock()

	require.True(t, take(t, b, "e"))
	assert.False(t, take(t, a, "e"))
	assert.NoError(t, a.Sync(t.Context()), "the node's other elements can still save")
}

func TestADeletionDoesNotDependOnTheElementsNode(t *testing.T) {
	a, b := newStores(t)
	require.True(t, take(t, a, "e"))
	var rows, deletions []store.Record
	for i := range 400 { // so many that they go to a segment, which their deletion replaces
		rows, deletions = append(rows, saved(fmt.Sprint(i), "x")), append(deletions, store.Record{Kind: "saved", Owner: "e", Key: fmt.Sprint(i)})
	}
	require.NoError(t, a.Commit(t.Context(), rows...))
	require.NoError(t, b.Commit(t.Context(), append(deletions, store.Record{Kind: "user", Key: "e"})...))
	assert.Empty(t, owned(t, b, "e"))
	assert.Empty(t, owned(t, a, "e"))
	assert.False(t, take(t, b, "e"), "its node may still be polling")
	require.NoError(t, a.Release([]string{"e"}))
	require.True(t, take(t, b, "e"))
	assert.Empty(t, owned(t, b, "e"))
}

func TestAFleetWideChangeMustBuildOnTheLatest(t *testing.T) {
	a, b := newStores(t)
	user := func(name string) store.Record { return store.Record{Kind: "user", Key: name, Data: []byte(name)} }
	require.NoError(t, a.Commit(t.Context(), user("day")))
	require.ErrorIs(t, b.Commit(t.Context(), user("night")), store.ErrConflict)
	_, err := b.Read(t.Context(), "user")
	require.NoError(t, err)
	require.NoError(t, b.Commit(t.Context(), user("night")))
	users, err := a.Read(t.Context(), "user")
	require.NoError(t, err)
	assert.Equal(t, []store.Record{user("day"), user("night")}, users)
}

func TestFleetWideRecordsAreNotReadFromAReplica(t *testing.T) {
	a, b := newStores(t)
	user := store.Record{Kind: "user", Key: "day", Data: []byte{1}}
	require.NoError(t, a.Commit(t.Context(), user))
	toAnyReplica, err := b.bus.Conn.SubscribeSync("$JS.API.DIRECT.GET.*.$KV.*.fleet.>")
	require.NoError(t, err)
	_, err = b.bus.State.Get(t.Context(), kindKey("user"), &head{})
	require.NoError(t, err)

	revision, err := b.Revision(t.Context(), []string{"user", "never written"})
	require.NoError(t, err)
	assert.Equal(t, a.read["user"].revision, revision)
	users, err := b.Read(t.Context(), "user")
	require.NoError(t, err)
	assert.Equal(t, []store.Record{user}, users)

	require.NoError(t, b.bus.Conn.Flush())
	asked, _, err := toAnyReplica.Pending()
	require.NoError(t, err)
	assert.Equal(t, 1, asked, "only the Get above")
}

func TestAnImportOverwritesNothingUnasked(t *testing.T) {
	a, _ := newStores(t)
	for range 2 {
		require.NoError(t, a.Import(t.Context(), []store.Record{saved("1", "first")}, false))
	}
	other := []store.Record{saved("1", "second"), {Kind: "saved", Owner: "f", Data: []byte{}}}
	require.ErrorIs(t, a.Import(t.Context(), other, false), ErrDiffers)
	assert.Empty(t, owned(t, a, "f"))
	require.NoError(t, a.Import(t.Context(), other, true))
	assert.Equal(t, other[:1], owned(t, a, "e"))
}
