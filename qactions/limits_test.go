package qactions_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/qactions"
)

const (
	endless      = `for (;;) try { for (;;); } finally { continue }`
	stuck        = `/^(a+)+(?=b)/.test("a".repeat(60))`
	crash        = `const nest = []; nest.push(nest); nest.flat(Infinity)`
	shortLimit   = 300 * time.Millisecond
	overtime     = "ran over its time limit (300ms)"
	recursedText = "recursed too deeply inside a built-in function"
)

func TestAScriptOverItsLimitsFailsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		code, want string
		limit      time.Duration
	}{
		"loop":           {endless, overtime, shortLimit},
		"promises":       {`(function again() { Promise.resolve().then(again) })()`, overtime, shortLimit},
		"round trips":    {`for (;;) protocol.checkTrigger(7)`, overtime, shortLimit},
		"message":        {`const e = Error(); e.toString = () => { for (;;); }; throw e`, "", shortLimit},
		"regex":          {stuck, overtime, shortLimit},
		"rows":           {`const big = "x".repeat(1 << 20); for (;;) protocol.addRow("ports", ["a", big])`, "added more to tables than its memory limit", time.Minute},
		"one allocation": {`new ArrayBuffer(2 ** 28)`, "ran out of memory (128 MiB)", time.Minute},
		"recursion":      {crash, recursedText, time.Minute},
		"memory":         {`const kept = []; for (;;) kept.push(new ArrayBuffer(1 << 22)), kept.length > 99 && eval("for (;;);")`, "ran out of memory (128 MiB)", time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool := newPool(t, qactions.Settings{MaxAvailable: 1, RequestResult: c.limit, Memory: 128 << 20})
			e := usual(t, c.code, `protocol.setParameter("out", "alive")`).on(pool)
			err := e.fire("a")
			require.ErrorContains(t, err, c.want)
			assert.Regexp(t, `^p\.xml:2:\d+: the script [^\n]*$`, err.Error())
			require.NoError(t, e.fire("b"))
			assert.Equal(t, "alive", e.out())
		})
	}
}

func TestSetsBeforeATimeoutAreKept(t *testing.T) {
	t.Parallel()
	pool := newPool(t, qactions.Settings{InProcess: true, RequestResult: shortLimit})
	e := usual(t, `protocol.setParameter("b", 1); protocol.log("outer goes on")`, `protocol.setParameter("out", "kept");`+endless).on(pool)
	require.NoError(t, e.fire("a"))
	assert.Equal(t, []string{"b=1", "out=kept", "log outer goes on"}, e.calls)
	assert.Regexp(t, `^p\.xml:3:\d+: the script ran over`, errors.Join(e.failures...).Error())
}

func TestACrashIsBlamedOnItsOwnRun(t *testing.T) {
	t.Parallel()
	pool := newPool(t, qactions.Settings{MaxAvailable: 1, RequestResult: time.Minute, Memory: 128 << 20})
	c := usual(t, `protocol.log("ran")`, `protocol.checkTrigger(7); protocol.log("ran")`, `const kept = new ArrayBuffer(2 ** 29); for (;;);`)
	var runs sync.WaitGroup
	for i := range 60 {
		e := c.on(pool)
		runs.Go(func() {
			switch {
			case i%20 == 10:
				assert.ErrorContains(t, e.fire("c"), "ran out of memory")
			case i%3 == 0:
				assert.NoError(t, e.fire("b"))
				assert.Equal(t, []string{"trigger 7", "log ran"}, e.calls)
			default:
				assert.NoError(t, e.fire("a"))
				assert.Equal(t, []string{"log ran"}, e.calls)
			}
		})
	}
	runs.Wait()
	assert.EqualValues(t, 3, pool.Status().Failures)
}

func TestANestedCrashFailsItsCallerWithoutBlamingIt(t *testing.T) {
	t.Parallel()
	e := usual(t, `protocol.setParameter("b", 1)`, crash).on(newPool(t, qactions.Settings{MaxAvailable: 1, RequestResult: time.Minute}))
	require.ErrorContains(t, e.fire("a"), "lost with its worker, because QAction 2 "+recursedText)
	assert.Regexp(t, `^p\.xml:3:\d+: the script `+recursedText, errors.Join(e.failures...).Error())
}

func TestAQActionThatKeepsOverrunningBacksOff(t *testing.T) {
	t.Parallel()
	pool := newPool(t, qactions.Settings{InProcess: true, RequestResult: shortLimit})
	c := usual(t, `if (protocol.getParameter(11) === null) for (;;);`, `protocol.setParameter(11, protocol.isEmpty(11) ? 1 : null)`)
	e := c.on(pool)
	require.ErrorContains(t, e.fire("a"), overtime)
	require.NoError(t, errors.Join(e.fire("b"), e.fire("a"), e.fire("b")), "a good run clears the record")
	for range 3 {
		require.ErrorContains(t, e.fire("a"), overtime)
	}
	require.ErrorIs(t, e.fire("a"), qactions.ErrBackedOff)
	other := c.on(pool)
	require.NoError(t, errors.Join(e.fire("b"), other.fire("b"), other.fire("a")))
}

func TestCancellingStopsARunningScript(t *testing.T) {
	for name, code := range map[string]string{"loop": endless, "regex": stuck} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool := newPool(t, qactions.Settings{MaxAvailable: 1, RequestResult: time.Hour})
			c := usual(t, fmt.Sprintf("protocol.checkTrigger(7); %s", code), "return")
			ctx, cancel := context.WithCancel(t.Context())
			e := c.on(pool)
			e.ctx, e.onTrigger = ctx, func() error {
				time.AfterFunc(20*time.Millisecond, cancel)
				return nil
			}
			require.ErrorIs(t, e.fire("a"), context.Canceled)
			require.NoError(t, c.on(pool).fire("b"))
		})
	}
}

func TestAWorkerThatIsNotReadyInTimeFailsTheRun(t *testing.T) {
	const cause = "no script worker could start: it was not ready within 1ns"
	pool := newPool(t, qactions.Settings{WorkerAvailable: time.Nanosecond})
	require.ErrorContains(t, usual(t, "return").on(pool).fire("a"), cause)
	assert.Equal(t, cause, pool.Status().StartError)
}

func TestWorkersUseTheParentsTimeZone(t *testing.T) {
	if _, err := time.LoadLocation("Asia/Tokyo"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs TZ and the tzdata package")
	}
	t.Setenv("TZ", "Asia/Tokyo")
	assert.Equal(t, "9", evaluate(t, newPool(t, qactions.Settings{}), `return new Date(0).getHours()`))
}
