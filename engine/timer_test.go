package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
)

func TestTimersTakeAPhaseAndNeverDrift(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, after: time.Microsecond})
		p := load(t, param(9, "me", "elementname", "string", nil), get(1, "/{id:9}", 0), group(1, 1), timer(1, "10000", 1))
		began := time.Now()
		for i := range 30 {
			r.start(p, func(s *engine.Settings) { s.Name = fmt.Sprint("e", i) })
		}
		pass(10 * time.Minute)
		runs, phases := map[string][]time.Duration{}, map[time.Duration]bool{}
		for _, request := range d.received() {
			runs[request.target] = append(runs[request.target], request.at.Sub(began).Round(time.Millisecond))
		}
		require.Len(t, runs, 30)
		for _, at := range runs {
			assert.Zero(t, at[0])
			assert.InDelta(t, 10*time.Second, at[1], float64(5*time.Second))
			assert.Equal(t, at[1]+500*time.Second, at[51])
			phases[at[1]] = true
		}
		assert.Greater(t, len(phases), 10)
		assert.False(t, d.overlapped)
	})
}

func TestALargeFleetsPollsStayEvenlySpacedWhenElementsLeave(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that a phase takes several waves
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(""))
		p := load(t, param(9, "me", "elementname", "string", nil), get(1, "/{id:9}", 0), group(1, 1), timer(1, "1000", 1))
		var elements []element
		for i := range 1200 {
			elements = append(elements, r.start(p, func(s *engine.Settings) { s.Name = fmt.Sprint("e", i) }))
		}
		pass(3 * time.Second)
		for _, e := range elements[:100] {
			e.Stop()
		}
		settled := time.Now().Add(time.Second)
		pass(5 * time.Second)
		last := map[string]time.Time{}
		for _, request := range d.received() {
			if before := last[request.target]; before.After(settled) {
				require.InDelta(t, time.Second, request.at.Sub(before), float64(time.Millisecond), request.target)
			}
			last[request.target] = request.at
		}
		assert.Len(t, last, len(elements))
	})
}

func TestASlowDeviceBuildsNoBacklog(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, after: 4 * time.Second})
		e := r.run(polled("100"))
		pass(3 * time.Second)
		status := e.Queues()
		assert.Equal(t, 1, status.Queues[0].Length)
		assert.InDelta(t, 29, status.Timers[0].Skipped, 1)
	})
}

func TestIntervalAndNextAreWaits(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		began := time.Now()
		e := r.run(pages(2, 3), get(1, "/1", 0), strings.Replace(group(1, 1, 1), "<Session>", `<Session next="200">`, 1),
			strings.Replace(timer(1, hourly, 1, 2), ">0<", ">1000<", 1), button(5, "go", "execute", "group", 3))
		pass(500 * time.Millisecond)
		e.set("go", "1")
		pass(time.Minute)
		var got []string
		for _, request := range d.received() {
			got = append(got, fmt.Sprint(request.target, "@", request.at.Sub(began)))
		}
		assert.Equal(t, []string{"/1@0s", "/1@200ms", "/3@500ms", "/2@1.2s"}, got)
	})
}

func TestALoopTimerRunsAgainWhenItsGroupsAreDone(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(slowly)
		r.run(polled("loop"))
		pass(10*time.Second - 1)
		assert.Len(t, d.received(), 10)
		d.always(answer{hangUp: true})
		pass(10 * time.Second)
		assert.LessOrEqual(t, len(d.received()), 22, "a failing device is not hammered")
	})
}

func TestTimerActions(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.run(pages(1), strings.Replace(timer(1, hourly, 1), "<Time>", `<Time initial="false">`, 1),
			button(1, "start", "start", "timer", 1), button(2, "stop", "stop", "timer", 1), button(3, "now", "reschedule", "timer", 1))
		count := func() int { pass(time.Second); return len(d.received()) }
		e.set("now", "1")
		assert.Equal(t, 0, count(), "a timer that is off stays off")
		e.set("start", "1")
		e.set("start", "1")
		assert.Equal(t, 1, count())
		e.set("now", "1")
		assert.Equal(t, 2, count())
		e.set("stop", "1")
		pass(5 * time.Hour)
		assert.Equal(t, 2, count())
	})
}

func TestRestartTimerDropsItsWaitingGroups(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(slowly)
		e := r.run(pages(1, 2), timer(1, hourly, 1, 2), button(1, "go", `restart timer reschedule="true"`, "timer", 1))
		e.set("go", "1")
		pass(time.Minute)
		assert.Equal(t, "/1 /1 /2", d.targets())
	})
}

func TestATimerRunsActionGroupsAtOnce(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, after: 4 * time.Second})
		e := r.run(polled(hourly), number(30, "ticks"), action(1, "increment", "parameter", 30), actionGroup(2, "action", 1), timer(2, "1000", 2))
		pass(3*time.Second + 499*time.Millisecond)
		assert.Contains(t, []string{"3", "4"}, e.get("ticks"))
		assert.Equal(t, "null", e.get("body"))
	})
}

func TestAPausedElementRunsNoTimersAndTakesSets(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.run(polled("1000"), pages(2), button(2, "go", "execute", "group", 2))
		e.Pause()
		pass(time.Minute)
		e.set("go", "1")
		assert.Equal(t, "/ /2", d.targets())
		e.Start()
		pass(time.Millisecond)
		assert.Equal(t, "/ /2 /", d.targets())
	})
}

func TestTimeoutAndSlowPoll(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 500})
		e := r.start(load(t, pages(1, 2), timer(1, "1000", 1, 2)), func(s *engine.Settings) { s.Timing.SlowPoll = time.Minute })
		pass(30*time.Second - 1)
		assert.Equal(t, engine.Active, e.State())
		pass(1)
		assert.Equal(t, engine.Timeout, e.State())
		before := d.targets()
		pass(2 * time.Minute)
		assert.Equal(t, before+" /1 /1", d.targets())
		d.always(ok(""))
		pass(62 * time.Second)
		assert.Equal(t, engine.Active, e.State())
		assert.True(t, strings.HasSuffix(d.targets(), "/1 /2"))
	})
}
