package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
)

func TestWhatMakesTheURL(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		e := r.run(button(1, "go", "execute", "group", 1), group(1, 1), session(1,
			exchange("GET", "/items/", `<Data pid="1"/>`, 0),
			exchange("GET", "/a?b=", `<Data>c d&amp;e=%26</Data>`, 0),
			exchange("GET", "/both", `<Data>unused</Data><Parameters><Parameter key="a">1</Parameter></Parameters>`, 0),
			strings.Replace(exchange("GET", "/written", "", 0), "<Request", `<Request pid="1"`, 1)))
		e.set("go", "7?full=1")
		assert.Equal(t, "/items/7?full=1 /a?b=c%20d&e=%26 /both?a=1 /written", d.targets())
	})
}

func elementCredentials(s *engine.Settings) { s.Username, s.Password = "element", "its password" }

// users lists who each request said that it was.
func users(d *device) string {
	var names []string
	for _, r := range d.received() {
		name, _, _ := (&http.Request{Header: r.header}).BasicAuth()
		names = append(names, "<"+name+">")
	}
	return strings.Join(names, "")
}

func TestADeviceThatSendsNoChallenge(t *testing.T) {
	for attributes, want := range map[string]string{
		`name="plain"`:              "<><element>",
		`loginMethod="credentials"`: "<element>",
		`loginMethod="credentials" userName="own" password="pw"`: "<own>",
		`login="2"`: "<>",
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(answer{status: http.StatusUnauthorized})
			r.start(load(t, with(attributes, get(1, "/", 0)), get(2, "/login", 0), group(1, 1), timer(1, "1000", 1)), elementCredentials)
			pass(20 * time.Second)
			assert.Equal(t, want, users(d), attributes)
		})
	}
}

func TestOnlyASessionsOwnCredentialsGoToTheHostThatItNames(t *testing.T) {
	const own = `loginMethod="credentials" userName="own" password="pw"`
	inVirtualTime(t, func(t *testing.T, r *rig, _ *device) {
		named, other := r.devices[1], r.devices[2]
		e := r.start(load(t, with(own, get(1, "http://127.0.0.1:2/token", 0)), with(`loginMethod="credentials"`, get(2, "http://127.0.0.1:2/", 0)),
			with(own, get(3, "http://127.0.0.1:{id:1}/", 0)), group(1, 1, 2, 3), button(1, "go", "execute", "group", 1)),
			elementCredentials, func(s *engine.Settings) { s.Port.AllowHosts = []string{"127.0.0.1:3"} })
		e.set("go", "3")
		assert.Equal(t, "<own><>|<>", users(named)+"|"+users(other))
	})
}

func TestAPasswordInTheProtocolsOwnHeaderBacksOff(t *testing.T) {
	for header, want := range map[string]string{"basic YTpi": "auth auth", "Bearer abc": "status status"} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(answer{status: http.StatusUnauthorized})
			e := r.run(session(1, exchange("GET", "/", `<Headers><Header key="Authorization">`+header+`</Header></Headers>`, 0)),
				group(1, 1), timer(1, hourly, 1))
			e.poll()
			assert.Equal(t, want, r.causes())
			assert.Len(t, d.received(), 1+strings.Count(header, "Bearer"))
		})
	}
}

func TestALoginThatHasEndedIsRenewedWithoutItsCookie(t *testing.T) {
	for loginOn, refusal := range map[string]answer{
		"401": {status: http.StatusUnauthorized},
		"302": {status: http.StatusFound, header: "Location: /sign-in\r\n"},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			logins, valid := 0, ""
			d.answers(func(q request) answer {
				switch cookie := q.header.Get("Cookie"); {
				case q.target == "/login" && cookie != "":
					return answer{status: http.StatusBadRequest}
				case q.target == "/login":
					logins++
					valid = fmt.Sprint("sid=", logins)
					return answer{status: http.StatusFound, header: "Location: /home\r\nSet-Cookie: " + valid + "\r\n"}
				case cookie != valid:
					return refusal
				}
				return ok(fmt.Sprint(logins))
			})
			e := r.run(text(20, "body"), with(`login="2" loginOn="`+loginOn+`"`, get(1, "/", 20)), session(2, exchange("POST", "/login", "", 0)),
				group(1, 1), timer(1, hourly, 1))
			valid = "revoked"
			e.poll()
			assert.Equal(t, "/login /home / / /login /home /", d.targets())
			assert.Equal(t, "2", e.get("body"))
			assert.Empty(t, r.causes())
		})
	}
}

func TestARedirectedWriteIsSentAgainAfterALoginOnlyIfItWasNotCarriedOut(t *testing.T) {
	for status, want := range map[int]string{
		http.StatusTemporaryRedirect: "/login /write /next /login /write /next",
		http.StatusPermanentRedirect: "/login /write /next /login /write /next",
		http.StatusFound:             "/login /write /next",
		http.StatusSeeOther:          "/login /write /next",
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			logins := 0
			d.answers(func(q request) answer {
				switch {
				case q.target == "/login":
					logins++
				case q.target == "/write":
					return answer{status: status, header: "Location: /next\r\n"}
				case logins == 1:
					return answer{status: http.StatusUnauthorized}
				}
				return ok("")
			})
			e := r.run(with(`login="2"`, session(1, exchange("POST", "/write", "", 0))), session(2, exchange("POST", "/login", "", 0)),
				group(1, 1), button(5, "go", "execute", "group", 1))
			e.set("go", "1")
			assert.Equal(t, want, d.targets())
		})
	}
}

func TestASetsGroupSendsTheTokenOfTheLatestLogin(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		logins, valid := 0, ""
		d.answers(func(q request) answer {
			switch {
			case q.target == "/login":
				logins++
				valid = fmt.Sprint("token-", logins)
				return answer{status: http.StatusOK, body: valid, after: time.Second}
			case q.header.Get("X-Token") != valid:
				return answer{status: http.StatusUnauthorized}
			case q.target == "/1":
				valid = "revoked"
			}
			return ok("")
		})
		parts := []string{
			text(20, "token"), session(9, exchange("POST", "/login", "", 20)), button(5, "first", "execute", "group", 1),
			button(6, "second", "execute", "group", 2), trigger(1, "group", 1, "after", 1), action(1, "add to execute", "group", 3),
		}
		for id := 1; id <= 3; id++ {
			parts = append(parts, group(id, id),
				with(`login="9"`, session(id, exchange("POST", fmt.Sprint("/", id), `<Headers><Header key="X-Token" pid="20"/></Headers>`, 0))))
		}
		e := r.run(parts...)
		e.set("first", "1")
		e.set("second", "1")
		pass(time.Minute)
		assert.Equal(t, "/login /1 /2 /login /2 /3", d.targets())
	})
}

func TestANonceForEachPollDoesNotDefeatTheBackOff(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: http.StatusUnauthorized})
		r.run(number(30, "nonce"), with(`login="2"`, get(1, "/", 0)), session(2, exchange("POST", "/login?n={id:30}", "", 0)),
			group(1, 1), timer(1, "1000", 1), trigger(1, "group", 1, "before", 1), action(1, "increment", "parameter", 30))
		pass(55 * time.Second)
		assert.Len(t, d.received(), 2, "the first change may be a new password")
		pass(time.Minute)
		assert.Len(t, d.received(), 3)
	})
}

func TestASignInFormThatRefusesThePasswordBacksOff(t *testing.T) {
	const post = `<Connection id="1"><Request verb="POST" url="/login"/><Response>%s</Response></Connection>`
	for name, c := range map[string]struct {
		loginOn, expect string
		poll            answer
	}{
		"its reply says so":           {loginOn: "401", expect: `<Expect regex="welcome"/>`},
		"the poll is led to it again": {loginOn: "302", poll: answer{status: http.StatusFound, header: "Location: /form\r\n"}},
		"a 401 follows a redirect":    {loginOn: "401", poll: answer{status: http.StatusMovedPermanently, header: "Location: /moved\r\n"}},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			answers := map[string]answer{"/login": ok("wrong password"), "/": c.poll, "/moved": {status: http.StatusUnauthorized}}
			d.answers(func(q request) answer { return answers[q.target] })
			r.run(with(`login="2" loginOn="`+c.loginOn+`"`, get(1, "/", 0)), session(2, fmt.Sprintf(post, c.expect)), group(1, 1), timer(1, "1000", 1))
			pass(25 * time.Second)
			assert.Less(t, strings.Count(d.targets(), "/login"), 3, name)
			assert.Regexp(t, `^auth( auth)+$`, r.causes(), name)
		})
	}
}

func TestAReadBeforeTheWriteDoesNotReplaceTheUsersValue(t *testing.T) {
	inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
		d.always(answer{status: http.StatusOK, body: `{"mode": "old"}`, after: time.Second})
		e := r.run(text(20, "body"), text(30, "mode", from(20, "mode")), with(`setter="true"`, button(5, "mode", "execute", "group", 1)),
			get(1, "/", 20), get(2, "/set/{id:30}", 0), group(1, 1, 2))
		e.set("mode", "a")
		e.set("mode", "b")
		pass(time.Minute)
		assert.Equal(t, "/ /set/a / /set/b", d.targets())
	})
}

func TestABadStatusNamesThePathButNoSecret(t *testing.T) {
	for _, c := range []struct{ url, request, want string }{
		{url: "/api/status;sid=1?pin={id:1}", want: " for /api/status"},
		{url: "?a=/b", want: " for /"},
		{url: "/open/{id:1}"},
		{url: "/open/", request: `<Data pid="1"/>`},
		{url: `pid="1"`},
	} {
		inVirtualTime(t, func(t *testing.T, r *rig, d *device) {
			d.always(answer{status: http.StatusNotFound})
			e := r.run(writer(1, "pin", `<Measurement><Type options="password">string</Type></Measurement>`), session(1, exchange("GET", c.url, c.request, 0)),
				group(1, 1), trigger(1, "parameter", 1, "change", 1), action(1, "execute", "group", 1))
			e.set("pin", "4711")
			require.Len(t, r.failures, 1)
			assert.Equal(t, "session 1: the device answered HTTP/1.1 404 X"+c.want, r.failures[0].Message)
		})
	}
}
