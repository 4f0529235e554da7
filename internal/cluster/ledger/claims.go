package ledger

import (
	"context"
	"errors"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
)

// Claim names what one node at a time can hold.
type Claim string

// Element is the right to run an element and to write its records.
func Element(name string) Claim { return Claim(elementKey(name)) }

// Endpoint is the right to send requests to an IP:port.
func Endpoint(address string) Claim { return Claim(endpointKey(address)) }

// Take claims something unless a node whose lease lives has it, and reports whether it is held here now.
func (l *Ledger) Take(c Claim) (bool, error) {
	ctx, self, err := l.within()
	if err != nil {
		return false, err
	}
	l.mu.Lock()
	d, held := l.held[string(c)]
	l.mu.Unlock()
	if held && !d.unsure {
		return true, nil
	}
	if d, err = l.fetch(ctx, string(c)); err != nil || d.Holder != self && !l.view.Gone(d.Holder) {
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

// Release stores what is pending under some claims, and gives them up in the same step. It can be repeated.
func (l *Ledger) Release(claims []Claim) error {
	ctx, _, err := l.within()
	if err != nil {
		return err
	}
	l.turn <- struct{}{}
	defer l.endTurn()
	return bus.Explain(bus.Each(claims, func(c Claim) error { return l.store(ctx, string(c), true) }))
}

// Holder returns the node that has claimed something and whose lease lives, or "".
func (l *Ledger) Holder(ctx context.Context, c Claim) (string, error) {
	d, err := l.fetch(ctx, string(c))
	if err != nil || l.view.Gone(d.Holder) {
		return "", bus.Explain(err)
	}
	return d.Holder.Node, nil
}
