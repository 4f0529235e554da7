//go:build unix

package librarytest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pollux-engine/pollux/engine/stream"
)

func runNginx(t *testing.T) *server {
	t.Helper()
	return runServer(t, "nginx-light", "nginx", "-e", "stderr", "-p", ".", "-c", "nginx.conf")
}

func TestNginx(t *testing.T) {
	s := runNginx(t)
	e := start(t, builtIn(t, "nginx"), s.address())
	e.poll()
	assert.Equal(t, "1,1,0,null,null", e.get("requests", "writing", "reading", "requestRate", "dropRate"))
	e.poll()
	assert.Equal(t, "2,1,0,0,0", e.get("requests", "activeConnections", "waiting", "connectionRate", "dropRate"))
	assert.Positive(t, e.number("requestRate"))

	s.stop()
	s.start()
	e.poll()
	assert.Equal(t, "1,null", e.get("requests", "requestRate"), "a counter that starts again has no rate")
}

func TestNginxHomePageIsNoStatusPage(t *testing.T) {
	e := start(t, builtIn(t, "nginx"), runNginx(t).address(), parameter("statusPath", "/"))
	assert.Regexp(t, `^status: .*200 OK.*Active connections.*Welcome`, e.tryPoll())
}

// challenges returns the 401 replies that an element has had.
func challenges(e element) (replies []string) {
	for _, event := range e.events(stream.Response) {
		if event.Status == 401 {
			replies = append(replies, fmt.Sprint(event.Headers))
		}
	}
	return replies
}

func TestApacheWithStaleDigestNonces(t *testing.T) {
	s := runServer(t, "apache2", "apache2", "-d", ".", "-f", "httpd.conf", "-DFOREGROUND")
	e := start(t, builtIn(t, "apache"), s.address(), admin())
	e.poll()
	time.Sleep(2100 * time.Millisecond) // the nonce's lifetime; under constant polling, Apache renews it in time
	e.poll()
	assert.Contains(t, strings.Join(challenges(e), ""), "stale=true")

	assert.Regexp(t, `^Apache/2\..*,event$`, e.get("version", "mpm"))
	assert.Positive(t, e.number("averageRequestRate"))
	assert.Positive(t, e.number("requests"))
	assert.InDelta(t, 8, e.number("busyWorkers")+e.number("idleWorkers"), 0)
	assert.InDelta(t, e.number("busyWorkers")/8*100, e.number("workerUsage"), 0)
	assert.Subset(t, e.rows("workerState", "workerCount"), []string{"Waiting," + e.get("idleWorkers"), "Open slot,0"})

	unauthorized := start(t, builtIn(t, "apache"), s.address(), account("admin", "wrong"))
	assert.Regexp(t, "^auth: ", unauthorized.tryPoll())
}

func TestLighttpdWithDigestSHA256(t *testing.T) {
	s := runServer(t, "lighttpd", "lighttpd", "-D", "-f", "lighttpd.conf")
	e := start(t, load(t, "testdata/lighttpd/protocol.xml"), s.address(), admin())
	e.poll()
	e.poll()
	assert.Positive(t, e.number("busy"))
	if got := challenges(e); assert.Len(t, got, 1) {
		assert.Contains(t, got[0], "algorithm=SHA-256")
	}
}
