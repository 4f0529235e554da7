//go:build unix

package librarytest

import (
	"encoding/base64"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sourceRequest(mount string) string {
	return fmt.Sprintf("PUT %s HTTP/1.1\r\nAuthorization: Basic %s\r\nContent-Type: audio/mpeg\r\nIce-Name: Test card\r\n\r\n",
		mount, base64.StdEncoding.EncodeToString([]byte("source:on-the-air")))
}

// broadcast connects a source, which sends silence until the function that it returns is called.
func broadcast(t *testing.T, address, mount string) (stop func()) {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	require.NoError(t, err)
	_, err = fmt.Fprint(conn, sourceRequest(mount))
	require.NoError(t, err)
	var sender sync.WaitGroup
	sender.Go(func() {
		for range time.Tick(20 * time.Millisecond) {
			if _, err := conn.Write(make([]byte, 2000)); err != nil {
				return
			}
		}
	})
	stop = sync.OnceFunc(func() {
		assert.NoError(t, conn.Close())
		sender.Wait()
	})
	t.Cleanup(stop)
	return stop
}

func TestIcecast(t *testing.T) {
	s := runServer(t, "icecast2", "icecast2", "-c", "icecast.xml")
	e := start(t, builtIn(t, "icecast"), s.address(), admin())
	e.pollUntil(func() bool { return e.get("sourceCount") == "0" && e.get("version") != "null" })
	assert.Regexp(t, "^Icecast 2", e.get("version"))
	assert.Empty(t, e.rows("sourceMount"))

	broadcast(t, s.address(), "/live")
	stopSmall := broadcast(t, s.address(), "/small")
	e.pollUntil(func() bool {
		return slices.Equal(e.rows("sourceMount", "sourceName", "sourceFormat", "sourceListeners", "sourceListenerLimit", "sourceTitle"),
			[]string{"/live,Test card,audio/mpeg,0,-1,null", "/small,Test card,audio/mpeg,0,5,null"})
	})

	const title = "Café & <Friends> 100% + more?"
	e.set("sourceTitle", title, "/live")
	e.pollUntil(func() bool { return slices.Equal(e.rows("sourceTitle"), []string{title, "null"}) })

	stopSmall()
	observer := start(t, builtIn(t, "icecast"), s.address(), admin())
	observer.pollUntil(func() bool { return len(observer.rows("sourceMount")) == 1 })
	assert.Regexp(t, "^status: .*400", e.trySet("sourceTitle", "Too late", "/small"))
	assert.Equal(t, []string{"/live"}, e.rows("sourceMount"), "the read-back follows a refusal too")
}
