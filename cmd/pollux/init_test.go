package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInitTakesCurlsFlags(t *testing.T) {
	requests := make(chan string, 1)
	device := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- fmt.Sprintf("%s %s %s %s %s", r.Method, r.Header["X-Api-Key"], r.Header["Content-Type"], r.Header["Accept"], body)
		fmt.Fprint(w, `{"level": 1}`)
	}))
	defer device.Close()
	headers := filepath.Join(t.TempDir(), "headers")
	require.NoError(t, os.WriteFile(headers, []byte("X-API-Key: hidden\r\nAccept: text/x\r\n"), 0o600))
	run := func(flags ...string) (string, error) {
		var out strings.Builder
		command := initCommand()
		command.SetArgs(append([]string{t.TempDir(), "--from", device.URL, "--timeout", "1m"}, flags...))
		command.SetIn(strings.NewReader("{\"a\": 1}\n"))
		command.SetOut(&out)
		command.SetErr(io.Discard)
		err := command.ExecuteContext(t.Context())
		return out.String(), err
	}
	for want, flags := range map[string][]string{
		"GET [hidden] [] [*/*] ": {"-H", "X-API-Key: hidden"},
		"POST [] [application/x-www-form-urlencoded] [*/*] a=1,2&pw=hidden": {"-d", "a=1,2", "--data-raw", "pw=hidden"},
		`PUT [hidden] [application/json] [text/x] {"a": 1}`:                 {"-X", "PUT", "-H", "@" + headers, "--json", "@-"},
	} {
		out, err := run(flags...)
		require.NoError(t, err)
		assert.Equal(t, want, <-requests)
		assert.Regexp(t, `pollux poll \S+ \S+ --timeout=\S+ --param \w+=SECRET\n`, out)
		assert.NotContains(t, out, "hidden")
	}
	_, err := run("-d", "@"+headers+".gone")
	require.ErrorContains(t, err, "cannot be read")
	_, err = run("-d", "a=1", "--json", "1")
	require.ErrorContains(t, err, "not both")
}
