package lease

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/natstest"
)

func acquire(t *testing.T, b *bus.Bus, node string, length time.Duration) *Lease {
	l, err := NewView(b.Nodes).Acquire(t.Context(), Member{Holder: Holder{Node: node}, Process: time.Now().String(), Length: length})
	require.NoError(t, err)
	t.Cleanup(l.lapse)
	return l
}

func TestALeaseIsInvalidBeforeAnotherNodeTakesItForGone(t *testing.T) {
	s := natstest.Start(t, server.Options{})
	cut := natstest.Connect(t, s)
	victim := acquire(t, cut, "victim", time.Second)
	observer := acquire(t, natstest.Connect(t, s), "observer", 5*time.Second)
	assert.False(t, observer.view.Gone(Holder{"victim", victim.Epoch + 1}), "a lease that it has yet to hear of may hold")
	cut.Close()
	for _, changed := observer.view.Members(); !observer.view.Gone(victim.Holder); _, changed = observer.view.Members() {
		<-changed
	}
	assert.ErrorIs(t, victim.Valid(), ErrLapsed)
}

func TestTheDeadlineCountsBeforeAnyTimerHasFired(t *testing.T) {
	l := acquire(t, natstest.Connect(t, natstest.Start(t, server.Options{})), "a", time.Hour)
	require.NoError(t, l.Valid())
	l.deadline.Store(new(time.Now())) // as in a process that has just been resumed
	assert.ErrorIs(t, l.Valid(), ErrLapsed)
	assert.ErrorIs(t, l.Report(t.Context(), func(*Report) {}), ErrLapsed, "it never comes back")
}

func TestARenewalTellsALostAnswerFromAnEnd(t *testing.T) {
	b := natstest.Connect(t, natstest.Start(t, server.Options{}))
	l := acquire(t, b, "a", time.Hour)
	_, err := b.Nodes.Swap(t.Context(), bus.Token("a"), l.member, l.revision)
	require.NoError(t, err)
	require.NoError(t, l.Report(t.Context(), func(r *Report) { r.Draining = true }))

	ended := l.member
	ended.Ended = true
	_, err = b.Nodes.Swap(t.Context(), bus.Token("a"), ended, l.revision)
	require.NoError(t, err)
	require.ErrorIs(t, l.Report(t.Context(), func(*Report) {}), ErrLapsed)
	require.ErrorIs(t, l.Valid(), ErrLapsed)

	next := acquire(t, b, "a", time.Hour)
	assert.Equal(t, l.Epoch+1, next.Epoch)
	assert.True(t, next.member.Draining)
}

func TestALeaseLapsesWhenNATSHasLostItsRenewals(t *testing.T) {
	b := natstest.Connect(t, natstest.Start(t, server.Options{}))
	l := acquire(t, b, "a", time.Hour)
	l.writing.Lock()
	l.revision += 10 // as if NATS had acknowledged renewals and then lost them
	l.writing.Unlock()
	assert.ErrorIs(t, l.Report(t.Context(), func(*Report) {}), ErrLapsed)
	assert.ErrorIs(t, l.Valid(), ErrLapsed, "its claims may be lost too, and another node would find them free")
}
