package protocols

import "strings"

// Template is text with parameters' values in it.
type Template []Part

// Part is literal Text or, when Param is set, that parameter's value.
type Part struct {
	Text  string
	Param *Param
}

// Render returns the text. The parameters' values, and only those, go through escape, which may be nil.
func (t Template) Render(values Values, escape func(string) string) string {
	if len(t) == 1 {
		return t[0].render(values, escape)
	}
	var text strings.Builder
	for _, part := range t {
		text.WriteString(part.render(values, escape))
	}
	return text.String()
}

func (p Part) render(values Values, escape func(string) string) string {
	if p.Param == nil {
		return p.Text
	}
	text := values.Value(p.Param).String()
	if escape != nil {
		return escape(text)
	}
	return text
}

// Params returns the parameters in the template, in order.
func (t Template) Params() (params []*Param) {
	for _, part := range t {
		if part.Param != nil {
			params = append(params, part.Param)
		}
	}
	return params
}
