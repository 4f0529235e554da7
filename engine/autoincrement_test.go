package engine_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

// numbered has a table with an autoincrement key, and a script that evaluates what it is set to.
func numbered(keyAttributes, options string) string {
	events := table(100, "events", "", text(101, "id"), text(102, "what"))
	events = strings.Replace(events, `pid="101"`, `pid="101" type="autoincrement" `+keyAttributes, 1)
	events = strings.ReplaceAll(events, `options=""`, `options="`+options+`"`)
	return lines(events, text(10, "out"), script(1, "run", `const p = protocol; p.setParameter("out", eval(p.getParameter(1)))`))
}

func TestAnAutoincrementColumnNumbersNewRows(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		e := r.run(numbered(`value="10"`, ""))
		e.set("run", `[p.addRowReturnKey(100), p.addRowReturnKey(100, [null, "b"]), p.addRowReturnKey(100, ["20", "c"]),
			p.addRow(100, {what: "d"}), p.deleteRow(100, 21), p.addRowReturnKey(100, ["", "e"])].join()`)
		assert.Equal(t, "11,12,20,,,22", e.get("out"))
		assert.Equal(t, "11,null 12,b 20,c 22,e", e.rows("events"))

		e.set("run", `p.addRow(100, "9223372036854775807"); try { p.addRow(100) } catch (e) { e.message }`)
		assert.Equal(t, "table events has had the key 9223372036854775807, and there is none after it", e.get("out"))
	})
}

func TestTheCounterOutlastsARestartIfTheRowsDo(t *testing.T) {
	for options, next := range map[string]string{";save": "3", "": "1"} {
		inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
			p := load(t, numbered("", options))
			e := r.start(p)
			e.set("run", `p.addRow(100); p.addRow(100); p.deleteRow(100, 2)`)
			saved := slices.Collect(maps.Values(r.disk))
			e.Stop()
			e.Start()
			again := r.start(p, func(s *engine.Settings) { s.Name, s.Saved = "from the disk", saved })
			for _, e := range []element{e, again} {
				e.set("run", `p.addRowReturnKey(100)`)
				assert.Equal(t, next, e.get("out"), e.Name())
			}
		})
	}
}
