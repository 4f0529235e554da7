package engine_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/engine/stream"
	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

func (r *rig) StaleChanged(_ *engine.Element, why *engine.Failure) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stale = append(r.stale, why)
}

// toldStale returns what StaleChanged has said since it was last called: a cause, or fresh.
func (r *rig) toldStale() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var told []string
	for _, why := range r.stale {
		if why == nil {
			told = append(told, "fresh")
		} else {
			told = append(told, string(why.Cause))
		}
	}
	r.stale = nil
	return strings.Join(told, " ")
}

func (r *rig) lastStale() *engine.Failure {
	r.mu.Lock()
	defer r.mu.Unlock()
	require.NotEmpty(r.t, r.stale)
	return r.stale[len(r.stale)-1]
}

// serves answers the listed targets as given, and all others with a level.
func (d *device) serves(answers map[string]answer) {
	d.answers(func(r request) answer {
		if a, listed := answers[r.target]; listed {
			return a
		}
		return ok(`{"level": 1}`)
	})
}

var (
	level = number(30, "level", from(20, "level"))
	// alive keeps the element out of timeout.
	alive    = lines(pages(9), timer(9, "1000", 9))
	notFound = answer{status: 404}
)

func patient(s *engine.Settings) { s.Timing.Timeout = time.Hour }

func withCondition(condition, item string) string {
	return strings.Replace(item, "<Content>", "<Condition>"+condition+"</Condition><Content>", 1)
}

func TestValuesThatStayStaleAreReportedOnce(t *testing.T) {
	failing := qaction(1, 20, `protocol.setParameter(31, JSON.parse(protocol.getParameter(20)).level.toFixed(0))`)
	for name, c := range map[string]struct {
		logic       string
		reply       answer
		cause, says string
	}{
		"a status":       {level, notFound, "status", "session 1: the device answered HTTP/1.1 404"},
		"a hang-up":      {level, answer{hangUp: true}, "closed", "session 1: "},
		"an error page":  {level, ok("<html>Upgrade failed</html>"), "extract", "parameter 20 (body): "},
		"nothing found":  {level, ok(`{"error": 7}`), "extract", `such as "level"`},
		"a script":       {lines(number(31, "byScript"), failing), ok(`{}`), "script", "QAction 1: "},
		"a queued one":   {lines(number(31, "byScript"), with(`options="queued"`, failing)), ok(`{}`), "script", "QAction 1: "},
		"only the reply": {"", notFound, "status", "404"},
	} {
		for _, first := range []string{"after a reading", "before any"} {
			t.Run(name+" "+first, func(t *testing.T) {
				inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
					if d.serves(nil); first == "before any" {
						d.serves(map[string]answer{"/": c.reply})
					}
					e := r.run(strings.TrimSpace(lines(polled("1000"), alive, c.logic)))
					if first != "before any" {
						assert.Equal(t, "fresh", r.toldStale())
						d.serves(map[string]answer{"/": c.reply})
					}
					pass(29 * time.Second)
					assert.Empty(t, r.toldStale())
					pass(4 * time.Second)
					why := r.lastStale()
					assert.Contains(t, why.Message, c.says)
					assert.Equal(t, stream.Timer, e.Stream().Exchange(why.Seq)[0].Type)
					pass(time.Minute)
					assert.Equal(t, c.cause, r.toldStale())
					assert.Equal(t, engine.Active, e.State())
					d.serves(nil)
					pass(time.Second)
					assert.Equal(t, "fresh", r.toldStale())
				})
			})
		}
	}
}

func TestAnotherCauseDoesNotEndTheReport(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(map[string]answer{"/": notFound})
		r.run(polled("1000"), alive, level)
		pass(40 * time.Second)
		d.serves(map[string]answer{"/": ok("<html>")})
		pass(5 * time.Second)
		assert.Equal(t, "status extract", r.toldStale())
	})
}

func TestStalenessGivesWayToTheTimeout(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{hangUp: true})
		e := r.run(polled("1000"), level, text(21, "other"), get(2, "/2", 21), group(2, 2), timer(2, "20000", 2))
		pass(5 * time.Minute)
		assert.Equal(t, engine.Timeout, e.State())
		d.serves(nil)
		pass(time.Minute)
		assert.Empty(t, r.toldStale(), "the slower poll has its time to recover too")
	})
}

func TestWhatDoesNotCountAsStale(t *testing.T) {
	body := text(20, "body")
	for name, parts := range map[string]string{
		"ignoreTimeout":            lines(body, level, with(`ignoreTimeout="true"`, get(1, "/", 20)), group(1, 1), timer(1, "1000", 1)),
		"a session without values": lines(get(1, "/", 0), group(1, 1), timer(1, "1000", 1)),
		"a group of the start-up": lines(body, level, get(1, "/", 20), group(1, 1),
			trigger(1, "protocol", 0, "after startup", 1), action(1, "execute", "group", 1)),
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				d.serves(map[string]answer{"/": notFound})
				r.run(parts, alive)
				pass(5 * time.Minute)
				assert.Equal(t, "fresh", r.toldStale())
			})
		})
	}
}

func TestOnlyWhatIsPolledCountsAsStale(t *testing.T) {
	mode := lines(text(5, "mode"), with(`setter="true"`, writer(6, "mode")))
	byMode := [2]func(element){func(e element) { e.set("mode", "off") }, func(e element) { e.set("mode", "on") }}
	const isOn = `id:5 != "off"`
	for name, c := range map[string]struct {
		parts  string
		toggle [2]func(element)
	}{
		"the group's condition": {lines(mode, withCondition(isOn, group(1, 1)), timer(1, "1000", 1)), byMode},
		"the timer's condition": {lines(mode, group(1, 1), withCondition(isOn, timer(1, "1000", 1))), byMode},
		"a stopped timer": {
			lines(group(1, 1), timer(1, "1000", 1), button(5, "stop", "stop", "timer", 1), button(6, "start", "start", "timer", 1)),
			[2]func(element){func(e element) { e.set("stop", "1") }, func(e element) { e.set("start", "1") }},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				d.serves(map[string]answer{"/": notFound})
				e := r.run(text(20, "body"), level, get(1, "/", 20), alive, c.parts)
				pass(40 * time.Second)
				c.toggle[0](e)
				pass(time.Minute)
				assert.Equal(t, "status fresh", r.toldStale())
				c.toggle[1](e)
				pass(29 * time.Second)
				assert.Empty(t, r.toldStale())
				pass(4 * time.Second)
				assert.Equal(t, "status", r.toldStale())

				d.serves(nil)
				pass(2 * time.Second)
				c.toggle[0](e)
				pass(5 * time.Minute)
				assert.Equal(t, "1", e.get("level"), "what is not polled is not overdue")
			})
		})
	}
}

func TestAPauseAndARestartStartTheTimeAnew(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(map[string]answer{"/": notFound})
		e := r.run(polled("1000"), alive, level)
		for _, interrupt := range []func(){e.Pause, e.Stop} {
			pass(20 * time.Second)
			interrupt()
			pass(time.Hour)
			e.Start()
			pass(29 * time.Second)
			assert.Empty(t, r.toldStale(), "nor is it called fresh")
			pass(3 * time.Second)
			assert.Equal(t, "status", r.toldStale())
		}
	})
}

func TestARestoredValueIsStaleUntilItIsRead(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(nil)
		e := r.run(polled("1000"), with(`save="true"`, level))
		e.Stop()
		d.always(ok("<html>"))
		e.Start()
		pass(5 * time.Second)
		assert.Equal(t, "1?", e.get("level"))
		assert.Zero(t, e.Reading(e.Protocol().FindParam("level")).ReadAt)
	})
}

func TestAValueIsStaleBeforeItsFirstReading(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{hangUp: true})
		e := r.run(polled("1000"), level, text(31, "inner", from(20, "inner")), text(32, "nested", from(31, "a")), text(33, "note"))
		look := func() string { return lines(e.get("body"), e.get("level"), e.get("nested"), e.get("note")) }
		assert.Equal(t, lines("null?", "null?", "null?", "null"), look())
		d.serves(nil)
		pass(2 * time.Second)
		assert.Equal(t, lines(`{"level": 1}`, "1", "null", "null"), look())
	})
}

var perRow = lines(
	text(20, "list"), text(21, "detail"), table(100, "ports", from(20, "@this"), text(101, "id", cell("id")), number(102, "speed", from(21, "level"))),
	get(1, "/", 20), with(`forEach="100"`, get(2, "/{id:101}", 21)), group(1, 1, 2), timer(1, "1000", 1))

func TestARowThatStaysStaleIsReported(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		both := ok(`[{"id": "a"}, {"id": "b"}]`)
		d.serves(map[string]answer{"/": both})
		e := r.run(perRow)
		for _, failing := range []string{"/a", "/b", "/a", "/b"} {
			d.serves(map[string]answer{"/": both, failing: notFound})
			pass(20 * time.Second)
		}
		assert.Equal(t, "fresh", r.toldStale(), "no one row has been stale for long")
		pass(15 * time.Second)
		assert.Equal(t, "a,1 b,1?", e.rows("ports"))
		assert.Contains(t, r.lastStale().Message, "for /b")
		e.VisitRow(e.Protocol().FindParam("ports"), "b", func(row engine.Row) {
			assert.InDelta(t, 35, time.Since(row.Reading(1).ReadAt).Seconds(), 2)
		})
		d.serves(map[string]answer{"/": ok(`[{"id": "a"}]`)})
		pass(2 * time.Second)
		assert.Equal(t, "status fresh", r.toldStale())
	})
}

func TestARowThatHasLostItsLinkNoLongerCounts(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(map[string]answer{"/": ok(`[{"id": "a", "link": "/a"}]`), "/a": notFound})
		r.run(text(20, "list"), text(21, "detail"), get(1, "/", 20), with(`forEach="100"`, get(2, `pid="102"`, 21)), group(1, 1, 2), timer(1, "1000", 1),
			table(100, "bays", from(20, "@this"), text(101, "id", cell("id")), text(102, "link", cell("link")), number(103, "heat", from(21, "level"))))
		pass(40 * time.Second)
		d.serves(map[string]answer{"/": ok(`[{"id": "a"}]`)})
		pass(3 * time.Second)
		assert.Equal(t, "status fresh", r.toldStale())
	})
}

func TestOneRowsScriptDoesNotHideAnothersFailure(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`[{"id": "bad"}, {"id": "good"}]`))
		r.run(polled("1000"), table(100, "ports", from(20, "@this"), text(101, "id", cell("id"))),
			with(`row="true"`, qaction(1, 100, `if (protocol.rowKey() == "bad") throw new Error("no")`)))
		pass(40 * time.Second)
		assert.Contains(t, r.lastStale().Message, "Error: no")
	})
}

func TestAPollThatIsHeldUpIsOverdue(t *testing.T) {
	hang := lines(get(3, "/hang", 0), group(3, 3))
	byQueue := lines(hang, button(5, "block", "execute", "group", 3))
	own := func(period string) string { return lines(group(1, 1), timer(1, period, 1)) }
	for name, c := range map[string]struct {
		parts string
		limit time.Duration
		says  string
	}{
		"by its queue":       {lines(own("1000"), byQueue), 31 * time.Second, "its queue is busy with group 3"},
		"with a long period": {lines(own("60000"), byQueue), 3 * time.Minute, "its queue is busy with group 3"},
		"a loop timer":       {lines(own("loop"), byQueue), 31 * time.Second, "its queue is busy with group 3"},
		"by its port": {
			lines(own("1000"), strings.Replace(byQueue, `<Group id="3"`, `<Group id="3" connection="1001"`, 1), `<Thread connection="1001"/>`),
			31 * time.Second, "group 1 is still waiting for the device or its port",
		},
		"by logic": {lines(own("1000"), button(5, "block", `sleep value="600000"`, "protocol", 0)), 31 * time.Second, "the logic of set 5 (block)"},
		"one that logic queues": {
			lines(group(1, 1), actionGroup(2, "poll action", 2), action(2, "execute next", "group", 1), timer(1, "1000", 2), byQueue),
			31 * time.Second, "its queue is busy with group 3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				d.serves(map[string]answer{"/hang": {status: 200, after: 10 * time.Minute}})
				e := r.start(load(t, text(20, "body"), level, get(1, "/", 20), c.parts), patient, watchAll)
				pass(100 * time.Second)
				r.heard()
				var age time.Duration
				read := e.Reading(e.Protocol().FindParam("level")).ReadAt
				go func() { assert.NoError(t, e.trySet("block", "1")) }()
				for e.get("level") == "1" && age < time.Hour {
					pass(250 * time.Millisecond)
					age = time.Since(read)
				}
				assert.InDelta(t, c.limit.Seconds(), age.Seconds(), 0.5)
				assert.Contains(t, r.heard(), "level=1?")
				assert.Equal(t, "fresh", r.toldStale())
				pass(31 * time.Second)
				assert.Contains(t, r.lastStale().Message, c.says)
				pass(11 * time.Minute)
				assert.Equal(t, "overdue fresh", r.toldStale())
				assert.Equal(t, "1", e.get("level"))
				assert.Contains(t, r.heard(), "level=1")
			})
		})
	}
}

func watchAll(s *engine.Settings) { s.Watch = func(*protocols.Param) bool { return true } }

func TestWhatIsOnTimeIsNotOverdue(t *testing.T) {
	for name, parts := range map[string]string{
		"planned pauses": lines(group(1, 1), pages(2, 3), strings.Replace(timer(1, "loop", 2, 3, 1), "<Interval>0", "<Interval>25000", 1)),
		"a group that logic has queued once": lines(group(1, 1), text(21, "model"), get(2, "/2", 21), group(2, 2), timer(1, "1000", 2),
			trigger(1, "parameter", 21, "change", 1), action(1, "execute", "group", 1)),
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				d.serves(nil)
				r.start(load(t, text(20, "body"), level, get(1, "/", 20), parts), watchAll)
				pass(10 * time.Minute)
				assert.NotContains(t, r.heard(), "?")
				assert.Equal(t, "fresh", r.toldStale())
			})
		})
	}
}

func TestAPausedElementIsNotOverdue(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(nil)
		e := r.start(load(t, polled("1000"), level), patient)
		d.always(answer{status: 200, body: `{"level": 2}`, after: time.Hour / 2})
		pass(20 * time.Second)
		e.Pause()
		pass(10 * time.Minute)
		e.Start()
		pass(29 * time.Second)
		assert.Equal(t, "1", e.get("level"))
		pass(2 * time.Second)
		assert.Equal(t, "1?", e.get("level"))
	})
}

func TestInASlowLoopOnlyTheRowsThatAreBehindAreOverdue(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		both := ok(`[{"id": "a"}, {"id": "b"}]`)
		d.serves(map[string]answer{"/": both})
		e := r.start(load(t, perRow), patient)
		slow := answer{status: 200, body: `{"level": 1}`, after: 25 * time.Second}
		d.serves(map[string]answer{"/": both, "/a": slow, "/b": slow})
		pass(40 * time.Second)
		assert.Equal(t, "a?,1 b?,1?", e.rows("ports"))
	})
}

func TestReadAtIsWhenTheReplyCame(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, body: `{"level": 1}`, after: time.Second})
		e := r.run(polled(hourly), level, number(31, "late"), qaction(1, 20, `protocol.setParameter(31, 5)`),
			trigger(1, "parameter", 20, "change", 1), action(1, `sleep value="3000"`, "protocol", 0))
		came := time.Now().Add(time.Second)
		pass(10 * time.Second)
		for _, name := range []string{"body", "level", "late"} {
			assert.WithinDuration(t, came, e.Reading(e.Protocol().FindParam(name)).ReadAt, 0, name)
		}
		d.always(ok("<html>"))
		e.poll()
		assert.WithinDuration(t, came, e.Reading(e.Protocol().FindParam("level")).ReadAt, 0)
	})
}

func TestErrorEventsNameTheirItem(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(map[string]answer{"/": ok("<html>"), "/2": notFound})
		e := r.run(polled(hourly), level, with(`name="parse"`, qaction(7, 20, `throw 1`)), with(`name="second"`, get(2, "/2", 0)), group(2, 2), timer(2, hourly, 2))
		var named []string
		for seq := stream.Seq(1); seq <= e.Stream().Last(); seq++ {
			if events := e.Stream().Exchange(seq); events[len(events)-1].Type == stream.Error {
				named = append(named, events[len(events)-1].Name)
			}
		}
		assert.Equal(t, []string{"body", "parse", "second"}, named)
	})
}

func TestAParameterThatIsNotTheProtocolsIsHarmless(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		parts := lines(perRow, writer(5, "w"))
		e, other := r.run(parts), load(t, parts)
		for _, p := range []*protocols.Param{e.Protocol().FindParam("typo"), other.FindParam("ports"), other.FindParam("w"), e.Protocol().FindParam("id")} {
			assert.Equal(t, engine.Reading{Param: p}, e.Reading(p))
			assert.Zero(t, e.RowCount(p))
			assert.Zero(t, e.TableVersion(p))
			assert.Equal(t, "a", e.RowKey(p, "a"))
			e.ScanRows(p, 0, func(engine.Row) bool { t.Error("a row"); return true })
			assert.False(t, e.VisitRow(p, "a", nil))
			set := engine.Set{Param: p, Value: value.Int(1), Key: "a", HasKey: true}
			_, err := e.Set(context.Background(), set)
			require.ErrorIs(t, err, engine.ErrNotWritable)
			require.ErrorIs(t, e.CheckSet(set), engine.ErrNotWritable)
		}
		for _, job := range []engine.Job{{}, {Group: other.Groups[0]}, {Group: e.Protocol().Groups[0], Result: other.FindParam("ports")}} {
			_, err := e.RunJob(job)
			require.ErrorIs(t, err, engine.ErrRefused)
		}
		_, err := r.engine.NewElement(engine.Settings{Name: "none"})
		require.ErrorContains(t, err, "no protocol")
		require.ErrorContains(t, engine.Settings{}.Check(), "no protocol")
	})
}

func TestWhatAScriptIsYetToFillIsStaleAfterAFailure(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{hangUp: true})
		e := r.run(polled(hourly), number(31, "filled"), number(32, "setting"), number(33, "rare"),
			qaction(1, 20, `protocol.setParameter(31, 1); if (protocol.getParameter(32)) protocol.setParameters({rare: 1})`))
		look := func() string { return e.get("filled") + " " + e.get("setting") + " " + e.get("rare") }
		assert.Equal(t, "null? null null?", look())
		d.serves(nil)
		e.poll()
		assert.Equal(t, "1 null null", look())
	})
}
