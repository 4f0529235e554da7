package engine_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

// typedColumn replaces the attributes of the ColumnOption with this pid.
func typedColumn(table, pid, attributes string) string {
	return strings.Replace(table, `pid="`+pid+`" options=""`, `pid="`+pid+`" `+attributes, 1)
}

func TestConcatenationAndDisplayKeyColumnsFollowAPoll(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		ports := table(100, "ports", from(20, "@this"), text(101, "key"), number(102, "slot", cell("0")), number(103, "port", cell("1")),
			text(104, "name", cell("2")), text(105, "label"), text(106, "shown"))
		ports = typedColumn(ports, "101", `type="concatenation" value="1,2" options=";separator=."`)
		ports = typedColumn(ports, "105", `type="concatenation" value="3,2" options=";separator=: "`)
		ports = typedColumn(ports, "106", `type="displaykey"`)
		ports = strings.Replace(ports, "</ArrayOptions>", "<NamingFormat>,Port ,104</NamingFormat></ArrayOptions>", 1)
		d.always(ok(`[[1,2,"in"],[1,3,"out"]]`))
		e := r.run(polled(hourly), ports, number(1, "changes"), trigger(1, "parameter", 105, "change", 1), action(1, "increment", "parameter", 1))
		assert.Equal(t, "1.2,1,2,in,in: 2,Port in 1.3,1,3,out,out: 3,Port out", e.rows("ports"))
		d.always(ok(`[[1,2,"up"]]`))
		e.poll()
		assert.Equal(t, "1.2,1,2,up,up: 2,Port up", e.rows("ports"))
		assert.Equal(t, "3", e.get("changes"))
		d.always(answer{status: 500})
		e.poll()
		assert.Equal(t, "1.2?,1?,2?,up?,up: 2?,Port up?", e.rows("ports"))
	})
}

func TestAConcatenationFollowsScriptsAndARestart(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		notes := table(100, "notes", "", text(101, "id"), text(102, "both"), text(103, "a"), text(104, "b"), text(105, "shown"))
		notes = typedColumn(typedColumn(notes, "102", `type="concatenation" value="2,3"`), "105", `type="displaykey"`)
		notes = strings.ReplaceAll(notes, `options=""`, `options=";save"`)
		p := load(t, notes, text(10, "out"), script(1, "run", `const p = protocol; p.setParameter("out", eval(p.getParameter(1)))`))
		e := r.start(p)
		e.set("run", `p.fillArray(100, [["1", "x", "y"], ["2"]]); const before = p.getCell(102, "1");
			p.setCell(104, "1", "z"); before + " " + p.getCell(102, "1")`)
		assert.Equal(t, "xy xz", e.get("out"))
		e.set("run", `try { p.setCell(102, "1", "own") } catch (e) { e.message }`)
		assert.Contains(t, e.get("out"), "column both is made from other columns, and cannot be set")
		again := r.start(p, func(s *engine.Settings) { s.Name, s.Saved = "restored", slices.Collect(maps.Values(r.disk)) })
		assert.Equal(t, "1,xz,x,z,1 2,null,null,null,2", again.rows("notes"))
	})
}
