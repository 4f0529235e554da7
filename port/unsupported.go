package port

import (
	"net/http"

	"github.com/pollux-engine/pollux/port/auth"
	"github.com/pollux-engine/pollux/port/internal/wire"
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
