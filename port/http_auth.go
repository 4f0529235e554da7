package port

import (
	"net/http"

	"github.com/pollux-engine/pollux/port/internal/auth"
	"github.com/pollux-engine/pollux/port/internal/wire"
)

// Basic says how soon credentials go out as Basic, which reveals the password. They never do once the device has asked
// for Digest.
type Basic uint8

// From the most careful to the least.
const (
	BasicWhenAsked   = Basic(auth.WhenAsked)   // after a Basic challenge
	BasicWhenRefused = Basic(auth.WhenRefused) // also after a 401 without any challenge
	BasicAtOnce      = Basic(auth.AtOnce)      // with the first request
)

// UnsupportedAuth explains a refusal that asks only for kinds of authentication that are not supported, or returns "".
func (r *Response) UnsupportedAuth() string { return unsupportedAuth(r.Status, wire.Head(r.Head)) }

func unsupportedAuth(status int, head wire.Head) string {
	header, remedy := "WWW-Authenticate", "switch on Basic or Digest on the device"
	if status == http.StatusProxyAuthRequired {
		header, remedy = "Proxy-Authenticate", "switch on Basic on the proxy"
	} else if status != http.StatusUnauthorized {
		return ""
	}
	if schemes := auth.Unsupported(head.Values(header)); schemes != "" {
		return "it asks for " + schemes + " authentication, which is unsupported: " + remedy
	}
	return ""
}

// credentials returns the request's credentials if they may go to the next site.
// A request that has its own Authorization header gets none.
func (x *httpCall) credentials() (auth.Credentials, bool) {
	c := auth.Credentials{Username: x.request.Username, Password: x.request.Password, Basic: auth.Basic(x.request.Basic)}
	return c, (c.Username != "" || c.Password != "") && (x.site.own || x.site.isAt(x.request.CredentialsFor)) && x.header("Authorization") == nil
}

func (s *site) isAt(origin string) bool {
	a, _, err := cutOrigin(origin)
	return err == nil && s.address.sameOrigin(a.withDefaults())
}

// challenged reports whether the reply is a challenge that can be answered.
func (x *httpCall) challenged(head wire.Head) bool {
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
