package server

import (
	"bufio"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/fleet/config"
)

func TestClientsGetABoundedNumberOfConnections(t *testing.T) {
	l, err := listen(&config.Config{Listen: "127.0.0.1:0"}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	defer func() { assert.NoError(t, l.close()) }()
	l.connections.mu.Lock()
	l.connections.limit = 2
	l.connections.mu.Unlock()
	l.open(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/feed" {
			assert.NoError(t, http.NewResponseController(w).Flush())
			<-r.Context().Done()
		}
	}))
	get := func(path string) (net.Conn, string) {
		conn, err := net.Dial("tcp", strings.TrimPrefix(l.url, "http://"))
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: a\r\n\r\n", path)
		status, err := bufio.NewReader(conn).ReadString('\n')
		require.NoError(t, err)
		return conn, status
	}
	idle, _ := get("/")
	require.Eventually(t, func() bool {
		l.connections.mu.Lock()
		defer l.connections.mu.Unlock()
		return len(l.connections.idle) == 1
	}, time.Minute, time.Millisecond)

	for range 2 {
		_, status := get("/feed")
		assert.Contains(t, status, "200")
	}
	_, err = io.ReadAll(idle)
	require.NoError(t, err, "the idle one has been closed to make room")
	_, status := get("/")
	assert.Contains(t, status, "503")
}
