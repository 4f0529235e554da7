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
	"github.com/pollux-engine/pollux/protocols"
)

const kib = 1 << 10

func limitedTo(bytes int64) func(*engine.Settings) {
	return func(s *engine.Settings) { s.MaxValues = bytes }
}

func (e element) count() int { return e.RowCount(e.Protocol().FindParam("t")) }

// notes is a table of keys and text, with a button that runs code. In that, text(n) has n KiB.
func notes(code string) string {
	return lines(table(100, "t", "", text(101, "id"), text(102, "note")), text(30, "out"),
		script(1, "go", `const text = (n, c = "x") => c.repeat(n << 10), given = protocol.getParameter(1);`+code))
}

func TestAFullElementRefusesWhatGrowsAndKeepsWhatItHas(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.start(load(t, polled(hourly), notes(`eval(given);`)), limitedTo(1024*kib))
		e.set("go", `for (let i = 0; ; i++) protocol.addRow(100, [i, text(100)]);`)
		assert.Contains(t, r.failures[0].Message, "table t: the element's values would take more memory than max_values allows (1 MiB)")
		assert.Equal(t, "too_large", r.causes())
		assert.Equal(t, 10, e.count())

		full := e.rows("t")
		for _, refused := range []string{
			`protocol.setCell(102, "0", text(200));`,
			`protocol.fillArray(100, [["a", text(600)], ["b", text(600)]]);`,
			`protocol.setParameter(30, text(200));`,
		} {
			e.set("go", refused)
			assert.Equal(t, "too_large", r.causes(), refused)
		}
		assert.ErrorIs(t, e.trySet("go", strings.Repeat(" ", 200*kib)), engine.ErrRefused)
		d.always(ok(strings.Repeat("x", 200*kib)))
		e.poll()
		assert.Equal(t, "too_large /?", r.causes()+" "+e.get("body"))
		assert.True(t, full == e.rows("t"))

		d.always(ok(strings.Repeat("x", 100*kib)))
		e.poll()
		e.set("go", `protocol.setCell(102, "0", text(100, "y"));`)
		e.set("go", `protocol.fillArray(100, [["new", text(900)]]);`)
		assert.Empty(t, r.causes(), "full tables leave room for replies and sets, and what does not grow is allowed")
		assert.Equal(t, 1, e.count())
	})
}

func TestEmptyCellsExtractsAndActionsCountToo(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		columns := []string{text(101, "id", cell("@this"))}
		for i := range 59 {
			columns = append(columns, text(102+i, fmt.Sprint("c", i)))
		}
		d.always(ok(`{"rows":` + numbers(200) + `,"text":"short"}`))
		e := r.start(load(t, polled(hourly), table(100, "t", from(20, "rows"), columns...), text(30, "out", from(20, "text")),
			text(31, "copy"), button(1, "go", `copy id="20"`, "parameter", 31)), limitedTo(1024*kib))
		d.always(ok(`{"rows":` + numbers(400) + `,"text":"` + strings.Repeat("x", 300*kib) + `"}`))
		e.poll()
		assert.Equal(t, "too_large too_large 200 short?", fmt.Sprint(r.causes(), " ", e.count(), " ", e.get("out")))
		e.set("go", "1")
		assert.Equal(t, "too_large", r.causes())
		assert.Equal(t, "null", e.get("copy"))
	})
}

func TestStagedPagesCountButNotBesideTheRowsThatTheyReplace(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		last, made := 8, 0
		d.answers(func(r request) answer {
			page, next := strings.Count(r.target, "+")+1, r.target+"+"
			if made++; page == last {
				next = ""
			}
			return ok(fmt.Sprintf(`{"rows":[[%d,"%s"]],"next":"%s"}`, made, strings.Repeat("x", 100*kib), next))
		})
		e := r.start(load(t, paged(), table(100, "t", from(20, "rows"), text(101, "id", cell("0")), text(102, "note", cell("1")))), limitedTo(1024*kib))
		e.poll()
		assert.Equal(t, " 8 16", fmt.Sprint(r.causes(), " ", e.count(), " ", made))
		last = 0
		e.poll()
		assert.Equal(t, "too_large 8 26", fmt.Sprint(r.causes(), " ", e.count(), " ", made))
		last = 8
		e.poll()
		assert.Empty(t, r.causes())
	})
}

func TestQueuedWorkCountsForTheValuesThatItHolds(t *testing.T) {
	queueing := lines(trigger(2, "", 0, "", 2), action(2, "execute", "group", 2), group(2, 2))
	for name, protocol := range map[string]string{
		"a group's request": lines(notes(`protocol.setParameter(30, text(100, String(i % 10))); protocol.checkTrigger(2);`),
			queueing, session(2, exchange("POST", "/", `<Data pid="30"/>`, 0))),
		"a group's row": lines(notes(`protocol.addRow(100, [i, text(100)]); protocol.deleteRow(100, String(i));`),
			strings.Replace(queueing, trigger(2, "", 0, "", 2), trigger(2, "parameter", 101, "change", 2), 1), get(2, "/{id:101}", 0)),
		"a queued QAction's row": lines(notes(`protocol.setRow(100, "a", ["a", text(100, String(i % 10))]);`), with(`options="queued"`, qaction(2, 102, ";"))),
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
				protocol = strings.Replace(protocol, "getParameter(1);", "getParameter(1); for (let i = 0; i < given; i++) {", 1)
				e := r.start(load(t, strings.Replace(protocol, "]]>", "}]]>", 1)), limitedTo(1024*kib))
				for range 10 {
					e.set("go", "4")
				}
				assert.Empty(t, r.causes(), "what has run holds nothing")
				e.set("go", "20")
				require.NotEmpty(t, r.failures)
				assert.Contains(t, r.failures[0].Message, "max_values")
			})
		})
	}
}

func TestSavedValuesComeBackAlsoOverTheLimit(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		p := load(t, strings.ReplaceAll(notes(`eval(given);`), `options=""`, `options=";save"`))
		r.start(p).set("go", `for (let i = 0; i < 5; i++) protocol.addRow(100, [i, text(100)]);`)
		e := r.start(p, limitedTo(200*kib), func(s *engine.Settings) {
			for _, saved := range r.disk {
				s.Saved = append(s.Saved, saved)
			}
		})
		assert.Equal(t, 5, e.count())
		e.set("go", `protocol.clearAllKeys(100);`)
		assert.Zero(t, e.count(), "a small set can still make room")
	})
}

func TestChangesOfALongLoopReachTheObserverBeforeItEnds(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.start(load(t, notes(`for (let i = 0; i < 12; i++) protocol.setParameter(30, text(4 << 10, String(i % 10))); protocol.checkTrigger(2);`),
			trigger(2, "", 0, "", 2), action(2, `sleep value="1000"`, "protocol", 0)),
			func(s *engine.Settings) { s.Watch = func(p *protocols.Param) bool { return p.ID == 30 } })
		go func() { assert.NoError(t, e.trySet("go", "1")) }()
		heard := func() int {
			r.mu.Lock()
			defer r.mu.Unlock()
			return len(r.changes)
		}
		pass(time.Second / 2)
		assert.Equal(t, 9, heard())
		pass(time.Second)
		assert.Equal(t, 12, heard())
	})
}

// BenchmarkMemoryOfValues sets what an element counts beside what its values really keep on the heap.
func BenchmarkMemoryOfValues(b *testing.B) {
	wide := []string{text(101, "id", cell("@this"))}
	for i := range 4 {
		wide = append(wide, number(102+i, fmt.Sprint("c", i), cell("@this")))
	}
	page, rows := 0, numbers(20_000)
	for name, c := range map[string]struct {
		protocol string
		reply    func() string
	}{
		"a million rows": {lines(polled(hourly), table(100, "t", from(20, "@this"), wide...)), func() string { return numbers(engine.MaxRows) }},
		"endless pages": {lines(paged(), keys(100, "t", from(20, "rows"))), func() string {
			page++
			return fmt.Sprintf(`{"rows":%s,"next":"/%d"}`, rows, page)
		}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r := newRig(b)
				r.devices[0].answers(func(request) answer { return ok(c.reply()) })
				before, e := liveHeap(), r.add(load(b, c.protocol), func(s *engine.Settings) { s.Timing.Timeout = time.Minute })
				e.Pause()
				e.poll()
				b.ReportMetric(liveHeap()-before, "MiB-kept")
				b.ReportMetric(float64(e.StoredBytes())/(1<<20), "MiB-counted")
				b.ReportMetric(float64(e.count()), "rows")
				r.close()
			}
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}
