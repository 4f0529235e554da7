package port_test

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/port"
)

func headers(lines ...string) []port.Header {
	var all []port.Header
	for _, line := range lines {
		key, value, _ := strings.Cut(line, ":")
		all = append(all, port.Header{Key: key, Value: value})
	}
	return all
}

func TestParseAddress(t *testing.T) {
	for _, c := range []struct {
		text        string
		defaultPort int
		want        string
	}{
		{" Device.Example ", 0, "http://device.example:80"},
		{"device", 8080, "http://device:8080"},
		{"device", 443, "https://device:443"},
		{"device:443", 80, "https://device:443"},
		{"http://device:443", 0, "http://device:443"},
		{"HTTPS://device", 80, "https://device:443"},
		{"https://device", 8443, "https://device:8443"},
		{"device:81/my api/", 0, "http://device:81/my%20api"},
		{"[::1]:80", 0, "http://[::1]:80"},
		{"0:0::1", 0, "http://[::1]:80"},
		{"https://[fe80::1%25eth0]", 0, "https://[fe80::1%eth0]:443"},
		{"gerät", 0, "http://xn--gert-noa:80"},
	} {
		a, err := port.ParseAddress(c.text, c.defaultPort)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, a.String())
	}
	for text, want := range map[string]string{
		"": "not a host name", "a b": "not a host name", "[::1": "not a host name", "a:0": "1 to 65535", "a:70000": "1 to 65535", "a:": "1 to 65535",
		"ftp://a": "neither http nor https", "a/?token=hunter2": "no query", "http://u:hunter2@a": "credentials", "http://u:hunter2/x@a": "credentials",
		"[fe80::1%a\r\nb]": "not a host name",
	} {
		_, err := port.ParseAddress(text, 0)
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, s := range map[string]port.Settings{
		"allow_hosts: the entry": {AllowHosts: []string{"a/b"}},
		"allow_hosts: \"*.a\"":   {AllowHosts: []string{"*.a"}},
		"proxy: expected":        {Proxy: "socks5://u:hunter2@a"},
		"tls.ca":                 {TLS: port.TLS{CA: []byte("x")}},
		"tls.cert":               {TLS: port.TLS{Key: []byte("hunter2")}},
		"tls.fingerprint":        {TLS: port.TLS{Fingerprint: "ab:cd"}},
	} {
		err := s.Check()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestURLsGoOutAsWritten(t *testing.T) {
	virtual(t, func(r *rig) {
		r.deviceAt("127.0.0.1:80", echoTarget)
		c := r.client("127.0.0.1/api/")
		for text, want := range map[string]string{
			"":                          "/api",
			"?a":                        "/api?a",
			"status":                    "/api/status",
			"/stats;csv?z=b%3dc&a=6A:1": "/api/stats;csv?z=b%3dc&a=6A:1",
			"/a/../b//c?x[0]=*,'+'":     "/api/a/../b//c?x[0]=*,'+'",
			"/é z/100%?n=é z#1%4":       "/api/%C3%A9%20z/100%25?n=%C3%A9%20z%231%254",
			"go?to=http://elsewhere":    "/api/go?to=http://elsewhere",
			"HTTP://127.0.0.1?a\r\nb":   "/?a%0D%0Ab",
			port.Escape("a/b?c#d&e=+%") + "/" + port.Escape(".."): "/api/a%2Fb%3Fc%23d%26e%3D%2B%25/%2E%2E",
		} {
			assert.Equal(r, want, c.get(text))
		}
	})
}

func TestHeadsGoOutAsWritten(t *testing.T) {
	const defaults = "Host: 127.0.0.1\r\nUser-Agent: Pollux\r\nAccept: */*\r\n"
	virtual(t, func(r *rig) {
		d := r.deviceAt("127.0.0.1:80", always(ok("")))
		for i, c := range []struct {
			request port.Request
			want    string
		}{
			{port.Request{}, "GET / HTTP/1.1\r\n" + defaults},
			{port.Request{Method: "POST", Close: true}, "POST / HTTP/1.1\r\n" + defaults + "Content-Length: 0\r\nConnection: close\r\n"},
			{port.Request{Method: "DELETE", HasBody: true}, "DELETE / HTTP/1.1\r\n" + defaults + "Content-Length: 0\r\n"},
			{
				port.Request{Method: "PUT", Body: "é", HasBody: true, Headers: headers("SOAPAction: get\r\n", "content-length:9", "Transfer-Encoding:chunked", "b:1", "b:2")},
				"PUT / HTTP/1.1\r\n" + defaults + "SOAPAction: get\r\nb: 1\r\nb: 2\r\ncontent-length: 2\r\n",
			},
			{
				port.Request{Headers: headers("user-agent:me", "HOST:other", "accept:a/b", "Accept-Encoding:gzip, br;q=1,deflate", "cookie:a=1")},
				"GET / HTTP/1.1\r\nuser-agent: me\r\nHOST: other\r\naccept: a/b\r\nAccept-Encoding: gzip,deflate\r\ncookie: a=1\r\n",
			},
		} {
			shown := &tap{}
			c.request.Tap = shown
			r.client(d.address).do(c.request)
			assert.Equal(r, c.want+"\r\n", d.got()[i].head)
			assert.Equal(r, []string{c.want + "\r\n"}, shown.heads)
		}
	})
}

func TestRequestsThatCannotBeBuiltAreNotSent(t *testing.T) {
	virtual(t, func(r *rig) {
		for want, request := range map[string]port.Request{
			"header X-Name holds a line break": {Headers: headers("X-Name:hunter2\r\nX-Admin: 1")},
			"is not a header name":             {Headers: headers("X Name:1")},
			"is not an HTTP method":            {Method: "GET /"},
			"neither http nor https":           {URL: "file:///hunter2"},
			"credentials":                      {URL: "http://u:hunter2@127.0.0.1/"},
			"connection 1 has no address":      {Connection: 1},
		} {
			message := r.client("127.0.0.1").fails(request, port.BadRequest).Message
			assert.Contains(r, message, want)
			assert.NotContains(r, message, "hunter2")
		}
		assert.Empty(r, r.dials)
	})
}

func TestConnectionsAreReusedUnlessEitherSideCloses(t *testing.T) {
	onPipesAndSockets(t, func(r *rig) {
		d := r.device(sequence(ok(""), ok(""), ok(""), ok("", "Connection: close"), ok("")))
		c, closing, authored := r.client(d.address), read("/"), read("/")
		closing.Close, authored.Headers = true, headers("connection: Close")
		for _, request := range []port.Request{read("/"), closing, authored, read("/"), read("/"), read("/")} {
			c.do(request)
		}
		assert.Equal(r, []int{1, 1, 2, 3, 4, 4}, d.socketNumbers())
	})
}

func TestLargeRequestsAndRepliesCrossWhole(t *testing.T) {
	onPipesAndSockets(t, func(r *rig) {
		c := r.client(r.device(func(s *seen) string { return ok(s.body) }).address)
		request := write("POST", "/", strings.Repeat("0123456789", 600_000))
		request.Resend = true
		for range 2 {
			assert.True(r, c.do(request).Body == request.Body)
		}
	})
}

func TestResponseFields(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(always(reply("404 Non trouv\xe9", "none", "x-a: 1", "X-A: 2", "Empty:", "Folded: a\r\n\tb")))
		response := r.client(d.address).do(read("a?b"))
		assert.Equal(r, []any{404, "HTTP/1.1 404 Non trouvé", "none", "http://" + d.address + "/a?b"},
			[]any{response.Status, response.StatusLine, response.Body, response.URL()})
		for key, want := range map[string]string{"X-a": "1, 2", "empty": "", "Folded": "a b", "Absent": ""} {
			value, present := response.Header(key)
			assert.Equal(r, want, value)
			assert.Equal(r, key != "Absent", present)
		}
	})
}

func TestARepeatedRequestSharesItsHead(t *testing.T) {
	virtual(t, func(r *rig) {
		c, shown := r.client(r.device(echoTarget).address), &tap{}
		for _, target := range []string{"/a", "/b", "/a"} {
			c.do(port.Request{URL: target, Tap: shown})
		}
		assert.Equal(r, reflect.ValueOf(shown.heads[0]).Pointer(), reflect.ValueOf(shown.heads[2]).Pointer())
	})
}

func TestCookiesGoBackExactlyAsTheyCame(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(sequence(
			ok("", `Set-Cookie: json={"a":"é b"}; Path=/; HttpOnly`, "Set-Cookie: a[0]=1", "Set-Cookie: bare", "Set-Cookie: old=1", "Set-Cookie: deep=1; Path=/deep"),
			ok("", "Set-Cookie: old=; Max-Age=0"), ok("")))
		c, authored := r.client(d.address), read("/")
		authored.Headers = headers("Cookie: json=mine")
		c.get("/")
		c.get("/")
		c.do(authored)
		r.client(d.address).get("/")
		c.ClearCookies()
		c.get("/")
		assert.Equal(r, []string{"", `json={"a":"é b"}; a[0]=1; bare; old=1`, "json=mine; a[0]=1; bare", "", ""}, d.headers("Cookie"))
	})
}

func TestEverNewCookiesDoNotPileUp(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(func(s *seen) string { return ok("", "Set-Cookie: c"+s.URL.RawQuery+"=1") })
		c := r.client(d.address)
		for i := range 400 {
			c.get(fmt.Sprint("/?", i))
		}
		last := d.headers("Cookie")[399]
		assert.LessOrEqual(r, strings.Count(last, "="), 150)
		assert.Contains(r, last, "c398=1")
	})
}

func TestCookiesForEverNewPathsDoNotPileUp(t *testing.T) {
	virtual(t, func(r *rig) {
		d := r.device(func(s *seen) string { return ok("", "Set-Cookie: sid=1", "Set-Cookie: c=1; Path=/"+s.URL.RawQuery) })
		c := r.client(d.address)
		for i := range 400 {
			c.get(fmt.Sprint("/?", i))
		}
		c.get("/0")
		assert.Equal(r, "sid=1", d.headers("Cookie")[400])
	})
}

func TestAnIPv6LiteralIsReached(t *testing.T) {
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("no IPv6 loopback: ", err)
	}
	r := loopback(t)
	d := r.listen(listener, &device{handle: func(s *seen) string { return ok(s.Host) }})
	assert.Equal(t, d.address, r.client(d.address).get("/"))
}

func TestRunningOutOfFileDescriptorsNamesTheLimit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no ulimit")
	}
	r := &rig{T: t, registry: port.NewRegistry(port.Options{Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: os.NewSyscallError("socket", syscall.EMFILE)}
	}})}
	assert.Regexp(t, "`ulimit -n` \\(now \\d+\\)", r.client("127.0.0.1").fails(read("/"), port.Refused).Message)
}

// Whatever the URL, the request is refused or has one request line, and a value comes out as it went in.
func FuzzURL(f *testing.F) {
	for _, seed := range []string{"", "/a b?c=%zz#d", "http://127.0.0.1/\r\n", "https://[::1]:1?", "..", "%", "//a/b", "a://"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		unescaped, err := url.QueryUnescape(port.Escape(text))
		require.NoError(t, err)
		require.Equal(t, text, unescaped)
		if a, err := port.ParseAddress(text, 0); err == nil {
			require.Regexp(t, `^[!-~]+$`, a.String())
			require.Equal(t, a, address(t, a.String()))
		}
		virtual(t, func(r *rig) {
			d := r.deviceAt("127.0.0.1:80", echoTarget)
			c := r.client(d.address)
			response, err := c.try(r.Context(), read(text))
			if err != nil {
				require.Empty(r, d.got())
				return
			}
			require.Regexp(r, `^/[!-~]*$`, response.Body)
			require.Equal(r, response.Body, c.get(response.Body), "escaping twice changes nothing")
		})
	})
}
