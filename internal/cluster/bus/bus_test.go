package bus_test

import (
	"bufio"
	"crypto/tls"
	"encoding/pem"
	"io"
	"log/slog"
	"net"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/natstest"
	"github.com/pollux-engine/pollux/internal/fleet/config"
)

func open(t *testing.T, s *server.Server, c config.Cluster) error {
	c.NATS = "nats://" + s.Addr().String()
	b, err := bus.Open(t.Context(), &c, "", natstest.Plain{}, slog.New(slog.DiscardHandler))
	if err == nil {
		b.Close()
	}
	return err
}

// assertRefused checks for an error that retrying cannot fix.
func assertRefused(t *testing.T, err error, reason string) {
	t.Helper()
	assert.ErrorContains(t, err, reason)
	assert.NotErrorIs(t, err, bus.ErrUnreachable)
}

func TestPasswordsAndTokens(t *testing.T) {
	s := natstest.Start(t, server.Options{Username: "pollux", Password: "right"})
	assert.NoError(t, open(t, s, config.Cluster{Username: "pollux", Password: "right"}))
	assertRefused(t, open(t, s, config.Cluster{Username: "pollux", Password: "wrong"}), "Authorization Violation")
	s = natstest.Start(t, server.Options{Authorization: "right"})
	assert.NoError(t, open(t, s, config.Cluster{Token: "right"}))
	assertRefused(t, open(t, s, config.Cluster{}), "Authorization Violation")
}

func TestTLS(t *testing.T) {
	tlsServer := httptest.NewTLSServer(nil) // only for its certificate, which is valid for 127.0.0.1
	tlsServer.Close()
	s := natstest.Start(t, server.Options{TLSConfig: &tls.Config{Certificates: tlsServer.TLS.Certificates}, TLSTimeout: 60})
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: tlsServer.Certificate().Raw})
	assert.NoError(t, open(t, s, config.Cluster{TLS: &config.NATSTLS{CA: ca}}))
	assertRefused(t, open(t, s, config.Cluster{}), "certificate")
	assertRefused(t, open(t, natstest.Start(t, server.Options{}), config.Cluster{TLS: &config.NATSTLS{CA: ca}}), "secure connection not available")
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func TestACredentialsFile(t *testing.T) {
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	accounts := &server.MemAccResolver{}
	for _, key := range []nkeys.KeyPair{system, account} {
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		if key == account {
			claims.Limits.DiskStorage = jwt.NoLimit
		}
		require.NoError(t, accounts.Store(claims.Subject, must(claims.Encode(operator))))
	}
	s := natstest.Start(t, server.Options{TrustedKeys: []string{must(operator.PublicKey())}, AccountResolver: accounts, SystemAccount: must(system.PublicKey())})
	file := must(jwt.FormatUserConfig(must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account)), must(user.Seed())))
	assert.NoError(t, open(t, s, config.Cluster{Credentials: file}))
	assertRefused(t, open(t, s, config.Cluster{Credentials: file[:20]}), "not a NATS .creds file")
}

func TestAMistakeInTheSettingsIsNamed(t *testing.T) {
	s := natstest.Start(t, server.Options{})
	assertRefused(t, open(t, s, config.Cluster{Replicas: 3}), "`cluster.replicas` cannot be more")
	address := s.Addr().String()
	natstest.Stop(s)
	_, err := bus.Open(t.Context(), &config.Cluster{NATS: "nats://user:hidden@" + address}, "", natstest.Plain{}, slog.New(slog.DiscardHandler))
	require.ErrorIs(t, err, bus.ErrUnreachable)
	assert.ErrorContains(t, err, address)
	assert.NotContains(t, err.Error(), "hidden")
}

func TestCallersThatCountTogetherGetANumberEach(t *testing.T) {
	b, got := natstest.Connect(t, natstest.Start(t, server.Options{})), make([]uint32, 8)
	var all sync.WaitGroup
	for i := range got {
		all.Go(func() { got[i] = must(b.State.Count(t.Context(), "key")) })
	}
	all.Wait()
	assert.ElementsMatch(t, []uint32{1, 2, 3, 4, 5, 6, 7, 8}, got)
}

func TestANATSWithoutJetStreamIsNamedAsTheCause(t *testing.T) {
	s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true}))
	s.Start()
	defer natstest.Stop(s)
	require.True(t, s.ReadyForConnections(time.Minute))
	assert.ErrorContains(t, open(t, s, config.Cluster{}), "JetStream")
}

func TestANATSThatIsTooOldIsRefused(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() { // all that a client needs to connect
		if client, err := listener.Accept(); err == nil {
			defer client.Close()
			_, _ = io.WriteString(client, `INFO {"version": "2.9.10", "max_payload": 1048576, "headers": true}`+"\r\n")
			for lines := bufio.NewScanner(client); lines.Scan(); {
				if lines.Text() == "PING" {
					_, _ = io.WriteString(client, "PONG\r\n")
				}
			}
		}
	}()
	_, err := bus.Open(t.Context(), &config.Cluster{NATS: "nats://" + listener.Addr().String()}, "", natstest.Plain{}, slog.New(slog.DiscardHandler))
	assertRefused(t, err, "NATS 2.9.10 is too old")
}
