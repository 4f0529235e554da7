package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestThePageOfAListedStatusDoesNotCountAsStale(t *testing.T) {
	listing := func(parts, session string) string {
		return strings.Replace(parts, `<Session id="`+session+`"`, `<Session ignoreTimeout="404" id="`+session+`"`, 1)
	}
	byScript := lines(number(31, "byScript"), qaction(1, 20, `protocol.setParameter(31, JSON.parse(protocol.getParameter(20)).level)`))
	for name, c := range map[string]struct{ parts, target string }{
		"an Extract": {listing(lines(polled("1000"), level), "1"), "/"},
		"a script":   {listing(lines(polled("1000"), byScript), "1"), "/"},
		"a row":      {strings.Replace(perRow, `forEach=`, `ignoreTimeout="404" forEach=`, 1), "/a"},
	} {
		t.Run(name, func(t *testing.T) {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				answering := func(status int) {
					d.serves(map[string]answer{"/": ok(`[{"id": "a"}, {"id": "b"}]`), c.target: {status: status, body: "<html>No module</html>"}})
					pass(time.Minute)
				}
				d.serves(map[string]answer{c.target: notFound, "/": ok(`{"id": "a", "level": 1}`)})
				r.run(c.parts)
				answering(404)
				assert.Equal(t, "fresh", r.toldStale())
				answering(200)
				assert.NotNil(t, r.lastStale(), "the same page with a status that is not listed")
				answering(404)
				assert.Nil(t, r.lastStale())
			})
		})
	}
}

func TestAFailedScriptCountsOnlyWhileItsConditionHolds(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		read := qaction(1, 20, `protocol.setParameter(31, JSON.parse(protocol.getParameter(20)).input.rate)`)
		d.always(ok(`{"level": 1, "input": {"rate": 8}}`))
		e := r.run(polled("1000"), level, number(31, "rate"), strings.Replace(read, ">", "><Condition>id:30 == 1</Condition>", 1))
		d.always(ok(`{"level": 1}`))
		pass(3 * time.Second)
		d.always(ok(`{"level": 0}`))
		pass(time.Minute)
		assert.Equal(t, "fresh", r.toldStale())
		assert.Equal(t, "8?", e.get("rate"))
		d.always(ok(`{"level": 1}`))
		pass(time.Minute)
		assert.Equal(t, "script", r.toldStale())
		d.always(ok(`{"level": 0}`))
		pass(3 * time.Second)
		assert.Equal(t, "fresh", r.toldStale())
	})
}
