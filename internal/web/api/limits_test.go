package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListsCutLongTextAndASingleReadGivesItWhole(t *testing.T) {
	r, long := newRig(t, twoSites), strings.Repeat("é", 5000)
	r.deviceSays(http.StatusOK, fmt.Sprintf(`{"level": 1, "ports": [{"id": "a", "label": %q}]}`, long))
	r.poll("ghent-1")
	listed := r.get("/elements/ghent-1/parameters").Get(`items.#(name=="reply")`)
	assert.True(t, listed.Get("cut").Bool())
	assert.InDelta(t, 4096, len(listed.Get("value").String()), 1)
	assert.Contains(t, r.get("/elements/ghent-1/parameters/reply").Get("value").String(), long)

	const rows = "/elements/ghent-1/tables/ports/rows"
	for _, order := range []string{"", "order=label"} {
		assert.Equal(t, long[:4096]+"…", r.get(rows+"?"+order).Get("items.0.label").String())
		assert.True(t, r.get(rows+"?details=true&"+order).Get("items.0.cells.label.cut").Bool())
	}
	for range 3 { // more than there are slots for large requests, so each has to give its slot back
		assert.Equal(t, long, r.get(rows+"/a").Get("label").String())
		assert.Equal(t, long, r.get("/elements/ghent-1/parameters/label?key=a").Get("value").String())
		assert.Contains(t, r.get(rows+"?format=csv").text, long)
	}
}

func TestAReplyListsABoundedNumberOfMistakes(t *testing.T) {
	r := newRig(t, twoSites)
	list := func(member, item string, count int) string {
		return fmt.Sprintf(`{%q: [%s]}`, member, strings.Repeat(item+",", count-1)+item)
	}
	refusal := r.expect(http.StatusUnprocessableEntity, "POST /elements/bulk", list("create", "0", 5000))
	assert.Len(t, refusal.Get("errors").Array(), 101)
	assert.Equal(t, "and 4900 more mistakes", refusal.Get("errors.100.message").String())
	assert.Less(t, len(r.expect(http.StatusUnprocessableEntity, "POST /elements/bulk", list("create", `{"name": "a/b"}`, 5000)).text), 64<<10)

	assert.Contains(t, r.expect(http.StatusRequestEntityTooLarge, "POST /elements/bulk", list("create", "0", 600_000)).text, "limit of 500000 values")
	assert.Contains(t, r.expect(http.StatusRequestEntityTooLarge, "POST /tokens", list("elements", "0", 60_000)).text, "limit of 50000 values")
	r.expect(http.StatusNotFound, "PUT /elements/ghent-1/parameters/label", `{"key": "none", "value": "`+strings.Repeat(`,\"`, 60_000)+`"}`)
}

func TestAClientThatSendsItsWholeBodyFirstGetsItsRefusal(t *testing.T) {
	r := newRig(t, twoSites)
	for token, want := range map[string]int{r.token: http.StatusRequestEntityTooLarge, "wrong": http.StatusUnauthorized} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, r.server.URL()+"/api/v1/tokens", strings.NewReader(strings.Repeat(" ", 40<<20)))
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", request.URL.Host)
		require.NoError(t, err)
		require.NoError(t, request.Write(conn))
		response, err := http.ReadResponse(bufio.NewReader(conn), request)
		require.NoError(t, err)
		assert.Equal(t, want, response.StatusCode)
		require.NoError(t, response.Body.Close())
		require.NoError(t, conn.Close())
	}
}

// BenchmarkReadersOfALargeValue reports what 30 readers at once allocate for a list with a 30 MiB value.
func BenchmarkReadersOfALargeValue(b *testing.B) {
	r := newRig(b, twoSites)
	r.deviceSays(http.StatusOK, `{"level": 1, "ports": [], "x": "`+strings.Repeat("a", 30<<20)+`"}`)
	r.poll("ghent-1")
	runtime.GC()
	b.ReportAllocs()
	for b.Loop() {
		var readers sync.WaitGroup
		for range 30 {
			readers.Go(func() {
				reply := r.open("GET /elements/ghent-1/parameters", "")
				defer reply.Body.Close()
				_, _ = io.Copy(io.Discard, reply.Body)
			})
		}
		readers.Wait()
	}
}
