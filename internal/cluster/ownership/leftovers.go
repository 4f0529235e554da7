package ownership

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
	"github.com/pollux-engine/pollux/internal/cluster/lease"
)

// Leftover is what is stored for an element that no node runs.
type Leftover struct {
	Element string
	Holder  lease.Holder // its lease has ended; zero if the element was released
	Kinds   []string     // of its records
}

// Leftovers returns the elements that have records but are not among the known ones. The list is not complete while a
// node with a valid lease has claimed such an element.
func (s *Store) Leftovers(ctx context.Context, known iter.Seq[string]) (found []Leftover, complete bool, err error) {
	var keys []string
	if err := s.bus.State.EachOther(ctx, elementPrefix, known, func(key string) error {
		keys = append(keys, key)
		return nil
	}); err != nil {
		return nil, false, err
	}
	var mu sync.Mutex
	complete = true
	err = bus.Each(keys, func(key string) error {
		d, records, err := s.readLatest(ctx, key)
		mu.Lock()
		defer mu.Unlock()
		if err != nil || !s.view.Gone(d.Holder) {
			complete = false
		} else if len(records) > 0 {
			var kinds []string
			for _, r := range records {
				kinds = append(kinds, r.Kind)
			}
			found = append(found, Leftover{records[0].Owner, d.Holder, slices.Clone(slices.Compact(kinds))})
		}
		return err
	})
	return found, complete, bus.Explain(err)
}
