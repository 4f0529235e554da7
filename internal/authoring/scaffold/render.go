package scaffold

import (
	"bytes"
	"embed"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/pollux-engine/pollux/internal/authoring/scaffold/survey"
)

var (
	//go:embed templates/*.tmpl
	templates embed.FS
	//go:embed templates/jsconfig.json
	editorSettings []byte
	//go:embed templates/settings.json
	schemaLink []byte
	//go:embed templates/starter.json
	starterReply string

	plainKey = regexp.MustCompile(`^[a-z]\w*$`)
)

// render fills a template.
func render[T any](name string, data T) ([]byte, error) {
	t, err := template.New(name).Funcs(template.FuncMap{
		"xml":          strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "]]>", "]]&gt;", "\t", "&#9;").Replace,
		"text":         strings.NewReplacer("&", "&amp;", "<", "&lt;", "]]>", "]]&gt;", "\r", "&#13;").Replace,
		"join":         strings.Join,
		"quote":        quote,
		"key":          yamlKey,
		"keySeparator": func() string { return survey.KeySeparator },
	}).ParseFS(templates, "templates/"+name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, data)
	return text.Bytes(), err
}

func yamlKey(name string) string {
	if plainKey.MatchString(name) && name != "null" && name != "true" && name != "false" {
		return name
	}
	return quote(name)
}

// quote gives a string of YAML, which Go's are. A test file may not hold a raw U+FFFD.
func quote(text string) string { return strings.ReplaceAll(strconv.Quote(text), "\ufffd", `\ufffd`) }
