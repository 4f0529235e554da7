package engine_test

import (
	"fmt"
	"maps"
	"slices"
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

func TestTheStreamLeadsFromAValueBackToTheClick(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok("21.5"))
		e := r.run(button(1, "go", "execute", "group", 1), group(1, 1), get(1, "/", 20), text(20, "body"), number(30, "level"),
			qaction(1, 20, "protocol.setParameter(30, protocol.getParameter(20));"))
		e.set("go", "1")
		var chain []string
		for _, event := range e.Stream().Exchange(e.Reading(e.Protocol().FindParam("level")).Seq) {
			chain = append(chain, fmt.Sprint(event.Type))
		}
		assert.Equal(t, []string{"set", "trigger", "action", "group", "request", "response", "qaction"}, chain)
		assert.Equal(t, "21.5", e.get("level"))
	})
}

func TestAnIdenticalReplyRunsItsScriptOnlyWhenNeeded(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok("auto"))
		e := r.run(polled(hourly), text(30, "mode"), with(`setter="true"`, writer(31, "mode")), text(32, "broken"), with(`setter="true"`, writer(33, "broken")),
			button(34, "clear", "clear", "parameter", 20),
			qaction(1, 20, `protocol.log("ran"); if (protocol.getParameter(32)) throw new Error("no"); protocol.setParameter(30, protocol.getParameter(20));`))
		runs := func() (n int) {
			for _, event := range e.Stream().Events(0, 1000) {
				if event.Message == "ran" {
					n++
				}
			}
			return n
		}
		pass(time.Second)
		e.poll()
		assert.Equal(t, 1, runs())
		assert.Zero(t, time.Since(e.Reading(e.Protocol().FindParam("mode")).ReadAt), "it is a fresh reading all the same")

		e.set("mode", "manual")
		e.poll()
		assert.Equal(t, "2 auto", fmt.Sprint(runs(), " ", e.get("mode")), "the device's value comes back")

		e.set("broken", "yes")
		e.set("clear", "1")
		assert.Equal(t, "auto", e.get("body"), "users still see a cleared value")
		e.poll()
		assert.Equal(t, "3 auto? script", fmt.Sprint(runs(), " ", e.get("mode"), " ", r.causes()))

		e.set("broken", "")
		e.poll()
		e.poll()
		assert.Equal(t, "4 auto", fmt.Sprint(runs(), " ", e.get("mode")))
	})
}

func TestALoopIsCutAtAHundred(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.run(number(1, "n"), trigger(1, "parameter", 1, "change", 1, 1), action(1, "increment", "parameter", 1), button(2, "go", "go", "parameter", 1),
			number(3, "m"), qaction(3, 3, "try { protocol.setParameter(3, 1); } catch {} protocol.setParameter(3, 1);"), button(4, "again", "go", "parameter", 3))
		e.set("go", "1")
		assert.Equal(t, "99 loop", e.get("n")+" "+r.causes())
		e.set("again", "1")
		assert.Equal(t, "loop", r.causes())
	})
}

func TestAQueuedQActionRunsAfterTheSet(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		add := func(s string) string {
			return "protocol.setParameter(9, (protocol.getParameter(9) ?? '') + '" + s + "');"
		}
		e := r.run(text(9, "trace"), writer(1, "go"), with(`options="queued"`, qaction(1, 1, add("late"))), qaction(2, 1, add("first ")))
		e.set("go", "1")
		assert.Equal(t, "first late", e.get("trace"))
	})
}

func TestRowScriptsSeeEachChangedRow(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`[{"id":"a","v":1},{"id":"b","v":2}]`))
		e := r.run(polled(hourly), table(100, "t", from(20, "@this"), text(101, "id", cell("id")), number(102, "v", cell("v")), text(103, "step")),
			with(`row="true"`, qaction(1, 102, `protocol.setCell(103, protocol.rowKey(), protocol.oldRow()?.[1] + ">" + protocol.newRow()[1]);`)))
		d.always(ok(`[{"id":"b","v":3},{"id":"a","v":1}]`))
		e.poll()
		assert.Equal(t, "b,3,2>3 a,1,undefined>1", e.rows("t"))
	})
}

func TestATablesOwnScriptComesToRest(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`[{"id":"a","v":1}]`))
		e := r.run(polled(hourly), table(100, "t", from(20, "@this"), text(101, "id", cell("id")), number(102, "v", cell("v")), number(103, "twice")),
			qaction(1, 100, `for (const k of protocol.getKeys(100)) protocol.setCell(103, k, 2 * protocol.getCell(102, k));`))
		assert.Equal(t, "a,1,2", e.rows("t"))
		assert.Empty(t, r.causes())
	})
}

func TestRefusedSets(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.run(text(1, "serial"), param(2, "gain", "write", "double", nil), table(100, "t", "", text(101, "id"), text(102, "label")), writer(152, "label"))
		require.ErrorIs(t, e.trySet("serial", "x"), engine.ErrNotWritable)
		require.ErrorIs(t, e.trySet("gain", "loud"), engine.ErrRefused)
		require.ErrorIs(t, e.trySet("gain", "1", "key"), engine.ErrRefused)
		require.ErrorIs(t, e.trySet("label", "x"), engine.ErrRefused)
		require.ErrorIs(t, e.trySet("label", "x", "nowhere"), engine.ErrNoRow)
		assert.Equal(t, "null", e.get("gain"))
	})
}

func TestSavedValuesOutlastARestart(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`{"serial":"S1"}`))
		p := load(t, polled(hourly), with(`save="true"`, text(1, "site")), text(2, "scratch"), text(3, "snapshot"),
			with(`save="true"`, text(4, "serial", from(20, "serial"))), button(6, "save", "save", "parameter", 3),
			strings.Replace(table(100, "t", "", text(101, "id"), text(102, "lost"), text(103, "note")), `103" options=""`, `103" options=";save"`, 1),
			script(5, "go", `const v = protocol.getParameter(5); protocol.setParameters([1, 2, 3], [v, v, v]);
				protocol.fillArray(100, [...v].map(k => [k, "x", "n" + k]));`))
		configured := func(s *engine.Settings) { s.Parameters = map[string]value.Value{"site": value.Text("configured")} }
		e := r.start(p, configured)
		assert.Equal(t, "configured", e.get("site"))
		e.set("go", "abc")
		e.set("save", "1")
		e.set("go", "dca")
		look := func(e element) string {
			return fmt.Sprint(e.get("site"), " ", e.get("scratch"), " ", e.get("snapshot"), " ", e.get("serial"), " ", e.rows("t"))
		}
		const want = "dca null abc S1? d,null,nd c,null,nc a,null,na"

		d.always(answer{status: 500})
		e.Stop()
		e.Start()
		assert.Equal(t, want, look(e))
		e.Close()

		e = r.start(p, configured, func(s *engine.Settings) { s.Saved = slices.Collect(maps.Values(r.disk)) })
		assert.Equal(t, want, look(e))
		d.always(ok(`{"serial":"S1"}`))
		e.poll()
		assert.Equal(t, "S1", e.get("serial"))
	})
}

func TestTheObserverHearsOfChangesAndStaleness(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`{"level":1,"rows":[{"id":"a","v":5}]}`))
		e := r.start(load(t, polled(hourly), number(30, "level", from(20, "level")),
			table(100, "t", from(20, "rows"), text(101, "id", cell("id")), number(102, "v", cell("v")))),
			func(s *engine.Settings) { s.Watch = func(p *protocols.Param) bool { return p.Numeric } })
		assert.Equal(t, "level=1 v[a]=5 t filled", r.heard())
		for _, step := range []struct {
			answer answer
			want   string
		}{
			{ok(`{"level":1,"rows":[{"id":"a","v":5}]}`), ""},
			{answer{status: 503}, "level=1? v[a]=5?"},
			{ok(`{"level":2,"rows":[{"id":"a","v":5}]}`), "level=2 v[a]=5"},
			{ok(`{"level":3,"rows":[{"id":"b"},{"id":"b"}]}`), "level=3 v[a]=5?"},
			{ok(`{"level":3,"rows":[{"id":"b"}]}`), "v[b]= v[a]=5-"},
		} {
			d.always(step.answer)
			e.poll()
			assert.Equal(t, step.want, r.heard())
		}
		e.Stop()
		assert.Equal(t, "level=3? v[b]=?", r.heard())
	})
}

func TestSecretsAreNotShown(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.run(writer(1, "pin", `<Measurement><Type options="password">string</Type></Measurement>`), text(2, "copy"),
			qaction(1, 1, `protocol.setParameter(2, "is " + protocol.getParameter(1)); throw new Error(protocol.getParameter(1));`))
		e.set("pin", "open-sesame")
		assert.Equal(t, "null is ***", e.get("pin")+" "+e.get("copy"))
		assert.NotContains(t, fmt.Sprintf("%+v %+v", e.Stream().Events(0, 100), r.failures), "sesame")
	})
}

func TestAShortSecretInAPathIsMasked(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(""))
		e := r.run(writer(1, "pin", `<Measurement><Type options="password">string</Type></Measurement>`), writer(2, "door"),
			get(1, "/doors/{id:2}/open/{id:1}?now", 0), group(1, 1), trigger(1, "parameter", 1, "change", 1), action(1, "execute", "group", 1))
		e.set("door", "7")
		e.set("pin", "4711")
		assert.Equal(t, "/doors/7/open/4711?now", d.targets())
		var urls []string
		for _, event := range e.Stream().Events(0, 100) {
			urls = append(urls, event.URL)
		}
		assert.Contains(t, urls, "http://127.0.0.1:1/doors/7/open/***?now")
	})
}

func TestGoCopiesTheValueAsTheUserGaveIt(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		scaled := strings.Replace(param(2, "gain", "write", "double", nil), "</Interprete>", `<Sequence noset="true">factor:10</Sequence></Interprete>`, 1)
		e := r.run(number(1, "gain"), with(`setter="true"`, scaled), button(3, "again", "go", "parameter", 2), button(4, "lose", "increment", "parameter", 1))
		e.set("gain", "5")
		e.set("lose", "1")
		e.set("again", "1")
		assert.Equal(t, "5 50", e.get("1")+" "+e.get("2"))
	})
}

// Virtual time stands still while a script computes, so this one needs the real clock.
func TestWhatAScriptSetsOffHasItsOwnTime(t *testing.T) {
	for name, step := range map[string]string{
		"set":     `protocol.setParameter(2, "x")`,
		"trigger": `protocol.checkTrigger(2)`,
		"row":     `protocol.addRow(100, ["a"])`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			defer r.close()
			e := r.add(load(t, script(1, "slow", "const until = Date.now() + 6; while (Date.now() < until); "+step),
				button(2, "next", "execute", "group", 1), pages(1),
				table(100, "rows", "", text(101, "key")), trigger(3, "parameter", 100, "change", 2)))
			e.Start()
			require.NoError(t, e.trySet("slow", "go"))
			times := map[stream.Type]time.Time{}
			for _, event := range e.Stream().Events(0, 100) {
				times[event.Type] = event.Time
			}
			assert.Greater(t, times[stream.Trigger].Sub(times[stream.QAction]), 4*time.Millisecond)
		})
	}
}
