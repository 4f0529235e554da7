package qactions_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/qactions"
)

// bubble runs a test of an in-process pool in virtual time.
func bubble(t *testing.T, s qactions.Settings, test func(*testing.T, *qactions.Pool)) {
	s.InProcess = true
	synctest.Test(t, func(t *testing.T) { test(t, newPool(t, s)) })
}

// sleeper returns an element whose trigger a waits in the host, and whose trigger b only logs.
func (c connector) sleeper(pool *qactions.Pool, wait time.Duration) *element {
	e := c.on(pool)
	e.onTrigger = func() error {
		time.Sleep(wait)
		return nil
	}
	return e
}

func sleepy(t *testing.T) connector {
	return usual(t, `protocol.checkTrigger(7); protocol.log("woke")`, `protocol.log("ran")`)
}

// start fires a trigger in the background, and returns once the run has got as far as it can.
func start(t *testing.T, runs *sync.WaitGroup, e *element, trigger string) {
	runs.Go(func() { assert.NoError(t, e.fire(trigger)) })
	synctest.Wait()
}

func TestWaitingIsNotScriptTime(t *testing.T) {
	bubble(t, qactions.Settings{MaxAvailable: 1, MaxWaiting: -1}, func(t *testing.T, pool *qactions.Pool) {
		c := sleepy(t)
		var runs sync.WaitGroup
		start(t, &runs, c.sleeper(pool, 50*time.Second), "a")
		runs.Go(func() {
			result, err := pool.Run(t.Context(), c.sleeper(pool, 30*time.Second).call(c.ParamByID(1)))
			assert.NoError(t, err)
			assert.Equal(t, qactions.Result{Waited: 50 * time.Second, Took: 30 * time.Second}, result)
		})
		synctest.Wait()
		assert.Equal(t, qactions.Status{Workers: 1, Busy: 1, Queued: 1}, pool.Status())
		runs.Wait()
		assert.Equal(t, qactions.Status{Workers: 1, Runs: 2}, pool.Status())
	})
}

func TestRunsBehindABlockedScriptMoveAndRunOnce(t *testing.T) {
	bubble(t, qactions.Settings{MaxAvailable: 2, KeepAlive: 2 * time.Hour, WallClock: 2 * time.Hour}, func(t *testing.T, pool *qactions.Pool) {
		c := sleepy(t)
		var blocked, quick sync.WaitGroup
		start(t, &quick, c.sleeper(pool, time.Millisecond), "a") // the next runs gather, and form one batch
		start(t, &blocked, c.sleeper(pool, time.Hour), "a")
		var others []*element
		for i := range 10 {
			others = append(others, c.on(pool))
			start(t, &quick, others[i], "b")
		}
		began := time.Now()
		quick.Wait()
		assert.Less(t, time.Since(began), time.Second)
		blocked.Wait()
		for _, e := range others {
			assert.Equal(t, []string{"log ran"}, e.calls)
		}
		assert.Equal(t, qactions.Status{Workers: 2, Runs: 12}, pool.Status())
		time.Sleep(5 * time.Hour)
		assert.Equal(t, 1, pool.Status().Workers, "after the keep-alive")
	})
}

func TestAProtocolDoesNotWaitForAnothersWholeQueue(t *testing.T) {
	bubble(t, qactions.Settings{MaxAvailable: 1, MaxWaiting: -1}, func(t *testing.T, pool *qactions.Pool) {
		greedy := sleepy(t)
		var runs sync.WaitGroup
		for range 10 {
			start(t, &runs, greedy.sleeper(pool, time.Second), "a")
		}
		began := time.Now()
		require.NoError(t, sleepy(t).on(pool).fire("b"))
		assert.LessOrEqual(t, time.Since(began), 2*time.Second)
		runs.Wait()
	})
}

func TestWorkersAreRecycled(t *testing.T) {
	bubble(t, qactions.Settings{MaxRequestsPerWorker: 2, Start: -1, MinAvailable: -1}, func(t *testing.T, pool *qactions.Pool) {
		e := sleepy(t).on(pool)
		for _, workers := range []int{1, 0, 1, 0} {
			require.NoError(t, e.fire("b"))
			assert.Equal(t, workers, pool.Status().Workers)
		}
	})
}

func TestAProgramThatWasDroppedIsSentAgain(t *testing.T) {
	bubble(t, qactions.Settings{}, func(t *testing.T, pool *qactions.Pool) {
		old := sleepy(t).on(pool)
		require.NoError(t, old.fire("b"))
		time.Sleep(time.Hour)
		require.NoError(t, errors.Join(sleepy(t).on(pool).fire("b"), old.fire("b")))
		assert.Equal(t, []string{"log ran", "log ran"}, old.calls)
	})
}

func TestCancellingEndsARunWhereverItIs(t *testing.T) {
	bubble(t, qactions.Settings{MaxAvailable: 1}, func(t *testing.T, pool *qactions.Pool) {
		c := sleepy(t)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		var runs sync.WaitGroup
		start(t, &runs, c.sleeper(pool, time.Millisecond), "a")
		cancelled := func(trigger string, want ...string) {
			e := c.on(pool)
			e.ctx, e.onTrigger = ctx, func() error {
				<-ctx.Done()
				return nil
			}
			runs.Go(func() {
				assert.ErrorIs(t, e.fire(trigger), context.DeadlineExceeded)
				assert.Equal(t, want, e.calls)
			})
			synctest.Wait()
		}
		cancelled("a", "trigger 7") // in the host
		cancelled("b")              // pending behind that
		time.Sleep(2 * time.Millisecond)
		cancelled("b") // in the queue
		runs.Wait()
		require.NoError(t, c.on(pool).fire("b"))
		assert.Zero(t, pool.Status().Lost)
	})
}

func TestClosingEndsAllRuns(t *testing.T) {
	bubble(t, qactions.Settings{MaxAvailable: 1}, func(t *testing.T, pool *qactions.Pool) {
		c := sleepy(t)
		var runs sync.WaitGroup
		for range 3 {
			runs.Go(func() { assert.ErrorIs(t, c.sleeper(pool, time.Second).fire("a"), qactions.ErrClosed) })
		}
		synctest.Wait()
		pool.Close()
		runs.Wait()
		require.ErrorIs(t, c.on(pool).fire("b"), qactions.ErrClosed)
	})
}
