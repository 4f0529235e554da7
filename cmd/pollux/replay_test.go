package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARecordingIsWholeAndMaskedAndReplaysItsLogin(t *testing.T) {
	const password, token, protocol = "correct horse", "t0ken-5f4dcc3b", "../../examples/oauth2/protocol.xml"
	padding := strings.Repeat("far more than the stream keeps ", 10_000)
	device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3600}`, token)
		} else {
			fmt.Fprintf(w, `{"padding": %q, "echo": %q, "channels": [{"id": "news", "viewers": 9007199254740993}]}`, padding, password+token)
		}
	}))
	defer device.Close()
	dir := t.TempDir()
	recording := filepath.Join(dir, "service.har")
	t.Setenv("POLLUX_PASSWORD", password)
	status, _, stderr := pollux(t, "poll", protocol, device.URL, "--username", "poller", "--record", recording)
	require.Zero(t, status, stderr)

	recorded, err := os.ReadFile(recording)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(recorded), padding))
	assert.NotRegexp(t, "horse|5f4dcc3b", strings.ReplaceAll(string(recorded), padding, ""))

	absolute, err := filepath.Abs(protocol)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "service.test.yaml"), fmt.Appendf(nil, `
protocol: %q
replies: [{har: service.har}]
tests: [{name: replays, steps: [{poll: true, expect: {values: {"channelViewers[news]": 9007199254740993}}}]}]`, absolute), 0o600))
	status, stdout, _ := pollux(t, "test", dir)
	assert.Zero(t, status, stdout)
	status, stdout, _ = pollux(t, "diff", protocol, protocol, recording)
	assert.Zero(t, status, stdout)
}
