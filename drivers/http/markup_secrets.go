package http

import (
	"regexp"
	"slices"

	"github.com/pollux-engine/pollux/protocols"
)

// fieldBefore finds the name that a value is about to follow: token=, "token": " or <token>.
var fieldBefore = regexp.MustCompile(`(?:([\w.-]+)["']?\s*[:=]\s*["']?(?:\w+ )?|<([\w:.-]+)[^<>]*>\s*)$`)

// nameFields records the header, query value or body field that each parameter of an exchange goes into or comes
// from, so that those with a secret name become secret.
func (l *loader) nameFields(x *Exchange) {
	for _, t := range [...]protocols.Template{x.Request.URL, x.Request.Data} {
		for i := 1; i < len(t); i++ {
			if name := fieldBefore.FindStringSubmatch(t[i-1].Text); name != nil {
				l.NameField(name[1]+name[2], t[i].Param)
			}
		}
	}
	for _, field := range slices.Concat(x.Request.Headers, x.Request.Parameters) {
		for _, part := range field.Value {
			l.NameField(field.Key, part.Param)
		}
	}
	for _, header := range x.Response.Headers {
		l.NameField(header.Key, header.Param)
	}
}
