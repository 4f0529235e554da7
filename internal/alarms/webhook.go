package alarms

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/internal/config"
	"github.com/pollux-engine/pollux/internal/outbound"
)

const (
	firstBackoff = time.Second
	lastBackoff  = time.Minute
	outboxBatch  = 100

	// failingPatience is how long a webhook may fail before that is an alarm.
	failingPatience = 3 * time.Second

	// stopGrace is how long a request that is under way may delay a stop, so that it need not be repeated.
	stopGrace = 3 * time.Second
)

// webhooks runs a sender for each webhook. configure and stop need one caller at a time.
type webhooks struct {
	history *history
	log     *slog.Logger
	report  func(Fault, error)

	settings []config.Webhook
	senders  atomic.Pointer[[]*sender]
	cancel   context.CancelFunc
	running  sync.WaitGroup
}

func (w *webhooks) configure(ctx context.Context, settings []config.Webhook) error {
	if w.cancel != nil && reflect.DeepEqual(settings, w.settings) {
		return nil
	}
	var senders []*sender
	var readers []string
	for _, hook := range settings {
		s := &sender{Webhook: hook, history: w.history, log: w.log.With("webhook", hook.Name), woken: make(chan struct{}, 1)}
		s.report = func(cause error) { w.report(Fault{OfNotifier, hook.Name}, cause) }
		if _, err := w.history.placeOf(ctx, s.reader()); err != nil {
			return err
		}
		senders, readers = append(senders, s), append(readers, s.reader())
	}
	if err := w.history.keepReaders(ctx, readers); err != nil {
		return err
	}
	w.stop()
	for _, old := range w.settings { // one that still fails will say so
		w.report(Fault{OfNotifier, old.Name}, nil)
	}
	ctx, w.cancel = context.WithCancel(context.WithoutCancel(ctx))
	w.settings = settings
	w.senders.Store(&senders)
	for _, s := range senders {
		w.running.Go(func() { s.run(ctx) })
	}
	return nil
}

func (w *webhooks) wake() {
	for _, s := range *w.senders.Load() {
		select {
		case s.woken <- struct{}{}:
		default:
		}
	}
}

func (w *webhooks) stop() {
	if w.cancel != nil {
		w.cancel()
	}
	w.running.Wait()
}

// sender delivers the history to one webhook: an event at a time, in order, each until it is taken.
type sender struct {
	config.Webhook
	history *history
	log     *slog.Logger
	report  func(error)
	woken   chan struct{}

	client  *http.Client
	seq     int64 // of the last entry that has been dealt with
	backoff time.Duration
	failing time.Time // when the first of the attempts that have failed in a row began
}

func (s *sender) reader() string { return "webhook " + s.Name }

func (s *sender) run(ctx context.Context) {
	s.client = outbound.NewClient(s.CA)
	defer s.client.CloseIdleConnections()
	for ctx.Err() == nil {
		woken, retry := s.woken, (<-chan time.Time)(nil)
		if err := s.catchUp(ctx); err != nil && ctx.Err() == nil {
			if s.backoff == 0 {
				s.log.Warn("a webhook fails; its events wait and are tried again", "error", outbound.WithoutURL(err))
			}
			s.backoff = min(max(2*s.backoff, firstBackoff), lastBackoff)
			woken, retry = nil, time.After(s.backoff)
		}
		select {
		case <-woken:
		case <-retry:
		case <-ctx.Done():
		}
	}
}

func (s *sender) catchUp(ctx context.Context) error {
	stored, err := s.history.placeOf(ctx, s.reader())
	s.seq = max(s.seq, stored) // ours is ahead when the disk would not take it
	for err == nil {
		var batch []*entry
		if batch, err = s.history.read(ctx, `seq > ? AND notify ORDER BY seq LIMIT ?`, s.seq, outboxBatch); len(batch) == 0 {
			break
		}
		err = s.deliver(ctx, batch)
	}
	return err
}

func (s *sender) deliver(ctx context.Context, batch []*entry) error {
	for i, e := range batch {
		wanted := s.wants(&e.Alarm)
		if wanted {
			if err := s.attempt(ctx, &e.Event); err != nil {
				return err
			}
		}
		if s.seq = e.Seq; wanted || i == len(batch)-1 {
			if err := s.history.advance(context.WithoutCancel(ctx), s.reader(), s.seq); err != nil {
				return err
			}
		}
	}
	return nil
}

// wants goes by the peak, so that a webhook that has heard of an alarm also hears how it ends.
// It does not hear of its own failure, which it could take only when that is over.
func (s *sender) wants(a *Alarm) bool {
	if a.Kind == OfNotifier && a.Key == s.Name {
		return false
	}
	return a.Peak >= s.MinSeverity && (len(s.Elements) == 0 ||
		slices.ContainsFunc(s.Elements, func(pattern string) bool { return config.Matches(pattern, a.Element) }))
}

// attempt posts an event once, and reports a webhook that keeps failing.
func (s *sender) attempt(ctx context.Context, e *Event) error {
	if s.failing.IsZero() {
		s.failing = time.Now()
	}
	err := s.post(ctx, e)
	if err == nil {
		s.failing = time.Time{}
	} else if ctx.Err() == nil && time.Since(s.failing) >= failingPatience {
		s.report(fmt.Errorf("webhook %s fails, and its events wait: %w", s.Name, outbound.WithoutURL(err)))
	}
	return err
}

func (s *sender) post(ctx context.Context, e *Event) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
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
	switch status := response.StatusCode; {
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
	s.backoff = 0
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
