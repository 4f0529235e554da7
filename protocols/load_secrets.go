package protocols

import "regexp"

var (
	// fieldBefore finds the name that a value is about to follow: token=, "token": " or <token>.
	fieldBefore = regexp.MustCompile(`(?:([\w.-]+)["']?\s*[:=]\s*["']?(?:\w+ )?|<([\w:.-]+)[^<>]*>\s*)$`)
	// lastField finds the name that a path ends with.
	lastField = regexp.MustCompile(`([\w-]+)(?:/text\(\))?$`)
)

// markSecrets spreads Secret from the parameters that are marked as passwords, or are used as secrets, to their twins
// and to the parameters that actions copy or append into them.
func markSecrets(p *Protocol) {
	sources := map[*Param][]*Param{}
	for _, a := range p.Actions {
		if a.Source != nil && (a.Source.Type == Read || a.Source.Type == Write) {
			for _, target := range a.Params {
				sources[target] = append(sources[target], a.Source)
			}
		}
	}
	var found []*Param
	for _, param := range p.Params {
		if param.Secret || param.extractsSecret() {
			found, param.Secret = append(found, param), false
		}
	}
	for _, s := range p.Sessions {
		found = append(append(found, s.Username.params()...), s.Password.params()...)
		for _, e := range s.Exchanges {
			found = append(found, e.secrets()...)
		}
	}
	for i := 0; i < len(found); i++ {
		if param := found[i]; param != nil && !param.Secret {
			param.Secret = true
			found = append(append(found, param.Twin), sources[param]...)
		}
	}
}

// extractsSecret reports whether the parameter takes its text from a secret-named field of a reply.
func (p *Param) extractsSecret() bool {
	if p.Extract == nil || p.Extract.Format == Regex || p.Numeric || p.Type == Array {
		return false
	}
	if p.Table != nil && p.Column == p.Table.Array.Key { // rows are addressed by their keys
		return false
	}
	for _, path := range p.Extract.Paths {
		if SecretName(path) && SecretName(lastField.FindString(path)) {
			return true
		}
	}
	return false
}

// secrets returns the parameters that go into, or come from, a secret-named header, query value or body field.
func (e *Exchange) secrets() []*Param {
	found := append(e.Request.URL.secretFields(), e.Request.Data.secretFields()...)
	for _, fields := range [...][]Field{e.Request.Headers, e.Request.Parameters} {
		for _, field := range fields {
			for _, param := range field.Value.params() {
				found = appendIfSecret(found, field.Key, param)
			}
		}
	}
	for _, header := range e.Response.Headers {
		found = appendIfSecret(found, header.Key, header.Param)
	}
	return found
}

// appendIfSecret appends p if what it holds is a secret under that name.
func appendIfSecret(found []*Param, name string, p *Param) []*Param {
	if p == nil || !SecretName(name) || p.Numeric && MeasureName(name) {
		return found
	}
	return append(found, p)
}

func (t Template) params() (params []*Param) {
	for _, part := range t {
		if part.Param != nil {
			params = append(params, part.Param)
		}
	}
	return params
}

func (t Template) secretFields() (params []*Param) {
	for i := 1; i < len(t); i++ {
		if name := fieldBefore.FindStringSubmatch(t[i-1].Text); name != nil {
			params = appendIfSecret(params, name[1]+name[2], t[i].Param)
		}
	}
	return params
}
