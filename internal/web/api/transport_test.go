package api

import (
	"bytes"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func apiOf(handler http.HandlerFunc, log io.Writer) *API {
	a := &API{Options: &Options{Log: slog.New(slog.NewTextHandler(log, nil))}, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection()}
	a.mux.Handle("/", handler)
	return a
}

func TestAPanicIsAnsweredAndLogged(t *testing.T) {
	var log bytes.Buffer
	w := httptest.NewRecorder()
	apiOf(func(http.ResponseWriter, *http.Request) { panic("inner detail") }, &log).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
	assert.Equal(t, http.StatusInternalServerError, w.Code)
	assert.Equal(t, "application/problem+json", w.Header().Get("Content-Type"))
	assert.NotContains(t, w.Body.String(), "inner detail")
	assert.Contains(t, log.String(), "inner detail")
}

// pipeListener accepts the connections that are sent on it.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error { close(l); return nil }

func (pipeListener) Addr() net.Addr { return &net.UnixAddr{} }

func TestAClientThatStallsIsDropped(t *testing.T) {
	for name, request := range map[string]string{
		"sending": "POST / HTTP/1.1\r\nHost: pollux\r\nContent-Length: 10\r\n\r\nhalf",
		"reading": "GET / HTTP/1.1\r\nHost: pollux\r\n\r\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			ended, listener := make(chan error, 1), make(pipeListener)
			server := &http.Server{ReadHeaderTimeout: time.Second, Handler: apiOf(func(w http.ResponseWriter, r *http.Request) {
				_, err := io.ReadAll(r.Body)
				if err == nil {
					_, err = w.Write(make([]byte, 1<<20))
				}
				ended <- err
			}, io.Discard)}
			go func() { assert.ErrorIs(t, server.Serve(listener), http.ErrServerClosed) }()
			client, accepted := net.Pipe()
			listener <- accepted
			start := time.Now()
			_, err := io.WriteString(client, request)
			require.NoError(t, err)
			assert.ErrorIs(t, <-ended, os.ErrDeadlineExceeded, name)
			assert.Equal(t, stallTimeout, time.Since(start), name)
			assert.NoError(t, server.Close())
			time.Sleep(time.Second) // net/http lingers before it hangs up
		})
	}
}
