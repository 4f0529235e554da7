package console_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/web/console"
)

func serve(method, path, etag string) *httptest.ResponseRecorder {
	api := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	request, reply := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", etag)
	console.Before(api).ServeHTTP(reply, request)
	return reply
}

func TestThePageAndItsFilesComeWithAStrictPolicy(t *testing.T) {
	page := serve(http.MethodGet, "/", "")
	assert.Equal(t, "text/html; charset=utf-8", page.Header().Get("Content-Type"))
	files := regexp.MustCompile(`(?:src|href)="([^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1)
	require.Len(t, files, 3)
	for _, path := range []string{"", files[0][1], files[1][1], files[2][1], "assets/worker.js?1", "assets/licenses.txt"} {
		reply := serve(http.MethodGet, "/"+path, "")
		assert.Equal(t, http.StatusOK, reply.Code, path)
		policy := reply.Header().Get("Content-Security-Policy")
		assert.Contains(t, policy, "default-src 'none'", path)
		assert.NotContains(t, policy, "unsafe", path)
	}
}

func TestAFileIsSentAgainOnlyWhenItDiffers(t *testing.T) {
	etag := serve(http.MethodGet, "/assets/console.js", "").Header().Get("ETag")
	assert.Equal(t, http.StatusNotModified, serve(http.MethodGet, "/assets/console.js", etag).Code)
	assert.Equal(t, http.StatusOK, serve(http.MethodGet, "/assets/console.css", etag).Code)
}

func TestEverythingElseIsTheAPIs(t *testing.T) {
	for _, path := range []string{"/api/v1/elements", "/healthz", "/assets", "/assets/", "/assets/missing.js"} {
		assert.Equal(t, http.StatusTeapot, serve(http.MethodGet, path, "").Code, path)
	}
	assert.Equal(t, http.StatusTeapot, serve(http.MethodPost, "/", "").Code)
}
