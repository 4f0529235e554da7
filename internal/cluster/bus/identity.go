package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/pollux-engine/pollux/internal/fleet/store"
)

const (
	// format is the version of what nodes store and send to each other.
	format      = 1
	identityKey = "identity"
)

// ErrNotOurs means that NATS has lost the cluster that was expected, or never had it.
var ErrNotOurs = errors.New("NATS does not have the cluster that this node belongs to")

// identity is written by the first node of a cluster.
type identity struct {
	Format int    `json:"format"`
	ID     string `json:"id"` // random
}

// ID distinguishes the cluster from any other, even from an earlier one with the same name.
func (b *Bus) ID() string { return b.id }

// identify creates the cluster's identity if none is expected and none exists. Otherwise it checks the stored identity.
func (b *Bus) identify(ctx context.Context) error {
	if b.id == "" {
		id := rand.Text()
		if _, err := b.State.Swap(ctx, identityKey, identity{format, id}, 0); !errors.Is(err, ErrChanged) {
			b.id = id
			return Explain(err)
		}
	}
	id, err := b.readID(ctx)
	b.id = id
	return err
}

// checkVersion refuses a NATS before 2.10, which keeps counting deleted bytes until its store is full.
func checkVersion(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < 2 || major == 2 && minor < 10) {
		return fmt.Errorf("NATS %s is too old: it never frees the room of deleted data, so all polling would stop; "+
			"upgrade nats-server to 2.10 or later", version)
	}
	return nil
}

// Verify checks that NATS still has the cluster that was opened, and has not been replaced by an old version.
func (b *Bus) Verify(ctx context.Context) error {
	if err := checkVersion(b.Conn.ConnectedServerVersion()); err != nil {
		return err
	}
	_, err := b.readID(ctx)
	return err
}

func (b *Bus) readID(ctx context.Context) (string, error) {
	var found identity
	switch revision, err := b.State.Latest(ctx, identityKey, &found); {
	case errors.Is(err, store.ErrWrongKey):
		return "", fmt.Errorf("cluster %s: %w; give every node the same %s", b.name, err, store.KeyVariable)
	case err != nil:
		return "", Explain(err)
	case revision == 0 || b.id != "" && found.ID != b.id:
		return "", ErrNotOurs
	case found.Format != format:
		return "", fmt.Errorf("cluster %s has format %d, and this Pollux has %d; run the same version on every node", b.name, found.Format, format)
	}
	return found.ID, nil
}
