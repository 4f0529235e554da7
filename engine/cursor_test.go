package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
)

// byCursor is a session that pages with the cursor in parameter 21, and the table that it fills.
func byCursor(verb, url, request string) string {
	return lines(text(20, "body"), with(`nextCursor="21"`, session(1, exchange(verb, url, request, 20))),
		group(1, 1), timer(1, hourly, 1), keys(100, "t", from(20, "rows")))
}

// inOrder answers with each body in turn, and then starts again.
func inOrder(bodies ...string) func(request) answer {
	count := -1
	return func(request) answer {
		count++
		return ok(bodies[count%len(bodies)])
	}
}

func (d *device) sent() (all []string) {
	for _, r := range d.received() {
		all = append(all, strings.TrimSpace(r.target+" "+r.body+strings.Join(r.header["After"], "|")))
	}
	return all
}

func TestACursorGoesWhereTheRequestPutsIt(t *testing.T) {
	const escaped = "a%2B%22%2F%3D"
	for _, c := range []struct{ verb, url, request, first, second string }{
		{"GET", "/?after={id:21}", "", "/", "/?after=" + escaped},
		{"GET", "/?after={id:21}&amp;n=5", "", "/?n=5", "/?after=" + escaped + "&n=5"},
		{"GET", "/?n=5&amp;after={id:21}", "", "/?n=5", "/?n=5&after=" + escaped},
		{"GET", "/?q=id>{id:21}", "", "/?q=id%3E", "/?q=id%3E" + escaped},
		{"GET", "/", `<Parameters><Parameter key="after" pid="21"/><Parameter key="n">5</Parameter></Parameters>`, "/?n=5", "/?after=" + escaped + "&n=5"},
		{"GET", "/", `<Headers><Header key="After" pid="21"/></Headers>`, "/", `/ a+"/=`},
		{"POST", "/", `<Data escape="json">{"after": "{id:21}" , "n": 5}</Data>`, `/ {"after": null , "n": 5}`, `/ {"after": "a+\"/=" , "n": 5}`},
		{"POST", "/", `<Data escape="json">{"after": {id:21}}</Data>`, `/ {"after": null}`, `/ {"after": a+\"/=}`},
		{"POST", "/", `<Data escape="json">{"q": "after:{id:21},x"}</Data>`, `/ {"q": "after:,x"}`, `/ {"q": "after:a+\"/=,x"}`},
		{"POST", "/", `<Data escape="form">after={id:21}&amp;n=5</Data>`, "/ n=5", "/ after=" + escaped + "&n=5"},
		{"POST", "/", `<Data escape="xml"><![CDATA[<a>{id:21}</a>]]></Data>`, "/ <a></a>", "/ <a>a+&#34;/=</a>"},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.answers(inOrder(`{"rows":[1],"next":"a+\"/="}`, `{"rows":[2]}`))
			e := r.run(byCursor(c.verb, c.url, c.request), text(21, "cursor", from(20, "next")))
			e.poll()
			assert.Equal(t, []string{c.first, c.second, c.first, c.second}, d.sent())
			assert.Equal(t, "1 2", e.rows("t")+r.causes())
		})
	}
}

func TestPagesEndOnAnEmptyCursorAndFailOnARepeatedOne(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`{"rows":[]}`))
		e := r.run(byCursor("GET", "/?after={id:21}", ""), text(21, "cursor", from(20, "next")))
		for i, end := range []string{``, `,"next":null`, `,"next":""`, `,"next":false`} {
			d.answers(inOrder(`{"rows":[],"next":0}`, `{"rows":["a"],"next":9007199254740993}`, fmt.Sprintf(`{"rows":[%d]%s}`, i, end)))
			e.poll()
			assert.Equal(t, fmt.Sprint("a ", i), e.rows("t")+r.causes())
			assert.True(t, strings.HasSuffix(d.targets(), " / /?after=0 /?after=9007199254740993"), d.targets())
		}
		d.answers(inOrder(`{"rows":["b"],"next":"x"}`, `{"rows":["c"],"next":"y"}`))
		e.poll()
		assert.Contains(t, r.failures[0].Message, `session 1: page 3 repeats the cursor "x"`)
		assert.Equal(t, "a? 3? loop", e.rows("t")+" "+r.causes())

		d.always(ok(`{"rows":["d"]}`))
		e.poll()
		assert.True(t, strings.HasSuffix(d.targets(), "=y /"), "a failed walk leaves no cursor for the next")
	})
}

func TestACursorFromAHeaderStartsAtItsDefaultAndOutlastsALogin(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		expired := false
		d.answers(func(r request) answer {
			switch {
			case r.target == "/from/start":
				return answer{status: 200, body: `{"rows":[1]}`, header: "Next: b\r\n"}
			case r.target == "/from/b" && !expired:
				expired = true
				return answer{status: 401}
			}
			return ok(`{"rows":[2]}`)
		})
		xml := strings.NewReplacer(`<Response>`, `<Response><Headers><Header key="Next" pid="21"/></Headers>`, `nextCursor=`, `login="2" nextCursor=`).
			Replace(byCursor("GET", "/from/{id:21}", ""))
		p := load(t, xml, get(2, "/login", 0), strings.Replace(text(21, "cursor"), "</Interprete>", "<DefaultValue>start</DefaultValue></Interprete>", 1))
		e := r.add(p)
		e.Pause()
		done := make(chan engine.JobResult, 1)
		_, err := e.RunJob(engine.Job{Group: p.Groups[0], Result: p.FindParam("t"), Done: func(result engine.JobResult) { done <- result }})
		require.NoError(t, err)
		assert.Len(t, (<-done).Rows, 2)
		assert.Equal(t, "/login /from/start /from/b /login /from/b", d.targets())
	})
}
