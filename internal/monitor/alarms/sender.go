package alarms

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/monitor/notify"
)

const (
	// failureAlarmDelay is how long a webhook may fail before that raises an alarm.
	failureAlarmDelay = 3 * time.Second
	// stopGrace is how long a request that is under way may delay a stop or a move, so that it need not be repeated.
	stopGrace = 3 * time.Second
)

// errPreempted ends the retries of an event from the outbox when an event from the history is waiting.
var errPreempted = errors.New("another event goes first")

// sender delivers events to one webhook: one at a time, in order, each until the webhook accepts or refuses it.
// The events come from this node's history and, in a cluster, from the outbox. The history goes first.
type sender struct {
	config.Webhook
	reader  string // the name under which its position in the history is stored
	history *history
	outbox  *outbox
	log     *slog.Logger
	report  func(error)
	client  *notify.Client
	woken   chan struct{}

	// Once finish has been called, the sender tries each waiting event once more, and exits.
	finishing context.Context
	finish    context.CancelFunc

	failing      bool
	firstAttempt time.Time // when the current series of attempts began
}

func newSender(hook config.Webhook, w *webhooks) *sender {
	s := &sender{
		Webhook: hook, reader: "webhook " + hook.Name, history: w.history, outbox: w.outbox, log: w.log.With("webhook", hook.Name),
		report: func(cause error) { w.report(Fault{OfNotifier, hook.Name}, cause) },
		client: notify.NewClient(hook.CA), woken: make(chan struct{}, 1),
	}
	s.finishing, s.finish = context.WithCancel(context.Background())
	return s
}

func (s *sender) run(ctx context.Context) {
	defer s.client.Close()
	for ctx.Err() == nil {
		last := s.finishing.Err() != nil
		err := s.deliverAll(ctx)
		if last || ctx.Err() != nil {
			return
		}
		var storageRetry <-chan time.Time // post retries the webhook itself
		switch {
		case errors.Is(err, errOutboxNotStored): // the sender still wakes for the alarm about NATS
			storageRetry = time.After(retryDelay)
		case err != nil:
			s.fail(err, retryDelay)
			storageRetry = time.After(retryDelay)
		case s.failing: // the events that were waiting have moved with their elements
			s.resetFailure()
			s.report(nil)
		}
		select {
		case <-s.woken:
		case <-storageRetry:
		case <-s.finishing.Done():
		case <-ctx.Done():
		}
	}
}

// fail notes a failed attempt. It raises the alarm at once if the wait that follows would outlast the alarm's delay.
func (s *sender) fail(err error, wait time.Duration) {
	if !s.failing {
		s.log.Warn("a webhook fails; its events wait and are tried again", "error", err)
	}
	s.failing, s.firstAttempt = true, cmp.Or(s.firstAttempt, time.Now())
	if time.Since(s.firstAttempt) >= failureAlarmDelay || wait > failureAlarmDelay {
		s.report(fmt.Errorf("webhook %s fails, and its events wait: %w", s.Name, err))
	}
}

func (s *sender) resetFailure() { s.failing, s.firstAttempt = false, time.Time{} }

func (s *sender) deliverAll(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		more, err = s.deliverHistory(ctx)
		if !more && err == nil && s.outbox != nil {
			more, err = s.deliverOutbox(ctx)
		}
	}
	return err
}

// nextFromHistory returns the next entries that the webhook wants. It moves the sender's position past unwanted ones
// until it finds any.
func (s *sender) nextFromHistory(ctx context.Context) ([]*entry, error) {
	for {
		from := s.history.progress.position(s.reader)
		batch, to, err := s.history.toNotify(ctx, from)
		if err != nil || to == from {
			return nil, store.Explain(err)
		}
		batch = slices.DeleteFunc(batch, func(e *entry) bool { return !wants(&s.Webhook, &e.Alarm) })
		if len(batch) > 0 {
			return batch, nil
		}
		s.history.progress.advance(s.reader, to)
	}
}

// deliverHistory sends the next entries of the history, and reports whether there were any.
func (s *sender) deliverHistory(ctx context.Context) (more bool, err error) {
	batch, err := s.nextFromHistory(ctx)
	for _, e := range batch {
		if err := s.post(ctx, context.Background(), &e.Event, nil); err != nil {
			return false, err
		}
		s.history.progress.advance(s.reader, e.Seq)
		s.history.saveProgress()
	}
	return len(batch) > 0, err
}

// deliverOutbox sends the next event of the outbox, and reports whether there was one.
func (s *sender) deliverOutbox(ctx context.Context) (more bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	if err := s.outbox.sync(ctx, s.Name); err != nil {
		return false, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	a := s.outbox.begin(s.Name, s.history.progress.position(recordsReader), cancel)
	if a == nil {
		return false, nil
	}
	err = s.post(ctx, a.lease.Context(), &a.Event, func() error {
		waiting, err := s.nextFromHistory(ctx)
		if len(waiting) > 0 {
			return errPreempted
		}
		return cmp.Or(err, a.lease.Valid())
	})
	s.outbox.end(a, err == nil)
	switch {
	case ctx.Err() != nil || a.lease.Valid() != nil: // the element has left; the webhook is not to blame
		s.firstAttempt = time.Time{}
		return true, nil
	case errors.Is(err, errPreempted):
		return true, nil
	}
	return true, err
}

// post sends an event until the webhook accepts or refuses it, and then returns nil. When ctx ends, the retries stop
// and a request under way gets stopGrace to finish. When abort ends, that request is cancelled at once.
func (s *sender) post(ctx, abort context.Context, e *Event, beforeRetry func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.firstAttempt = cmp.Or(s.firstAttempt, time.Now())
	request, cancel := context.WithCancel(abort)
	defer cancel()
	retrying, stopRetrying := context.WithCancel(s.finishing)
	defer stopRetrying()
	defer context.AfterFunc(ctx, func() {
		stopRetrying()
		time.AfterFunc(stopGrace, cancel)
	})()

	err := s.client.Post(request, s.message(e), notify.Retry{
		Max: notify.Forever, Status: func(code int) bool { return !isRefusal(code) }, Until: retrying, Failed: s.fail, Before: beforeRetry,
	})
	switch status, answered := errors.AsType[*notify.StatusError](err); {
	case answered && isRefusal(status.Code):
		s.log.Error("a webhook refused an event, which is not sent again", "event", e.ID, "status", status.Code)
		s.report(fmt.Errorf("webhook %s refused event %s with %d %s; it is not sent again", s.Name, e.ID, status.Code, http.StatusText(status.Code)))
	case err != nil:
		return err
	default:
		s.report(nil)
		if s.failing {
			s.log.Info("a webhook works again")
		}
	}
	s.resetFailure()
	return nil
}

// isRefusal reports whether a status rejects the event itself, so that sending it again cannot help.
func isRefusal(code int) bool {
	return code == http.StatusBadRequest || code == http.StatusRequestEntityTooLarge || code == http.StatusUnprocessableEntity
}

func (s *sender) message(e *Event) notify.Message {
	header := http.Header{"Idempotency-Key": {e.ID}}
	for name, text := range s.Headers {
		header.Set(name, text)
	}
	return notify.Message{URL: s.URL, Header: header, Body: e}
}
