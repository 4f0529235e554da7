package scaffold

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/port"
)

var (
	// placeholder is what a protocol takes for a parameter's value.
	placeholder = regexp.MustCompile(`(?i)\{(\s*id:[\w\s]*\})`)
	formStart   = regexp.MustCompile(`^[^=&\s<{"]+=`)
	// browserHeaders names the headers that a browser adds, and that no poll should repeat.
	browserHeaders = regexp.MustCompile(`(?i)^(accept-encoding|content-length|if-none-match|if-modified-since)$`)
	notInXML       = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]`)
)

// request is what the protocol asks the device. Its texts have {id:N} in the place of each secret.
type request struct {
	Verb    string
	URL     string // path and query
	Headers []port.Header
	Body    string
	Escape  httpdriver.Escape // of the secrets in Body
	BodyID  int               // the parameter that holds the whole body, if its secrets cannot be taken out
	Secrets []secretParam

	plain port.Request // with the secrets in it
}

// newRequest takes a path with its query.
func (o Options) newRequest(uri string) (r request, err error) {
	if r.plain, err = o.plainRequest("/" + strings.TrimPrefix(uri, "/")); err != nil {
		return r, err
	}
	secrets := newSecretFinder(o.Device.Password, o.SecretNames)
	r.Verb, r.URL = r.plain.Method, secrets.inURL(strings.ReplaceAll(r.plain.URL, "{", "%7B"))
	for _, h := range r.plain.Headers {
		if placeholder.MatchString(h.Value) {
			return r, fmt.Errorf("the header %s has text like {id:1}, which a protocol takes for a parameter", h.Key)
		}
		r.Headers = append(r.Headers, port.Header{Key: h.Key, Value: secrets.inHeader(h)})
	}
	if r.plain.HasBody {
		err = r.setBody(secrets)
	}
	r.Secrets = secrets.found
	return r, err
}

// plainRequest follows curl, but names the type of a JSON or XML body where curl would call it a form.
func (o Options) plainRequest(uri string) (port.Request, error) {
	r := port.Request{Method: cmp.Or(strings.ToUpper(o.Verb), http.MethodGet), URL: uri, Body: o.Body, HasBody: o.Body != ""}
	if r.HasBody && o.Verb == "" {
		r.Method = http.MethodPost
	}
	switch {
	case !httpguts.ValidHeaderFieldName(r.Method):
		return r, fmt.Errorf("%.20q is no verb; give one such as GET or POST", o.Verb)
	case r.HasBody && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		return r, fmt.Errorf("a protocol's %s has no body; put the values in the URL's query, or use POST", r.Method)
	case !utf8.ValidString(r.Body) || notInXML.MatchString(r.Body):
		return r, errors.New("the body is not text in UTF-8, so a protocol cannot hold it")
	}
	for i, line := range o.Headers {
		key, text, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(key) || !httpguts.ValidHeaderFieldValue(text) || !utf8.ValidString(text) {
			return r, fmt.Errorf("header %d is not one line of `Name: value`", i+1) // it may hold a secret, so it is not quoted
		}
		if !browserHeaders.MatchString(key) {
			r.Headers = append(r.Headers, port.Header{Key: key, Value: strings.TrimSpace(text)})
		}
	}
	if r.HasBody && contentType(r.Headers) == "" {
		types := map[httpdriver.Escape]string{httpdriver.EscapeJSON: "application/json", httpdriver.EscapeXML: "text/xml; charset=utf-8"}
		r.Headers = append(r.Headers, port.Header{Key: "Content-Type", Value: cmp.Or(types[bodyFormat(r.Body)], "application/x-www-form-urlencoded")})
	}
	return r, nil
}

func contentType(headers []port.Header) string {
	if i := slices.IndexFunc(headers, func(h port.Header) bool { return strings.EqualFold(h.Key, "Content-Type") }); i >= 0 {
		return strings.ToLower(headers[i].Value)
	}
	return ""
}

func bodyFormat(body string) httpdriver.Escape {
	switch {
	case json.Valid([]byte(body)):
		return httpdriver.EscapeJSON
	case strings.HasPrefix(strings.TrimSpace(body), "<"):
		return httpdriver.EscapeXML
	case formStart.MatchString(body):
		return httpdriver.EscapeForm
	}
	return httpdriver.EscapeNone
}

func (r *request) setBody(secrets *secretFinder) error {
	body, format := r.plain.Body, bodyFormat(r.plain.Body)
	switch {
	case format == httpdriver.EscapeJSON: // it can only stand in a string, as in a GraphQL query
		body = placeholder.ReplaceAllString(body, `\u007b$1`)
	case placeholder.MatchString(body):
		return errors.New("the body has text like {id:1}, which a protocol takes for a parameter")
	case format == httpdriver.EscapeForm && !strings.Contains(contentType(r.Headers), "urlencoded"):
		format = httpdriver.EscapeNone
	}
	text, ok := secrets.inBody(body, format)
	if !ok {
		r.BodyID = secrets.add("body", "the whole body", r.plain.Body)
		return nil
	}
	r.Body = text
	if text != body {
		r.Escape = format
	}
	return nil
}

// Pattern names the request in a test.
func (r request) Pattern() string {
	path, _, hasQuery := strings.Cut(r.URL, "?")
	if hasQuery {
		path += "?*"
	}
	return r.Verb + " " + placeholder.ReplaceAllString(path, "*")
}

// IsGet is false for a request that the engine would take for a write, and not send again after a lost connection.
func (r request) IsGet() bool { return r.Verb == http.MethodGet }
