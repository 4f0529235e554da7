package bus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Why NATS cannot be used.
var (
	ErrUnreachable = errors.New("NATS cannot be reached")
	ErrFull        = errors.New("the store of NATS is full")
	// ErrChanged means that a compare-and-set failed, because the key has another revision.
	ErrChanged = jetstream.ErrKeyRevisionMismatch
	// ErrNoObject means that an object has been deleted, or was never stored.
	ErrNoObject = jetstream.ErrObjectNotFound
)

// Explain maps the errors of an unavailable NATS to ErrUnreachable, a missing bucket to ErrNotOurs, and a lack of space
// to ErrFull. It returns nil and other errors unchanged. A cancelled request counts as unreachable: either the node has
// lost its lease, or nobody waits for the result.
func Explain(err error) error {
	const electing = 10008 // JetStream has no leader just now
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	network, broken := errors.AsType[*net.OpError](err)
	is := func(known error) bool { return errors.Is(err, known) }
	switch {
	case is(ErrFull):
		return err
	case slices.ContainsFunc([]error{
		context.Canceled, context.DeadlineExceeded, io.EOF, nats.ErrNoServers, nats.ErrReconnectBufExceeded, nats.ErrTimeout, nats.ErrDisconnected,
	}, is):
		return ErrUnreachable
	case refused && refusal.ErrorCode == electing, is(nats.ErrNoResponders), is(jetstream.ErrNoStreamResponse):
		return fmt.Errorf("%w: JetStream does not answer; is it enabled, and has it a leader?", ErrUnreachable)
	case is(jetstream.ErrBucketNotFound), is(jetstream.ErrStreamNotFound):
		return ErrNotOurs
	case refused && isOutOfSpace(refusal):
		return fmt.Errorf("%w (%s); free its disk, or raise `max_file_store` or the account's limit", ErrFull, refusal.Description)
	case broken && network.Op != "remote error": // "remote error" is a TLS alert
		return fmt.Errorf("%w: %w", ErrUnreachable, network.Err)
	}
	return err
}

// isOutOfSpace reports whether a write has met a limit of the server, the account, the stream or the disk.
func isOutOfSpace(refusal *jetstream.APIError) bool {
	const accountLimit, serverLimit, storageLimit, storeFailed = 10002, 10023, 10047, 10077
	switch refusal.ErrorCode {
	case accountLimit, serverLimit, storageLimit:
		return true
	case storeFailed:
		return strings.Contains(refusal.Description, "exceeded") || strings.Contains(refusal.Description, "no space")
	}
	return false
}

// Refused reports whether NATS has answered that it did not store a write.
func Refused(err error) bool {
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	return errors.Is(err, ErrChanged) || refused && isOutOfSpace(refusal)
}
