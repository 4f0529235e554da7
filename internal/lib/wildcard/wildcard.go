// Package wildcard matches text against patterns in which a mark stands for any text.
package wildcard

import "strings"

// Match reports whether text is pattern with any text in place of each mark.
func Match(pattern, mark, text string) bool {
	parts := strings.Split(pattern, mark)
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}
