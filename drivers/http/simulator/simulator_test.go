package simulator

import (
	"bufio"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/pollux-engine/pollux/drivers/driver"
	"github.com/pollux-engine/pollux/drivers/http/har"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func recorded(link, body, reply string) har.Exchange {
	origin, target := har.SplitURL(link)
	return har.Exchange{Method: "POST", Origin: origin, Target: target, RequestBody: body, Status: 200, Body: []byte(reply)}
}

func deviceWith(t *testing.T, replies []Reply) *device {
	d := newDevice(driver.DeviceOptions{Answered: func(driver.Answer) {}}, func(*Reply) {})
	require.NoError(t, d.Add(Encode(replies)))
	return d
}

func TestWhichRecordedReplyAnswers(t *testing.T) {
	challenge, signed := recorded("http://a/guarded", "", "who?"), recorded("http://a/guarded", "", "welcome")
	challenge.Status, challenge.Headers = 401, []har.Pair{{Name: "WWW-Authenticate", Value: "***"}}
	signed.RequestHeaders = []har.Pair{{Name: "Authorization", Value: "***"}}
	d := deviceWith(t, Replay([]har.Exchange{
		recorded("http://b/list", "", "other host"), recorded("http://a/list", "", "first"), recorded("http://a/list", "", "second"),
		recorded("http://a/q?x=1&y=a%20b&_=5", "", "query"), recorded("http://a/s/***?token=***", "", "masked"),
		recorded("http://a/rpc", `{"method":"get","id":1,"pin":"***"}`, "get"), recorded("http://a/rpc", `{"method":"list"}`, "list"),
		recorded("http://a/port", `{"id":9007199254740993}`, "odd"), recorded("http://a/port", `{"id":9007199254740992}`, "even"),
		recorded("http://a/login", "user=a&password=***", "token"), challenge, signed,
	}))
	for _, c := range []struct {
		host, target, body, want string
		mismatch                 driver.Mismatch
	}{
		{"", "/list", "", "first", ""}, {"a:80", "/list", "", "second", ""}, {"", "/list", "", "second", ""}, {"b", "/list", "", "other host", ""},
		{"", "/q?y=a+b&x=1&_=6", "", "query", ""}, {"", "/q?y=a+b&x=2", "", "", driver.NoReply}, {"b", "/q?y=a+b&x=1", "", "", driver.NoReply},
		{"", "/s/%2A%2A%2A?token=", "", "masked", ""}, {"", "/s/7?token=t&z=1", "", "", driver.NoReply},
		{"", "/rpc", `{"pin": 1234, "id": 8, "method": "get"}`, "get", ""}, {"", "/rpc", `{"method":"set"}`, "", driver.NoReply},
		{"", "/port", `{"id":9007199254740992}`, "even", ""},
		{"", "/login", "password=p%26q&user=a", "token", ""}, {"", "/login", "user=b", "token", driver.OtherBody},
		{"", "/guarded", "", "welcome", ""},
	} {
		reply, mismatch := d.choose(driver.Request{Method: "POST", Host: c.host, Target: c.target, Body: c.body})
		if assert.Equal(t, c.mismatch, mismatch, c); mismatch != driver.NoReply {
			assert.Equal(t, c.want, string(reply.Body), c)
		}
	}
}

func TestARedirectStaysWithTheSimulator(t *testing.T) {
	x := recorded("https://a/", "", "")
	x.Status, x.Headers = 302, []har.Pair{{Name: "location", Value: "https://a:443/next?x"}}
	d := deviceWith(t, Replay([]har.Exchange{x}))
	reply, _ := d.choose(driver.Request{Method: "POST", Host: "127.0.0.1:9000", Target: "/"})
	assert.Equal(t, "http://127.0.0.1:9000/next?x", reply.Headers[0].Value)
}

func TestARefusalClosesConnectionsUntilThereAreNewReplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		replies := []Reply{{Request: Pattern{Method: "GET", Target: "/"}, Status: 201}}
		d := deviceWith(t, replies)
		get := func(conn net.Conn) (status int, err error) {
			if _, err := conn.Write([]byte("GET / HTTP/1.1\r\nHost: a\r\n\r\n")); err != nil {
				return 0, err
			}
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			require.NoError(t, err)
			return response.StatusCode, response.Body.Close()
		}
		for range 2 {
			conn, err := d.Dial()
			require.NoError(t, err)
			status, err := get(conn)
			require.NoError(t, err)
			assert.Equal(t, 201, status)

			require.NoError(t, d.Add(Encode([]Reply{{Fault: Refused}})))
			synctest.Wait()
			_, err = get(conn)
			assert.Error(t, err)
			_, err = d.Dial()
			assert.ErrorIs(t, err, syscall.ECONNREFUSED)
			require.NoError(t, d.Add(Encode(replies)))
		}
	})
}

func TestARecordingTellsWhenItsDeviceWasPolled(t *testing.T) {
	entry := func(second, link string) string {
		return `{"startedDateTime": "2026-01-01T00:00:` + second + `Z", "request": {"method": "GET", "url": "` + link + `"}, "response": {"status": 200}}`
	}
	entries := []string{entry("01", "http://b/a"), entry("02", "http://a/a?_=1"), entry("03", "http://a/b"), entry("07", "http://a/a?_=2")}
	recording, err := Simulator{}.ReadRecording("x.har", strings.NewReader(`{"log": {"entries": [`+strings.Join(entries, ",")+`]}}`), "")
	require.NoError(t, err)
	assert.Equal(t, []string{"http://a", "http://b"}, recording.Addresses)
	require.Len(t, recording.Polls, 2)
	assert.Equal(t, 5*time.Second, recording.Polls[1].Sub(recording.Polls[0]))
}
