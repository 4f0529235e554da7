package bus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Why NATS cannot be used.
var (
	ErrUnreachable = errors.New("NATS cannot be reached")
	// ErrChanged is a compare-and-set on a key that no longer has the revision that it was given.
	ErrChanged = jetstream.ErrKeyRevisionMismatch
	// ErrNoObject is an object that has been deleted, or was never stored.
	ErrNoObject = jetstream.ErrObjectNotFound
)

// Explain turns the ways in which NATS can be away into ErrUnreachable, and a missing bucket into ErrNotOurs.
// It keeps nil and other errors as they are.
// A request is only ever cancelled when its node has lost its lease, or nobody waits for it.
func Explain(err error) error {
	const electing = 10008 // JetStream has no leader just now
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	network, broken := errors.AsType[*net.OpError](err)
	is := func(known error) bool { return errors.Is(err, known) }
	switch {
	case slices.ContainsFunc([]error{
		context.Canceled, context.DeadlineExceeded, io.EOF, nats.ErrNoServers, nats.ErrReconnectBufExceeded, nats.ErrTimeout, nats.ErrDisconnected,
	}, is):
		return ErrUnreachable
	case refused && refusal.ErrorCode == electing, is(&nats.APIError{ErrorCode: electing}),
		is(nats.ErrNoResponders), is(jetstream.ErrNoStreamResponse):
		return fmt.Errorf("%w: JetStream does not answer; is it enabled, and has it a leader?", ErrUnreachable)
	case is(jetstream.ErrBucketNotFound), is(jetstream.ErrStreamNotFound), is(nats.ErrStreamNotFound):
		return ErrNotOurs
	case broken && network.Op != "remote error": // which is a TLS alert
		return fmt.Errorf("%w: %w", ErrUnreachable, network.Err)
	}
	return err
}
