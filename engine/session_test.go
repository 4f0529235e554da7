package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/protocols/value"
)

// serving answers each target with its body, and any other with 404.
func serving(bodies map[string]string) func(request) answer {
	return func(r request) answer {
		if body, found := bodies[r.target]; found {
			return ok(body)
		}
		return answer{status: 404}
	}
}

func TestTheCauseOfAWritePassesThroughGroups(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{hangUp: true})
		e := r.start(load(t, pages(1, 2), button(1, "go", "execute", "group", 1), trigger(5, "group", 1, "after", 5), action(5, "execute", "group", 2),
			timer(1, hourly, 2)), func(s *engine.Settings) { s.Timing.Retries = new(2) })
		pass(time.Minute)
		e.set("go", "1")
		pass(time.Minute)
		assert.Equal(t, "/2 /2 /2 /1 /2", d.targets())
	})
}

func TestValuesStayTextInRequests(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.run(button(1, "go", "execute", "group", 1), group(1, 1), session(1,
			exchange("POST", "/j", `<Data escape="json">{"a":"{id:1}"}</Data>`, 0),
			exchange("POST", "/x", `<Data escape="xml"><![CDATA[<a>{id:1}</a>]]></Data>`, 0),
			exchange("GET", "/q?z=1", `<Parameters><Parameter key="a" pid="1"/></Parameters>`, 0),
			exchange("DELETE", "/items/{id:1}", "", 0)))
		e.set("go", `"<&/`)
		got := d.received()
		require.Len(t, got, 4)
		assert.Equal(t, []string{`{"a":"\"<&/"}`, "<a>&#34;&lt;&amp;/</a>", "/q?z=1&a=%22%3C%26%2F", "/items/%22%3C%26%2F"},
			[]string{got[0].body, got[1].body, got[2].target, got[3].target})
		assert.Equal(t, "application/json", got[0].header.Get("Content-Type"))
		e.set("go", "..")
		e.set("go", "")
		assert.Equal(t, 1, strings.Count(d.targets(), "/items"))
		assert.Equal(t, "request request", r.causes())
	})
}

func TestAFailedConnectionEndsTheSessionUnlessIgnored(t *testing.T) {
	for attribute, want := range map[string]string{`name="x"`: "/a /b: 1? 2? 3? 1", `ignoreTimeout="true"`: "/a /b /c: 1 2? 3 1"} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.answers(serving(map[string]string{"/a": "1", "/b": "2", "/c": "3"}))
			e := r.run(text(20, "ra"), text(21, "rb"), text(22, "rc"), number(33, "timeouts"),
				number(30, "a", from(20, "@this")), number(31, "b", from(21, "@this")), number(32, "c", from(22, "@this")),
				session(1, exchange("GET", "/a", "", 20), with(attribute, exchange("GET", "/b", "", 21)), exchange("GET", "/c", "", 22)),
				group(1, 1), timer(1, hourly, 1), trigger(1, "session", 1, "timeout", 1), action(1, "increment", "parameter", 33))
			d.answers(serving(map[string]string{"/a": "1", "/c": "3"}))
			e.poll()
			assert.Equal(t, "/a /b /c "+want, fmt.Sprintf("%s: %s %s %s %s", d.targets(), e.get("a"), e.get("b"), e.get("c"), e.get("timeouts")))
		})
	}
}

func TestRates(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.add(load(t, polled(hourly), number(30, "rate", `<Extract from="20" json="@this" rate="true"/>`)))
		e.Pause()
		var got []string
		for _, reading := range []string{"1000", "1100", "1100", "0", "0", "1300", "1400", "fail", "1500", "1600", "0", "20", "fail", "18446744073709551605", "18446744073709551615"} {
			if d.always(ok(reading)); reading == "fail" {
				d.always(answer{status: 500})
			}
			pass(10 * time.Second)
			e.poll()
			got = append(got, e.get("rate"))
		}
		assert.Equal(t, "null 10 0 null 0 null 10 10? null 10 null 2 2? null 1", strings.Join(got, " "))
	})
}

// tokenDevice lets in requests that carry the token of its latest login.
type tokenDevice struct {
	logins int
	token  string
}

func (d *tokenDevice) handle(r request) answer {
	switch {
	case r.target == "/login" && !strings.HasSuffix(r.body, "right"):
		return answer{status: 403}
	case r.target == "/login":
		d.logins++
		d.token = fmt.Sprint("token-", d.logins)
		return answer{status: 200, body: d.token, after: time.Second}
	case d.token == "" || r.header.Get("X-Token") != d.token:
		return answer{status: 401, body: "denied", after: time.Second}
	}
	return ok("in")
}

const tokenHeader = `<Headers><Header key="X-Token" pid="2"/></Headers>`

var withLogin = lines(param(1, "password", "password", "string", nil), text(2, "token"), text(20, "body"),
	with(`login="2"`, session(1, exchange("GET", "/", tokenHeader, 20))), group(1, 1),
	with(`logout="3"`, session(2, exchange("POST", "/login", `<Data pid="1"/>`, 2))), session(3, exchange("DELETE", "/logout", tokenHeader, 0)))

func password(text string) func(*engine.Settings) {
	return func(s *engine.Settings) { s.Password = text }
}

func TestTwoQueuesShareOneLogin(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		state := &tokenDevice{}
		d.answers(state.handle)
		e := r.start(load(t, withLogin, `<Thread connection="1001"/>`, with(`connection="1001"`, group(2, 1)), timer(1, hourly, 1, 2)), password("right"))
		pass(time.Minute)
		assert.Equal(t, "/login / /", d.targets())
		state.token = ""
		e.poll()
		e.Stop()
		assert.Equal(t, "/login / / / / /login / / /logout", d.targets())
		assert.Equal(t, "in?", e.get("body"))
		assert.Empty(t, r.causes())
	})
}

func TestRefusedCredentialsBackOff(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers((&tokenDevice{}).handle)
		began := time.Now()
		e := r.start(load(t, withLogin, timer(1, "1000", 1), writer(5, "poke")), password("wrong"))
		pass(4 * time.Minute)
		e.set("poke", "1")
		pass(2 * time.Second)
		var at []int
		for _, request := range d.received() {
			at = append(at, int(request.at.Sub(began).Round(10*time.Second).Seconds()))
		}
		assert.Equal(t, []int{0, 30, 90, 210, 240}, at)
		assert.Equal(t, "", strings.Trim(strings.ReplaceAll(r.causes(), "auth", ""), " "))
	})
}

func TestOneForbiddenSessionDoesNotHoldBackTheOthers(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(func(r request) answer {
			if r.target == "/2" || r.header.Get("Authorization") == "" {
				return answer{status: 401, header: "WWW-Authenticate: Basic realm=\"x\"\r\n"}
			}
			return ok("")
		})
		r.start(load(t, pages(1, 2, 3), timer(1, "1000", 1, 2, 3)), password("pw"), func(s *engine.Settings) { s.Username = "u" })
		pass(5 * time.Minute)
		assert.Greater(t, strings.Count(d.targets(), "/3"), 250)
		assert.Less(t, strings.Count(d.targets(), "/2"), 7)
	})
}

func runJob(t *testing.T, e element, job engine.Job) (results chan engine.JobResult, cancel func()) {
	t.Helper()
	results = make(chan engine.JobResult, 2)
	job.Group, job.Done = e.Protocol().FindGroup("1"), func(r engine.JobResult) { results <- r }
	cancel, err := e.RunJob(job)
	require.NoError(t, err)
	synctest.Wait()
	return results, cancel
}

func TestJobs(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: 200, body: `[{"id":"a"}]`, after: time.Second})
		e := r.run(text(20, "body"), get(1, "/", 20), group(1, 1), table(100, "t", from(20, "@this"), text(101, "id", cell("id"))))
		job := engine.Job{Result: e.Protocol().FindParam("t")}
		first, _ := runJob(t, e, job)
		second, cancelWaiting := runJob(t, e, job)
		third, cancelRunning := runJob(t, e, job)
		cancelWaiting()
		assert.True(t, (<-second).Cancelled)
		assert.Equal(t, [][]value.Value{{value.Text("a")}}, (<-first).Rows)
		synctest.Wait()
		cancelRunning()
		assert.True(t, (<-third).Cancelled)
		assert.Equal(t, "/ /", d.targets())

		d.always(ok("not JSON"))
		failed, _ := runJob(t, e, job)
		assert.Equal(t, engine.CauseExtract, (<-failed).Failure.Cause)
	})
}

func TestARefusalSpeaksOfCredentialsOnlyIfThereAreSome(t *testing.T) {
	for username, want := range map[string]string{"": "the login", "admin": "the credentials"} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.answers((&tokenDevice{}).handle)
			e := r.start(load(t, withLogin), func(s *engine.Settings) { s.Username = username })
			refused, _ := runJob(t, e, engine.Job{})
			assert.Contains(t, (<-refused).Failure.Message, "refusing "+want)
			heldBack, _ := runJob(t, e, engine.Job{})
			assert.Contains(t, (<-heldBack).Failure.Message, want)
		})
	}
}

func TestAJobLogsInAsItsCaller(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers((&tokenDevice{}).handle)
		e := r.start(load(t, withLogin), func(s *engine.Settings) { s.CallerCredentials = true })
		_, err := e.RunJob(engine.Job{Group: e.Protocol().FindGroup("1")})
		require.ErrorIs(t, err, engine.ErrRefused)
		good, _ := runJob(t, e, engine.Job{Username: "a", Password: "right"})
		bad, _ := runJob(t, e, engine.Job{Username: "b", Password: "wrong"})
		assert.Nil(t, (<-good).Failure)
		assert.Equal(t, engine.CauseAuth, (<-bad).Failure.Cause)
		assert.Equal(t, "/login / /logout /login", d.targets())
		assert.Empty(t, r.disk)
	})
}

var outlets = lines(polled(hourly), text(21, "outlet"),
	table(100, "outlets", from(20, "@this"), text(101, "id", cell("@this")), number(102, "watts", from(21, "watts"))),
	with(`forEach="100"`, get(2, "/{id:101}", 21)), group(2, 2), timer(2, hourly, 2))

func TestForEach(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		bodies := map[string]string{"/": `["a","b","c"]`, "/a": `{"watts":5}`, "/b": `{"watts":5}`, "/c": `{"watts":7}`}
		d.answers(serving(bodies))
		e := r.run(outlets)
		assert.Equal(t, "a,5 b,5 c,7", e.rows("outlets"))

		delete(bodies, "/a")
		bodies["/b"] = "<html>"
		e.poll()
		assert.Equal(t, "a,5? b,5? c,7", e.rows("outlets"))

		bodies["/a"] = `{"watts":6}`
		d.answers(func(r request) answer { return answer{status: 200, body: bodies[r.target], hangUp: r.target == "/b"} })
		e.poll()
		assert.Equal(t, "a,6? b,5? c,7?", e.rows("outlets"))
		assert.Equal(t, 2, strings.Count(d.targets(), "/c"), "a transport failure ends the loop")

		bodies["/b"] = `{"watts":1}`
		d.answers(serving(bodies))
		e.poll()
		assert.Equal(t, "a,6 b,1 c,7", e.rows("outlets"))
	})
}

func TestASetOnACellRunsBetweenRowsWithItsOwnRow(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(func(r request) answer {
			if r.target == "/" {
				return ok(`["a","b","c"]`)
			}
			return answer{status: 200, body: "{}", after: time.Second}
		})
		e := r.run(outlets, button(152, "watts", "execute one", "group", 3), get(3, "/set/{id:101}/{id:152}", 0), group(3, 3))
		e.set("watts", "1", "c")
		e.set("watts", "2", "a")
		e.set("watts", "3", "c")
		pass(time.Minute)
		assert.Equal(t, "/ /a /set/c/3 /set/a/2 /b /c", d.targets())
	})
}

func TestRowsGoOnlyAfterACompleteWalkOfThePages(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		bodies := map[string]string{"/list": `{"rows":["a","b"],"next":"?page=2"}`, "/list?page=2": `{"rows":["c"]}`}
		d.answers(serving(bodies))
		e := r.run(text(20, "body"), text(21, "next", from(20, "next")), with(`nextPage="21"`, get(1, "/list", 20)), group(1, 1), timer(1, hourly, 1),
			table(100, "t", from(20, "rows"), text(101, "id", cell("@this"))))
		assert.Equal(t, "a b c", e.rows("t"))

		bodies["/list"] = `{"rows":["b"],"next":"/more"}`
		e.poll()
		assert.Equal(t, "a? b? c? status", e.rows("t")+" "+r.causes())

		bodies["/more"] = `{"rows":["d","b","c"]}`
		e.poll()
		assert.Equal(t, "b d c", e.rows("t"))

		bodies["/more"] = `{"rows":[],"next":"/more"}`
		e.poll()
		assert.Equal(t, "b? d? c? loop", e.rows("t")+" "+r.causes())

		bodies["/more"] = `{"rows":[],"next":"http://127.0.0.1:2/"}`
		e.poll()
		assert.Equal(t, "blocked", r.causes())
	})
}

func TestATableFilledPerRow(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		bodies := map[string]string{"/": `["x","y"]`, "/x": `["x1","x2"]`, "/y": `["y1"]`}
		d.answers(serving(bodies))
		e := r.run(polled(hourly), text(21, "part"), table(100, "chassis", from(20, "@this"), text(101, "id", cell("@this"))),
			table(200, "fans", `<Extract from="21" json="@this" perRow="true"/>`, text(201, "fan", cell("@this"))),
			with(`forEach="100"`, get(2, "/{id:101}", 21)), group(2, 2), timer(2, hourly, 2))
		assert.Equal(t, "x1 x2 y1", e.rows("fans"))
		bodies["/x"] = `["x2"]`
		delete(bodies, "/y")
		e.poll()
		assert.Equal(t, "x2 y1?", e.rows("fans"))
		bodies["/"] = `[]`
		e.poll()
		assert.Empty(t, e.rows("fans"))
	})
}

func TestDynamicIP(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok("{}"))
		r.devices[1].always(ok(`{"moved":"127.0.0.1:3"}`))
		e := r.run(polled(hourly), strings.Replace(text(1, "address"), "<Type>", `<Type options="dynamic ip">`, 1), with(`setter="true"`, writer(2, "address")),
			qaction(1, 20, `const to = JSON.parse(protocol.getParameter(20)).moved; if (to) protocol.setParameter(1, to);`))
		require.ErrorIs(t, e.trySet("address", "no such:thing"), engine.ErrRefused)
		e.set("address", "127.0.0.1:2")
		e.poll()
		assert.Equal(t, "blocked", r.causes(), "a device cannot send the element elsewhere")
		assert.Equal(t, "127.0.0.1:2 http://127.0.0.1:2", e.get("address")+" "+e.Address())
		e.set("address", "")
		e.poll()
		assert.Equal(t, "/ /|/|", d.targets()+"|"+r.devices[1].targets()+"|"+r.devices[2].targets())

		e.set("address", "127.0.0.1:3")
		r.devices[2].always(ok(`{"moved":"127.0.0.1:3"}`))
		e.poll()
		assert.Empty(t, r.causes(), "a user may choose any address, also after the device has, and the device may then name that one")
	})
}

func TestAReplyWithoutWhatIsExpectedFails(t *testing.T) {
	expecting := func(attributes, xml string) string {
		return strings.Replace(xml, "<Response>", "<Response><Expect "+attributes+"/>", 1)
	}
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`{"n":1}`))
		e := r.run(with(`ignoreTimeout="404"`, expecting(`regex='"n"'`, get(1, "/", 20))), text(20, "body"), number(30, "n", from(20, "n")),
			group(1, 1), timer(1, hourly, 1), button(2, "go", "execute", "group", 2), group(2, 2), expecting(`header="Outcome" regex="^done$"`, get(2, "/go", 0)))
		d.always(ok(`{"error":"busy"}`))
		e.poll()
		assert.Equal(t, "1? status", e.get("n")+" "+r.causes())
		d.always(answer{status: 404, body: "{}"})
		e.poll()
		assert.Equal(t, "null ", e.get("n")+" "+r.causes())

		for header, want := range map[string]string{"Outcome: done\r\n": "", "Outcome: denied\r\n": "status", "": "status"} {
			d.always(answer{status: 200, header: header, body: "done"})
			e.set("go", "1")
			assert.Equal(t, want, r.causes(), header)
		}
	})
}

func TestKeyJoinKeepsTheRowsOfEachParentApart(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(serving(map[string]string{"/": `["x","y","z"]`, "/x": `[0,1]`, "/y": `[0]`, "/z": `[null]`}))
		e := r.run(polled(hourly), text(21, "part"), table(100, "chassis", from(20, "@this"), text(101, "id", cell("@this"))),
			table(200, "fans", `<Extract from="21" json="@this" perRow="true" keyJoin="/"/>`, text(201, "fan", cell("@this"))),
			with(`forEach="100"`, get(2, "/{id:101}", 21)), group(2, 2), timer(2, hourly, 2))
		assert.Equal(t, "x/0 x/1 y/0 extract", e.rows("fans")+" "+r.causes())
	})
}

func TestARateIsMeasuredOverAtLeastItsTime(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.add(load(t, polled(hourly), number(30, "rate", `<Extract from="20" json="@this" rate="true" over="15000"/>`)))
		e.Pause()
		var got []string
		for _, reading := range []string{"100", "100", "300", "300", "700", "5", "5", "25"} {
			d.always(ok(reading))
			pass(10 * time.Second)
			e.poll()
			got = append(got, e.get("rate"))
		}
		assert.Equal(t, "null null 10 10 20 null null 1", strings.Join(got, " "))
	})
}

func TestAValueThatASetReadBackGoesStaleWithThePoll(t *testing.T) {
	for _, reader := range []string{
		number(30, "n", from(20, "@this")),
		lines(number(30, "n"), qaction(1, 20, "protocol.setParameter(30, protocol.getParameter(20));")),
	} {
		for _, readBack := range []string{"1", "2"} {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				d.always(ok("1"))
				e := r.run(polled(hourly), reader, button(2, "go", "execute", "group", 2), group(2, 2), get(2, "/set", 20))
				d.always(ok(readBack))
				e.set("go", "1")
				e.poll()
				d.always(answer{hangUp: true})
				e.poll()
				assert.Equal(t, readBack+"?", e.get("n"))
			})
		}
	}
}

func TestAScaledRateKeepsTheDigitsOfALargeCounter(t *testing.T) {
	for sequence, want := range map[string]string{"factor:8": "800", "*:8;div:1000": "0.8"} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			scaled := strings.Replace(number(30, "rate", `<Extract from="20" json="@this" rate="true"/>`),
				"</Interprete>", "<Sequence>"+sequence+"</Sequence></Interprete>", 1)
			e := r.add(load(t, polled(hourly), scaled))
			e.Pause()
			for i, reading := range []string{"9223372036854775000", "9223372036854776000"} {
				d.always(ok(reading))
				pass(10 * time.Second)
				e.poll()
				assert.Equal(t, []string{"null", want}[i], e.get("rate"), sequence)
			}
		})
	}
}
