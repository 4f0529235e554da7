package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols/value"
)

// tracked is an engine.Tracker that keeps what it hears.
type tracked struct {
	mu       sync.Mutex
	outcomes []engine.Outcome
	store    func() error
}

func (w *tracked) Progress(o engine.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outcomes = append(w.outcomes, o)
}

func (w *tracked) BeforeSend(context.Context) error {
	if w.store == nil {
		return nil
	}
	return w.store()
}

func (w *tracked) last() engine.Outcome {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.outcomes[len(w.outcomes)-1]
}

// String gives the status, with ? until it is final, and ! if it was interrupted.
func (w *tracked) String() string {
	switch o := w.last(); {
	case !o.Final:
		return string(o.Status) + "?"
	case o.Interrupted:
		return string(o.Status) + "!"
	default:
		return string(o.Status)
	}
}

func (e element) track(name, v string, key ...string) *tracked {
	e.t.Helper()
	return e.trackWith(&tracked{}, name, v, key...)
}

func (e element) trackWith(w *tracked, name, v string, key ...string) *tracked {
	e.t.Helper()
	set := engine.Set{Param: e.Protocol().FindParam(name), Value: value.Text(v), Key: strings.Join(key, ""), HasKey: len(key) > 0, Tracker: w}
	_, err := e.Set(context.Background(), set)
	require.NoError(e.t, err)
	synctest.Wait()
	return w
}

// posting is the write parameter level, 2, whose group 2 is queued in some way, and posts to /set/VALUE.
func posting(how string) string {
	return lines(button(2, "level", how, "group", 2), session(2, exchange("POST", "/set/{id:2}", "", 0)), group(2, 2))
}

// reporting makes a device report a level, and take every write.
func reporting(d *device, level string) { d.always(ok(`{"level": "` + level + `"}`)) }

func TestAWritesOutcomeFollowsTheDevicesAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		answer        answer
		status, cause string
		detail        string
	}{
		"taken":     {answer{status: 204}, "sent", "", "The device answered 204"},
		"refused":   {answer{status: 500}, "failed", "status", "500"},
		"hung up":   {answer{hangUp: true}, "unknown", "closed", "may have been carried out"},
		"no answer": {answer{after: time.Hour}, "unknown", "timeout", "may have been carried out"},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				d.always(c.answer)
				w := r.run(posting("execute")).track("level", "a")
				pass(time.Minute)
				assert.Equal(t, c.status, w.String())
				assert.EqualValues(t, c.cause, w.last().Cause)
				assert.Contains(t, w.last().Detail, c.detail)
				assert.Len(t, w.outcomes, 3, "queued, sent and the outcome")
				assert.Equal(t, "/set/a", d.targets())
			})
		})
	}
}

func TestAWriteWithoutARequestIsSetOrFailed(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.run(writer(1, "plain"), script(2, "broken", `throw new Error("no");`),
			writer(3, "later"), with(`options="queued"`, qaction(3, 3, `throw new Error("late");`)))
		assert.Equal(t, "set", e.track("plain", "1").String())
		for _, name := range []string{"broken", "later"} {
			w := e.track(name, "1")
			assert.Equal(t, "failed", w.String())
			assert.Equal(t, engine.CauseScript, w.last().Cause)
		}
	})
}

func TestAWriteOfSeveralRequestsIsJudgedByAll(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.run(posting("execute"), pages(3), trigger(3, "group", 2, "after", 3), action(3, "execute next", "group", 3))
		answer := func(first, second answer) *tracked {
			d.answers(func(r request) answer { return map[bool]answer{true: first, false: second}[r.method == "POST"] })
			return e.track("level", "a")
		}
		w := answer(ok(""), answerOf(500))
		assert.Equal(t, "failed", w.String())
		assert.Contains(t, w.last().Detail, "The device may have carried it out")

		w = answer(answerOf(500), hangsUp)
		assert.Equal(t, "unknown", w.String(), "a request without an answer outweighs an earlier failure")
		assert.EqualValues(t, "closed", w.last().Cause)
	})
}

func answerOf(status int) answer { return answer{status: status} }

var hangsUp = answer{hangUp: true}

func TestAWriteWhoseLoginGetsNoAnswerWasNeverSent(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(hangsUp)
		w := r.run(button(2, "level", "execute", "group", 2), with(`login="3"`, session(2, exchange("POST", "/set", "", 0))), group(2, 2),
			session(3, exchange("POST", "/login", "", 0))).track("level", "a")
		assert.Equal(t, "failed", w.String())
		assert.Equal(t, "/login", d.targets())
	})
}

func TestAWriteIsConfirmedOnlyByTheDevice(t *testing.T) {
	for name, reader := range map[string]string{
		"extract": text(1, "level", from(20, "level")),
		"script":  lines(text(1, "level"), qaction(1, 20, `protocol.setParameter(1, JSON.parse(protocol.getParameter(20)).level);`)),
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				reporting(d, "old")
				e := r.run(polled("1000"), reader, with(`setter="true"`, posting("execute")))
				first := e.track("level", "new")
				assert.Equal(t, "new", e.get("1"), "the setter's copy")
				assert.Equal(t, "sent?", first.String())
				pass(2 * time.Second)
				assert.Equal(t, "The device still reports old", first.last().Detail)
				second, third := e.track("level", "new"), e.track("level", "new")
				assert.Equal(t, "sent? sent? sent?", fmt.Sprint(first, second, third), "nor does a later set's copy count")

				pass(engine.ReadBackTime - time.Second)
				assert.Equal(t, "unconfirmed", first.String())
				assert.Equal(t, "The device reports old", first.last().Detail)

				fourth := e.track("level", "new")
				reporting(d, "new")
				pass(2 * time.Second)
				assert.Equal(t, "confirmed", fourth.String())

				same := e.track("level", "new")
				assert.Equal(t, "sent?", same.String(), "what was read before the request proves nothing")
				pass(2 * time.Second)
				assert.Equal(t, "Read back as new", same.last().Detail)
			})
		})
	}
}

func TestACellIsConfirmedByItsOwnRowAsANumber(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`[{"id": "a", "gain": 1}, {"id": "b", "gain": 2.5}]`))
		e := r.run(polled("1000"), table(100, "ports", from(20, "@this"), text(101, "id", cell("id")), number(102, "gain", cell("gain"))),
			button(2, "gain", "execute", "group", 2), pages(2))
		a, b := e.track("2", "2.50", "a"), e.track("2", "2.50", "b")
		pass(engine.ReadBackTime)
		assert.Equal(t, "unconfirmed confirmed", fmt.Sprint(a, b))
	})
}

func TestAStaleValueConfirmsNothing(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		reporting(d, "same")
		e := r.run(polled("1000"), text(1, "level", from(20, "level")), posting("execute"))
		d.answers(func(r request) answer { return answerOf(map[string]int{"POST": 200, "GET": 500}[r.method]) })
		w := e.track("level", "same")
		pass(engine.ReadBackTime)
		assert.Equal(t, "unconfirmed", w.String())
		assert.Equal(t, "The device answered 200; nothing read it back", w.last().Detail)
	})
}

func TestAStopGivesEveryWriteItsOutcome(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		reporting(d, "old")
		e := r.start(load(t, polled(hourly), text(1, "level", from(20, "level")), posting("execute")),
			func(s *engine.Settings) { s.Timing.Timeout = time.Hour })
		answered := e.track("level", "a")
		d.always(answer{after: time.Hour})
		inFlight, waiting := e.track("level", "b"), e.track("level", "c")
		assert.Equal(t, "sent? sent? queued?", fmt.Sprint(answered, inFlight, waiting))
		e.Stop()
		assert.Equal(t, "unconfirmed unknown! failed!", fmt.Sprint(answered, inFlight, waiting))
		e.Start()
		pass(time.Minute)
		assert.Equal(t, "/ /set/a /set/b /", d.targets())
	})
}

func TestAWriteThatWaitsForThePortIsNotSentYet(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{after: time.Hour})
		r.start(load(t, polled(hourly)), func(s *engine.Settings) { s.Timing.Timeout = time.Hour })
		e := r.run(posting("execute"))
		w := e.track("level", "a")
		assert.Equal(t, "queued?", w.String())
		e.Stop()
		assert.Equal(t, "failed!", w.String())
	})
}

func TestARequestWaitsForItsTracker(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.run(posting("execute"))
		slow := e.trackWith(&tracked{store: func() error { time.Sleep(time.Minute); return nil }}, "level", "a")
		assert.Equal(t, "sent?", slow.String())
		assert.Empty(t, d.targets())
		pass(time.Minute)
		assert.Equal(t, "sent", slow.String(), "that wait is no timeout")

		unstored := e.trackWith(&tracked{store: func() error { return errors.New("the disk is full") }}, "level", "b")
		assert.Equal(t, "failed", unstored.String())
		assert.Contains(t, unstored.last().Detail, "nothing was sent: the disk is full")
		assert.Equal(t, "/set/a", d.targets())
	})
}

func TestMergedWritesShareTheirGroupsFate(t *testing.T) {
	for status, want := range map[int]string{200: "set sent sent sent", 500: "failed failed failed failed", 0: "failed unknown unknown unknown"} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(answer{status: status, hangUp: status == 0, after: time.Second})
			e := r.run(posting("execute one"), button(3, "mode", "execute one", "group", 2))
			e.track("level", "first")
			replaced, other, same, last := e.track("level", "a"), e.track("mode", "x"), e.track("level", "b"), e.track("level", "b")
			assert.Equal(t, "queued?", replaced.String())
			pass(time.Minute)
			assert.Equal(t, want, fmt.Sprint(replaced, other, same, last))
			assert.Equal(t, "/set/first /set/b", d.targets())
		})
	}
}

func TestAFullQueueRefusesASetBeforeItChangesAnything(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{after: time.Hour})
		e := r.run(polled(hourly), text(1, "level"), with(`setter="true"`, posting("add to execute")), writer(3, "plain"), script(4, "scripted", ";"),
			writer(5, "thrice"), trigger(5, "parameter", 5, "change", 2, 2, 2))
		for range engine.MaxQueued - 1 {
			require.NoError(t, e.trySet("2", "taken"))
		}
		require.NoError(t, e.trySet("thrice", "1"), "a set that has begun is not left half done")
		for _, name := range []string{"2", "thrice", "scripted"} {
			require.ErrorIs(t, e.trySet(name, "refused"), engine.ErrQueueFull)
			require.ErrorIs(t, e.CheckSet(engine.Set{Param: e.Protocol().FindParam(name), Value: value.Int(1)}), engine.ErrQueueFull)
		}
		assert.Equal(t, "taken", e.get("1"))
		assert.Equal(t, engine.MaxQueued+2, e.Queues().Queues[0].Length)
		assert.Equal(t, "set", e.track("plain", "1").String(), "it needs no queue")

		_, err := e.Set(t.Context(), engine.Set{Param: e.Protocol().FindParam("2"), Value: value.Int(1), Follows: true})
		require.NoError(t, err)
		assert.Empty(t, r.causes())
	})
}

func TestAFailureSaysWhenTheDeviceMayHaveCarriedTheWriteOut(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.run(posting("execute"))
		for status, may := range map[int]bool{302: true, 502: true, 504: true, 400: false, 500: false} {
			d.serves(map[string]answer{"/set/a": {status: status, header: "Location: /result\r\n"}, "/result": notFound})
			w := e.track("level", "a")
			assert.Equal(t, "failed", w.String(), status)
			assert.Equal(t, may, strings.Contains(w.last().Detail, "may have carried it out"), status)
		}
	})
}

func TestABurstOfWritesIsConfirmedByThePollAfterIt(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		reporting(d, "old")
		e := r.run(polled("10000"), text(1, "level", from(20, "level")), posting("add to execute"))
		d.always(answer{status: 200, body: `{"level": "new"}`, after: time.Millisecond})
		var burst []*tracked
		for range 500 {
			burst = append(burst, e.track("level", "new"))
		}
		pass(time.Second)
		assert.Equal(t, "sent?", burst[0].String())
		pass(11 * time.Second)
		for _, w := range burst {
			require.Equal(t, "confirmed", w.String())
		}
	})
}
