package codegen

import (
	"bytes"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

var plainKey = regexp.MustCompile(`^[a-z]\w*$`)

// Render fills the template of a name, which may use the others in the folder "templates". Templates escape with xml
// in an attribute, text between tags, and quote and key in YAML.
func Render[T any](files fs.FS, name string, data T) ([]byte, error) {
	t, err := template.New(name).Funcs(template.FuncMap{
		"xml":   strings.NewReplacer("&", "&amp;", "<", "&lt;", `"`, "&quot;", "]]>", "]]&gt;", "\t", "&#9;").Replace,
		"text":  strings.NewReplacer("&", "&amp;", "<", "&lt;", "]]>", "]]&gt;", "\r", "&#13;").Replace,
		"join":  strings.Join,
		"quote": Quote,
		"key":   Key,
	}).ParseFS(files, "templates/*.tmpl")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, data)
	return text.Bytes(), err
}

// Key returns a name as a key of YAML.
func Key(name string) string {
	if plainKey.MatchString(name) && name != "null" && name != "true" && name != "false" {
		return name
	}
	return Quote(name)
}

// Quote returns a string of YAML, which Go's are. A test file may not hold a raw U+FFFD.
func Quote(text string) string { return strings.ReplaceAll(strconv.Quote(text), "\ufffd", `\ufffd`) }
