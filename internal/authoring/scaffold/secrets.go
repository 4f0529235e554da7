package scaffold

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/drivers/http/har"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/port"
	"github.com/pollux-engine/pollux/protocols"
)

var (
	// credentialNames are not secret names in a reply. In a request they often carry a key, and in a header nearly
	// always.
	credentialNames = protocols.SecretNames{"key", "auth", "authentication", "sid", "session", "sessionid", "appid", "sig", "signature", "credential", "credentials"}
	credentialText  = regexp.MustCompile(`^[\w+/=.:%~-]{8,}$`)
	authScheme      = regexp.MustCompile(`(?i)^(bearer|basic|token|apikey|api-key|key) +`)
)

// secretParam is a secret of the request, which becomes a parameter.
type secretParam struct {
	ID       int
	Name     string
	Location string // where it goes, in words
	value    string
}

// secretFinder takes the secrets out of the parts of a request, and leaves {id:N} in their place.
type secretFinder struct {
	masker *mask.Masker // knows the element's password
	names  mask.Names
	found  []secretParam
}

func newSecretFinder(password string, names []string) *secretFinder {
	var known mask.Secrets
	known.Learn(password)
	return &secretFinder{masker: known.Masker(), names: mask.Names{Exact: names}}
}

// add returns the id of the parameter for a secret in the url, header or body.
func (f *secretFinder) add(part, place, secret string) int {
	name, count := part+"Secret", 1
	for _, p := range f.found {
		if p.value == secret {
			return p.ID
		} else if strings.HasPrefix(p.Name, name) {
			count++
		}
	}
	if count > 1 {
		name += strconv.Itoa(count)
	}
	f.found = append(f.found, secretParam{ID: 2 + len(f.found), Name: name, Location: place, value: secret})
	return 1 + len(f.found)
}

func reference(id int) string { return fmt.Sprintf("{id:%d}", id) }

// isSecret reports whether a field holds a secret. Under a name such as key, it distinguishes a credential from a word
// such as temperature.
func (f *secretFinder) isSecret(name, text string) bool {
	switch {
	case text == "":
		return false
	case slices.ContainsFunc(f.names.Exact, func(given string) bool { return strings.EqualFold(given, name) }):
		return true
	case protocols.SecretName(name):
		return !protocols.MeasureName(name) || strings.Trim(text, "0123456789") != ""
	}
	return credentialNames.Has(name) && credentialText.MatchString(text) && (strings.ContainsAny(text, "0123456789") || len(text) >= 20)
}

// findSecrets returns where a text has secrets, in order and apart.
func (f *secretFinder) findSecrets(text string) (findSecrets []mask.Match) {
	found := append(f.masker.Find(text, f.names), f.masker.Find(text, mask.Names{Added: credentialNames})...)
	slices.SortStableFunc(found, func(a, b mask.Match) int { return a.From - b.From })
	for _, p := range found {
		switch last := len(findSecrets) - 1; {
		case p.Name != "" && p.Name != "@" && !f.isSecret(p.Name, text[p.From:p.To]): // @ is a URL's user and password
		case last >= 0 && p.From <= findSecrets[last].To:
			findSecrets[last].To = max(findSecrets[last].To, p.To)
		default:
			findSecrets = append(findSecrets, p)
		}
	}
	return findSecrets
}

// inText replaces the secrets anywhere in a text. unescape undoes what the engine will do to a parameter's value there.
func (f *secretFinder) inText(part, text string, unescape func(string) string) string {
	var result strings.Builder
	done := 0
	for _, p := range f.findSecrets(text) {
		place := fmt.Sprintf("%s in the %s", cmp.Or(p.Name, "the password"), part)
		result.WriteString(text[done:p.From] + reference(f.add(part, place, unescape(text[p.From:p.To]))))
		done = p.To
	}
	return result.String() + text[done:]
}

func (f *secretFinder) inURL(uri string) string {
	path, query, hasQuery := strings.Cut(uri, "?")
	path = f.inText("url", path, func(text string) string {
		plain, _ := url.PathUnescape(text)
		return cmp.Or(plain, text)
	})
	if hasQuery {
		path += "?" + f.inForm("url", query)
	}
	return path
}

func (f *secretFinder) inForm(part, form string) string {
	pairs := strings.Split(form, "&")
	for i, pair := range pairs {
		if name, text, _ := strings.Cut(pair, "="); f.isSecret(har.Unescape(name), text) {
			pairs[i] = name + "=" + reference(f.add(part, name+" in the "+part, har.Unescape(text)))
		} else {
			pairs[i] = f.inText(part, pair, har.Unescape)
		}
	}
	return strings.Join(pairs, "&")
}

func (f *secretFinder) inHeader(h port.Header) string {
	if h.Value == "" || !f.names.Secret(h.Key) && !credentialNames.Has(h.Key) {
		return f.inText("header", h.Value, func(text string) string { return text })
	}
	scheme, place := authScheme.FindString(h.Value), "the header "+h.Key
	if scheme != "" {
		place += ", after " + strings.TrimSpace(scheme)
	}
	return scheme + reference(f.add("header", place, h.Value[len(scheme):]))
}

// inBody replaces the secrets in a body. It reports false if the engine's escaping would not reproduce one of them
// exactly.
func (f *secretFinder) inBody(body string, format httpdriver.Escape) (text string, ok bool) {
	if format == httpdriver.EscapeForm {
		return f.inForm("body", body), true
	}
	for _, p := range f.findSecrets(body) {
		switch secret := body[p.From:p.To]; {
		case format == httpdriver.EscapeJSON && json.Valid([]byte(`"`+secret+`"`)):
		case format == httpdriver.EscapeXML && !strings.Contains(secret, "<") && !strings.Contains(body, "<![CDATA["):
		default:
			return "", false
		}
	}
	if format == httpdriver.EscapeXML {
		return f.inText("body", body, html.UnescapeString), true
	}
	return f.inText("body", body, func(text string) (plain string) {
		_ = json.Unmarshal([]byte(`"`+text+`"`), &plain) // it has been found valid
		return plain
	}), true
}
