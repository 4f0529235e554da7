// Package notify posts JSON to other systems, with retries. Webhooks and jobs' callbacks both use it.
package notify

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	// Timeout is how long one attempt may take.
	Timeout = 10 * time.Second
	// MinWait is the wait before the first retry. Each further wait is twice as long, up to MaxWait.
	MinWait = time.Second
	// MaxWait is the longest wait between two attempts, whatever Retry-After asks for.
	MaxWait = time.Minute
	// Forever is the Retry.Max that retries until the receiver accepts the message.
	Forever = math.MaxInt

	maxDrained = 64 << 10 // bytes of a reply that are read, so that its connection can be reused
)

// Client posts messages. It follows no redirect and uses no proxy, so it reaches only the host that it is given.
// It logs nothing, and its errors never contain the URL, which may hold a token. It is safe for concurrent use.
type Client struct{ http *http.Client }

// NewClient returns a client that trusts the PEM certificates in ca or, if ca is empty, the system's.
func NewClient(ca []byte) *Client {
	transport := &http.Transport{IdleConnTimeout: 2 * time.Second} // long enough for a burst
	if len(ca) > 0 {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(ca)
	}
	return &Client{&http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       Timeout,
	}}
}

// Close closes the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Message is one POST.
type Message struct {
	URL    string
	Header http.Header // may replace the Content-Type
	Body   any         // sent as JSON
}

// StatusError is a reply whose status is not 2xx.
type StatusError struct{ Code int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("it answered %d %s", e.Code, http.StatusText(e.Code))
}

// Post sends a message, and returns nil once the receiver has answered 2xx. When it stops retrying, it returns the
// last attempt's error, or Retry.Before's. The end of ctx also aborts an attempt that is under way.
func (c *Client) Post(ctx context.Context, m Message, retry Retry) error {
	body, err := json.Marshal(m.Body)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, m.URL, body)
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, m.Header)

	a := &attempts{Retry: retry, cancel: cancel, detach: func() bool { return true }}
	defer func() { a.detach() }()
	client := retryablehttp.Client{
		HTTPClient: c.http, RetryMax: retry.Max, RetryWaitMin: MinWait, RetryWaitMax: MaxWait,
		CheckRetry: a.check, Backoff: a.backoff, PrepareRetry: a.prepare, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	response, _ := client.Do(request) // the hooks have kept the cause in a.err; a cancelled wait would hide it here
	if response != nil {
		defer response.Body.Close()
		_, _ = io.CopyN(io.Discard, response.Body, maxDrained)
	}
	return a.err
}

// Retry says when a failed attempt is repeated. An attempt that got no reply always qualifies.
type Retry struct {
	Max    int                 // retries after the first attempt
	Status func(code int) bool // reports whether a reply that is not 2xx qualifies

	// The fields below are optional.

	// Until ends the retries, and a wait between two attempts. It lets an attempt that is under way finish.
	Until context.Context
	// Failed is called after each failed attempt that is to be repeated, with the wait that follows.
	Failed func(err error, wait time.Duration)
	// Before is called just before each retry. An error from it ends the retries.
	Before func() error
}

// attempts implements retryablehttp's hooks for one Post.
type attempts struct {
	Retry
	cancel context.CancelFunc // cancels the request's context, which is the only way to end the library's wait
	err    error              // the outcome so far
	detach func() bool        // stops Until from calling cancel, and returns false if it already has
}

func (a *attempts) check(ctx context.Context, response *http.Response, err error) (retry bool, _ error) {
	switch {
	case err != nil:
		a.err, retry = withoutURL(err), true
	case response.StatusCode/100 != 2:
		a.err, retry = &StatusError{response.StatusCode}, a.Status(response.StatusCode)
	default:
		a.err = nil
	}
	return retry && ctx.Err() == nil && a.until().Err() == nil, nil
}

// backoff doubles the wait. The Retry-After of a 429 or 503 can lengthen it up to the maximum, but never shortens it.
func (a *attempts) backoff(minWait, maxWait time.Duration, attempt int, response *http.Response) time.Duration {
	doubled := retryablehttp.DefaultBackoff(minWait, maxWait, attempt, nil)
	requested := retryablehttp.DefaultBackoff(minWait, maxWait, attempt, response)
	wait := max(doubled, min(requested, maxWait))
	if a.Failed != nil {
		a.Failed(a.err, wait)
	}
	a.detach = context.AfterFunc(a.until(), a.cancel)
	return wait
}

func (a *attempts) prepare(*http.Request) error {
	if !a.detach() {
		return a.err
	}
	if a.Before != nil {
		if err := a.Before(); err != nil {
			a.err = err
			return err
		}
	}
	return nil
}

func (a *attempts) until() context.Context { return cmp.Or(a.Until, context.Background()) }

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
