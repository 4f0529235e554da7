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

// ErrDiffers means that the cluster already has an imported record, with other content.
var ErrDiffers = errors.New("the cluster already has another")

// Import adds a single Pollux's records to a cluster in which no node runs. Without replace, it writes nothing if a
// record would overwrite a different one. It is safe to repeat after an interruption.
func (s *Store) Import(ctx context.Context, records []store.Record, replace bool) error {
	if !replace {
		if err := eachDocument(records, func(key string, records []store.Record) error { return s.compare(ctx, key, records) }); err != nil {
			return err
		}
	}
	return eachDocument(records, func(key string, records []store.Record) error {
		d, err := s.fetch(ctx, key)
		if err == nil {
			_, err = s.write(ctx, d, lease.Holder{}, records)
		}
		return bus.Explain(err)
	})
}

func (s *Store) compare(ctx context.Context, key string, records []store.Record) error {
	_, stored, err := s.readLatest(ctx, key)
	if err != nil {
		return bus.Explain(err)
	}
	// Both lists have the same records in the same order. Where a record is on both sides, each list has one side's
	// content.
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
