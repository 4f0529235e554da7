package port

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pollux-engine/pollux/port/internal/auth"
	"github.com/pollux-engine/pollux/port/internal/wire"
)

// proxy is an HTTP proxy.
type proxy struct {
	hostPort      string
	authorization string // a header line, or empty
}

func parseProxy(text string) (*proxy, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != schemeHTTP || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || u.RawQuery+u.Fragment != "" {
		return nil, errors.New("proxy: expected http://[user:password@]host[:port], with punctuation in the password percent-encoded")
	}
	p := &proxy{hostPort: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))}
	if u.User != nil {
		password, _ := u.User.Password()
		basic := auth.AppendBasic(nil, auth.Credentials{Username: u.User.Username(), Password: password})
		p.authorization = string(appendHeader(nil, "Proxy-Authorization", string(basic)))
	}
	return p, nil
}

// forward turns a head for the device into one for the proxy.
func (p *proxy) forward(head string, to *site) string {
	method, rest, _ := strings.Cut(strings.TrimSuffix(head, "\r\n"), " ")
	return method + " http://" + to.hostHeader() + rest + p.authorization + "\r\n"
}

// tunnel asks the proxy to connect socket to peer.
func (p *proxy) tunnel(ctx context.Context, socket net.Conn, peer string, timeout time.Duration) *Error {
	conn := wire.NewConn(socket, socket)
	defer conn.Detach()
	defer conn.ClearDeadline()
	deadline, _ := ctx.Deadline()
	var reply wire.Reply
	progress, err := conn.Exchange(ctx, &wire.Request{
		Method:   http.MethodConnect,
		Message:  "CONNECT " + peer + " HTTP/1.1\r\nHost: " + peer + "\r\n" + p.authorization + "\r\n",
		Deadline: deadline,
	}, &reply)
	if err != nil {
		return exchangeFailure("the proxy "+p.hostPort, progress, err, timeout)
	}
	if reply.Status/100 != 2 {
		refusal := failure(Refused, "the proxy %s does not connect to %s: %q", p.hostPort, peer, reply.Head.StatusLine())
		if advice := unsupportedAuth(reply.Status, reply.Head); advice != "" {
			refusal.Message += "; " + advice
		}
		refusal.transient = reply.Status >= http.StatusInternalServerError
		return refusal
	}
	return nil
}
