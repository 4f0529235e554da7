package document

import (
	"regexp"
	"strconv"
	"strings"
)

// jsonPart names a member or an item. With want it looks up the first item whose member of that name equals want.
type jsonPart struct {
	name, want string
	rows       int // only in a selection: it stands for so many children instead
}

var plainLookup = regexp.MustCompile(`^#\(([A-Za-z_][\w-]*) ?==? ?(?:"([^"\\|~]+)"|([\w.-]+))\)$`)

// plainJSONPath returns the parts of a path, unless it needs gjson.
func plainJSONPath(path string) (parts []jsonPart, ok bool) {
	if path == "@this" {
		return nil, true
	}
	if strings.Contains(path, "|") {
		return nil, false
	}
	texts, err := splitJSONPath(strings.TrimPrefix(path, "@this."))
	for _, text := range texts {
		part, ok := plainJSONPart(text)
		if !ok {
			return nil, false
		}
		parts = append(parts, part)
	}
	return parts, err == nil
}

func plainJSONPart(text string) (jsonPart, bool) {
	if match := plainLookup.FindStringSubmatch(text); match != nil {
		return jsonPart{name: match[1], want: match[2] + match[3]}, true
	}
	if _, known := modifier(text); known || strings.ContainsAny(text, `*?#[{!"`) || strings.Contains(text, `\.@`) {
		return jsonPart{}, false
	}
	var name []byte
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '.': // between brackets, which mean nothing to gjson in a name
			return jsonPart{}, false
		case '\\':
			i++
		}
		name = append(name, text[i:min(i+1, len(text))]...)
	}
	// Digits are also an index, so 1, 01 and \1 would be three names for one item, or for none.
	index, _ := strconv.Atoi(string(name))
	return jsonPart{name: string(name)}, len(name) > 0 && (!isDigits(string(name)) || strconv.Itoa(index) == text)
}

func isDigits(s string) bool { return s != "" && skipDigits(s, 0) == len(s) }

// CutLines takes the .. from a path for a text that has a document on each line. The rest is a path into their list.
func CutLines(path string) (rest string, lines bool) {
	if path == ".." {
		return "@this", true
	}
	return strings.CutPrefix(path, "..")
}
