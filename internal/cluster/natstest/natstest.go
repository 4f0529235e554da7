// Package natstest runs a real NATS server with JetStream, on loopback, for tests.
package natstest

import (
	"bytes"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// Run returns a server that listens on a free port.
func Run(options server.Options) (*server.Server, error) {
	options.Host, options.Port, options.JetStream, options.NoSigs = "127.0.0.1", server.RANDOM_PORT, true, true
	s, err := server.NewServer(&options)
	if err != nil {
		return nil, err
	}
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		return nil, errors.New("NATS did not start")
	}
	return s, nil
}

// Start is Run for a server that ends with the test. Its data goes to a new folder unless options name one.
func Start(t testing.TB, options server.Options) *server.Server {
	if options.StoreDir == "" {
		options.StoreDir = t.TempDir()
	}
	s, err := Run(options)
	require.NoError(t, err)
	t.Cleanup(func() { Stop(s) })
	return s
}

// Stop returns when a server has ended.
func Stop(s *server.Server) {
	s.Shutdown()
	s.WaitForShutdown()
}

// Connect returns a bus that does not encrypt, and is closed when the test ends.
func Connect(t testing.TB, s *server.Server) *bus.Bus {
	b, err := bus.Open(t.Context(), &config.Cluster{NATS: s.ClientURL()}, "", Plain{}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return b
}

// Subjects returns how many subjects of one of a cluster's streams match a pattern, and the bytes of the whole stream.
func Subjects(t testing.TB, b *bus.Bus, stream, pattern string) (count int, size uint64) {
	js, err := jetstream.New(b.Conn)
	require.NoError(t, err)
	s, err := js.Stream(t.Context(), stream)
	require.NoError(t, err)
	info, err := s.Info(t.Context(), jetstream.WithSubjectFilter(pattern))
	require.NoError(t, err)
	return len(info.State.Subjects), info.State.Bytes
}

// Plain is a store.Sealer without a key.
type Plain struct{}

// Seal implements store.Sealer.
func (Plain) Seal(plain []byte) []byte { return bytes.Clone(plain) }

// Unseal implements store.Sealer.
func (Plain) Unseal(sealed []byte) ([]byte, error) { return bytes.Clone(sealed), nil }
