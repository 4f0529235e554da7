package engine_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

// conditionally gets a URL into the parameter 20, and sends back the ETag that it keeps in another.
func conditionally(id int, url, etag string) string {
	request := `<Headers><Header key="If-None-Match" pid="` + etag + `"/></Headers>`
	return strings.Replace(session(id, exchange("GET", url, request, 20)), "<Response>", `<Response><Headers><Header key="ETag" pid="`+etag+`"/></Headers>`, 1)
}

// caching answers 304, without an ETag, to whoever has the present body.
func caching(bodies map[string]string) func(request) answer {
	return func(r request) answer {
		if body := bodies[r.target]; r.header.Get("If-None-Match") != body {
			return answer{status: 200, body: body, header: "ETag: " + body + "\r\n"}
		}
		return answer{status: 304}
	}
}

func (d *device) conditions() (sent string) {
	for _, r := range d.received() {
		sent += map[bool]string{false: "?", true: "."}[r.header.Get("If-None-Match") == ""]
	}
	return sent
}

func TestA304ConfirmsTheLastReply(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(caching(map[string]string{"/": `{"level":1}`}))
		e := r.run(text(20, "body"), with(`save="true"`, text(21, "etag")), level, number(31, "rate", `<Extract from="20" json="level" rate="true"/>`),
			conditionally(1, "/", "21"), group(1, 1), timer(1, hourly, 1), button(5, "clear", "clear", "parameter", 20))
		pass(time.Second)
		e.set("clear", "1")
		e.poll()
		pass(time.Second)
		e.poll()
		assert.Equal(t, "1 0", e.get("level")+" "+e.get("rate"))
		assert.WithinDuration(t, time.Now(), e.Reading(e.Protocol().FindParam("level")).ReadAt, 0)

		e.Stop()
		e.Start()
		pass(time.Second)
		assert.Equal(t, "1", e.get("level"), "a saved ETag has no reply to confirm")
		assert.Equal(t, ".???.", d.conditions())
		assert.Empty(t, r.causes())
	})
}

func TestA304ConfirmsEachRowsOwnReply(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(caching(map[string]string{"/": `[{"id":"a"},{"id":"b"}]`, "/a": `{"level":1}`, "/b": `{"level":2}`}))
		e := r.run(text(19, "list"), text(20, "body"), get(1, "/", 19), with(`forEach="100"`, conditionally(2, "/{id:101}", "103")),
			table(100, "ports", from(19, "@this"), text(101, "id", cell("id")), number(102, "speed", from(20, "level")), text(103, "etag")),
			group(1, 1, 2), timer(1, hourly, 1))
		e.poll()
		assert.Equal(t, `a,1,{"level":1} b,2,{"level":2}`, e.rows("ports"))
		assert.Equal(t, "....??", d.conditions())
	})
}

func TestA304DoesNotMendWhatWasWrong(t *testing.T) {
	parts := lines(text(20, "body"), text(21, "etag"), level, group(1, 1), timer(1, hourly, 1))
	for name, c := range map[string]struct{ session, causes string }{
		"nothing found": {conditionally(1, "/", "21"), "extract extract"},
		"an Expect":     {strings.Replace(conditionally(1, "/", "21"), "</Response>", `<Expect regex="level"/></Response>`, 1), "status status"},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.answers(caching(map[string]string{"/": `{"level":1}`}))
			e := r.run(parts, c.session)
			d.answers(caching(map[string]string{"/": `{"error":1}`}))
			e.poll()
			e.poll()
			assert.Equal(t, "1? "+c.causes, e.get("level")+" "+r.causes(), name)
		})
	}
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(nil)
		e := r.run(polled(hourly), level)
		d.always(answer{status: 304})
		e.poll()
		assert.Equal(t, "1? status", e.get("level")+" "+r.causes(), "the request had no condition")
	})
}

func TestA204EmptiesWhatAReadFillsAndNothingForAWrite(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		full := ok(`{"level": 1, "rows": [{"id": "a"}], "inner": [{"id": "b"}]}`)
		d.serves(map[string]answer{"/": full, "/set": {status: 204}})
		e := r.run(polled(hourly), level, text(31, "inner", from(20, "inner")),
			table(100, "rows", from(20, "rows"), text(101, "id", cell("id"))), table(200, "nested", from(31, "@this"), text(201, "key", cell("id"))),
			get(2, "/set", 20), group(2, 2), button(5, "write", "execute", "group", 2), button(6, "refresh", "execute", "group", 1))
		look := func() string {
			return e.get("level") + "|" + e.rows("rows") + "|" + e.rows("nested") + "|" + r.causes()
		}
		e.set("write", "1")
		assert.Equal(t, "1|a|b|", look())
		for _, read := range []func(){e.poll, func() { e.set("refresh", "1") }} {
			d.always(answer{status: 204})
			read()
			read()
			assert.Equal(t, "null|||", look())
			d.always(full)
			e.poll()
			assert.Equal(t, "1|a|b|", look())
		}
	})
}

func TestNTLMAndNegotiateAreNamedAsUnsupported(t *testing.T) {
	for challenges, says := range map[string]string{
		"NTLM":                                "it asks for NTLM authentication, which is unsupported",
		"Negotiate\r\nWWW-Authenticate: NTLM": "it asks for NTLM or Negotiate authentication, which is unsupported",
		`NTLM, Basic realm="x"`:               "refusing the credentials",
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(answer{status: 401, header: "WWW-Authenticate: " + challenges + "\r\n"})
			r.start(load(t, polled(hourly)), func(s *engine.Settings) { s.Username, s.Password = "admin", "secret" })
			assert.Contains(t, r.failures[0].Message, says)
			assert.Equal(t, strings.Contains(says, "unsupported"), strings.Contains(r.failures[0].Message, "unsupported"))
		})
	}
}

func TestTextThatIsNoNumberIsTheReasonForAnEmptyValue(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.start(load(t, polled(hourly), level, number(31, "rate", `<Extract from="20" json="level" rate="true"/>`), number(32, "byScript"),
			number(33, "pin", `<Measurement><Type options="password">number</Type></Measurement>`, from(20, "pin")),
			table(100, "rows", from(20, "rows"), text(101, "id", cell("id")), number(102, "n", cell("n"))),
			qaction(1, 20, `if (protocol.getParameter(20) != "/") protocol.setParameter(32, JSON.parse(protocol.getParameter(20)).level)`)),
			func(s *engine.Settings) { s.Password = "correct-horse" })
		rows := e.Protocol().FindParam("rows")
		reason := func(name string) string { return e.Reading(e.Protocol().FindParam(name)).Reason }
		reasons := func(text string) (all []string) {
			d.always(ok(strings.ReplaceAll(`{"level": X, "pin": "12ab", "rows": [{"id": "a", "n": 1}, {"id": "b", "n": X}]}`, "X", text)))
			e.poll()
			e.ScanRows(rows, 0, func(row engine.Row) bool {
				all = append(all, row.Reading(1).Reason)
				return true
			})
			return append(all, reason("level"), reason("rate"), reason("byScript"))
		}
		const high = `"high" is not a number`
		assert.Equal(t, []string{"", high, high, high, high}, reasons(`"high"`))
		assert.Equal(t, "null a,1 b,null", e.get("level")+" "+e.rows("rows"))
		assert.Equal(t, "a secret is not a number", reason("pin"))

		version := e.TableVersion(rows)
		assert.Contains(t, reasons(`"1,300"`)[1], `decimal=","`)
		assert.Greater(t, e.TableVersion(rows), version)
		assert.NotContains(t, reasons(`"` + strings.Repeat("x", 70) + `correct-horse` + strings.Repeat("x", 999) + `"`)[1], "correct")
		for _, good := range []string{"5", "null"} {
			reasons(`"high"`)
			assert.Equal(t, []string{"", "", "", "", ""}, reasons(good))
		}
	})
}

// Pages and rows that share the parameter for a condition send each other's.
func TestA304DoesNotConfirmAReplyThatItsConditionIsNotAbout(t *testing.T) {
	for validator, condition := range map[string]string{"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			version, last := "Sat, 01 Jan 2000 00:00:01 GMT", "old"
			d.answers(func(r request) answer {
				body := map[string]string{"/list": `{"rows":["a"],"next":"/2"}`, "/2": `{"rows":["` + last + `"]}`}[r.target]
				if r.header.Get(condition) == version {
					return answer{status: 304}
				}
				return answer{status: 200, body: body, header: validator + ": " + version + "\r\n"}
			})
			e := r.run(text(20, "body"), text(21, "next", from(20, "next")), text(22, "version"), keys(100, "t", from(20, "rows")), group(1, 1), timer(1, hourly, 1),
				strings.NewReplacer("ETag", validator, "If-None-Match", condition).Replace(with(`nextPage="21"`, conditionally(1, "/list", "22"))))
			version, last = "Sat, 01 Jan 2000 00:00:02 GMT", "new"
			e.poll()
			assert.Equal(t, "a new", e.rows("t"), validator)
			before := len(d.received())
			e.poll()
			assert.Equal(t, "a new", e.rows("t"), validator)
			assert.Len(t, d.received(), before+2, "each page is confirmed")
		})
	}
}

func TestA304DoesNotConfirmTheReplyForAnotherURL(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(func(r request) answer {
			if r.header.Get("If-None-Match") == "1" {
				return answer{status: 304}
			}
			return answer{status: 200, body: `{"level":` + r.target[1:] + `}`, header: "ETag: 1\r\n"}
		})
		e := r.run(text(20, "body"), text(21, "etag"), text(22, "channel"), level, conditionally(1, "/1{id:22}", "21"), group(1, 1), timer(1, hourly, 1),
			script(5, "switch", `protocol.setParameter(22, "2")`))
		e.set("switch", "1")
		e.poll()
		assert.Equal(t, "12", e.get("level"))
	})
}

func TestA204EmptiesWhatAScriptFills(t *testing.T) {
	const fills = `protocol.setParameter(31, reply.level); protocol.setParameter(32, reply.level); protocol.setParameter(33, reply.level);` +
		`protocol.fillArray(100, [["a"]]); protocol.setRow(200, "event", ["event"]);`
	for name, c := range map[string]struct{ start, level string }{
		"that throws":         {`const reply = JSON.parse(protocol.getParameter(20));`, "null"},
		"that returns":        {`if (!protocol.getParameter(20)) return; const reply = JSON.parse(protocol.getParameter(20));`, "null"},
		"that sets something": {`protocol.setParameter(31, 0); const reply = JSON.parse(protocol.getParameter(20));`, "0"},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.serves(nil)
			e := r.run(text(20, "body"), get(1, "/?after={id:33}", 20), group(1, 1), timer(1, hourly, 1),
				number(31, "byScript"), with(`save="true"`, number(32, "saved")), number(33, "cursor"),
				table(100, "list", "", text(101, "id")), table(200, "log", "", text(201, "key")), qaction(1, 20, c.start+fills))
			look := func() string {
				return strings.Join([]string{e.get("byScript"), e.rows("list"), e.get("saved"), e.get("cursor"), e.rows("log"), r.causes()}, "|")
			}
			for range 2 {
				assert.Equal(t, "1|a|1|1|event|", look(), name)
				d.always(answer{status: 204})
				e.poll()
				e.poll()
				assert.Equal(t, c.level+"||1|1|event|", look(), name)
				d.serves(nil)
				e.poll()
			}
		})
	}
}

func TestA204EmptiesOnlyItsOwnRowAndSession(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		replies := map[string]answer{"/": ok(`["a","b"]`)}
		d.serves(replies)
		e := r.run(text(19, "list"), text(20, "body"), get(1, "/", 19), with(`forEach="100"`, get(2, "/{id:101}", 20)), group(1, 1, 2), timer(1, hourly, 1),
			table(100, "ports", from(19, "@this"), text(101, "id", cell("@this")), number(102, "speed")),
			qaction(1, 20, `protocol.setCell(102, protocol.rowKey(), JSON.parse(protocol.getParameter(20)).level)`))
		replies["/a"] = answer{status: 204}
		e.poll()
		assert.Equal(t, "a,null b,1", e.rows("ports")+r.causes())
	})
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(map[string]answer{"/1": ok(`{"31": 1}`), "/2": ok(`{"32": 2}`), "/3": ok(`{"33": 3}`)})
		e := r.run(text(20, "body"), get(1, "/1", 20), get(2, "/2", 20), get(3, "/3", 20), group(1, 1, 2, 3), timer(1, hourly, 1),
			number(31, "a"), number(32, "b"), number(33, "c"), qaction(1, 20, `protocol.setParameters(JSON.parse(protocol.getParameter(20)))`))
		d.serves(map[string]answer{"/1": {status: 204}, "/2": {status: 204}, "/3": ok(`{"33": 3}`)})
		e.poll()
		assert.Equal(t, "null null 3", e.get("a")+" "+e.get("b")+" "+e.get("c")+r.causes())
	})
}
