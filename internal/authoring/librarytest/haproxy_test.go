//go:build unix

package librarytest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
)

func runHAProxy(t *testing.T) *server {
	t.Helper()
	return runServer(t, "haproxy", "haproxy", "-db", "-f", "haproxy.cfg")
}

func TestHAProxyTables(t *testing.T) {
	s := runHAProxy(t)
	e := start(t, builtIn(t, "haproxy"), s.address(), admin())
	e.poll()
	assert.Equal(t, []string{"stats,OPEN,100,null"}, e.rows("frontendName", "frontendStatus", "frontendSessionLimit", "frontendRequestRate"))

	e.pollUntil(func() bool { return slices.Contains(e.rows("server", "serverStatus"), "db/s1,DOWN") })
	assert.Equal(t, []string{"web/s1,UP,1,7,0", "web/s2,no check,0,null,0", "web/s3,no check,1,null,0", "db/s1,DOWN,1,null,0"},
		e.rows("server", "serverStatus", "serverWeight", "serverSessionLimit", "serverSessions"))
	assert.Equal(t, []string{"admin,UP,0", "readonly,UP,0", "web,UP,2", "db,DOWN,0"}, e.rows("backendName", "backendStatus", "backendActiveServers"))

	s.stop()
	assert.Regexp(t, "^refused: ", e.tryPoll())
	assert.Equal(t, []string{"OPEN?"}, e.rows("frontendStatus"))
}

func TestHAProxyServerStatusIsSetAndReadBack(t *testing.T) {
	e := start(t, builtIn(t, "haproxy"), runHAProxy(t).address(), admin())
	e.poll()
	for _, step := range [][2]string{{"maint", "MAINT"}, {"maint", "MAINT"}, {"ready", "UP"}, {"drain", "DRAIN"}} {
		e.set("serverStatus", step[0], "web/s1")
		assert.Equal(t, step[1], e.rows("serverStatus")[0])
	}
	require.ErrorIs(t, e.offer("serverStatus", "shutdown", "web/s1"), engine.ErrRefused)

	require.NoError(t, e.offer("serverStatus", "maint", "web/s3"))
	require.NoError(t, e.offer("serverStatus", "maint", "db/s1"))
	e.set("serverStatus", "ready", "web/s1")
	assert.Equal(t, []string{"UP", "no check", "MAINT", "MAINT"}, e.rows("serverStatus"))
}

func TestHAProxyRefusesAnActionWithA303(t *testing.T) {
	e := start(t, builtIn(t, "haproxy"), runHAProxy(t).address(), parameter("statsPath", "/haproxy?stats"))
	e.poll()
	for range 2 {
		assert.Regexp(t, `^status: .*303.*st=DENY.*$`, e.trySet("serverStatus", "maint", "web/s1"))
		assert.Equal(t, "UP", e.rows("serverStatus")[0])
	}
}
