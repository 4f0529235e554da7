package qactions_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pollux-engine/pollux/qactions"
)

func captures(pattern, text string) (names []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func TestTypingsAndManualFollowTheBindings(t *testing.T) {
	pool, typings := inProcess(t), string(qactions.Typings())
	manual, err := os.ReadFile("../docs/scripts.md")
	require.NoError(t, err)
	namesOf := func(expression string) (names []string) {
		require.NoError(t, json.Unmarshal([]byte(evaluate(t, pool, "return Object.getOwnPropertyNames("+expression+")")), &names))
		return slices.DeleteFunc(names, func(name string) bool { return name == "constructor" })
	}
	for declaration, expression := range map[string]string{
		"interface Protocol": "protocol", "interface XMLParser": "XML", "interface CSVParser": "CSV",
		"interface HTMLParser": "HTML", "interface PrometheusParser": "Prometheus",
		"interface Console": "console", "interface Crypto": "crypto", "class URLSearchParams": "URLSearchParams.prototype",
		"class TextEncoder": "TextEncoder.prototype", "class TextDecoder": "TextDecoder.prototype",
		"interface XMLNode": `{...XML.parse("<a/>"), ...Object.getPrototypeOf(XML.parse("<a/>"))}`,
	} {
		body := captures(`(?s)`+declaration+` \{(.*?)\n\}`, typings)
		require.Len(t, body, 1, declaration)
		declared := slices.DeleteFunc(captures(`\n  (?:readonly )?(\w+)[(:]`, body[0]), func(name string) bool { return name == "constructor" })
		assert.ElementsMatch(t, declared, namesOf(expression), declaration)
	}
	standard := goja.New().GlobalObject().GetOwnPropertyNames()
	added := slices.DeleteFunc(namesOf("Object.getPrototypeOf(globalThis)"), func(name string) bool { return slices.Contains(standard, name) })
	assert.ElementsMatch(t, captures(`\ndeclare (?:const|class|function) (\w+)`, typings), append(added, "protocol"))
	for _, name := range append(added, namesOf("protocol")...) {
		assert.Contains(t, string(manual), "`"+name)
	}
}
