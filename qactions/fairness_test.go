package qactions_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/qactions"
)

// keepFiring has each element run trigger a over and over, until the test ends.
func keepFiring(t *testing.T, elements ...*element) {
	var runs sync.WaitGroup
	t.Cleanup(runs.Wait)
	for _, e := range elements {
		e.ctx = t.Context()
		runs.Go(func() {
			for e.ctx.Err() == nil {
				if errors.Is(e.fire("a"), qactions.ErrBackedOff) {
					time.Sleep(time.Second)
				}
			}
		})
	}
}

// endlessWaiters returns a protocol whose script loops over a sleep while level is empty, and so many elements that do.
func endlessWaiters(t *testing.T, pool *qactions.Pool, count int, sleep time.Duration) (c connector, waiters []*element) {
	c = usual(t, `while (protocol.isEmpty("level")) protocol.checkTrigger(7)`, `protocol.setParameter("level", 1)`)
	for range count {
		waiters = append(waiters, c.sleeper(pool, sleep))
	}
	return c, waiters
}

func timed(t *testing.T, e *element, trigger string) time.Duration {
	began := time.Now()
	require.NoError(t, e.fire(trigger))
	return time.Since(began)
}

func TestARunHasAWallClockLimit(t *testing.T) {
	bubble(t, qactions.Settings{}, func(t *testing.T, pool *qactions.Pool) {
		e := usual(t, `protocol.setParameter("out", "kept"); for (;;) protocol.checkTrigger(7)`).sleeper(pool, 7*time.Second)
		for range 3 {
			began := time.Now()
			assert.Regexp(t, `^p\.xml:2:\d+: the script ran over its wall-clock limit \(1m0s\)`, e.fire("a"))
			assert.Equal(t, 63*time.Second, time.Since(began), "the linked logic that is under way finishes")
		}
		assert.Equal(t, "kept", e.out())
		require.ErrorIs(t, e.fire("a"), qactions.ErrBackedOff)
	})
}

func TestTheWallClockLimitIsTheOutermostRuns(t *testing.T) {
	bubble(t, qactions.Settings{WallClock: 10 * time.Second}, func(t *testing.T, pool *qactions.Pool) {
		e := usual(t, `for (;;) protocol.setParameter("b", 1)`, `protocol.checkTrigger(7)`).sleeper(pool, 3*time.Second)
		require.ErrorContains(t, e.fire("a"), "the script ran over its wall-clock limit (10s)")
		require.Len(t, e.failures, 1)
		assert.ErrorContains(t, e.failures[0], "lost with its worker, because QAction 1 ran over")
	})
}

func TestWaitingScriptsDoNotBlockOthers(t *testing.T) {
	for name, sleep := range map[string]time.Duration{"long sleeps": 10 * time.Second, "short sleeps": 20 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			bubble(t, qactions.Settings{MaxAvailable: 1}, func(t *testing.T, pool *qactions.Pool) {
				c, waiters := endlessWaiters(t, pool, 4, sleep)
				keepFiring(t, waiters...)
				time.Sleep(time.Second)
				assert.Less(t, timed(t, c.on(pool), "b"), 100*time.Millisecond)
			})
		})
	}
}

func TestMoreWaitersThanWorkersLeaveTheLastSlot(t *testing.T) {
	bubble(t, qactions.Settings{MaxAvailable: 3, MaxWaiting: 2, WallClock: 10 * time.Second}, func(t *testing.T, pool *qactions.Pool) {
		c, waiters := endlessWaiters(t, pool, 12, time.Second)
		healthy := c.on(pool)
		require.NoError(t, healthy.fire("b"))
		keepFiring(t, waiters...)
		for range 20 {
			time.Sleep(3 * time.Second)
			assert.Less(t, timed(t, healthy, "a"), 200*time.Millisecond, "of the same protocol")
			assert.Less(t, timed(t, sleepy(t).on(pool), "b"), 200*time.Millisecond, "of a new one")
			assert.LessOrEqual(t, pool.Status().Workers, 5)
		}
	})
}

func TestAnElementWhoseLastRunWasQuickGoesFirst(t *testing.T) {
	bubble(t, qactions.Settings{MaxAvailable: 1, MaxWaiting: -1}, func(t *testing.T, pool *qactions.Pool) {
		c := sleepy(t)
		healthy, others := c.sleeper(pool, 0), make([]*element, 10)
		require.NoError(t, healthy.fire("a"))
		for i := range others {
			others[i] = c.sleeper(pool, 2*time.Second)
			require.NoError(t, others[i].fire("a"))
		}
		keepFiring(t, others...)
		for range 5 {
			time.Sleep(time.Second)
			assert.LessOrEqual(t, timed(t, healthy, "a"), 2*time.Second, "it waits only for the run that has the worker")
		}
	})
}

// A loop takes no virtual time, so this test has real workers. Their limit is an hour: without preemption it hangs.
func TestLoopsDoNotStarveAFirstRun(t *testing.T) {
	t.Parallel()
	pool := newPool(t, qactions.Settings{MaxAvailable: 2, RequestResult: time.Hour})
	c := usual(t, `protocol.log("began"); for (;;);`, `protocol.log("ran")`)
	ctx, cancel := context.WithCancel(t.Context())
	var runs sync.WaitGroup
	defer runs.Wait()
	defer cancel()
	for range 4 {
		e := c.on(pool)
		e.ctx = ctx
		runs.Go(func() { assert.ErrorIs(t, e.fire("a"), context.Canceled) })
	}
	require.Eventually(t, func() bool { s := pool.Status(); return s.Busy+s.Queued == 4 }, time.Minute, time.Millisecond)
	healthy := c.on(pool)
	require.NoError(t, healthy.fire("b"))
	assert.Equal(t, []string{"log ran"}, healthy.calls)
}

func TestAPreemptedRunTakesEffectOnce(t *testing.T) {
	t.Parallel()
	pool := newPool(t, qactions.Settings{MaxAvailable: 1, RequestResult: time.Minute})
	const spin = `for (const end = Date.now() + 400; Date.now() < end;);`
	c := usual(t, `protocol.log("ran");`+spin, `protocol.checkTrigger(7);`+spin)
	var runs sync.WaitGroup
	for range 2 {
		for trigger, want := range map[string]string{"a": "log ran", "b": "trigger 7"} {
			e := c.on(pool)
			runs.Go(func() {
				assert.NoError(t, e.fire(trigger))
				assert.Equal(t, []string{want}, e.calls)
			})
		}
	}
	runs.Wait()
	assert.Zero(t, pool.Status().Lost)
}

func TestAWaitingScriptThatHoldsMuchMemoryKeepsItsSlot(t *testing.T) {
	t.Parallel()
	pool := newPool(t, qactions.Settings{MaxAvailable: 1, RequestResult: time.Minute, Memory: 128 << 20})
	c := usual(t, `const kept = new ArrayBuffer(32 << 20); protocol.checkTrigger(7); protocol.log(kept.byteLength)`, `return`)
	var runs sync.WaitGroup
	defer runs.Wait()
	large := c.on(pool)
	large.onTrigger = func() error {
		runs.Go(func() { assert.NoError(t, c.on(pool).fire("b")) })
		assert.Never(t, func() bool { return pool.Status().Workers > 1 }, 300*time.Millisecond, 10*time.Millisecond)
		return nil
	}
	require.NoError(t, large.fire("a"))
}
