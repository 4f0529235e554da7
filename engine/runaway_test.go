package engine_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

func TestLogicThatFansOutIsALoop(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		parts := []string{number(1, "count"), action(1, "increment", "parameter", 1), trigger(60, "", 0, "", 1),
			script(2, "go", "protocol.checkTrigger(1)"), script(3, "few", "protocol.checkTrigger(50)")}
		for id := 1; id < 60; id++ {
			parts = append(parts, fmt.Sprintf(`<Trigger id="%d"><Type>trigger</Type><Content>%s</Content></Trigger>`, id, list("Id", []int{id + 1, id + 1})))
		}
		e := r.run(parts...)
		e.set("few", "1")
		assert.Equal(t, "1024", e.get("count"))
		assert.Empty(t, r.causes())
		e.set("go", "1")
		assert.Equal(t, "loop", r.causes())
	})
}

func TestAppendingHasALimit(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.run(text(1, "log"), action(1, `append value="x"`, "parameter", 1), action(2, `append id="1"`, "parameter", 1),
			actionGroup(1, "action", append([]int{1}, slices.Repeat([]int{2}, 26)...)...), button(3, "go", "execute", "group", 1))
		e.set("go", "1")
		assert.Equal(t, "too_large", r.causes())
	})
}

func TestASetRemembersOnlyWhatAGroupCanSend(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		heap := func() int64 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return int64(stats.HeapAlloc) //nolint:gosec // far below the limit
		}
		before := heap()
		e := r.run(text(1, "request"), get(1, "/{id:1}", 0), group(1, 1), trigger(1, "", 0, "", 1), action(1, "execute", "group", 1),
			trigger(2, "", 0, "", 2), action(2, `sleep value="1000"`, "protocol", 0),
			script(2, "go", `const big = "x".repeat(1 << 16);
				for (const name of ["a", "b"]) {
					for (let i = 0; i < 500; i++) protocol.setParameter(1, big);
					protocol.setParameter(1, name);
					protocol.checkTrigger(1);
				}
				protocol.checkTrigger(2);`))
		go func() { assert.NoError(t, e.trySet("go", "1")) }()
		pass(0)
		assert.Less(t, heap()-before, int64(32<<20))
		pass(2 * time.Second)
		assert.Equal(t, "/a /b", d.targets())
	})
}

func TestAFullQueueDropsTheGroupAndSaysSo(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.run(number(1, "count"), action(1, "increment", "parameter", 1), actionGroup(1, "action", 1),
			action(2, "add to execute", "group", 1), writer(2, "go"), trigger(1, "parameter", 2, "change", slices.Repeat([]int{2}, 2*engine.MaxQueued+1)...))
		e.set("go", "1")
		assert.Equal(t, "dropped", r.causes())
		assert.Equal(t, "20000", e.get("count"))
	})
}
