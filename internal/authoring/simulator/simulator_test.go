package simulator

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pollux-engine/pollux/internal/authoring/har"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func recorded(link, body, reply string) har.Exchange {
	origin, target := har.SplitURL(link)
	return har.Exchange{Method: "POST", Origin: origin, Target: target, RequestBody: body, Status: 200, Body: []byte(reply)}
}

func TestWhichRecordedReplyAnswers(t *testing.T) {
	challenge, signed := recorded("http://a/guarded", "", "who?"), recorded("http://a/guarded", "", "welcome")
	challenge.Status, challenge.Headers = 401, []har.Pair{{Name: "WWW-Authenticate", Value: "***"}}
	signed.RequestHeaders = []har.Pair{{Name: "Authorization", Value: "***"}}
	var d Device
	d.Add(Replay([]har.Exchange{
		recorded("http://b/turns", "", "other host"), recorded("http://a/turns", "", "first"), recorded("http://a/turns", "", "second"),
		recorded("http://a/q?x=1&y=a%20b&_=5", "", "query"), recorded("http://a/s/***?token=***", "", "masked"),
		recorded("http://a/rpc", `{"method":"get","id":1,"pin":"***"}`, "get"), recorded("http://a/rpc", `{"method":"list"}`, "list"),
		recorded("http://a/port", `{"id":9007199254740993}`, "odd"), recorded("http://a/port", `{"id":9007199254740992}`, "even"),
		recorded("http://a/login", "user=a&password=***", "token"), challenge, signed,
	}))
	for _, c := range []struct {
		host, target, body, want string
		doubt                    Doubt
	}{
		{"", "/turns", "", "first", ""}, {"a:80", "/turns", "", "second", ""}, {"", "/turns", "", "second", ""}, {"b", "/turns", "", "other host", ""},
		{"", "/q?y=a+b&x=1&_=6", "", "query", ""}, {"", "/q?y=a+b&x=2", "", "", Unanswered}, {"b", "/q?y=a+b&x=1", "", "", Unanswered},
		{"", "/s/%2A%2A%2A?token=", "", "masked", ""}, {"", "/s/7?token=t&z=1", "", "", Unanswered},
		{"", "/rpc", `{"pin": 1234, "id": 8, "method": "get"}`, "get", ""}, {"", "/rpc", `{"method":"set"}`, "", Unanswered},
		{"", "/port", `{"id":9007199254740992}`, "even", ""},
		{"", "/login", "password=p%26q&user=a", "token", ""}, {"", "/login", "user=b", "token", OtherBody},
		{"", "/guarded", "", "welcome", ""},
	} {
		reply, doubt := d.choose(Request{Method: "POST", Host: c.host, Target: c.target, Body: c.body})
		if assert.Equal(t, c.doubt, doubt, c); doubt != Unanswered {
			assert.Equal(t, c.want, string(reply.Body), c)
		}
	}
}

func TestARedirectStaysWithTheSimulator(t *testing.T) {
	x := recorded("https://a/", "", "")
	x.Status, x.Headers = 302, []har.Pair{{Name: "location", Value: "https://a:443/next?x"}}
	var d Device
	d.Add(Replay([]har.Exchange{x}))
	reply, _ := d.choose(Request{Method: "POST", Host: "127.0.0.1:9000", Target: "/"})
	assert.Equal(t, "http://127.0.0.1:9000/next?x", reply.Headers[0].Value)
}

// simulate serves the browsers' recording, and returns its URL with what was printed before it.
func simulate(t *testing.T, o Options) (url, printed string) {
	o.File, o.Listen = "../har/testdata/browsers.har", "127.0.0.1:0"
	ctx, cancel := context.WithCancel(context.Background())
	in, out := io.Pipe()
	done := make(chan error)
	go func() { done <- Run(ctx, o, out) }()
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, <-done)
	})
	defer in.Close()
	for lines := bufio.NewScanner(in); url == "" && lines.Scan(); {
		_, url, _ = strings.Cut(lines.Text(), " at ")
		printed += lines.Text() + "\n"
	}
	return url, printed
}

func get(t *testing.T, url string) (status int, body string, err error) {
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

func TestServingWithFaults(t *testing.T) {
	url, printed := simulate(t, Options{Fault: "truncated", Every: 2})
	assert.Contains(t, printed, "warning: GET /unsaved has a reply that was not recorded whole")
	_, body, err := get(t, url+"/api/status")
	assert.NoError(t, err)
	assert.Equal(t, "<a>Zürich</a>", body)
	_, _, err = get(t, url+"/api/status")
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	_, _, err = get(t, url+"/unsaved")
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)

	url, _ = simulate(t, Options{Host: "cdn.test", Fault: "503", Every: 2})
	for _, want := range []int{404, 503} {
		status, _, _ := get(t, url+"/api/status")
		assert.Equal(t, want, status)
	}
}

func TestBadOptions(t *testing.T) {
	for says, o := range map[string]Options{
		"--every must":         {},
		"--fault cannot":       {Every: 1, Fault: "refused"},
		"none.har cannot be":   {Every: 1, File: "none.har"},
		"it has https://cdn.t": {Every: 1, File: "../har/testdata/browsers.har", Host: "other.test"},
	} {
		assert.ErrorContains(t, Run(t.Context(), o, io.Discard), says)
	}
}
