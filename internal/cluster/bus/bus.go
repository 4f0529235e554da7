// Package bus is a cluster's connection to NATS: its buckets and subjects, and the encryption of everything sent there.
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
	"golang.org/x/sync/semaphore"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

const (
	defaultName = "pollux"

	requestTimeout = 5 * time.Second
	reconnectWait  = 250 * time.Millisecond
	pingInterval   = 2 * time.Second // so that a connection that has gone silent is replaced within seconds
)

// Bus is an open connection. It reconnects by itself, and requests fail while it is disconnected.
type Bus struct {
	Conn *nats.Conn
	// Nodes holds the leases, and State the claims and records. Recent forgets its keys after an hour.
	Nodes, State, Recent Bucket
	Objects              Objects

	name, id string
	sealer   store.Sealer
	js       jetstream.JetStream
}

// Open connects to the cluster with the given id, and checks that this node has the cluster's key. With an empty id it
// joins the cluster that NATS has, or creates one.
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
	if err = checkVersion(conn.ConnectedServerVersion()); err == nil {
		err = b.openBuckets(ctx, c.Replicas)
	}
	if err == nil {
		err = b.identify(ctx)
	}
	if id == "" && errors.Is(err, ErrNotOurs) { // NATS's servers do not all show a new bucket or key at once
		err = fmt.Errorf("%w: the cluster is just being founded", ErrUnreachable)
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

func (b *Bus) openBuckets(ctx context.Context, replicas int) (err error) {
	if b.js, err = jetstream.New(b.Conn, jetstream.WithDefaultTimeout(requestTimeout)); err != nil {
		return err
	}
	for bucket, settings := range map[*Bucket]jetstream.KeyValueConfig{
		&b.Nodes:  {Bucket: b.name + "_nodes", Replicas: replicas},
		&b.State:  {Bucket: b.name + "_state", Replicas: replicas},
		&b.Recent: {Bucket: b.name + "_recent", Replicas: replicas, TTL: time.Hour},
	} {
		if *bucket, err = b.openBucket(ctx, settings); err != nil {
			return bucketError(settings.Bucket, err)
		}
	}
	settings := jetstream.ObjectStoreConfig{Bucket: b.name + "_objects", Replicas: replicas}
	if b.Objects, err = b.openObjects(ctx, settings); err != nil {
		return bucketError(settings.Bucket, err)
	}
	return nil
}

func (b *Bus) openBucket(ctx context.Context, settings jetstream.KeyValueConfig) (Bucket, error) {
	kv, err := b.js.KeyValue(ctx, settings.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) && b.id == "" {
		kv, err = b.js.CreateKeyValue(ctx, settings)
	}
	if err != nil {
		return Bucket{}, err
	}
	s, err := b.openStream(ctx, "KV_"+settings.Bucket, "$KV."+settings.Bucket+".")
	return Bucket{kv, s, b}, err
}

func (b *Bus) openObjects(ctx context.Context, settings jetstream.ObjectStoreConfig) (Objects, error) {
	_, err := b.js.ObjectStore(ctx, settings.Bucket)
	if errors.Is(err, jetstream.ErrBucketNotFound) && b.id == "" {
		_, err = b.js.CreateObjectStore(ctx, settings)
	}
	if err != nil {
		return Objects{}, err
	}
	s, err := b.openStream(ctx, "OBJ_"+settings.Bucket, "$O."+settings.Bucket+".")
	return Objects{s, b, semaphore.NewWeighted(chunksInFlight)}, err
}

func bucketError(name string, err error) error {
	const notClustered = 10074
	advice := "NATS needs JetStream, as with `nats-server -js`"
	err = Explain(err)
	switch {
	case errors.Is(err, ErrUnreachable), errors.Is(err, ErrNotOurs), errors.Is(err, ErrFull):
		return err
	case errors.Is(err, &jetstream.APIError{ErrorCode: notClustered}):
		advice = "`cluster.replicas` cannot be more than NATS has servers"
	}
	return fmt.Errorf("the bucket %s cannot be opened: %w; %s", name, err, advice)
}

// Close ends the connection.
func (b *Bus) Close() { b.Conn.Close() }

// Token hashes any name into one token of a key or a subject.
func Token(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// Subject returns the subject on which a node's process listens.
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
