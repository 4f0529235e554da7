package http

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
	"github.com/pollux-engine/pollux/protocols/value"
)

// cursorValues gives a request its page's cursor. The parameter itself is empty by then, ready for the reply's.
type cursorValues struct {
	protocols.Values
	param  *protocols.Param
	cursor value.Value
}

func (c cursorValues) Value(p *protocols.Param) value.Value {
	if p == c.param {
		return c.cursor
	}
	return c.Values.Value(p)
}

// withCursor returns the request for one page, and the values to build it from. Many devices refuse an empty cursor,
// so a first page without one leaves it out of a query or a form, and has null for it in JSON.
func withCursor(spec *Request, values protocols.Values, p *protocols.Param, cursor value.Value) (*Request, protocols.Values) {
	values = cursorValues{values, p, cursor}
	if cursor.String() != "" {
		return spec, values
	}
	first := *spec
	first.URL = replaceParam(spec.URL, p, withoutPair)
	first.Parameters = slices.DeleteFunc(slices.Clone(spec.Parameters), func(f Field) bool {
		return slices.Equal(f.Value, protocols.Template{{Param: p}})
	})
	switch spec.DataEscape {
	case EscapeForm:
		first.Data = replaceParam(spec.Data, p, withoutPair)
	case EscapeJSON:
		first.Data = replaceParam(spec.Data, p, withNull)
	}
	return &first, values
}

// replaceParam lets rewrite change the text on both sides of each use of p. Where it does, p is left out.
func replaceParam(template protocols.Template, p *protocols.Param, rewrite func(before, after string) (string, string)) protocols.Template {
	template = slices.Clone(template)
	for i := 1; i < len(template); i++ {
		before, after := &template[i-1], new(protocols.Part)
		if i+1 < len(template) {
			after = &template[i+1]
		}
		if template[i].Param != p || before.Param != nil || after.Param != nil {
			continue
		}
		if head, tail := rewrite(before.Text, after.Text); head != before.Text {
			before.Text, template[i], after.Text = head, protocols.Part{}, tail
		}
	}
	return slices.DeleteFunc(template, func(part protocols.Part) bool { return part == protocols.Part{} })
}

// withoutPair takes name= out of a query or a form, if that is all there is of the pair.
func withoutPair(before, after string) (string, string) {
	start := strings.LastIndexAny(before, "?&") + 1
	name, isPair := strings.CutSuffix(before[start:], "=")
	switch rest, goesOn := strings.CutPrefix(after, "&"); {
	case !isPair || strings.ContainsAny(name, "=/"):
	case goesOn:
		return before[:start], rest
	case after == "":
		return before[:max(start-1, 0)], ""
	}
	return before, after
}

// withNull writes null for a JSON value that is nothing but the cursor.
func withNull(before, after string) (string, string) {
	head, opens := strings.CutSuffix(before, `"`)
	tail, closes := strings.CutPrefix(after, `"`)
	isMember := !closes && strings.HasSuffix(strings.TrimSpace(before), `":`) // without quotes, for a number
	if opens && closes && !strings.HasSuffix(head, `\`) || isMember {
		return head + "null", tail
	}
	return before, after
}
