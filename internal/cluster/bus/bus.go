// Package bus is a cluster's connection to NATS: its buckets and subjects, and the key that seals all that goes there.
package bus

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"

	"github.com/pollux-engine/pollux/internal/config"
	"github.com/pollux-engine/pollux/internal/store"
)

const (
	defaultName = "pollux"

	requestTimeout = 5 * time.Second
	reconnectWait  = 250 * time.Millisecond
	pingInterval   = 2 * time.Second // so that a connection that has gone silent is replaced within seconds
)

// Bus is an open connection. It reconnects by itself, and meanwhile fails what is asked of it.
type Bus struct {
	Conn *nats.Conn
	// Nodes holds the leases, and State the claims and records. Recent forgets its keys after an hour.
	Nodes, State, Recent Bucket

	name, id string
	sealer   store.Sealer
	objects  jetstream.ObjectStore
	streams  nats.JetStreamManager // the jetstream package reads from any replica
}

// Open connects to the cluster with an id, and checks that it has the cluster's key. Without an id it takes the
// cluster that is there, or makes its buckets.
func Open(ctx context.Context, c *config.Cluster, id string, sealer store.Sealer, log *slog.Logger) (*Bus, error) {
	options, err := connectOptions(c, log)
	if err != nil {
		return nil, err
	}
	var d dialer
	conn, err := nats.Connect(c.NATS, append(options, nats.SetCustomDialer(&d))...)
	if err = Explain(err); errors.Is(err, ErrUnreachable) {
		if cause := d.failure.Load(); cause != nil {
			err = fmt.Errorf("%w: %w", ErrUnreachable, *cause)
		}
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w; check `cluster`, its credentials and its `tls`", err)
	}
	b := &Bus{Conn: conn, name: cmp.Or(c.Name, defaultName), id: id, sealer: sealer}
	if err = b.openBuckets(ctx, c.Replicas); err == nil {
		err = b.identify(ctx)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return b, nil
}

func connectOptions(c *config.Cluster, log *slog.Logger) ([]nats.Option, error) {
	options := []nats.Option{
		nats.Name("pollux"), nats.UserInfo(c.Username, c.Password), nats.Token(c.Token),
		nats.MaxReconnects(-1), nats.ReconnectWait(reconnectWait), nats.PingInterval(pingInterval), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectBufSize(-1), // a request that has been given up must not go out later
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS reports a problem", "error", err) }),
	}
	if len(c.Credentials) > 0 {
		key, err := nkeys.ParseDecoratedUserNKey(c.Credentials)
		if err != nil {
			return nil, fmt.Errorf("cluster.credentials is not a NATS .creds file: %w", err)
		}
		options = append(options, nats.UserJWT(func() (string, error) { return nkeys.ParseDecoratedJWT(c.Credentials) }, key.Sign))
	}
	if c.TLS == nil {
		return options, nil
	}
	secure, err := c.TLS.Config()
	return append(options, nats.Secure(secure)), err
}

func (b *Bus) openBuckets(ctx context.Context, replicas int) error {
	js, err := jetstream.New(b.Conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		return err
	}
	if b.streams, err = b.Conn.JetStream(nats.MaxWait(requestTimeout)); err != nil {
		return err
	}
	for bucket, settings := range map[*Bucket]jetstream.KeyValueConfig{
		&b.Nodes:  {Bucket: b.name + "_nodes", Replicas: replicas},
		&b.State:  {Bucket: b.name + "_state", Replicas: replicas},
		&b.Recent: {Bucket: b.name + "_recent", Replicas: replicas, TTL: time.Hour},
	} {
		kv, err := js.KeyValue(ctx, settings.Bucket)
		if errors.Is(err, jetstream.ErrBucketNotFound) && b.id == "" {
			kv, err = js.CreateKeyValue(ctx, settings)
		}
		if err != nil {
			return bucketError(settings.Bucket, err)
		}
		*bucket = Bucket{kv, b}
	}
	name := b.name + "_objects"
	if b.objects, err = js.ObjectStore(ctx, name); errors.Is(err, jetstream.ErrBucketNotFound) && b.id == "" {
		b.objects, err = js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: name, Replicas: replicas})
	}
	if err != nil {
		return bucketError(name, err)
	}
	return nil
}

func bucketError(name string, err error) error {
	const notClustered = 10074
	advice := "NATS needs JetStream, as with `nats-server -js`"
	switch err = Explain(err); {
	case errors.Is(err, ErrUnreachable), errors.Is(err, ErrNotOurs):
		return err
	case errors.Is(err, &jetstream.APIError{ErrorCode: notClustered}):
		advice = "`cluster.replicas` cannot be more than NATS has servers"
	}
	return fmt.Errorf("the bucket %s cannot be opened: %w; %s", name, err, advice)
}

// Close ends the connection.
func (b *Bus) Close() { b.Conn.Close() }

// Token turns any name into one token of a key or a subject.
func Token(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// Subject returns where a node's process listens.
func (b *Bus) Subject(process string) string { return b.name + ".node." + Token(process) }

// Seal encodes and encrypts a value, so that only a node with the key can read it, or could have written it.
func (b *Bus) Seal(content any) []byte {
	data, _ := json.Marshal(content) // every stored type can be written
	return b.sealer.Seal(data)
}

// Unseal reads what Seal returned.
func (b *Bus) Unseal(sealed []byte, into any) error {
	data, err := b.sealer.Unseal(sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// PutObject stores a value of any size.
func (b *Bus) PutObject(ctx context.Context, name string, content any) error {
	_, err := b.objects.PutBytes(ctx, name, b.Seal(content))
	return err
}

// GetObject reads what PutObject stored.
func (b *Bus) GetObject(ctx context.Context, name string, into any) error {
	data, err := b.objects.GetBytes(ctx, name)
	if err != nil {
		return err
	}
	return b.Unseal(data, into)
}

// DeleteObject deletes what PutObject stored.
func (b *Bus) DeleteObject(ctx context.Context, name string) error {
	return b.objects.Delete(ctx, name)
}
