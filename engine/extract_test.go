package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWhatIsReadFromAMissingFieldOrHeaderIsMissingToo(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		whole := answer{status: 200, header: "X-Level: 5 dB\r\n", body: `{"inner": "{\"n\": 1, \"rows\": [{\"id\": \"a\"}]}"}`}
		d.always(whole)
		e := r.run(strings.Replace(polled(hourly), "<Content pid", `<Headers><Header key="X-Level" pid="21"/></Headers><Content pid`, 1),
			text(21, "header"), number(22, "level", `<Extract from="21" regex="\d+"/>`),
			text(30, "inner", from(20, "inner")), number(31, "n", from(30, "n")), table(100, "rows", from(30, "rows"), text(101, "id", cell("id"))),
			script(5, "empty", `protocol.setParameter(30, null)`))
		shown := func() string { return e.get("level") + " " + e.get("n") + " " + e.rows("rows") + " " + r.causes() }
		e.set("empty", "1")
		assert.Equal(t, "5 1 a ", shown(), "logic may empty a document that has been read")

		d.always(ok(`{"inner": null}`))
		e.poll()
		assert.Equal(t, "null null a? extract", shown())

		d.always(whole)
		e.poll()
		assert.Equal(t, "5 1 a ", shown())
	})
}

func TestARateBehindAScriptFallsToZeroWithAnIdenticalReply(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.add(load(t, polled(hourly), text(21, "repaired"), number(22, "runs"), text(23, "port", from(21, "0")),
			number(30, "rate", `<Extract from="23" json="n" rate="true"/>`),
			table(100, "rows", from(21, "@this"), text(101, "id", cell("id")), number(102, "cellRate", `<Extract json="n" rate="true"/>`)),
			qaction(1, 20, `protocol.setParameters({repaired: '[{"id": "a", "n": ' + protocol.getParameter(20) + '}]', runs: protocol.getParameter(22) + 1})`)))
		e.Pause()
		var got []string
		for _, reading := range []string{"100", "200", "200", "200", "300"} {
			d.always(ok(reading))
			pass(10 * time.Second)
			e.poll()
			got = append(got, e.get("rate")+"/"+e.rows("rows"))
		}
		assert.Equal(t, "null/a,null 10/a,10 0/a,0 0/a,0 10/a,10", strings.Join(got, " "))
		assert.Equal(t, "3", e.get("runs"))
	})
}

func TestExtractsDoNotReadAFailedReplyInACell(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		answers := map[string]answer{"/": ok(`[{"id": "a"}, {"id": "b"}]`), "/a": ok("1"), "/b": {status: 404, body: "404"}}
		d.answers(func(q request) answer { return answers[q.target] })
		e := r.run(text(20, "body"), get(1, "/", 20), with(`forEach="100"`, get(2, "/{id:101}", 102)), group(1, 1, 2), timer(1, hourly, 1),
			table(100, "rows", from(20, "@this"), text(101, "id", cell("id")), text(102, "reply"), number(103, "n", from(102, "@this"))))
		assert.Equal(t, "a,1,1 b,404,null", e.rows("rows"))
	})
}

func TestAnIdenticalReplyPutsBackWhatWasCleared(t *testing.T) {
	for _, how := range []string{"clear", "clear on display"} {
		inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
			e := r.run(polled(hourly), number(30, "runs"), number(31, "level"), button(5, "wipe", how, "parameter", 31),
				qaction(1, 20, `protocol.setParameters({level: 7, runs: protocol.getParameter(30) + 1})`))
			e.set("wipe", "1")
			e.poll()
			e.poll()
			assert.Equal(t, "7 2", e.get("level")+" "+e.get("runs"), how)
		})
	}
}
