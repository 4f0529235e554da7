package protocols

import (
	"fmt"
	"regexp"
)

var (
	// fieldBefore finds the name that a value is about to follow: token=, "token": " or <token>.
	fieldBefore = regexp.MustCompile(`(?:([\w.-]+)["']?\s*[:=]\s*["']?(?:\w+ )?|<([\w:.-]+)[^<>]*>\s*)$`)
	// lastField finds the name that a path ends with.
	lastField = regexp.MustCompile(`([\w-]+)(?:/text\(\))?$`)
)

// AddSecretNames makes more names secret in the protocol's traffic, and with them the parameters that it sends or
// reads under those names. It completes the loading, so call it before anything uses the protocol.
func (p *Protocol) AddSecretNames(names SecretNames) {
	if len(names) > 0 {
		p.SecretNames, p.Digest = names, fmt.Sprintf("%s %q", p.Digest, names)
		markSecrets(p)
	}
}

// markSecrets spreads Secret from the parameters that are marked as passwords, or are used as secrets, to their twins
// and to the parameters that actions copy or append into them, or that are calculated from them.
func markSecrets(p *Protocol) {
	sources, names := madeFrom(p), p.SecretNames
	for _, a := range p.Actions {
		if a.Source != nil && (a.Source.Type == Read || a.Source.Type == Write) {
			for _, target := range a.Params {
				sources[target] = append(sources[target], a.Source)
			}
		}
	}
	var found []*Param
	for _, param := range p.Params {
		extracted := names.extractedBy(param)
		if param.SecretKey = extracted && param.IsKey(); param.Secret || extracted && !param.IsKey() {
			found, param.Secret = append(found, param), false
		}
	}
	for _, s := range p.Sessions {
		found = append(append(found, s.Username.params()...), s.Password.params()...)
		for _, e := range s.Exchanges {
			found = append(found, names.inExchange(e)...)
		}
	}
	for i := 0; i < len(found); i++ {
		if param := found[i]; param != nil && !param.Secret {
			param.Secret = true
			found = append(append(found, param.Twin), sources[param]...)
			if param.IsKey() && param.Table.Array.OnDelete != nil && param.Table.Array.OnDelete.Table == nil { // it is given the key
				found = append(found, param.Table.Array.OnDelete)
			}
		}
	}
}

// madeFrom lists, for each parameter, those that hold its value in another form, which masking would not find.
func madeFrom(p *Protocol) map[*Param][]*Param {
	made := map[*Param][]*Param{}
	for _, a := range p.Actions {
		if a.Type == CopyReverse {
			made[a.Source] = append(made[a.Source], a.Params...)
		}
		if of := a.Aggregation; of != nil {
			for _, result := range of.Results {
				if of.Type != Count {
					made[of.Column] = append(made[of.Column], result.Param)
				}
			}
			for _, by := range of.GroupBy {
				shape := of.Results[0].Param.Table.Array
				made[by.Column] = append(made[by.Column], by.Into, shape.Columns[shape.Key])
			}
		}
	}
	for _, param := range p.Params {
		for _, part := range param.Computed.params() {
			if !param.ShowsKey { // which leaves out its secret parts
				made[part] = append(made[part], param)
			}
		}
	}
	return made
}

// IsKey reports whether p is the column that holds its table's keys.
func (p *Param) IsKey() bool { return p.IsColumn() && p.Column == p.Table.Array.Key }

// extractedBy reports whether a parameter takes its text from a secret-named field of a reply.
func (list SecretNames) extractedBy(p *Param) bool {
	if p.Extract == nil || p.Extract.Format == Regex || p.Numeric || p.Type == Array {
		return false
	}
	for _, path := range p.Extract.Paths {
		if list.Has(path) && list.Has(lastField.FindString(path)) {
			return true
		}
	}
	return false
}

// inExchange returns the parameters that go into, or come from, a secret-named header, query value or body field.
func (list SecretNames) inExchange(e *Exchange) []*Param {
	found := append(list.inTemplate(e.Request.URL), list.inTemplate(e.Request.Data)...)
	for _, fields := range [...][]Field{e.Request.Headers, e.Request.Parameters} {
		for _, field := range fields {
			for _, param := range field.Value.params() {
				found = list.appendIfSecret(found, field.Key, param)
			}
		}
	}
	for _, header := range e.Response.Headers {
		found = list.appendIfSecret(found, header.Key, header.Param)
	}
	return found
}

// appendIfSecret appends p if what it holds is a secret under that name.
func (list SecretNames) appendIfSecret(found []*Param, name string, p *Param) []*Param {
	if p == nil || !list.Has(name) || p.Numeric && MeasureName(name) {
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

func (list SecretNames) inTemplate(t Template) (params []*Param) {
	for i := 1; i < len(t); i++ {
		if name := fieldBefore.FindStringSubmatch(t[i-1].Text); name != nil {
			params = list.appendIfSecret(params, name[1]+name[2], t[i].Param)
		}
	}
	return params
}
