package protocols

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/pollux-engine/pollux/internal/lib/markup"
)

var (
	placeholder = regexp.MustCompile(`(?i)\{\s*id:([\w\s]*)\}`)
	lineBreak   = regexp.MustCompile(`\s*[\r\n]\s*`)
	origin      = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*)://[^/?#]*`)
)

func (l *loader) request(n *markup.Node) Request {
	r := Request{Verb: cmp.Or(n.Attr("verb").Value(), http.MethodGet), URLParam: l.scalarAt(n.Attr("pid"))}
	if resend := n.Attr("resend"); resend.Given() {
		r.Resend = new(isTrue(resend))
	}
	if address := n.Attr("url"); address.Given() {
		if r.URLParam != nil {
			r.URLParam = nil
			l.noEffect(n.Attr("pid"), "beside url", "keep one of the two")
		}
		r.URL = l.template(address, address.Text)
		if match := origin.FindStringSubmatch(address.Text); match != nil && !isHTTP(match[1]) {
			l.Fail(address, codeRequest, fmt.Sprintf("the URL's scheme is %.20s", match[1]), "use http or https")
		}
	}
	for _, header := range n.All("Headers", "Header") {
		key := header.Attr("key")
		if key.Given() && !httpguts.ValidHeaderFieldName(key.Text) {
			l.Fail(key, codeRequest, fmt.Sprintf("%.60q cannot be the name of a header", key.Text), "write the name alone, without spaces or a colon")
		}
		r.Headers = append(r.Headers, Field{key.Value(), l.content(header, lineBreak.ReplaceAllString(header.Text, " "), true)})
	}
	for _, field := range n.All("Parameters", "Parameter") {
		r.Parameters = append(r.Parameters, Field{field.Attr("key").Value(), l.content(field, field.Text, false)})
	}
	if data := n.Child("Data"); data != nil {
		l.data(&r, data)
	}
	return r
}

func (l *loader) data(r *Request, n *markup.Node) {
	r.DataEscape = Escape(n.Attr("escape").Value())
	r.Data = l.content(n, n.Text, r.DataEscape != EscapeNone)
	switch {
	case len(r.Parameters) > 0:
		if r.Data = nil; n.Given() || n.Attr("pid").Given() {
			l.noEffect(n, "beside <Parameters>", "keep one; a query goes in the url, with {id:N} for values")
		}
	case !n.Attr("escape").Given() && placeholder.MatchString(n.Text):
		l.Warn(n, codeRequest, "{id:N} in this <Data> is sent as it stands", `add escape="json", "xml" or "form" to send the parameter's value`)
	}
}

func isHTTP(scheme string) bool {
	return strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
}

// overruled reports whether a parameter takes the place of literal text, and warns if it does.
func (l *loader) overruled(literal, pid *markup.Node) bool {
	if pid.Given() && literal.Given() {
		l.noEffect(literal, "as text, since "+pid.Name+" names a parameter", "keep one of the two")
	}
	return pid.Given()
}

// content returns what a Header, Parameter or Data tag sends: its pid's value, else its text.
func (l *loader) content(n *markup.Node, text string, placeholders bool) Template {
	switch {
	case l.overruled(n, n.Attr("pid")):
		return parameter(l.scalarAt(n.Attr("pid")))
	case placeholders && text != "":
		return l.template(n, text)
	}
	return Template{{Text: text}}
}

func parameter(p *Param) Template { return Template{{Param: p}} }

// template cuts text at each {id:N}.
func (l *loader) template(at *markup.Node, text string) (t Template) {
	done := 0
	for _, match := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		if match[0] > done {
			t = append(t, Part{Text: text[done:match[0]]})
		}
		if id, err := strconv.Atoi(strings.TrimSpace(text[match[2]:match[3]])); err != nil {
			l.badValue(at, text[match[0]:match[1]], "write {id:N}, where N is a parameter's id")
		} else if p := l.scalar(at, id); p != nil {
			t = append(t, Part{Param: p})
		}
		done = match[1]
	}
	if done < len(text) {
		t = append(t, Part{Text: text[done:]})
	}
	return t
}

// listHosts collects the origins that the author wrote out in full: in a url, or as the value of a URL's parameter.
func (l *loader) listHosts() {
	var hosts []string
	for _, s := range l.protocol.Sessions {
		for _, e := range s.Exchanges {
			if e.Request.Origin = e.Request.literalOrigin(); e.Request.Origin != "" {
				hosts = append(hosts, e.Request.Origin)
			}
		}
	}
	slices.Sort(hosts)
	l.protocol.Hosts = slices.Compact(hosts)
}

func (r *Request) literalOrigin() string {
	var start string
	if r.URLParam != nil {
		start = r.URLParam.Default.String()
	} else if len(r.URL) > 0 {
		start = r.URL[0].Text
	}
	literal := origin.FindString(start)
	if literal == start && len(r.URL) > 1 { // a parameter goes on with the host or the port
		return ""
	}
	u, err := url.Parse(literal)
	if err != nil || u.Host == "" || !isHTTP(u.Scheme) {
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host)
}
