package mibprotocol

import (
	"bytes"
	"embed"
	"strings"
	"text/template"
	"unicode"
)

//go:embed templates
var templates embed.FS

func render(d *draft) ([]byte, error) {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	text := func(s string) string { return escape.Replace(strings.Map(printable, s)) }
	t, err := template.New("protocol.xml.tmpl").Funcs(template.FuncMap{
		"text": text,
		"attr": func(s string) string { return strings.ReplaceAll(text(s), `"`, "&quot;") },
		"join": strings.Join,
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, d)
	return out.Bytes(), err
}

// printable replaces the characters that XML forbids, and other control characters.
func printable(r rune) rune {
	if !unicode.IsGraphic(r) {
		return ' '
	}
	return r
}
