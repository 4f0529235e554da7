package engine_test

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
	"github.com/pollux-engine/pollux/qactions"
)

// faultyRig is a rig in which chosen calls out of the engine panic for the element e.
type faultyRig struct {
	*rig
	armed   atomic.Pointer[func(place string) bool]
	scripts *qactions.Pool
}

func withFaults(t *testing.T, test func(t *testing.T, r *faultyRig, d *device)) {
	t.Helper()
	inVirtualTime(t, func(t *testing.T, plain *rig, d *device) {
		r := &faultyRig{rig: plain, scripts: qactions.NewPool(qactions.Settings{InProcess: true, MaxAvailable: 1})}
		defer r.scripts.Close()
		ports := port.NewRegistry(port.Options{Dial: func(context.Context, string, string) (net.Conn, error) {
			r.reach("e", "dial")
			return d.dial(), nil
		}})
		defer ports.Close()
		defer plain.engine.Close()
		r.engine = engine.New(engine.Options{Scripts: r.scripts, Ports: ports, ValueStore: r, Observer: r})
		defer r.engine.Close()
		test(t, r, d)
	})
}

func (r *faultyRig) panicWhen(due func(place string) bool) { r.armed.Store(&due) }

func (r *faultyRig) panicOnceAt(wanted string) {
	var spent atomic.Bool
	r.panicWhen(func(place string) bool { return place == wanted && !spent.Swap(true) })
}

func (r *faultyRig) reach(element, place string) {
	if due := r.armed.Load(); due != nil && element == "e" && (*due)(place) {
		panic("bug at " + place)
	}
}

func (r *faultyRig) Changed(e *engine.Element, changes []engine.Change) {
	for _, c := range changes {
		r.reach(e.Name(), c.Param.Name+"="+c.Value.String())
	}
}

func (r *faultyRig) Failed(e *engine.Element, f engine.Failure) {
	r.rig.Failed(e, f)
	r.reach(e.Name(), "failed "+string(f.Cause))
}

func (r *faultyRig) StateChanged(e *engine.Element, s engine.State, _ stream.Seq) {
	r.reach(e.Name(), string(s))
}

func (r *faultyRig) Answered(e *engine.Element) { r.reach(e.Name(), "answered") }

func (r *faultyRig) Keep(element string, values []engine.Saved) {
	r.reach(element, "keep")
	r.rig.Keep(element, values)
}

func (r *faultyRig) panics() (all []engine.Failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.failures {
		if f.Cause == engine.CausePanic {
			all = append(all, f)
		}
	}
	return all
}

func watchingAll(s *engine.Settings) { s.Watch = func(*protocols.Param) bool { return true } }

// setsOut is a trigger with an action, which makes the parameter out 1.
func setsOut(on string, onID int, when string) string {
	return lines(trigger(7, on, onID, when, 7), action(7, `increment value="1"`, "parameter", 30))
}

func TestAPanicRestartsThatElementAlone(t *testing.T) {
	// A trigger that leads back to itself fails inside the script's call, while the worker waits.
	loop := lines(`<Trigger id="9"><Type>trigger</Type><Content><Id>9</Id></Content></Trigger>`)
	loggedIn := lines(text(20, "body"), with(`login="2"`, get(1, "/", 20)), get(2, "/login", 21), text(21, "page"), group(1, 1), timer(1, "1000", 1))
	for name, c := range map[string]struct{ place, protocol string }{
		"at the start":                  {"active", polled("1000")},
		"in the start-up logic":         {"out=1", lines(polled("1000"), setsOut("protocol", 0, "after startup"))},
		"in a timer's logic":            {"out=1", lines(polled("1000"), setsOut("timer", 1, "before"))},
		"on the queue":                  {"answered", polled("1000")},
		"in the port, without a mutex":  {"dial", polled("1000")},
		"holding the port's slot":       {"failed extract", lines(polled("1000"), number(31, "n", from(20, "n")))},
		"holding the login":             {"dial", loggedIn},
		"in a script's call":            {"failed loop", lines(polled("1000"), loop, qaction(1, 20, "protocol.checkTrigger(9);"))},
		"in a queued QAction":           {"out=1", lines(polled("1000"), with(`options="queued"`, qaction(1, 20, `protocol.setParameter(30, "1");`)))},
		"in the store for saved values": {"keep", lines(polled("1000"), with(`save="true"`, text(31, "kept")), qaction(1, 20, `protocol.setParameter(31, "1");`))},
	} {
		t.Run(name, func(t *testing.T) {
			withFaults(t, func(t *testing.T, r *faultyRig, d *device) {
				r.panicOnceAt(c.place)
				e := r.start(load(t, c.protocol, number(30, "out")), watchingAll)
				require.Len(t, r.panics(), 1)
				f := r.panics()[0]
				assert.Contains(t, f.Message, "starts again after 1s: bug at "+c.place)
				assert.Contains(t, f.Stack, "faultyRig).reach")
				assert.Equal(t, engine.Stopped, e.State())

				// It shares the port and the only worker.
				other := r.start(load(t, polled("1000"), text(30, "out"), qaction(1, 20, `protocol.setParameter(30, "ran");`)),
					func(s *engine.Settings) { s.Name = "other" })
				pass(900 * time.Millisecond)
				assert.Equal(t, "ran", other.get("out"))

				pass(time.Second)
				assert.Equal(t, engine.Active, e.State())
				assert.Equal(t, "/", e.get("body"))
				assert.Len(t, r.panics(), 1)
				assert.False(t, d.overlapped)
			})
		})
	}
}

func TestAPanicInASetLeavesTheElementUsable(t *testing.T) {
	for _, place := range []string{"failed script", "go=1"} { // in its logic, and at its end
		withFaults(t, func(t *testing.T, r *faultyRig, _ *device) {
			e := r.start(load(t, script(1, "go", `throw new Error("no");`), with(`save="true"`, writer(2, "name"))), watchingAll)
			e.set("name", "kept")
			r.panicOnceAt(place)
			assert.ErrorIs(t, e.trySet("go", "1"), engine.ErrStopped)
			pass(time.Second)
			assert.Equal(t, "kept", e.get("name"))
			e.set("name", "new")
		})
	}
}

func TestAfterAPanicEachSetAndJobHasOneOutcomeAndNoWriteIsSentAgain(t *testing.T) {
	for _, places := range []string{"answered", "answered failed panic failed dropped stopped"} { // the latter in all that follows too
		withFaults(t, func(t *testing.T, r *faultyRig, d *device) {
			d.always(answer{status: 200, after: time.Second})
			p := load(t, pages(1, 2), button(2, "reboot", "execute", "group", 2))
			e := r.start(p)
			r.panicWhen(func(place string) bool { return strings.Contains(places, place) })
			outcomes := make(chan bool, 10)
			for range 2 { // the first one runs
				_, err := e.RunJob(engine.Job{Group: p.Groups[0], Done: func(result engine.JobResult) { outcomes <- result.Failure == nil }})
				require.NoError(t, err)
				_, err = e.Set(t.Context(), engine.Set{Param: p.FindParam("reboot"), Value: value.Text("1"), Done: func(finished bool) { outcomes <- finished }})
				require.NoError(t, err)
			}
			pass(time.Minute)
			require.Len(t, outcomes, 4)
			for range 4 {
				assert.False(t, <-outcomes)
			}
			assert.Equal(t, "/1", d.targets())
			assert.Equal(t, engine.Active, e.State())
		})
	}
}

func TestAReadersPanicReachesItsCallerToo(t *testing.T) {
	withFaults(t, func(t *testing.T, r *faultyRig, d *device) {
		d.always(ok(`["a"]`))
		e := r.run(polled(hourly), table(100, "t", from(20, "@this"), text(101, "id", cell("@this"))))
		rows := e.Protocol().FindParam("t")
		for i, read := range []func(){
			func() { e.ScanRows(rows, 0, func(row engine.Row) bool { return row.Stale(5) }) },
			func() { e.VisitRow(rows, "a", func(row engine.Row) { row.Value(5) }) },
		} {
			assert.Panics(t, read)
			pass(time.Minute)
			assert.Len(t, r.panics(), i+1)
			assert.Equal(t, "a", e.rows("t"))
		}
	})
}

func TestRestartsBackOffWhileThePanicRepeats(t *testing.T) {
	withFaults(t, func(t *testing.T, r *faultyRig, d *device) {
		r.panicWhen(func(place string) bool { return place == "answered" })
		e := r.run(polled(hourly))
		pass(20 * time.Minute)
		var gaps []int
		for all := d.received(); len(all) > 1; all = all[1:] {
			gaps = append(gaps, int(all[1].at.Sub(all[0].at).Seconds()))
		}
		assert.Equal(t, []int{1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300}, gaps)

		r.armed.Store(nil)
		pass(20 * time.Minute)
		r.panicOnceAt("dial")
		d.always(answer{hangUp: true})
		e.poll()
		assert.Contains(t, r.panics()[len(r.panics())-1].Message, "after 1s")
	})
}

func TestARestartKeepsToWhatUsersAskFor(t *testing.T) {
	withFaults(t, func(t *testing.T, r *faultyRig, _ *device) {
		e := r.add(load(t, polled(hourly)))
		crash := func() {
			r.panicOnceAt("paused")
			e.Pause()
			synctest.Wait()
			require.Equal(t, engine.Stopped, e.State())
		}
		crash()
		pass(time.Minute)
		assert.Equal(t, engine.Paused, e.State())

		r.panicOnceAt("stopped")
		e.Stop()
		pass(time.Minute)
		assert.Equal(t, engine.Stopped, e.State(), "a panic during a stop")

		crash()
		e.Stop()
		pass(time.Minute)
		assert.Equal(t, engine.Stopped, e.State(), "a stop during the back-off")

		crash()
		e.Start()
		assert.Equal(t, engine.Active, e.State(), "a start during the back-off")
		pass(time.Minute)
		assert.Equal(t, engine.Active, e.State())
	})
}
