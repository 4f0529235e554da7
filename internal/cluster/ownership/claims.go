package ownership

import (
	"context"
	"errors"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
)

// Take claims an element, which is the right to run it and to write its records, unless a node whose lease lives has it.
// It reports whether the element is held here now.
func (l *Ledger) Take(element string) (bool, error) {
	ctx, self, err := l.within()
	if err != nil {
		return false, err
	}
	key := elementKey(element)
	l.mu.Lock()
	d, held := l.held[key]
	l.mu.Unlock()
	if held && !d.unsure {
		return true, nil
	}
	if d, err = l.fetch(ctx, key); err != nil || d.Holder != self && !l.view.Gone(d.Holder) {
		return false, bus.Explain(err)
	}
	if d, err = l.write(ctx, d, self, nil); errors.Is(err, bus.ErrChanged) {
		return false, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	d.Holder, d.unsure = self, err != nil // so that Release undoes a claim whose answer was lost
	l.held[d.key] = d
	return err == nil, bus.Explain(err)
}

// Release stores what is pending for some elements, and gives them up in the same step. It can be repeated.
func (l *Ledger) Release(elements []string) error {
	ctx, _, err := l.within()
	if err != nil {
		return err
	}
	l.turn <- struct{}{}
	defer l.endTurn()
	return bus.Explain(bus.Each(elements, func(element string) error { return l.store(ctx, elementKey(element), true) }))
}

// Holder returns the node that has claimed an element and whose lease lives, or "".
func (l *Ledger) Holder(ctx context.Context, element string) (string, error) {
	d, err := l.fetch(ctx, elementKey(element))
	if err != nil || l.view.Gone(d.Holder) {
		return "", bus.Explain(err)
	}
	return d.Holder.Node, nil
}
