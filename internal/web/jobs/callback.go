package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/pollux-engine/pollux/internal/monitor/notify"
)

const (
	callbackRetries = 7 // after waits that double from a second: about two minutes in all
	maxCallbackWait = time.Minute
)

func newCallbackClient() *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: notify.NewClient(nil),
		RetryMax:   callbackRetries, RetryWaitMin: time.Second, RetryWaitMax: maxCallbackWait,
		CheckRetry: retryablehttp.DefaultRetryPolicy,
		Backoff: func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
			return min(most, retryablehttp.DefaultBackoff(least, most, attempt, response)) // which obeys any Retry-After
		},
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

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

// callBack tells a finished job's callback, if it has one. What a stop interrupts is tried again after the next start.
func (m *Manager) callBack(j Job) {
	address, err := m.ledger.callback(m.ctx, j.Order)
	if err == nil && address == "" {
		return
	}
	if err == nil {
		err = m.post(address, j)
	}
	if err != nil && m.ctx.Err() != nil {
		return
	}
	if err = errors.Join(err, m.ledger.forgetCallback(context.WithoutCancel(m.ctx), j.Order)); err != nil {
		m.options.Log.Warn("a job's callback failed", "job", j.ID, "element", j.Element, "error", err)
	}
}

func (m *Manager) post(address string, j Job) error {
	if err := m.checkCallback(address); err != nil { // the configuration may have changed
		return err
	}
	body, err := json.Marshal(j)
	if err != nil {
		return err
	}
	request, err := retryablehttp.NewRequestWithContext(m.ctx, http.MethodPost, address, body)
	if err != nil {
		return notify.WithoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := m.client.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	if err == nil && response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return notify.WithoutURL(err)
}
