package client_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cli/client"
)

func TestSetPrintsTheOutcomeAndFailsOnABadOne(t *testing.T) {
	write := func(status string) string {
		return `{"id": "w1", "element": "e", "parameter": "gain", "key": "3", "seq": 7, "final": true, "detail": "Why", "status": "` + status + `"}`
	}
	for _, c := range []struct {
		status            int
		body, out, failed string
	}{
		{200, write("confirmed"), "Set gain[3] on e: confirmed (write w1, stream event 7). Why\n", ""},
		{502, write("failed"), "Set gain[3] on e: failed (write w1, stream event 7). Why\n", "the write's outcome is failed"},
		{504, write("unknown"), "Set gain[3] on e: unknown (write w1, stream event 7). Why\n", "the write's outcome is unknown"},
		{504, `{"status": 504, "detail": "node b did not answer"}`, "", "node b did not answer"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			asked, _ := io.ReadAll(r.Body)
			assert.JSONEq(t, `{"value": "1", "key": "3", "wait": true}`, string(asked))
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}))
		t.Cleanup(server.Close)
		t.Setenv("POLLUX_URL", server.URL)
		t.Setenv("POLLUX_TOKEN", "token")
		caller, err := client.FromEnvironment()
		require.NoError(t, err)
		var out strings.Builder
		err = client.Commands{Client: caller, Out: &out}.Set(t.Context(), "e", "gain", client.Set{Value: new("1"), Key: "3", Wait: true})
		assert.Equal(t, c.out, out.String())
		if c.failed == "" {
			assert.NoError(t, err)
		} else {
			assert.EqualError(t, err, c.failed)
		}
	}
}
