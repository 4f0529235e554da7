package port

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheRetryClientGetsTheRealRequestAndResponse(t *testing.T) {
	client, err := NewRegistry(Options{}).NewClient(Settings{}, []Address{{Scheme: "https", Host: "::1", Port: 8443, Prefix: "/api"}})
	require.NoError(t, err)
	var x httpCall
	x.init(client, &Request{Method: "PUT", URL: "a%2Fb?c=d e", Headers: []Header{{"x-key", "1"}}, Body: "on"}, nil)
	require.Nil(t, x.prepare())
	request, err := x.standardRequest(t.Context())
	require.NoError(t, err)
	body, err := request.BodyBytes()
	require.NoError(t, err)
	assert.Equal(t, []string{"PUT", "https://[::1]:8443/api/a%2Fb?c=d%20e", "1", "on"},
		[]string{request.Method, request.URL.String(), request.Header.Get("X-Key"), string(body)})

	response := standardResponse(&Response{Status: 503, StatusLine: "HTTP/1.1 503 Busy", Head: "HTTP/1.1 503 Busy\r\na: 1\r\nA: 2\r\n\r\n", Body: "later"}, nil)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, []any{503, "503 Busy", http.Header{"A": {"1", "2"}}, "later"}, []any{response.StatusCode, response.Status, response.Header, string(body)})
}
