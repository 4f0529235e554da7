package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/monitor/notify"
)

// callbackRetries, with waits that double from a second, take about two minutes.
const callbackRetries = 7

func (m *Manager) checkCallback(address string) error {
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" {
		return fmt.Errorf("%w: it must be an http or https URL", ErrCallback)
	}
	host := net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), map[string]string{"http": "80", "https": "443"}[target.Scheme]))
	if !slices.ContainsFunc(m.options.CallbackHosts, func(allowed string) bool { return strings.EqualFold(allowed, host) }) {
		return fmt.Errorf("%w: %s is not in the configuration's callback_hosts", ErrCallback, host)
	}
	return nil
}

// sendCallback posts a finished job to its callback URL, if it has one. A callback that a stop interrupts is sent again
// after the next start.
func (m *Manager) sendCallback(j Job) {
	address, err := m.table.callback(m.ctx, j.Order)
	if err == nil && address == "" {
		return
	}
	if err == nil {
		err = m.post(address, j)
	}
	if err != nil && m.ctx.Err() != nil {
		return
	}
	if err = errors.Join(err, m.table.clearCallback(context.WithoutCancel(m.ctx), j.Order)); err != nil {
		m.options.Log.Warn("a job's callback failed", "job", j.ID, "element", j.Element, "error", err)
	}
}

func (m *Manager) post(address string, j Job) error {
	if err := m.checkCallback(address); err != nil { // the configuration may have changed
		return err
	}
	return m.client.Post(m.ctx, notify.Message{URL: address, Body: j}, notify.Retry{Max: callbackRetries, Status: isTemporary})
}

func isTemporary(code int) bool {
	return code == http.StatusTooManyRequests || code >= http.StatusInternalServerError && code != http.StatusNotImplemented
}
