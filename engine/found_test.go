package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine"
)

func TestAReplyInWhichNothingIsFoundFails(t *testing.T) {
	field := func(id int, attributes string) string {
		return text(id, fmt.Sprint("p", id), `<Extract from="20" `+attributes+`/>`)
	}
	rows := func(attributes, key string) string {
		return table(100, "t", `<Extract from="20" `+attributes+`/>`, text(101, "id", `<Extract `+key+`/>`))
	}
	for extracts, replies := range map[string]map[string]bool{
		lines(field(30, `json="a"`), field(31, `json="b.#(x>1).c"`)): {
			`{"a": null}`: true, `{"b": [{"x": 2, "c": null}]}`: true, `{"error": 1}`: false, `[]`: false, `"OK"`: false,
		},
		field(30, `json="a" optional="true"`):                               {`{}`: true},
		lines(field(30, `json="a" optional="true"`), field(31, `json="b"`)): {`{}`: false, `{"a": 1}`: true},
		lines(field(30, `json="a"`), rows(`json="l"`, `json="id"`)):         {`{"l": []}`: true, `{"l": null}`: true, `{}`: false},
		field(30, `xpath="/d/a"`):                                           {`<d><a/></d>`: true, `<d/>`: false, `<html><p>Sorry</p></html>`: false},
		rows(`xpath="/d/l/p[@n='a/b' or @up]"`, `xpath="@id"`):              {`<d><l/></d>`: true, `<d><error/></d>`: false},
		rows(`xpath="//p"`, `xpath="@id"`):                                  {`<html/>`: false},
		rows(`xpath="//p" optional="true"`, `xpath="@id"`):                  {`<l/>`: true},
		field(30, `regex="a(\d)?"`):                                         {`a`: true, `Login`: false, ``: false},
		rows(`regex="port \d"`, `regex="\d"`):                               {"\n": true, `Login`: false},
		field(30, `csv="a"`):                                                {"a,b\n,1\n": true, "a,b\n": true, "x,y\n1,2\n": false},
	} {
		for reply, found := range replies {
			inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
				d.always(ok(reply))
				r.run(polled(hourly), extracts)
				assert.Equal(t, map[bool]string{false: "extract"}[found], r.causes(), "%s\n%s", extracts, reply)
			})
		}
	}
}

func TestWhereNothingNeedsToBeFound(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(ok(`{}`))
		e := r.run(text(20, "page"), text(30, "next", from(20, "next")), text(21, "login"), text(31, "notice", from(21, "notice")),
			text(22, "answer"), text(32, "error", from(22, "error")),
			with(`nextPage="30" login="2"`, get(1, "/", 20)), get(2, "/login", 21), get(3, "/write", 22),
			group(1, 1), timer(1, hourly, 1), group(3, 3), button(5, "write", "execute", "group", 3))
		e.set("write", "1")
		assert.Equal(t, "/login / /write", d.targets())
		assert.Empty(t, r.causes())
	})
}

func TestAReadBackInWhichNothingIsFoundKeepsTheValues(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.serves(nil)
		e := r.run(polled(hourly), level, button(5, "refresh", "execute", "group", 1))
		d.always(ok(`{"error": 1}`))
		e.set("refresh", "1")
		assert.Equal(t, "1? extract", e.get("level")+" "+r.causes())
	})
}

// expecting is a session with the login session 2, whose replies must have a level.
func expecting(id int, verb, url string) string {
	return with(`login="2"`, strings.Replace(session(id, exchange(verb, url, "", 20)), "</Response>", `<Expect regex="level"/></Response>`, 1))
}

// expiring is a device that answers so many requests after each login, and then says with a good status that it will not.
func expiring(lasts int) func(request) answer {
	left := 0
	return func(r request) answer {
		if left--; r.target == "/login" {
			left = lasts
		}
		if left < 0 {
			return ok(`{"error": "expired"}`)
		}
		return ok(`{"level": 1}`)
	}
}

func TestAMissedExpectRenewsTheLogin(t *testing.T) {
	common := lines(text(20, "body"), level, get(2, "/login", 0), group(1, 1), timer(1, hourly, 1))
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(expiring(1))
		e := r.run(common, expecting(1, "GET", "/"))
		e.poll()
		e.poll()
		assert.Equal(t, "/login / / /login / / /login /", d.targets())
		assert.Equal(t, "1", e.get("level")+r.causes())
	})
	for _, write := range []string{expecting(3, "GET", "/set"), strings.Replace(expecting(3, "POST", "/set"), "<Request ", `<Request resend="true" `, 1)} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.answers(expiring(1))
			e := r.run(common, expecting(1, "GET", "/"), write, group(3, 3), button(5, "write", "execute", "group", 3))
			e.set("write", "1")
			e.poll()
			assert.Equal(t, "/login / /set /login /", d.targets(), "a write is not sent again")
			assert.Equal(t, "status", r.causes())
		})
	}
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(expiring(1))
		e := r.run(common, expecting(1, "POST", "/"))
		e.poll()
		e.poll()
		assert.Equal(t, "/login / / /login /", d.targets(), "nor is a timer's POST")
	})
}

func TestLoginsThatDoNotHelpAreSpacedOut(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.answers(expiring(0))
		e := r.run(text(20, "body"), level, get(2, "/login", 0), group(1, 1), timer(1, "1000", 1), expecting(1, "GET", "/"))
		pass(5 * time.Minute)
		assert.LessOrEqual(t, strings.Count(d.targets(), "/login"), 5)
		assert.Equal(t, engine.Timeout, e.State())
		d.serves(nil)
		pass(time.Second)
		assert.Equal(t, "1", e.get("level"))
	})
}
