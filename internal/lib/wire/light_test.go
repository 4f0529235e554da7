package wire_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/lib/wire"
)

func lightPair(t *testing.T) (light net.Conn, far *net.TCPConn) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	far, err = listener.AcceptTCP()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return wire.Light(near), far
}

func TestALightConnectionCarriesMoreThanItsSocketHolds(t *testing.T) {
	light, far := lightPair(t)
	sent := make([]byte, 16<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		defer far.Close()
		_, _ = io.CopyN(far, far, int64(len(sent)))
	}()
	written := make(chan error)
	go func() {
		_, err := io.Copy(light, io.MultiReader(bytes.NewReader(sent[:5]), bytes.NewReader(sent[5:])))
		written <- err
	}()
	echoed, err := io.ReadAll(light)
	require.NoError(t, err)
	require.NoError(t, <-written)
	assert.True(t, bytes.Equal(sent, echoed))
}

func TestALightConnectionFailsAsAnyOther(t *testing.T) {
	light, far := lightPair(t)
	var into [1]byte
	require.NoError(t, light.SetDeadline(time.Unix(1, 0)))
	_, err := light.Read(into[:])
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	_, err = light.Write(into[:])
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)

	require.NoError(t, light.SetDeadline(time.Time{}))
	require.NoError(t, far.SetLinger(0))
	require.NoError(t, far.Close())
	_, err = light.Read(into[:])
	assert.ErrorAs(t, err, new(*net.OpError), "a reset is not an orderly end")
	_, err = light.Write(into[:])
	assert.ErrorAs(t, err, new(*net.OpError))

	require.NoError(t, light.Close())
	_, err = light.Read(into[:])
	assert.ErrorIs(t, err, net.ErrClosed)
}
