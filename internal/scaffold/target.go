package scaffold

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/internal/har"
	"github.com/pollux-engine/pollux/protocols"
)

// target is what the protocol asks the device for.
type target struct {
	URL     string // path and query, with {id:N} in the place of each secret
	Request string // as a test names it
	Secrets []urlSecret
}

// urlSecret is a secret-named query value, which becomes a parameter.
type urlSecret struct {
	ID    int
	Name  string
	value string
}

// newTarget takes a path with its query.
func newTarget(uri string) target {
	uri = strings.ReplaceAll("/"+strings.TrimPrefix(uri, "/"), "{", "%7B")
	path, query, hasQuery := strings.Cut(uri, "?")
	t := target{URL: path, Request: "GET " + path}
	if !hasQuery {
		return t
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, text, _ := strings.Cut(pair, "="); text != "" && protocols.SecretName(har.Unescape(name)) {
			secret := urlSecret{ID: 2 + len(t.Secrets), Name: "urlSecret", value: har.Unescape(text)}
			if len(t.Secrets) > 0 {
				secret.Name += strconv.Itoa(len(t.Secrets) + 1)
			}
			t.Secrets, pairs[i] = append(t.Secrets, secret), fmt.Sprintf("%s={id:%d}", name, secret.ID)
		}
	}
	t.URL, t.Request = path+"?"+strings.Join(pairs, "&"), t.Request+"?*"
	return t
}
