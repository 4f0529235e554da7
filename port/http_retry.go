package port

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/pollux-engine/pollux/port/internal/wire"
)

// callKey is the context key under which the retry client's transport and policy find their *httpCall.
type callKey struct{}

// retry hands a request whose first attempt has failed to its IP:port's go-retryablehttp client, which makes the
// other attempts. The first one bypasses that client, because net/http's types would cost every poll a dozen allocations.
func (x *httpCall) retry(ctx context.Context, first *Error) *Error {
	if !x.countRetry(ctx, first) || sleep(ctx, retryWait(x.call.retried)) != nil {
		return first
	}
	shared := new(*x) // putting x itself in a context would move every call to the heap
	defer func() { *x = *shared }()
	request, err := x.standardRequest(context.WithValue(ctx, callKey{}, shared))
	if err != nil {
		return failure(BadRequest, "the request to %s cannot be retried: %v", x.site.hostPort(), err)
	}
	response, err := x.retryClient().Do(request)
	if response != nil {
		_ = response.Body.Close() // it is in memory
	}
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed // without net/http's wrapper, which quotes the URL and its query
	}
	if shared.call.slot.queue == nil {
		return interrupted()
	}
	return nil // there is a reply; if net/http has refused its Location, followUp explains why
}

func (x *httpCall) countRetry(ctx context.Context, failed *Error) bool {
	again := x.call.countRetry(ctx, failed)
	if tap := x.request.Tap; again && tap != nil {
		tap.Retrying(failed)
	}
	return again
}

// standardRequest returns the request in the library's form.
func (x *httpCall) standardRequest(ctx context.Context) (*retryablehttp.Request, error) {
	path, query, hasQuery := strings.Cut(x.target, "?")
	request := &retryablehttp.Request{Request: (&http.Request{
		Method: x.method, Header: http.Header{},
		URL: &url.URL{Scheme: x.site.address.Scheme, Opaque: "//" + x.site.hostPort() + path, RawQuery: query, ForceQuery: hasQuery},
	}).WithContext(ctx)}
	for _, h := range x.headers {
		request.Header.Add(h.Key, h.Value)
	}
	if x.body == "" {
		return request, nil
	}
	return request, request.SetBody(strings.NewReader(x.body))
}

// standardResponse returns the reply in the library's form.
func standardResponse(reply *Response, request *http.Request) *http.Response {
	_, status, _ := strings.Cut(reply.StatusLine, " ")
	response := &http.Response{
		Status: status, StatusCode: reply.Status, Header: http.Header{}, Request: request,
		Body: io.NopCloser(strings.NewReader(reply.Body)), ContentLength: int64(len(reply.Body)),
	}
	for key, value := range wire.Head(reply.Head).All() {
		response.Header.Add(key, value)
	}
	return response
}

// retryClient returns the client of the IP:port that the last attempt went to.
func (x *httpCall) retryClient() *retryablehttp.Client {
	q := x.call.queue
	if q == nil { // the name has no address yet
		return newRetryClient()
	}
	q.registry.mu.Lock()
	defer q.registry.mu.Unlock()
	if q.retries == nil {
		q.retries = newRetryClient()
	}
	return q.retries
}

// newRetryClient has no logger, which would print queries. It has no cookie jar and follows no redirect,
// because httpCall does both for first attempts too.
func newRetryClient() *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     queueTransport{},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     math.MaxInt, // checkRetry applies each request's own limit
		CheckRetry:   checkRetry,
		Backoff:      backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

// checkRetry never retries a response: what a status means is for the protocol to say.
func checkRetry(ctx context.Context, _ *http.Response, err error) (bool, error) {
	failed, ok := errors.AsType[*Error](err)
	return ok && ctx.Value(callKey{}).(*httpCall).countRetry(ctx, failed), nil
}

// backoff is given 0 before the request's second retry, as the library has not seen the first attempt.
func backoff(_, _ time.Duration, attempt int, _ *http.Response) time.Duration {
	return retryWait(attempt + 2)
}

// queueTransport makes one attempt through the IP:port's queue.
type queueTransport struct{}

// RoundTrip sends the request from its httpCall, which also knows the order and letter case of the headers.
func (queueTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	x := request.Context().Value(callKey{}).(*httpCall)
	if failed := x.attempt(request.Context()); failed != nil {
		return nil, failed
	}
	return standardResponse(x.into, request), nil
}
