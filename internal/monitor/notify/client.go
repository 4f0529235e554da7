// Package notify sends JSON to other systems: webhooks and jobs' callbacks.
package notify

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"time"
)

// Timeout is how long one attempt may take.
const Timeout = 10 * time.Second

// NewClient returns a client that follows no redirect and uses no proxy, so it reaches only the host that it is given.
// It trusts the certificates in ca, which is PEM, or without any the system's.
func NewClient(ca []byte) *http.Client {
	transport := &http.Transport{IdleConnTimeout: 2 * time.Second} // long enough for a burst
	if len(ca) > 0 {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(ca)
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       Timeout,
	}
}

// WithoutURL keeps a URL, which may hold a token, out of the log.
func WithoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
