package engine_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols/value"
)

func TestASetIsDoneWhenAllThatItCausedHasRun(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, after: 2 * time.Second})
		e := r.run(pages(1, 2), button(3, "go", "execute", "group", 1), writer(4, "plain"), text(5, "fixed"),
			trigger(6, "group", 1, "after", 6), action(6, "execute next", "group", 2))
		start, done := time.Now(), make(chan string, 10)
		set := func(name string) {
			_, _ = e.Set(t.Context(), engine.Set{Param: e.Protocol().FindParam(name), Value: value.Int(1), Done: func(finished bool) {
				done <- fmt.Sprint(name, " ", finished, " ", time.Since(start))
			}})
		}
		for _, name := range []string{"go", "plain", "fixed", "go", "go"} {
			set(name)
		}
		e.Stop()
		close(done)
		var got []string
		for line := range done {
			got = append(got, line)
		}
		assert.Equal(t, []string{"plain true 0s", "fixed true 0s", "go true 4s", "go false 5s", "go false 5s"}, got)
	})
}

func TestWindingDownLetsAPollFinishAndStartsNoOther(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(slowly)
		e := r.run(polled("500"), writer(1, "go"))
		require.NoError(t, e.WindDown(t.Context()))
		assert.Equal(t, "/", e.get("body"))
		assert.ErrorIs(t, e.trySet("go", "1"), engine.ErrStopped)
		pass(time.Minute)
		e.Stop()
		assert.Equal(t, "/", d.targets())
		assert.Empty(t, r.causes())
	})
}
