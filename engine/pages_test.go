package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// paged is session 1, which gets /list into body and follows next, with its group and timer.
func paged() string {
	return lines(text(20, "body"), text(21, "next", from(20, "next")), with(`nextPage="21"`, get(1, "/list", 20)), group(1, 1), timer(1, hourly, 1))
}

func keys(id int, name, inner string) string {
	return table(id, name, inner, text(id+1, name+"Key", cell("@this")))
}

func TestATableGetsAllOfAWalksPagesOrNone(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		bodies := map[string]string{"/list": `{"rows":[["a",1],["b",1]],"next":"/2"}`, "/2": `{"rows":[["c",1],["a",2]]}`}
		d.answers(serving(bodies))
		e := r.run(paged(), table(100, "t", from(20, "rows"), text(101, "id", cell("0")), number(102, "n", cell("1"))),
			text(30, "seen"), qaction(1, 100, `protocol.setParameter(30, (protocol.getParameter(30) ?? "") + protocol.rowCount(100));`))
		assert.Equal(t, "a,2 b,1 c,1", e.rows("t"), "a repeated row has its first place and its last cells")
		assert.Equal(t, "3", e.get("seen"), "the table's logic runs once")

		bodies["/list"] = `{"rows":[["new",5],["b",5]],"next":"/2"}`
		for second, cause := range map[string]string{
			`{"rows":[["c",1],["c",2]]}`: "extract",
			`{"rows":[["",1]]}`:          "extract",
			`{"rows":[`:                  "extract",
			`{"rows":[],"next":"/gone"}`: "status",
			`{"rows":[],"next":"/2"}`:    "loop",
		} {
			bodies["/2"] = second
			e.poll()
			assert.Equal(t, "a?,2? b?,1? c?,1? "+cause, e.rows("t")+" "+r.causes(), second)
		}
		bodies["/2"] = `{"rows":[]}`
		e.poll()
		assert.Equal(t, "new,5 b,5", e.rows("t"))
	})
}

func TestFailedLogicOnAPageLeavesOnlyCompleteTablesFresh(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		bodies := map[string]string{"/list": `{"a":[1],"b":[1],"next":"/2"}`, "/2": `{"a":[2],"b":[2]}`}
		d.answers(serving(bodies))
		e := r.run(paged(), keys(100, "a", from(20, "a")), keys(200, "b", from(20, "b")))
		bodies["/2"] = `{"a":[3],"b":[3,3]}`
		e.poll()
		assert.Equal(t, "1 3 / 1? 2?", e.rows("a")+" / "+e.rows("b"), "on the last page")
		bodies["/list"] = `{"a":[4],"b":[4,4],"next":"/2"}`
		e.poll()
		assert.Equal(t, "1? 3? / 1? 2?", e.rows("a")+" / "+e.rows("b"), "on an earlier one")
	})
}

func TestARateOnAPageGoesByThatPagesTime(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		start, lastPageTakes := time.Now(), time.Duration(0)
		d.answers(func(r request) answer {
			if r.target == "/2" {
				return answer{status: 200, body: `{"rows":[]}`, after: lastPageTakes}
			}
			return ok(fmt.Sprintf(`{"rows":[["a",%d]],"next":"/2"}`, 7*int(time.Since(start).Seconds())+1))
		})
		e := r.run(paged(), table(100, "t", from(20, "rows"), text(101, "id", cell("0")), number(102, "n", `<Extract json="1" rate="true"/>`)))
		pass(10 * time.Second)
		lastPageTakes = 4 * time.Second
		e.poll()
		assert.Equal(t, "a,7", e.rows("t"))
	})
}

func TestEndlessPagesOfTheSameRowsEnd(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		rows, page := numbers(20_000), 0
		d.answers(func(request) answer {
			page++
			return ok(fmt.Sprintf(`{"rows":%s,"next":"/%d"}`, rows, page))
		})
		e := r.run(paged(), keys(100, "t", from(20, "rows")))
		assert.Contains(t, r.failures[0].Message, "101 pages have listed more than the limit of 2000000 rows")
		assert.Empty(t, e.rows("t"))
	})
}

func numbers(count int) string {
	all := make([]string, count)
	for i := range all {
		all[i] = fmt.Sprint(i)
	}
	return "[" + strings.Join(all, ",") + "]"
}

func TestRowsThatAScriptAddsOnFailingPagesDoNotPileUp(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		bodies := map[string]string{"/list": `{"rows":["a"],"next":"/2"}`, "/2": `{"rows":["b","a"]}`}
		d.answers(serving(bodies))
		e := r.run(paged(), table(100, "t", "", text(101, "id")),
			qaction(1, 20, `protocol.fillArray(100, JSON.parse(protocol.getParameter(20)).rows.map(key => [key]));`))
		assert.Equal(t, "a b", e.rows("t"))
		delete(bodies, "/2")
		for _, key := range []string{"x", "y", "z"} {
			bodies["/list"] = `{"rows":["` + key + `"],"next":"/2"}`
			e.poll()
			assert.Equal(t, "a? b? "+key+"?", e.rows("t"))
		}
		bodies["/2"] = `{"rows":[""]}`
		e.poll()
		assert.Equal(t, "a? b?", e.rows("t"))
		bodies["/2"] = `{"rows":["b"]}`
		e.poll()
		assert.Equal(t, "z b", e.rows("t"))
	})
}

func TestRowsFromLoopsThatKeepFailingDoNotPileUp(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		bodies, silent := map[string]string{"/": `["w","x","y"]`, "/w": `["w1"]`, "/x": `["x1"]`, "/y": `["y1"]`}, ""
		d.answers(func(r request) answer {
			a := serving(bodies)(r)
			a.hangUp = r.target == silent
			return a
		})
		e := r.run(polled(hourly), text(21, "part"), keys(100, "chassis", from(20, "@this")),
			keys(200, "fans", `<Extract from="21" json="@this" perRow="true"/>`),
			with(`forEach="100"`, get(2, "/{id:101}", 21)), group(2, 2), timer(2, hourly, 2))
		bodies["/"], silent = `["x","y"]`, "/y"
		for _, key := range []string{"x2", "x3", "x4"} {
			bodies["/x"] = `["` + key + `"]`
			e.poll()
			assert.Equal(t, "x1? y1? "+key+"?", e.rows("fans"))
		}
		silent = ""
		e.poll()
		assert.Equal(t, "y1 x4", e.rows("fans"))
	})
}

func TestAFailedRequestForARowIsForgottenWithTheRow(t *testing.T) {
	for name, asks := range map[string]string{
		"a loop that fails": lines(with(`forEach="100"`, get(2, "/{id:101}", 21)), timer(2, hourly, 2)),
		"the row's logic":   lines(get(2, "/{id:101}", 21), trigger(2, "parameter", 101, "change", 2), action(2, "execute", "group", 2)),
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				poll := 0
				d.answers(func(r request) answer {
					if r.target == "/" {
						poll++
						return ok(fmt.Sprintf(`["k%d","silent"]`, poll))
					}
					return answer{status: 404, hangUp: r.target == "/silent"}
				})
				e := r.run(polled(hourly), text(21, "part"), keys(100, "t", from(20, "@this")), group(2, 2), asks)
				for range 20 {
					e.poll()
				}
				assert.Equal(t, []string{"k21"}, e.RememberedKeys())
			})
		})
	}
}

func TestAGroupThatSendsOneExchangeOfASessionFollowsItsPages(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(serving(map[string]string{"/list": `{"rows":["a"],"next":"/2"}`, "/2": `{"rows":["b"]}`}))
		twoExchanges := strings.Replace(paged(), "</Connection>", `</Connection><Connection id="2"><Request verb="GET" url="/other"/></Connection>`, 1)
		e := r.run(strings.Replace(twoExchanges, "<Session>", `<Session connection="1">`, 1), keys(100, "t", from(20, "rows")))
		assert.Equal(t, "/list /2", d.targets())
		assert.Equal(t, "a b", e.rows("t"))
	})
}
