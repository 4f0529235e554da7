package stream

import (
	"regexp"
	"slices"
	"strings"
	"time"

	httpdriver "github.com/pollux-engine/pollux/drivers/http"
	"github.com/pollux-engine/pollux/internal/lib/mask"
	"github.com/pollux-engine/pollux/protocols"
)

// routinePeriod is the longest period of a timer whose sessions count as routine.
const routinePeriod = time.Minute

// catalog is what the journals of one protocol's elements need to know of it.
type catalog struct {
	protocol      *protocols.Protocol
	params        map[int]*protocols.Param
	names         map[item]string
	sessions      map[int]sessionFacts
	learnsSecrets bool // it has secret parameters that a reply's logic could fill
	users         int  // guarded by the Recorder
}

type item struct {
	kind Type
	id   int
}

// sessionFacts says where a session's traffic holds secrets that neither their names nor their length would give away.
type sessionFacts struct {
	rare                       bool             // no fast timer polls it, so it may be a login
	names                      mask.Names       // headers and fields that carry a secret parameter
	paths                      []*regexp.Regexp // their groups are the secret parameters in a URL's path
	secretRequest, secretReply bool             // a whole body is a secret parameter
	exchanges                  int
}

func newCatalog(p *protocols.Protocol) *catalog {
	c := &catalog{protocol: p, params: map[int]*protocols.Param{}, names: map[item]string{}, sessions: map[int]sessionFacts{}}
	for _, param := range p.Params {
		c.params[param.ID] = param
		c.learnsSecrets = c.learnsSecrets || param.Secret && param.Type != protocols.Password && param.Type != protocols.Fixed
	}
	for _, s := range p.Operations {
		c.names[item{Request, s.ID}], c.sessions[s.ID] = s.Name, factsOf(s)
	}
	for _, g := range p.Groups {
		c.names[item{Group, g.ID}] = g.Name
	}
	for _, t := range p.Triggers {
		c.names[item{Trigger, t.ID}] = t.Name
	}
	for _, a := range p.Actions {
		c.names[item{Action, a.ID}] = a.Name
	}
	for _, q := range p.QActions {
		c.names[item{QAction, q.ID}] = q.Name
	}
	for _, t := range p.Timers {
		c.names[item{Timer, t.ID}] = t.Name
		if t.Period <= routinePeriod {
			c.markRoutine(t.Groups)
		}
	}
	return c
}

func (c *catalog) markRoutine(groups []*protocols.Group) {
	for _, g := range groups {
		for _, it := range g.Items {
			if it.Operation != nil {
				facts := c.sessions[it.Operation.ID]
				facts.rare = false
				c.sessions[it.Operation.ID] = facts
			}
		}
	}
}

func (c *catalog) session(id int) sessionFacts {
	facts := c.sessions[id]
	facts.names.Added = c.protocol.SecretNames
	return facts
}

// secretNames returns the names that hold secrets outside any session's traffic.
func (c *catalog) secretNames() mask.Names { return mask.Names{Added: c.protocol.SecretNames} }

// param returns the parameter with that id. One that the protocol lacks has no name, and counts as a secret.
func (c *catalog) param(id int) *protocols.Param {
	if p := c.params[id]; p != nil {
		return p
	}
	return &protocols.Param{Item: protocols.Item{ID: id}, Secret: true}
}

// name returns the name of the item that an entry's ID stands for.
func (c *catalog) name(e *Entry) string {
	switch {
	case e.ID == 0 && (e.Type == Error || e.Type == Log):
		return ""
	case e.Type == Set, e.Type == Extract, e.Type == Error && e.Cause == "extract":
		return c.param(e.ID).Name
	case e.Type == Log, e.Type == Error && e.Cause == "script":
		return c.names[item{QAction, e.ID}]
	case e.Type == Response, e.Type == Error:
		return c.names[item{Request, e.ID}]
	}
	return c.names[item{e.Type, e.ID}]
}

func factsOf(s *protocols.Operation) sessionFacts {
	facts := sessionFacts{rare: true, exchanges: len(s.Exchanges)}
	for _, x := range s.Exchanges {
		request, response := &httpExchange(x).Request, &httpExchange(x).Response
		for _, field := range slices.Concat(request.Headers, request.Parameters) {
			if slices.ContainsFunc(field.Value, isSecret) {
				facts.names.Exact = append(facts.names.Exact, field.Key)
			}
		}
		facts.names.Exact = slices.Concat(facts.names.Exact, namesBeforeSecrets(request.URL), namesBeforeSecrets(request.Data))
		if path := secretsInPath(request.URL); path != nil {
			facts.paths = append(facts.paths, path)
		}
		for _, header := range response.Headers {
			if header.Param != nil && header.Param.Secret {
				facts.names.Exact = append(facts.names.Exact, header.Key)
			}
		}
		facts.secretRequest = facts.secretRequest || len(request.Data) == 1 && isSecret(request.Data[0])
		facts.secretReply = facts.secretReply || response.Content != nil && response.Content.Secret
	}
	return facts
}

func isSecret(part protocols.Part) bool { return part.Param != nil && part.Param.Secret }

// secretsInPath returns a pattern for the end of a URL's path, with a group for each secret parameter, or nil without one.
func secretsInPath(url protocols.Template) *regexp.Regexp {
	var pattern strings.Builder
	found := false
	for _, part := range url {
		text, _, query := strings.Cut(part.Text, "?")
		switch {
		case isSecret(part):
			pattern.WriteString(`([^/]*)`)
			found = true
		case part.Param != nil:
			pattern.WriteString(`[^/]*`)
		default:
			pattern.WriteString(regexp.QuoteMeta(strings.ToValidUTF8(text, "")))
		}
		if query {
			break
		}
	}
	if !found {
		return nil
	}
	return regexp.MustCompile(pattern.String() + "$")
}

// maskPath hides the secret parameters in a URL's path, which have no name there to go by.
func (f sessionFacts) maskPath(url string) string {
	for _, pattern := range f.paths {
		path, _, _ := strings.Cut(url, "?")
		match := pattern.FindStringSubmatchIndex(path)
		for i := len(match) - 2; i > 0; i -= 2 {
			url = url[:match[i]] + mask.Hidden + url[match[i+1]:]
		}
	}
	return url
}

// fieldOpening matches the end of text that opens a field: pin=, "pin": " or <pin>.
var fieldOpening = regexp.MustCompile(`([\w.-]+)["']?\s*[:=>]\s*["']?$`)

// namesBeforeSecrets returns the names of the fields that a template fills with secret parameters.
func namesBeforeSecrets(t protocols.Template) (names []string) {
	for i := 1; i < len(t); i++ {
		if !isSecret(t[i]) {
			continue
		}
		if match := fieldOpening.FindStringSubmatch(t[i-1].Text); match != nil {
			names = append(names, match[1])
		}
	}
	return names
}

func httpExchange(x *protocols.Exchange) *httpdriver.Exchange { return x.Spec.(*httpdriver.Exchange) }
