package relay

import (
	"bytes"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/natstest"
)

// bothWays runs a test with a request to another node, and with one to the same.
func bothWays(t *testing.T, handler http.HandlerFunc, test func(t *testing.T, r *Relay, node Peer)) {
	s := natstest.Start(t, server.Options{MaxPayload: 8 << 10})
	var last *Relay
	for _, name := range []string{"other", "self"} {
		b := natstest.Connect(t, s)
		r, err := Listen(b, name, time.Minute, handler)
		require.NoError(t, err)
		require.NoError(t, b.Conn.Flush())
		t.Cleanup(r.Close)
		last = r
	}
	for _, node := range []string{"other", "self"} {
		t.Run(node, func(t *testing.T) { test(t, last, Peer{Node: "same name", Process: node}) })
	}
}

func TestBodiesOfAnySizePassBothWays(t *testing.T) {
	bothWays(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Seen", r.Method+" "+r.URL.RequestURI()+" "+r.Header.Get("Who")+" "+r.RemoteAddr)
		w.WriteHeader(http.StatusCreated)
		_, _ = io.Copy(w, r.Body)
	}, func(t *testing.T, r *Relay, node Peer) {
		for _, size := range []int{0, 1, r.pieceSize(), r.pieceSize() + 1, 1 << 20} {
			body := bytes.Repeat([]byte("\x00\xffabc"), size)[:size]
			reply, err := r.Do(t.Context(), node, Request{"PUT", "/a%2Fb?c=d", http.Header{"Who": {"me"}}, "127.0.0.1:1", body})
			require.NoError(t, err)
			echo, err := io.ReadAll(reply)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(body, echo), size)
			assert.Equal(t, http.StatusCreated, reply.Status)
			assert.Equal(t, "PUT /a%2Fb?c=d me 127.0.0.1:1", reply.Header.Get("Seen"))
		}
	})
}

func TestAStreamFlowsUntilItsCallerLeaves(t *testing.T) {
	ended := make(chan struct{})
	bothWays(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "first")
		assert.NoError(t, http.NewResponseController(w).Flush())
		<-r.Context().Done()
		ended <- struct{}{}
	}, func(t *testing.T, r *Relay, node Peer) {
		reply, err := r.Do(t.Context(), node, Request{Method: "GET", Target: "/"})
		require.NoError(t, err)
		_, err = io.ReadFull(reply, make([]byte, len("first")))
		require.NoError(t, err)
		require.NoError(t, reply.Close())
		<-ended
	})
}

func TestAPartOfAReplyIsNotTakenForTheWhole(t *testing.T) {
	bothWays(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(make([]byte, 100_000))
		panic(http.ErrAbortHandler)
	}, func(t *testing.T, r *Relay, node Peer) {
		reply, err := r.Do(t.Context(), node, Request{Method: "GET", Target: "/"})
		require.NoError(t, err)
		_, err = io.ReadAll(reply)
		assert.ErrorIs(t, err, ErrUnknown)
		_, err = r.Do(t.Context(), Peer{Node: node.Node, Process: "nobody"}, Request{Method: "PUT", Target: "/"})
		assert.ErrorIs(t, err, ErrNotSent)
	})
}
