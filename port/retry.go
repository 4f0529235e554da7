package port

import (
	"context"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// The wait before a retry doubles from the first to the longest.
const (
	firstRetryWait   = 50 * time.Millisecond
	longestRetryWait = time.Second
)

// mayRetry is the at-most-once rule.
func (x *call) mayRetry(err *Error) bool {
	return err.transient && x.retried < x.request.Retries && (x.request.Resend || !err.Sent)
}

// retrying is a call inside the retry loop, which finds it in its request's context.
type retrying struct {
	call
	last    *Error
	started bool // the loop has been told of the first attempt
}

type retryingKey struct{}

// retry hands a call whose attempt has failed to the port's retry loop. A call that succeeds at once never pays for net/http.
func (x *call) retry(ctx context.Context, first *Error) *Error {
	r := &retrying{call: *x, last: first}
	request := &http.Request{URL: &url.URL{}, Header: http.Header{}}
	response, err := x.retryLoop().Do(&retryablehttp.Request{Request: request.WithContext(context.WithValue(ctx, retryingKey{}, r))})
	if err == nil {
		_ = response.Body.Close()
	}
	*x = r.call
	return r.last
}

func (x *call) retryLoop() *retryablehttp.Client {
	if x.queue == nil { // the name has no address yet
		return newRetryLoop()
	}
	x.client.registry.mu.Lock()
	defer x.client.registry.mu.Unlock()
	if x.queue.retries == nil {
		x.queue.retries = newRetryLoop()
	}
	return x.queue.retries
}

// newRetryLoop has no logger, which would print queries, and never sees a status, a cookie or a body: calls deal with those.
func newRetryLoop() *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: attempts{}},
		RetryMax:     math.MaxInt, // each request has its own
		RetryWaitMin: firstRetryWait,
		RetryWaitMax: longestRetryWait,
		CheckRetry:   checkRetry,
		Backoff:      backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

func checkRetry(ctx context.Context, _ *http.Response, _ error) (bool, error) {
	r := ctx.Value(retryingKey{}).(*retrying)
	if r.last == nil || ctx.Err() != nil || !r.mayRetry(r.last) {
		return false, nil
	}
	r.retried++
	if tap := r.request.Tap; tap != nil {
		tap.Retrying(r.last)
	}
	return true, nil
}

// backoff adds jitter, so that elements that failed together do not come back together.
func backoff(first, longest time.Duration, attempt int, _ *http.Response) time.Duration {
	wait := retryablehttp.DefaultBackoff(first, longest, attempt, nil)
	return wait - rand.N(wait/4)
}

// attempts is the retry loop's transport.
type attempts struct{}

func (attempts) RoundTrip(request *http.Request) (*http.Response, error) {
	r := request.Context().Value(retryingKey{}).(*retrying)
	if r.started {
		r.last = r.attempt(request.Context())
	}
	if r.started = true; r.last != nil {
		return nil, r.last
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}
