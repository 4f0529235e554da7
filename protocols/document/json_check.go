package document

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Warning describes a part of a path that is legal, but seldom does what its author means.
type Warning struct {
	Message, Remedy string
}

// bracketIndex matches an index as JSONPath and JavaScript write it.
var bracketIndex = regexp.MustCompile(`^[^#\[{@!\\][^\\]*\[(\d+|\*)\]$`)

// CheckJSONPath returns an error for a GJSON path that cannot work, and else its doubtful parts.
func CheckJSONPath(path string) ([]Warning, error) {
	if path == "" {
		return nil, errors.New("it is empty")
	}
	path, _ = CutLines(path)
	parts, err := splitJSONPath(path)
	if err != nil {
		return nil, err
	}
	var warnings []Warning
	for i, part := range parts {
		name, known := modifier(part)
		switch unknown := name != "" && !known; {
		case unknown && strings.HasPrefix(part, name+":{"):
			return nil, fmt.Errorf("GJSON has no modifier %s", name)
		case unknown && !strings.Contains(part, `\`):
			warnings = append(warnings, Warning{fmt.Sprintf("GJSON has no modifier %s, so this is read as the name of a member", name),
				`correct it, or write a backslash before the @ of a name and before each dot in it, as in \@odata\.id`})
		case i == 0 && (part == "$" || strings.HasPrefix(part, "$[")):
			warnings = append(warnings, Warning{"$ is read as the name of a member", "start with the first name, or with @this for the whole document"})
		case bracketIndex.MatchString(part):
			warnings = append(warnings, Warning{part + " is read as the name of a member",
				"write an index after a dot, as in ports.0, or a backslash before each bracket of a name"})
		}
	}
	return warnings, nil
}

// modifier returns the @name that a part of a path starts with, if any, and whether gjson has such a modifier.
func modifier(part string) (name string, known bool) {
	if !strings.HasPrefix(part, "@") {
		return "", false
	}
	name, _, _ = strings.Cut(part, ":")
	return name, gjson.ModifierExists(name[1:], nil)
}

// splitJSONPath cuts a path at the dots and pipes outside its brackets, and checks that those pair up.
func splitJSONPath(path string) (parts []string, err error) {
	const openers, closers = "([{", ")]}"
	var awaited []byte // the closing brackets, innermost last
	start, quoted := 0, false
	for i := 0; i < len(path); i++ {
		switch c := path[i]; {
		case c == '\\':
			i++
		case c == '"' && (quoted || len(awaited) > 0 || path[start] == '!' || path[start] == '@'):
			quoted = !quoted
		case quoted:
		case strings.IndexByte(openers, c) >= 0:
			awaited = append(awaited, closers[strings.IndexByte(openers, c)])
		case strings.IndexByte(closers, c) >= 0:
			if len(awaited) == 0 || awaited[len(awaited)-1] != c {
				return nil, fmt.Errorf("its %c closes no bracket", c)
			}
			awaited = awaited[:len(awaited)-1]
		case (c == '.' || c == '|') && len(awaited) == 0:
			parts, start = append(parts, path[start:i]), i+1
		}
	}
	switch {
	case quoted:
		return nil, errors.New("a closing quote is missing")
	case len(awaited) > 0:
		return nil, fmt.Errorf("a closing %c is missing", awaited[len(awaited)-1])
	}
	return append(parts, path[start:]), nil
}
