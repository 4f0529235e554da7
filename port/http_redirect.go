package port

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/port/internal/auth"
)

const maxRedirects = 10

// redirects records the redirects that a call has followed.
type redirects struct {
	count     int
	visited   []string // method and URL, of a request that may not be resent
	gotCookie bool
	returned  bool // it has gone back to a visited URL
}

// redirect points the call at location. It returns false if the redirect is not followed.
func (x *httpCall) redirect(location string) (bool, *Error) {
	from, method, target := x.site, x.method, x.target
	x.redirects.count++
	if x.redirects.count > maxRedirects {
		return false, failure(Blocked, "%s redirects more than %d times", from.hostPort(), maxRedirects)
	}
	a, next, err := resolveLocation(from, target, location)
	if err != nil {
		return false, err
	}
	if err := x.goTo(a, next, from); err != nil {
		return false, err
	}
	// A move to https that changes nothing else has not carried out a write, and a GET in its place would lose it.
	upgrade := from.address.covers(a) && from.address.Scheme != a.Scheme && x.target == target
	status := x.into.Status
	if method != http.MethodHead && (status == http.StatusSeeOther || status <= http.StatusFound && !upgrade) {
		x.method, x.body, x.hasBody = http.MethodGet, "", false
		x.headers = slices.DeleteFunc(slices.Clone(x.headers), func(h Header) bool { return strings.HasPrefix(strings.ToLower(h.Key), "content-") })
	}
	if !from.address.covers(a) && (!from.own || !x.site.own) {
		x.headers, x.body = nil, ""
	}
	x.auth = auth.Exchange{}
	return x.request.Resend || x.redirects.mayFollow(method+from.origin+target, x.method+x.site.origin+x.target, status), nil
}

// mayFollow stops a write, above all one that is a GET, from being redirected to itself and carried out again.
// A write may return to a visited URL only once, and only if the device has set a cookie on the way.
func (r *redirects) mayFollow(from, to string, status int) bool {
	r.visited = append(r.visited, from)
	if !slices.Contains(r.visited, to) {
		return true
	}
	allowed := r.gotCookie && !r.returned && status != http.StatusSeeOther
	r.returned = true
	return allowed
}

// resolveLocation reads a Location header against the request that it answers.
func resolveLocation(from *site, target, location string) (Address, string, *Error) {
	location, _, _ = strings.Cut(location, "#")
	if strings.HasPrefix(location, "//") {
		location = from.address.Scheme + ":" + location
	}
	if _, _, absolute := cutScheme(location); absolute {
		a, next, err := cutOrigin(location)
		if err != nil {
			return a, "", failure(Blocked, "%s redirects to a URL that cannot be followed: %v", from.hostPort(), err)
		}
		return a.withDefaults(), next, nil
	}
	base, baseErr := url.ParseRequestURI(target)
	reference, err := url.Parse(escapeIllegal(location))
	if baseErr != nil || err != nil || reference.Scheme != "" {
		return Address{}, "", failure(Blocked, "%s redirects to something that is not an HTTP URL", from.hostPort())
	}
	return from.address, base.ResolveReference(reference).RequestURI(), nil
}
