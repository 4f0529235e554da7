package alarms

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/monitor/notify"
)

type lease struct {
	ctx   context.Context
	lapse context.CancelFunc
}

func newLease(tb testing.TB) *lease {
	ctx, lapse := context.WithCancel(tb.Context())
	return &lease{ctx, lapse}
}

func (l *lease) Valid() error             { return l.ctx.Err() }
func (l *lease) Context() context.Context { return l.ctx }

// link connects a node to the cluster's records. When it is cut, it loses either the writes or only their
// acknowledgements.
type link struct {
	store.Records

	mu                  sync.Mutex
	pending             []store.Record
	cut, answersAreLost bool
}

func (l *link) Write(records ...store.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending, records...)
}

func (l *link) Sync(context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.cut || l.answersAreLost {
		l.Records.Write(l.pending...)
		l.pending = nil
	}
	if l.cut {
		return errors.New("no answer")
	}
	return nil
}

func (l *link) set(cut, answersAreLost bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut, l.answersAreLost = cut, answersAreLost
}

func (l *link) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = nil
}

// node is a manager in a cluster.
type node struct {
	standalone
	link  *link
	lease *lease
	disk  *store.Store
}

func runNodes(t *testing.T, test func(t *testing.T, hook *receiver, a, b *node)) {
	hook := newReceiver(t)
	synctest.Test(t, func(t *testing.T) {
		shared := openStore(t)
		start := func(name string) *node {
			n := &node{link: &link{Records: shared}, disk: openStore(t)}
			n.standalone = openStandalone(t, Options{Store: n.disk, Records: n.link, Node: name}, hook)
			t.Cleanup(func() { assert.NoError(t, n.Close()) })
			n.resume()
			return n
		}
		a, b := start("a"), start("b")
		a.take("e")
		test(t, hook, a, b)
	})
}

func (n *node) resume() {
	n.link.forget()
	n.link.set(false, false)
	n.lease = newLease(n.tb)
	require.NoError(n.tb, n.Resume(n.lease))
}

func (n *node) take(element string) {
	records, err := n.link.ReadOwned(n.tb.Context(), element)
	require.NoError(n.tb, err)
	n.adopt(element, records)
	n.restore(element, records)
}

func (n *node) lapse() {
	n.lease.lapse()
	n.monitors.release("e")
	assert.Error(n.tb, n.HandOver(n.tb.Context(), []string{"e"}))
}

func TestUndeliveredEventsMoveWithTheirElementEvenFromAFailingDisk(t *testing.T) {
	runNodes(t, func(t *testing.T, hook *receiver, a, b *node) {
		a.become("e", config.Warning)
		hook.answer(http.StatusServiceUnavailable)
		a.become("e", config.Minor)
		setFailing(t, a.disk, true)
		a.become("e", config.Major)
		a.monitors.release("e")
		require.NoError(t, a.HandOver(t.Context(), []string{"e"}))
		b.take("e")
		b.become("e", config.Normal)
		assert.Equal(t, map[string]bool{"e": true}, b.Undelivered(t.Context()))
		setFailing(t, a.disk, false)
		hook.answer(http.StatusOK)
		time.Sleep(time.Minute)

		ofElement := slices.DeleteFunc(hook.events(), func(e Event) bool { return e.Alarm.Element == NoElement })
		assert.Equal(t, "raised warning, changed minor, changed major, cleared major", summarize(ofElement))
		left, err := b.link.Read(t.Context(), outboxKind)
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

func TestWhatANodeDecidesAfterItIsCutOffCountsOnlyIfItWasStored(t *testing.T) {
	for answersAreLost, want := range map[bool]string{
		false: "raised warning, cleared warning",
		true:  "raised warning, changed major, cleared major",
	} {
		runNodes(t, func(t *testing.T, hook *receiver, a, b *node) {
			a.become("e", config.Warning)
			a.link.set(true, answersAreLost)
			a.become("e", config.Major)
			a.Report(Fault{OfNATS, "lease"}, errors.New("away"))
			time.Sleep(time.Second)
			assert.Equal(t, "raised warning, raised lease critical", hook.summary(), "only its own fault needs no NATS")
			assert.Equal(t, hook.summary(), summarize(a.events()))
			a.lapse()

			b.take("e")
			b.become("e", config.Normal)
			a.resume()
			time.Sleep(time.Minute)
			isFault := func(e Event) bool { return e.Alarm.Element == NoElement }
			received := slices.DeleteFunc(hook.events(), isFault)
			assert.Equal(t, want, summarize(received))
			assert.Equal(t, idsOf(received), idsOf(slices.DeleteFunc(append(a.events(), b.events()...), isFault)))

			a.take("f")
			a.become("f", config.Minor)
			assert.Regexp(t, "raised minor$", hook.summary(), "the failed write holds up nothing later")
		})
	}
}

func TestEventsWaitForAWriteThatFailsAndThenFollowInOrder(t *testing.T) {
	runNodes(t, func(t *testing.T, hook *receiver, a, _ *node) {
		a.link.set(true, false)
		a.become("e", config.Warning)
		a.become("e", config.Major)
		assert.Empty(t, hook.summary())
		a.link.set(false, false)
		time.Sleep(2 * retryDelay)
		assert.Equal(t, "raised warning, changed major", hook.summary())
		assert.Equal(t, hook.summary(), summarize(a.events()))
	})
}

func TestAWebhooksAlarmMovesWithTheEventsThatWaitForIt(t *testing.T) {
	runNodes(t, func(t *testing.T, hook *receiver, a, b *node) {
		hook.answer(http.StatusServiceUnavailable)
		a.become("e", config.Warning)
		time.Sleep(time.Minute)
		assert.Len(t, a.Faults(), 1)
		a.monitors.release("e")
		require.NoError(t, a.HandOver(t.Context(), []string{"e"}))
		b.take("e")
		time.Sleep(2 * notify.MaxWait)
		assert.Empty(t, a.Faults())
		assert.Len(t, b.Faults(), 1)
	})
}

func TestANodeThatIsCutOffRepeatsOneEventAtMost(t *testing.T) {
	runNodes(t, func(t *testing.T, hook *receiver, a, b *node) {
		hook.answer(http.StatusServiceUnavailable)
		a.become("e", config.Warning)
		a.become("e", config.Normal)
		a.link.set(true, false)
		hook.answer(http.StatusOK)
		time.Sleep(5 * time.Second)
		a.lapse()
		b.take("e")
		time.Sleep(time.Second)
		received := slices.DeleteFunc(hook.events(), func(e Event) bool { return e.Alarm.Element == NoElement })
		assert.Equal(t, "raised warning, raised warning, cleared warning", summarize(received))
		assert.Equal(t, received[0].ID, received[1].ID)
	})
}

func TestAFullOutboxKeepsEachAlarmsEndAndSaysSo(t *testing.T) {
	runNodes(t, func(t *testing.T, hook *receiver, a, _ *node) {
		a.outbox.limit = 10
		hook.answer(http.StatusServiceUnavailable)
		for range 20 {
			a.become("e", config.Warning)
			a.become("e", config.Normal)
		}
		a.become("e", config.Major)
		stored, err := a.link.Read(t.Context(), outboxKind)
		require.NoError(t, err)
		assert.LessOrEqual(t, len(stored), 10)
		hook.answer(http.StatusOK)
		time.Sleep(2 * time.Minute)
		assert.Regexp(t, `^raised noc \(missed events\).*?(, raised warning, cleared warning)+, raised major$`, hook.summary())
	})
}

func TestRetriesEndWithTheLease(t *testing.T) {
	runNodes(t, func(t *testing.T, hook *receiver, a, _ *node) {
		hook.answer(http.StatusServiceUnavailable)
		a.become("e", config.Warning)
		time.Sleep(time.Minute)
		a.lease.lapse()
		attempts := hook.answer(http.StatusOK)
		time.Sleep(2 * notify.MaxWait)
		assert.Equal(t, attempts, hook.answer(http.StatusOK))
	})
}

func TestAHandOverDoesNotWaitForTheNextRetry(t *testing.T) {
	runNodes(t, func(t *testing.T, hook *receiver, a, _ *node) {
		hook.answer(http.StatusServiceUnavailable)
		a.become("e", config.Warning)
		time.Sleep(40 * time.Second)
		start := time.Now()
		a.monitors.release("e")
		require.NoError(t, a.HandOver(t.Context(), []string{"e"}))
		assert.Zero(t, time.Since(start))
	})
}
