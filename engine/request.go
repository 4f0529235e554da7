package engine

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
)

// build fills t.request from an exchange and the parameters.
func (t *turn) build(s *protocols.Operation, x *protocols.Exchange) (err error) {
	spec, values, connection := &httpExchange(x).Request, protocols.Values((*remembered)(t)), &t.e.connections[t.connection]
	if pages := t.walk.pages; pages != nil && httpSession(s).ByCursor {
		spec, values = withCursor(spec, values, s.NextPage, pages.cursor)
	}
	r := &t.request
	*r = port.Request{
		Connection: t.connection, Method: spec.Verb, Headers: r.Headers[:0],
		Timeout: cmp.Or(httpExchange(x).Timeout, connection.timeout), Retries: connection.retries,
		Resend: t.mayResend(spec), Close: !httpSession(s).KeepAlive, KeepRedirect: httpSession(s).CustomRedirect,
		Tap: (*tap)(t),
	}
	if s.Login != nil { // a redirect in loginOn leads to a sign-in page, which is no reply
		r.KeepStatuses = &httpSession(s).LoginOn
	}
	t.addCredentials(s, spec)
	for _, header := range spec.Headers {
		if t.exchange.unconditional && isCondition(header.Key) {
			continue
		}
		if text := header.Value.Render(values, nil); text != "" || !hasParam(header.Value) {
			if strings.EqualFold(header.Key, "Cookie") { // a stored Set-Cookie has a line for each cookie
				text = strings.ReplaceAll(text, "\r\n", "; ")
			}
			r.Headers = append(r.Headers, port.Header{Key: header.Key, Value: text})
		}
	}
	if r.URL, err = buildURL(spec, values); err != nil {
		return err
	}
	addPayload(r, spec, values)
	if t.exchange.nextURL != "" && !t.loggingIn {
		r.URL = t.exchange.nextURL
	}
	return nil
}

// addCredentials gives the request the session's own credentials, else those of whoever the turn acts as.
func (t *turn) addCredentials(s *protocols.Operation, spec *httpdriver.Request) {
	r := &t.request
	r.Username, r.Password = t.identity.username, t.identity.password
	if t.identity == &t.life.identity && httpSession(s).Username != nil {
		if name := httpSession(s).Username.Render(t, nil); name != "" {
			r.Username, r.Password, r.CredentialsFor = name, httpSession(s).Password.Render(t, nil), spec.Origin
		}
	}
	switch {
	case httpSession(s).Basic:
		r.Basic = port.BasicAtOnce
	case s.Login == nil && !t.e.program.sessions[s.Index].isLogin: // around a login, a bare 401 is about that
		r.Basic = port.BasicWhenRefused
	}
}

// mayResend holds the rule that a write reaches the device at most once, whatever its verb.
func (t *turn) mayResend(spec *httpdriver.Request) bool {
	if spec.Resend != nil {
		return *spec.Resend
	}
	return t.cause == nil && (spec.Verb == http.MethodGet || spec.Verb == http.MethodHead || spec.Verb == http.MethodOptions)
}

func hasParam(template protocols.Template) bool {
	return slices.ContainsFunc(template, func(part protocols.Part) bool { return part.Param != nil })
}

func buildURL(spec *httpdriver.Request, values protocols.Values) (string, error) {
	if p := spec.URLParam; p != nil {
		url := strings.TrimSpace(values.Value(p).String())
		if url == "" {
			return "", fmt.Errorf("%s, which holds its URL, is empty", describe("parameter", &p.Item))
		}
		return url, nil
	}
	if err := checkSegments(spec.URL, values); err != nil {
		return "", err
	}
	return spec.URL.Render(values, port.Escape), nil
}

// checkSegments refuses a value that would take a whole segment out of the path: without its id,
// DELETE /items/{id:1} would address every item.
func checkSegments(url protocols.Template, values protocols.Values) error {
	for i, part := range url {
		if strings.Contains(part.Text, "?") {
			return nil
		}
		opens := i == 0 || strings.HasSuffix(url[i-1].Text, "/")
		closes := i == len(url)-1 || strings.IndexAny(url[i+1].Text, "/?") == 0
		if part.Param == nil || !opens || !closes {
			continue
		}
		switch values.Value(part.Param).String() {
		case "":
			return errors.New(describe("parameter", &part.Param.Item) + ", a segment of its path, is empty")
		case ".", "..":
			return errors.New(describe("parameter", &part.Param.Item) + ", a segment of its path, is only dots")
		}
	}
	return nil
}

func hasBody(spec *httpdriver.Request) bool {
	return spec.Verb != http.MethodGet && spec.Verb != http.MethodHead
}

// addPayload puts Data or Parameters in the body or, where the verb has none, at the end of the URL.
func addPayload(r *port.Request, spec *httpdriver.Request, values protocols.Values) {
	bodiless := !hasBody(spec)
	if spec.Data != nil {
		escape, contentType := bodyFormat(spec.DataEscape)
		if data := spec.Data.Render(values, escape); bodiless {
			r.URL += strings.TrimSpace(data)
		} else {
			setBody(r, data, contentType)
		}
	}
	if len(spec.Parameters) == 0 {
		return
	}
	pairs := make([]string, len(spec.Parameters))
	for i, field := range spec.Parameters {
		pairs[i] = field.Key + "=" + field.Value.Render(values, port.Escape)
	}
	if form := strings.Join(pairs, "&"); bodiless {
		r.URL = withQuery(r.URL, form)
	} else {
		setBody(r, form, formType)
	}
}

const formType = "application/x-www-form-urlencoded"

func withQuery(url, query string) string {
	switch {
	case strings.HasSuffix(url, "?") || strings.HasSuffix(url, "&"):
		return url + query
	case strings.Contains(url, "?"):
		return url + "&" + query
	}
	return url + "?" + query
}

func setBody(r *port.Request, body, contentType string) {
	r.Body, r.HasBody = body, true
	if contentType != "" && !slices.ContainsFunc(r.Headers, func(h port.Header) bool { return strings.EqualFold(h.Key, "Content-Type") }) {
		r.Headers = append(r.Headers, port.Header{Key: "Content-Type", Value: contentType})
	}
}

// bodyFormat returns how values are escaped in a body, and the Content-Type for a request that names none.
func bodyFormat(escape httpdriver.Escape) (func(string) string, string) {
	switch escape {
	case httpdriver.EscapeJSON:
		return escapeJSON, "application/json"
	case httpdriver.EscapeXML:
		return escapeXML, "text/xml; charset=utf-8"
	case httpdriver.EscapeForm:
		return port.Escape, formType
	}
	return nil, ""
}

// escapeJSON returns s as it stands between a JSON string's quotes.
func escapeJSON(s string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false) // small devices' parsers do not all read \u escapes
	_ = encoder.Encode(s)        // neither a string nor a Builder can fail
	return quoted.String()[1 : quoted.Len()-2]
}

func escapeXML(s string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(s)) // a Builder cannot fail
	return escaped.String()
}
