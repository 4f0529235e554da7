package port

import (
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/pollux-engine/pollux/port/internal/wire"
)

// Cause is the kind of a failure.
type Cause string

// The causes of failure.
const (
	DNS        Cause = "dns"
	Refused    Cause = "refused"
	TLSFailure Cause = "tls"
	Timeout    Cause = "timeout"
	Closed     Cause = "closed"
	Malformed  Cause = "malformed"
	TooLarge   Cause = "too_large"
	Blocked    Cause = "blocked"
	BadRequest Cause = "request"
)

// Error is a request that got no usable reply. Its message holds no password and no query.
type Error struct {
	Cause   Cause
	Message string
	Sent    bool // the request may have reached the device

	transient bool // another attempt may succeed
}

func (e *Error) Error() string { return e.Message }

func failure(cause Cause, format string, args ...any) *Error {
	return &Error{
		Cause: cause, Message: fmt.Sprintf(format, args...),
		transient: cause == DNS || cause == Refused || cause == Timeout || cause == Closed,
	}
}

// interrupted stands for ctx's error, which Do returns instead.
func interrupted() *Error { return &Error{} }

func timedOut(err error) bool {
	e, ok := errors.AsType[net.Error](err)
	return ok && e.Timeout()
}

// reason is err without the addresses and operation that the net package puts before it.
func reason(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	return err
}

func outOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// connectFailure explains why no connection to peer was made.
func connectFailure(peer string, err error, timeout time.Duration) *Error {
	if outOfDescriptors(err) {
		return failure(Refused, "cannot connect to %s: out of file descriptors; raise %s", peer, fileLimit())
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return failure(DNS, "cannot resolve %s: %s", lookup.Name, lookup.Err)
	}
	if timedOut(err) {
		return failure(Timeout, "cannot connect to %s within %v", peer, timeout)
	}
	return failure(Refused, "cannot connect to %s: %v", peer, reason(err))
}

// exchangeFailure explains what went wrong on an open connection.
func exchangeFailure(peer string, progress wire.Progress, err error, timeout time.Duration) *Error {
	answered := progress == wire.Answered
	switch {
	case errors.Is(err, wire.ErrForbidden):
		return failure(Blocked, "%s: %v", peer, err)
	case errors.Is(err, wire.ErrMalformed):
		return failure(Malformed, "%s: %v", peer, err)
	case errors.Is(err, wire.ErrTooLarge):
		return failure(TooLarge, "%s: %v", peer, err)
	case timedOut(err) && answered:
		return failure(Timeout, "%s did not finish its reply within %v", peer, timeout)
	case timedOut(err):
		return failure(Timeout, "%s did not reply within %v", peer, timeout)
	case isAlert(err): // TLS 1.3 refuses a client certificate only after the handshake
		return tlsFailure(peer, err, "see the device's own log")
	case answered:
		return failure(Closed, "%s closed the connection during its reply: %v", peer, reason(err))
	case errors.Is(err, io.EOF):
		return failure(Closed, "%s closed the connection without a reply", peer)
	}
	return failure(Closed, "%s closed the connection without a reply: %v", peer, reason(err))
}
