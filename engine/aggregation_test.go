package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols"
)

// interpreted adds tags to a parameter's Interprete.
func interpreted(item, tags string) string {
	return strings.Replace(item, "</Interprete>", tags+"</Interprete>", 1)
}

// streams is a polled table with the columns id, site, rate (whose exception is -1) and share.
func streams() string {
	rate := interpreted(number(103, "rate", cell("2")), `<Exceptions><Exception value="n/a"><Value>-1</Value></Exception></Exceptions>`)
	return lines(polled(hourly), table(100, "streams", from(20, "@this"), text(101, "id", cell("0")), text(102, "site", cell("1")), rate, number(104, "share", cell("3"))))
}

func sites() string {
	return table(200, "sites", "", text(201, "name"), number(202, "figure"), number(203, "weight"))
}

// aggregated runs an aggregate action on the rates after each poll.
func aggregated(options string) string {
	return lines(trigger(1, "group", 1, "after", 1), action(1, `aggregate options="`+options+`"`, "parameter", 103))
}

func TestAggregateFigures(t *testing.T) {
	const rows = `[["a","x",0.1,1],["b","x",0.2,3],["c","y",6,1],["d","y","n/a",1],["e","y",null,1]]`
	for _, c := range []struct{ options, rows, want string }{
		{"type:sum", rows, "6.3 3"},
		{"type:avg", rows, "2.1 3"},
		{"type:min", rows, "0.1 1"},
		{"type:MAX", rows, "6 1"},
		{"type:count", rows, "3 3"},
		{"type:avg;weight:104", rows, "1.34 5"},
		{"type:sum;ignoreValues:6;allowValues:", rows, "0.3 2"},
		{"type:sum;allowValues:1/y,0/a;ignoreValues:0/c", rows, "0.1 1"},
		{"type:count;equationvalue:==,x,102,;equationvalue:&gt;=,3,104,", rows, "1 1"},
		{"type:count;equation:&lt;,104", rows, "2 2"},
		{"type:sum", `[]`, "0 0"},
		{"type:avg", `[]`, "null 0"},
		{"type:avg;defaultValue:1,-5", `[]`, "-5 0"},
		{"type:sum", `[["a","x","n/a"],["b","x",null]]`, "null 0"},
		{"type:sum;ignoreValues:-1", `[["a","x","n/a"]]`, "0 0"},
		{"type:sum", `[["a","x",9007199254740993],["b","x",2]]`, "9007199254740995 2"},
		{"type:avg", `[["a","x",18446744073709551615],["b","x",18446744073709551613]]`, "18446744073709551614 2"},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(ok(c.rows))
			e := r.run(streams(), number(1, "figure"), number(2, "weight"), aggregated(c.options+";return:1,2"))
			assert.Equal(t, c.want, e.get("figure")+" "+e.get("weight"), "%s of %s", c.options, c.rows)
		})
	}
}

func TestGroupsGetRowsAndDoNotKeepOldFigures(t *testing.T) {
	for options, want := range map[string][2]string{
		"type:sum":                     {"x,3,2 y,null,0", "x,0,0 y,4,1"},
		"type:sum;avoidZeroInResult":   {"x,3,2", "x,null,null y,4,1"},
		"type:avg":                     {"x,1.5,2", "x,null,0 y,4,1"},
		"type:max;defaultValue:202,-1": {"x,2,1", "x,-1,0 y,4,1"},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(ok(`[["a","x",1],["b","y","n/a"],["c","x",2],["d",null,7]]`))
			e := r.run(streams(), sites(), aggregated(options+";groupby:1;return:202,203"))
			assert.Equal(t, want[0], e.rows("sites"), options)
			d.always(ok(`[["b","y",4]]`))
			e.poll()
			assert.Equal(t, want[1], e.rows("sites"), options)
		})
	}
}

func TestSeveralColumnsMakeAGroup(t *testing.T) {
	for _, options := range []string{"groupby:1:202,3:203;return:204", "groupby:1,3;return:202,203,204"} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(ok(`[["a","1",1,2.3],["b","1",2,2.3],["c","y",4,1]]`))
			e := r.run(streams(), number(1, "status"), aggregated("type:sum;status:1;"+options),
				table(200, "pairs", "", text(201, "key"), text(202, "place"), number(203, "part"), number(204, "sum")))
			assert.Equal(t, "1.2.3,1,2.3,3 y.1,y,1,4", e.rows("pairs"))
			assert.Equal(t, "0", e.get("status"))

			d.always(ok(`[["a","1",1,2.3],["b","1.2",2,3]]`))
			e.poll()
			assert.Equal(t, "1.2.3,1,2.3,null y.1,y,1,0", e.rows("pairs"))
			assert.Equal(t, "2", e.get("status"))
			assert.Equal(t, "script", r.causes())
		})
	}
}

func TestAPolledTableOfGroupsKeepsItsOwnRows(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`[["a","b",1],["b","x",2]]`))
		e := r.run(streams(), table(200, "parents", from(20, "@this"), text(201, "name", cell("0")), number(202, "children")),
			aggregated("type:count;groupby:1;return:202"))
		e.poll()
		assert.Equal(t, "a,0 b,1", e.rows("parents"))
	})
}

func TestAnAggregateIsStaleWhileItsTableIs(t *testing.T) {
	for rows, sum := range map[string]string{`[["a","x",1],["b","x",2]]`: "3", `[]`: "0"} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(answer{status: 500})
			p := load(t, streams(), with(`save="true"`, number(1, "sum")), button(2, "add", `aggregate options="type:sum;return:1"`, "parameter", 103))
			e := r.start(p)
			e.set("add", "1")
			assert.Equal(t, "null", e.get("sum"), "nothing is known of the rows")
			d.always(ok(rows))
			e.poll()
			e.set("add", "1")
			assert.Equal(t, sum, e.get("sum"))
			d.always(answer{status: 500})
			e.poll()
			assert.Equal(t, sum+"?", e.get("sum"))
			again := r.start(p, func(s *engine.Settings) { s.Name, s.Saved = "restored", slices.Collect(maps.Values(r.disk)) })
			assert.Equal(t, sum+"?", again.get("sum"))
			d.always(ok(rows))
			e.poll()
			assert.Equal(t, sum, e.get("sum"))
		})
	}
}

func TestOneStaleRowMakesItsGroupAndTheTotalStale(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		serve := func(list, failing string) {
			d.answers(func(q request) answer {
				switch q.target {
				case "/":
					return ok(list)
				case failing:
					return answer{status: 500}
				}
				return ok(map[string]string{"/a": "1", "/b": "2", "/c": "0"}[q.target])
			})
		}
		const list = `[["a","x"],["b","y"],["c","y"]]`
		serve(list, "")
		p := load(t, text(20, "body"), text(21, "detail"), get(1, "/", 20), with(`forEach="100"`, get(2, "/{id:101}", 21)), group(1, 1, 2), timer(1, hourly, 1),
			table(100, "streams", from(20, "@this"), text(101, "id", cell("0")), text(102, "site", cell("1")), number(103, "rate", from(21, "@this"))),
			sites(), number(1, "total"), trigger(1, "group", 1, "after", 1, 2),
			action(1, `aggregate options="type:sum;groupby:1;return:202"`, "parameter", 103), action(2, `aggregate options="type:sum;return:1"`, "parameter", 202))
		e := r.start(p, func(s *engine.Settings) { s.Watch = func(p *protocols.Param) bool { return p.Name == "total" } })
		assert.Equal(t, "total=3", r.heard())
		serve(list, "/c")
		e.poll()
		assert.Equal(t, "x,1,null y,2?,null", e.rows("sites"))
		assert.Equal(t, "total=3?", r.heard())
		serve(`[["a","x"],["b","y"]]`, "/c")
		e.poll()
		assert.Equal(t, "x,1,null y,2,null", e.rows("sites"))
		assert.Equal(t, "total=3", r.heard())
	})
}

func TestAnAggregateRunsItsResultsLogicAndPutsBackWhatWasOverwritten(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`[["a","x",1],["b","x",2]]`))
		e := r.run(streams(), number(1, "sum"), number(2, "changes"), aggregated("type:sum;return:1"),
			trigger(2, "parameter", 1, "change", 2), action(2, "increment", "parameter", 2), button(3, "spoil", "increment", "parameter", 1))
		e.poll()
		assert.Equal(t, "1", e.get("changes"))
		e.set("spoil", "1")
		e.poll()
		assert.Equal(t, "3", e.get("sum"))
	})
}

// BenchmarkAggregate has a trigger on the column, so the action runs once for each cell. The time for a row stays level.
func BenchmarkAggregate(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r := newRig(b)
			defer r.close()
			e := r.add(load(b, "<Type>virtual</Type>", writer(20, "body"), sites(),
				table(100, "streams", from(20, "@this"), text(101, "id", cell("0")), text(102, "site", cell("1")), number(103, "rate", cell("2"))),
				trigger(1, "parameter", 103, "change", 1), action(1, `aggregate options="type:sum;groupby:1;return:202"`, "parameter", 103)))
			e.Start()
			var bodies [2]string
			for round := range bodies {
				rows := make([]string, count)
				for i := range rows {
					rows[i] = fmt.Sprintf(`["%d","%d",%d]`, i, i/10, i+round)
				}
				bodies[round] = "[" + strings.Join(rows, ",") + "]"
			}
			for round := 0; b.Loop(); round++ {
				assert.NoError(b, e.trySet("body", bodies[round%2]))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/row")
		})
	}
}
