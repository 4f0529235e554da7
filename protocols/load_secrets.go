package protocols

import (
	"fmt"
	"regexp"
)

// lastField finds the name that a path ends with.
var lastField = regexp.MustCompile(`([\w-]+)(?:/text\(\))?$`)

// namedField is a parameter with the name that a driver sends or receives it under.
type namedField struct {
	name  string
	param *Param
}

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
	sources, names := derivedParams(p), p.SecretNames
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
		param.SecretKey = extracted && param.IsKey()
		if param.Secret || extracted && !param.IsKey() {
			found, param.Secret = append(found, param), false
		}
	}
	for _, op := range p.Operations {
		found = append(found, op.Credentials...)
	}
	for _, field := range p.fields {
		if names.Has(field.name) && (!field.param.Numeric || !MeasureName(field.name)) {
			found = append(found, field.param)
		}
	}
	for i := 0; i < len(found); i++ {
		if param := found[i]; param != nil && !param.Secret {
			param.Secret = true
			found = append(append(found, param.Twin), sources[param]...)
			if param.IsKey() && param.Table.Array.OnDelete != nil && param.Table.Array.OnDelete.Table == nil { // that parameter receives the key
				found = append(found, param.Table.Array.OnDelete)
			}
		}
	}
}

// derivedParams lists, for each parameter, those that hold its value in another form, which masking would not find.
func derivedParams(p *Protocol) map[*Param][]*Param {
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
		for _, part := range param.Computed.Params() {
			if !param.ShowsKey { // a display key leaves out its secret parts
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
