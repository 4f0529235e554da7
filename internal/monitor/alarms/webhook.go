package alarms

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pollux-engine/pollux/internal/fleet/config"
)

// webhooks runs a sender for each webhook. configure and stop need one caller at a time.
type webhooks struct {
	history *history
	outbox  *outbox // nil without a cluster
	log     *slog.Logger
	report  func(Fault, error)

	settings []config.Webhook
	senders  atomic.Pointer[[]*sender]
	cancel   context.CancelFunc
	running  sync.WaitGroup
}

func (w *webhooks) configure(settings []config.Webhook) {
	if w.cancel != nil && reflect.DeepEqual(settings, w.settings) {
		return
	}
	w.stop()
	for _, old := range w.settings { // a webhook that still fails raises its alarm again
		w.report(Fault{OfNotifier, old.Name}, nil)
	}
	var senders []*sender
	var readers []string
	for _, hook := range settings {
		s := newSender(hook, w)
		senders, readers = append(senders, s), append(readers, s.reader)
	}
	w.history.progress.keep(readers, w.history.last())
	if w.outbox != nil {
		w.outbox.configure(settings)
	}
	ctx, cancel := context.WithCancel(context.Background())
	w.settings, w.cancel = settings, cancel
	w.senders.Store(&senders)
	for _, s := range senders {
		w.running.Go(func() { s.run(ctx) })
	}
	w.history.saveProgress()
}

func (w *webhooks) all() []*sender {
	if senders := w.senders.Load(); senders != nil {
		return *senders
	}
	return nil
}

func (w *webhooks) wake() {
	for _, s := range w.all() {
		select {
		case s.woken <- struct{}{}:
		default:
		}
	}
}

// finish gives each sender a moment to deliver what waits, and stops it.
func (w *webhooks) finish() {
	for _, s := range w.all() {
		s.finish()
	}
	defer time.AfterFunc(stopGrace, w.cancel).Stop()
	w.running.Wait()
}

func (w *webhooks) stop() {
	if w.cancel != nil {
		w.cancel()
	}
	w.running.Wait()
}

// entriesDeleted reports the webhooks that had not yet reached an entry that the history no longer has.
func (w *webhooks) entriesDeleted(upTo int64) {
	for _, s := range w.all() {
		if w.history.progress.position(s.reader) < upTo {
			w.reportLoss(s.Name, "the history no longer has them; see alarms.retention and alarms.max_history")
		}
	}
}

func (w *webhooks) outboxFull(webhook string) {
	w.reportLoss(webhook, fmt.Sprintf("over %d waited for it on one node, so only each alarm's latest was kept", w.outbox.limit))
}

// reportLoss raises a short alarm, which the webhook itself gets too.
func (w *webhooks) reportLoss(webhook, why string) {
	w.log.Error("a webhook misses events", "webhook", webhook, "cause", why)
	fault := Fault{OfNotifier, webhook + " (missed events)"}
	w.report(fault, fmt.Errorf("webhook %s misses events: %s", webhook, why))
	w.report(fault, nil)
}

// wants reports whether a webhook gets an alarm's events. It compares the peak severity, so a webhook that got an alarm
// also gets its clearing. A webhook never gets the alarm about its own failure, which could only arrive once that is
// over.
func wants(hook *config.Webhook, a *Alarm) bool {
	if a.Kind == OfNotifier && a.Key == hook.Name {
		return false
	}
	return a.Peak >= hook.MinSeverity && (len(hook.Elements) == 0 ||
		slices.ContainsFunc(hook.Elements, func(pattern string) bool { return config.Matches(pattern, a.Element) }))
}
