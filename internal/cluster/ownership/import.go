package ownership

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
	"github.com/pollux-engine/pollux/internal/fleet/store"
)

// ErrDiffers is an import of a record that the cluster has with other content.
var ErrDiffers = errors.New("the cluster already has another")

// Import adds a single node's records to a cluster in which no node runs. Unless they may replace what is there,
// it writes nothing when one of them would. It can be repeated after an interruption.
func (l *Ledger) Import(ctx context.Context, records []store.Record, replace bool) error {
	if !replace {
		if err := each(records, func(key string, records []store.Record) error { return l.compare(ctx, key, records) }); err != nil {
			return err
		}
	}
	return each(records, func(key string, records []store.Record) error {
		d, err := l.fetch(ctx, key)
		if err == nil {
			_, err = l.write(ctx, d, lease.Holder{}, records)
		}
		return bus.Explain(err)
	})
}

func (l *Ledger) compare(ctx context.Context, key string, records []store.Record) error {
	_, stored, err := l.readLatest(ctx, key)
	if err != nil {
		return bus.Explain(err)
	}
	// Both orders give the same places in the same order, each with the content of one side where both have it.
	ours, theirs := store.Latest(slices.Concat(stored, records)), store.Latest(slices.Concat(records, stored))
	for i, r := range ours {
		switch {
		case bytes.Equal(r.Data, theirs[i].Data):
		case r.Owner == "":
			return fmt.Errorf("%w %s %q", ErrDiffers, r.Kind, r.Key)
		default:
			return fmt.Errorf("%w %s record for element %q", ErrDiffers, r.Kind, r.Owner)
		}
	}
	return nil
}
