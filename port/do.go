package port

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/wire"
	"github.com/pollux-engine/pollux/port/auth"
)

// call is one Do on its way through retries, challenges and redirects.
type call struct {
	client  *Client
	request *Request
	into    *Response

	// What goes out next; a redirect changes it.
	site           *site
	method, target string
	headers        []Header
	body           string
	hasBody        bool
	auth           auth.Exchange

	queue     *queue // the latest
	retried   int
	sent      bool // an attempt that failed may have reached the device
	resent    bool // its one resend after a reused connection failed is spent
	fresh     bool // the next attempt needs a new connection
	redirects redirects
}

// Do sends a request and reads its reply into into. Any status is a success, and the port's slot is then held until
// into.Release. Otherwise the slot is free, also after a panic, and the error is an *Error or ctx's.
func (c *Client) Do(ctx context.Context, r *Request, into *Response) error {
	returned := false
	defer func() {
		if !returned && into.slot != nil {
			into.slot.link.close() // it may be in the middle of a reply
			into.Release()
		}
	}()
	err := c.do(ctx, r, into)
	returned = true
	return err
}

func (c *Client) do(ctx context.Context, r *Request, into *Response) error {
	*into = Response{}
	x := call{client: c, request: r, into: into, method: cmp.Or(r.Method, http.MethodGet), headers: r.Headers, body: r.Body, hasBody: r.HasBody}
	err := x.prepare()
	for again := err == nil; again; {
		if err = x.attempt(ctx); err != nil && x.mayRetry(err) && ctx.Err() == nil {
			err = x.retry(ctx, err)
		}
		if err != nil {
			break
		}
		if again, err = x.followUp(); !again && err == nil {
			return nil
		}
		into.Release()
	}
	*into = Response{}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err.Sent = x.sent || x.redirects.count > 0
	return err
}

// interrupted stands for ctx's error, which Do returns in its place.
func interrupted() *Error { return &Error{} }

// prepare checks the request and finds where it goes.
func (x *call) prepare() *Error {
	if err := checkHead(x.method, x.headers); err != nil {
		return err
	}
	c := x.client
	c.mu.Lock()
	if n := x.request.Connection; n >= 0 && n < len(c.own) {
		x.site = c.own[n]
	}
	c.mu.Unlock()
	return x.locate(strings.TrimSpace(x.request.URL))
}

func (x *call) locate(url string) *Error {
	if _, _, absolute := cutScheme(url); absolute {
		a, target, err := cutOrigin(url)
		if err != nil {
			return failure(BadRequest, "bad URL: %v", err)
		}
		return x.goTo(a.withDefaults(), target, nil)
	}
	if x.site == nil {
		return failure(BadRequest, "connection %d has no address", x.request.Connection)
	}
	x.target = joinTarget(x.site.Prefix, url)
	return nil
}

// goTo points the call at an absolute URL, if requests may go there.
func (x *call) goTo(a Address, target string, from *site) *Error {
	s := x.client.siteAt(a, from)
	if s == nil {
		what := "a request"
		if from != nil {
			what = "a redirect"
		}
		return failure(Blocked, "%s to %s is blocked: it is not one of the element's addresses; add %s to allow_hosts if it is trusted", what, a, a.HostPort())
	}
	x.site, x.target = s, joinTarget("", target)
	return nil
}

func joinTarget(prefix, url string) string {
	url = escapeIllegal(url)
	if strings.HasPrefix(url, "/") || prefix != "" && (url == "" || url[0] == '?') {
		return prefix + url
	}
	return prefix + "/" + url
}

// followUp acts on a reply, and reports whether it calls for another request.
func (x *call) followUp() (again bool, err *Error) {
	head := wire.Head(x.into.Head)
	if x.challenged(head) {
		return true, nil
	}
	switch x.into.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		x.client.holdOff(retryAfter(head))
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		if location := head.Get("Location"); location != "" && !x.request.keeps(x.into.Status) {
			return x.redirect(location)
		}
	}
	return false, nil
}

// credentials returns the request's credentials if they may go to the next site.
// A request that has its own Authorization header is left to it.
func (x *call) credentials() (auth.Credentials, bool) {
	c := auth.Credentials{Username: x.request.Username, Password: x.request.Password, Basic: x.request.Basic}
	return c, (c.Username != "" || c.Password != "") && (x.site.own || x.site.isAt(x.request.CredentialsFor)) && x.header("Authorization") == nil
}

func (s *site) isAt(origin string) bool {
	a, _, err := cutOrigin(origin)
	return err == nil && s.sameOrigin(a.withDefaults())
}

// challenged reports whether the reply is a challenge that can be answered.
func (x *call) challenged(head wire.Head) bool {
	credentials, ok := x.credentials()
	if !ok {
		return false
	}
	x.client.mu.Lock()
	defer x.client.mu.Unlock()
	if x.into.Status == http.StatusUnauthorized {
		return x.site.auth.Challenged(&x.auth, credentials, head)
	}
	x.site.auth.Accepted(head)
	return false
}
