package cluster

import (
	"context"
	"fmt"

	"github.com/pollux-engine/pollux/internal/cluster/bus"
)

// ConfirmCredentials returns nil once the directory holds every change that NATS had when it was called. A valid lease
// does not prove that: a node that was frozen or cut off for a few seconds still has its lease.
func (n *Node) ConfirmCredentials(ctx context.Context) error {
	l := n.lease.Load()
	ctx, cancel := context.WithTimeout(ctx, n.self.Length)
	defer cancel()
	defer context.AfterFunc(l.Context(), cancel)()
	for l.Valid() == nil {
		err := n.credentials.refresh(ctx)
		if err == nil {
			break
		}
		if !sleep(ctx, retryWait) && l.Valid() == nil {
			return fmt.Errorf("the users and tokens cannot be read: %w", bus.Explain(err))
		}
	}
	// Without a lease, the answer may be from a NATS server that is itself cut off.
	return l.Valid()
}
