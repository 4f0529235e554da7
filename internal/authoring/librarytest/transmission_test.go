//go:build unix

package librarytest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/engine"
)

func TestTransmission(t *testing.T) {
	s := runServer(t, "transmission-daemon", "transmission-daemon", "--foreground", "--config-dir", ".")
	e := start(t, builtIn(t, "transmission"), s.address(), admin())
	e.pollUntil(func() bool { return e.get("torrentCount") == "1" && e.rows("torrentName") != nil })
	assert.Equal(t, []string{"clip.mxf,5,0,0"}, e.rows("torrentName", "torrentSize", "torrentProgress", "torrentError"))
	assert.Equal(t, "0,0", e.get("downloadSpeed", "uploaded"))
	assert.Positive(t, e.number("freeSpace"))

	limits := []string{"downloadLimit", "downloadLimited", "uploadLimit", "uploadLimited"}
	assert.Equal(t, "100,false,100,false", e.get(limits...))
	e.set("downloadLimit", "4294967")
	e.set("downloadLimited", "true")
	assert.Equal(t, "4294967,true,100,false", e.get(limits...))
	e.set("uploadLimit", "0")
	e.set("uploadLimited", "true")
	assert.Equal(t, "4294967,true,0,true", e.get(limits...))
	require.ErrorIs(t, e.offer("downloadLimit", "4294968"), engine.ErrRefused)
	e.set("uploadLimit", "1.5")
	assert.NotEqual(t, "1.5", e.get("uploadLimit"), "what shows is what the daemon has, though it said success")

	s.stop()
	s.start() // with a new session id
	e.set("uploadLimit", "250")
	assert.Equal(t, "250", e.get("uploadLimit"))

	s.stop()
	assert.Regexp(t, "^refused: ", e.tryPoll())
	assert.Equal(t, "250?", e.get("uploadLimit"))
}
