package client

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cli/terminal"
)

// The commands are tested against a real server in cmd/pollux. These tests are of servers that misbehave.

// script answers each request with its next step, without a network.
type script []func(http.ResponseWriter, *http.Request) error

func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	step, w := (*s)[0], httptest.NewRecorder()
	*s = (*s)[1:]
	if err := step(w, r); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func says(status int, mediaType, body string) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Content-Type", mediaType)
		w.WriteHeader(status)
		_, err := io.WriteString(w, body)
		return err
	}
}

func fails(err error) func(http.ResponseWriter, *http.Request) error {
	return func(http.ResponseWriter, *http.Request) error { return err }
}

var refused = fails(&net.OpError{Op: "dial", Err: io.ErrClosedPipe})

func commands(t *testing.T, steps script) (Commands, *strings.Builder) {
	t.Setenv("POLLUX_URL", "")
	t.Setenv("POLLUX_TOKEN", "token")
	c, err := FromEnvironment()
	require.NoError(t, err)
	c.http.Transport = &steps
	out := &strings.Builder{}
	return Commands{Client: c, Out: out, Err: io.Discard}, out
}

func TestTheEnvironmentIsChecked(t *testing.T) {
	t.Setenv("POLLUX_TOKEN", "")
	_, err := FromEnvironment()
	assert.ErrorContains(t, err, "POLLUX_TOKEN is not set")
	t.Setenv("POLLUX_TOKEN", "token")
	t.Setenv("POLLUX_URL", "localhost:8420")
	_, err = FromEnvironment()
	assert.ErrorContains(t, err, "POLLUX_URL must look like")
}

func TestAFailedSetSaysWhatIsKnown(t *testing.T) {
	for pattern, step := range map[string]func(http.ResponseWriter, *http.Request) error{
		"^no answer from .*pipe$":      refused,
		"may have been carried out":    fails(io.EOF),
		"does not accept POLLUX_TOKEN": says(http.StatusUnauthorized, "application/problem+json", `{"detail": "revoked"}`),
		"answered 302":                 says(http.StatusFound, "text/html", ""),
		"did not answer in JSON":       says(http.StatusOK, "text/html", "<html>"),
	} {
		c, _ := commands(t, script{step})
		assert.Regexp(t, pattern, c.Set(t.Context(), "e", "p", Set{}))
	}
}

func TestCursorsAreFollowedAndDeviceTextIsHarmless(t *testing.T) {
	c, out := commands(t, script{
		says(http.StatusOK, "application/json", `{"items": [{"name": "first"}], "next": "here"}`),
		func(w http.ResponseWriter, r *http.Request) error {
			_, err := fmt.Fprintf(w, `{"items": [{"name": "%s\u001b[2J"}], "next": null}`, r.FormValue("cursor"))
			return err
		},
	})
	require.NoError(t, c.Elements(t.Context(), ElementFilter{}))
	assert.Regexp(t, `(?s)first.*here`, out.String())
	assert.NotContains(t, out.String(), "\x1b")
}

func TestFollowShowsEachEventOnceAcrossRestarts(t *testing.T) {
	event := func(seq, second int) string {
		return fmt.Sprintf(`data: {"seq": %d, "type": "log", "time": "2030-01-01T00:00:0%dZ", "message": "m%[2]d"}`+"\n\n", seq, second)
	}
	events := func(text string) func(http.ResponseWriter, *http.Request) error {
		return says(http.StatusOK, "text/event-stream", ":\n\n"+text)
	}
	c, out := commands(t, script{
		events(event(1, 1) + event(2, 2) + `data: {"seq": 3, "ty`),
		events(event(1, 1) + event(2, 2) + event(3, 3)),
		refused,
		func(_ http.ResponseWriter, r *http.Request) error {
			<-r.Context().Done()
			return context.Cause(r.Context())
		},
		says(http.StatusServiceUnavailable, "application/problem+json", `{"detail": "starting"}`),
		events(event(1, 4) + event(2, 5)),
		says(http.StatusNotFound, "application/problem+json", `{"detail": "deleted"}`),
	})
	synctest.Test(t, func(t *testing.T) { assert.EqualError(t, c.Follow(t.Context(), "e", terminal.Options{}), "deleted") })
	assert.Equal(t, []string{"m1", "m2", "m3", "m4", "m5"}, regexp.MustCompile(`\bm\d`).FindAllString(out.String(), -1))
}

func TestAFaultIsListedWithItsNodeAndItsWholeCause(t *testing.T) {
	cause := "state cannot be saved: the disk that holds the data folder is full; free some space"
	c, out := commands(t, script{says(http.StatusOK, "application/json",
		`{"items": [{"severity": "critical", "element": "", "node": "a", "kind": "disk", "key": "state", "display": "`+cause+`"}]}`)})
	require.NoError(t, c.Alarms(t.Context(), ""))
	assert.Regexp(t, `critical +\(Pollux a\) +\(disk\) +state +`+cause, out.String())
}

func TestAMaskedAlarmIsListedAsSuch(t *testing.T) {
	c, out := commands(t, script{says(http.StatusOK, "application/json", `{"items": [{"id": "a1", "masked_until": "2027-06-15T12:00:00Z"}]}`)})
	require.NoError(t, c.Alarms(t.Context(), ""))
	assert.Regexp(t, `MASKED UNTIL +ID\n.* 2027-06-1\d [\d:]+ +a1`, out.String())
}
