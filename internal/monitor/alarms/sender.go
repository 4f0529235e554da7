package alarms

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/internal/monitor/notify"
)

const (
	firstBackoff = time.Second
	lastBackoff  = time.Minute

	// failingPatience is how long a webhook may fail before that is an alarm.
	failingPatience = 3 * time.Second

	// stopGrace is how long a request that is under way may delay a stop or a move, so that it need not be repeated.
	stopGrace = 3 * time.Second
)

// sender delivers events to one webhook: one at a time, in order, each until it is taken.
// They come from this node's history and, in a cluster, from the outbox.
type sender struct {
	config.Webhook
	reader    string // its name among the history's
	history   *history
	outbox    *outbox
	log       *slog.Logger
	report    func(error)
	client    *http.Client
	woken     chan struct{}
	finishing chan struct{}

	backoff time.Duration
	failing time.Time // when the first of the attempts that have failed in a row began
}

func newSender(hook config.Webhook, w *webhooks) *sender {
	return &sender{
		Webhook: hook, reader: "webhook " + hook.Name, history: w.history, outbox: w.outbox, log: w.log.With("webhook", hook.Name),
		report: func(cause error) { w.report(Fault{OfNotifier, hook.Name}, cause) },
		client: notify.NewClient(hook.CA), woken: make(chan struct{}, 1), finishing: make(chan struct{}),
	}
}

func (s *sender) run(ctx context.Context) {
	defer s.client.CloseIdleConnections()
	for ctx.Err() == nil {
		woken, retry := s.woken, (<-chan time.Time)(nil)
		if err := s.catchUp(ctx); errors.Is(err, errUnrecorded) { // which holds up no alarm about NATS
			retry = time.After(retryDelay)
		} else if err != nil && ctx.Err() == nil {
			s.fail(notify.WithoutURL(err))
			woken, retry = nil, time.After(s.backoff)
		} else if err == nil && s.backoff > 0 { // the events that waited have moved with their elements
			s.backoff, s.failing = 0, time.Time{}
			s.report(nil)
		}
		select {
		case <-woken:
		case <-retry:
		case <-ctx.Done():
		case <-s.finishing:
			_ = s.catchUp(ctx) // nobody is left to try again
			return
		}
	}
}

func (s *sender) fail(err error) {
	if s.backoff == 0 {
		s.log.Warn("a webhook fails; its events wait and are tried again", "error", err)
	}
	s.backoff = min(max(2*s.backoff, firstBackoff), lastBackoff)
	if s.failing = cmp.Or(s.failing, time.Now()); time.Since(s.failing) >= failingPatience {
		s.report(fmt.Errorf("webhook %s fails, and its events wait: %w", s.Name, err))
	}
}

func (s *sender) catchUp(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		if more, err = s.deliverHistory(ctx); !more && err == nil && s.outbox != nil {
			more, err = s.deliverOutbox(ctx)
		}
	}
	return err
}

// deliverHistory deals with the next entries, and reports whether there were any.
func (s *sender) deliverHistory(ctx context.Context) (more bool, err error) {
	progress := s.history.progress
	from := progress.position(s.reader)
	batch, to, err := s.history.toNotify(ctx, from)
	if err != nil || to == from {
		return false, store.Explain(err)
	}
	for _, e := range batch {
		if wants(&s.Webhook, &e.Alarm) {
			if err := s.post(ctx, context.Background(), &e.Event); err != nil {
				return false, err
			}
			progress.advance(s.reader, e.Seq)
			s.history.saveProgress()
		}
	}
	progress.advance(s.reader, to)
	return true, nil
}

// deliverOutbox sends the next event, and reports whether there was one.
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
	err = s.post(ctx, a.lease.Context(), &a.Event)
	s.outbox.end(a, err == nil)
	if ctx.Err() != nil || a.lease.Valid() != nil { // which is not the webhook's failure
		s.failing = time.Time{}
		return true, nil
	}
	return true, err
}

// post returns nil when the webhook has taken or refused an event. The end of ctx leaves the request some time; that of limit none.
func (s *sender) post(ctx, limit context.Context, e *Event) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.failing = cmp.Or(s.failing, time.Now())
	lingering, cancel := context.WithCancel(limit)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
	request, err := s.request(lingering, e)
	if err != nil {
		return err
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection can be used again
	return s.judge(e, response.StatusCode)
}

func (s *sender) judge(e *Event, status int) error {
	switch {
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity:
		s.log.Error("a webhook refused an event, which is not sent again", "event", e.ID, "status", status)
		s.report(fmt.Errorf("webhook %s refused event %s with %d %s; it is not sent again", s.Name, e.ID, status, http.StatusText(status)))
	case status/100 != 2:
		return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	default:
		if s.report(nil); s.backoff > 0 {
			s.log.Info("a webhook works again")
		}
	}
	s.backoff, s.failing = 0, time.Time{}
	return nil
}

func (s *sender) request(ctx context.Context, e *Event) (*http.Request, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", e.ID)
	for name, text := range s.Headers {
		request.Header.Set(name, text)
	}
	return request, nil
}
