package ownership

import (
	"context"
	"errors"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
)

// Take claims an element, unless a node with a valid lease has it. A claim is the right to run the element and to write
// its records. Take reports whether this node holds the claim now.
func (s *Store) Take(element string) (bool, error) {
	ctx, self, err := s.leaseContext()
	if err != nil {
		return false, err
	}
	key := elementKey(element)
	s.mu.Lock()
	d, held := s.held[key]
	s.mu.Unlock()
	if held && !d.uncertain {
		return true, nil
	}
	if d, err = s.fetch(ctx, key); err != nil || d.Holder != self && !s.view.Gone(d.Holder) {
		return false, bus.Explain(err)
	}
	if d, err = s.write(ctx, d, self, nil); errors.Is(err, bus.ErrChanged) {
		return false, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	d.Holder, d.uncertain = self, err != nil // so that Release undoes a claim whose answer was lost
	s.held[d.key] = d
	return err == nil, bus.Explain(err)
}

// Release stores some elements' pending records, and gives up their claims in the same write. It is safe to repeat.
func (s *Store) Release(elements []string) error {
	ctx, _, err := s.leaseContext()
	if err != nil {
		return err
	}
	s.flushing.Lock()
	defer s.flushing.Unlock()
	return bus.Explain(bus.Each(elements, func(element string) error { return s.flushDocument(ctx, elementKey(element), true) }))
}

// Holder returns the node that has claimed an element and whose lease is valid, or "".
func (s *Store) Holder(ctx context.Context, element string) (string, error) {
	d, err := s.fetch(ctx, elementKey(element))
	if err != nil || s.view.Gone(d.Holder) {
		return "", bus.Explain(err)
	}
	return d.Holder.Node, nil
}
