package port

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pollux-engine/pollux/port/internal/wire"
)

// maxCookies bounds a jar, against a device that makes up a new name or path for each reply.
const maxCookies = 150

// jar also counts the cookies that it has stored, since a cookiejar.Jar can only list those of one URL.
type jar struct {
	*cookiejar.Jar
	stored map[cookieKey]struct{}
}

type cookieKey struct{ name, domain, path string }

func newJar() *jar {
	cookies, _ := cookiejar.New(nil) // it never fails
	return &jar{cookies, map[cookieKey]struct{}{}}
}

func (j *jar) store(u *url.URL, cookies []*http.Cookie) {
	j.SetCookies(u, cookies)
	for _, cookie := range cookies {
		j.stored[cookieKey{cookie.Name, cookie.Domain, cookie.Path}] = struct{}{}
	}
}

// trimmed returns a jar with only the newest of the cookies that go to u.
func (j *jar) trimmed(u *url.URL) *jar {
	kept, next := j.Cookies(u), newJar()
	for _, cookie := range kept {
		cookie.Path = "/"
	}
	next.store(u, kept[max(0, len(kept)-maxCookies/2):])
	return next
}

// ClearCookies forgets the client's cookies.
func (c *Client) ClearCookies() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.jar = nil
}

func (x *httpCall) cookieURL() *url.URL {
	path, _, _ := strings.Cut(x.target, "?")
	return &url.URL{Scheme: x.site.address.Scheme, Host: x.site.hostPort(), Path: path}
}

func (x *httpCall) storeCookies(head wire.Head) {
	var cookies []*http.Cookie
	for line := range head.Values("Set-Cookie") {
		if cookie := parseCookie(strings.Clone(line)); cookie != nil {
			cookies = append(cookies, cookie)
		}
	}
	c, u := x.client, x.cookieURL()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.jar == nil {
		c.jar = newJar()
	}
	c.jar.store(u, cookies)
	if len(c.jar.stored) > maxCookies {
		c.jar = c.jar.trimmed(u)
	}
}

// parseCookie keeps a cookie's name and value exactly as the device wrote them, where net/http would refuse or requote them.
func parseCookie(line string) *http.Cookie {
	pair, attributes, _ := strings.Cut(line, ";")
	cookie, err := http.ParseSetCookie("name=value;" + attributes)
	if err != nil || strings.TrimSpace(pair) == "" || !httpguts.ValidHeaderFieldValue(pair) {
		return nil
	}
	name, value, named := strings.Cut(pair, "=")
	if !named {
		name, value = "", pair
	}
	cookie.Name, cookie.Value = strings.TrimSpace(name), strings.TrimSpace(value)
	return cookie
}

// cookies returns the Cookie header: the author's cookies, then the jar's with other names. It needs Client.mu.
func (x *httpCall) cookies() string {
	var pairs []string
	for _, h := range x.headers {
		if wire.Is(h.Key, "Cookie") {
			pairs = append(pairs, strings.TrimSpace(h.Value))
		}
	}
	if x.client.jar == nil || !x.site.own {
		return strings.Join(pairs, "; ")
	}
	authored := strings.Split(strings.Join(pairs, ";"), ";")
	for _, cookie := range x.client.jar.Cookies(x.cookieURL()) {
		if cookie.Name == "" {
			pairs = append(pairs, cookie.Value)
		} else if !slices.ContainsFunc(authored, func(pair string) bool { return strings.HasPrefix(strings.TrimSpace(pair), cookie.Name+"=") }) {
			pairs = append(pairs, cookie.Name+"="+cookie.Value)
		}
	}
	return strings.Join(pairs, "; ")
}
