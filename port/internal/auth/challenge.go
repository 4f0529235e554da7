package auth

import (
	"iter"
	"strings"
)

// challenge is one scheme that a device offers. The scheme and the parameters' names are in lower case.
type challenge struct {
	scheme string
	params map[string]string
}

// parseChallenges reads WWW-Authenticate values, each of which may hold several challenges.
func parseChallenges(values iter.Seq[string]) []challenge {
	var all []challenge
	for text := range values {
		for text = strings.TrimLeft(text, separators); text != ""; text = strings.TrimLeft(text, separators) {
			end := strings.IndexAny(text, separators+"=")
			if end < 0 {
				end = len(text)
			}
			word := strings.ToLower(text[:end])
			rest, isParam := strings.CutPrefix(strings.TrimLeft(text[end:], " \t"), "=")
			text = rest
			if !isParam {
				all = append(all, challenge{scheme: word, params: map[string]string{}})
				continue
			}
			var value string
			value, text = cutValue(strings.TrimLeft(text, " \t"))
			if len(all) > 0 {
				all[len(all)-1].params[word] = value
			}
		}
	}
	return all
}

const separators = ", \t"

func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		if end := strings.IndexAny(text, separators); end >= 0 {
			return text[:end], text[end:]
		}
		return text, ""
	}
	var unquoted strings.Builder
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '"':
			return unquoted.String(), text[i+1:]
		case text[i] == '\\' && i+1 < len(text):
			i++
		}
		unquoted.WriteByte(text[i])
	}
	return unquoted.String(), ""
}

// quote writes a quoted string. Control characters, which could end the header, are left out.
func quote(text string) string {
	quoted := append(make([]byte, 0, len(text)+2), '"')
	for _, c := range []byte(text) {
		if c == '"' || c == '\\' {
			quoted = append(quoted, '\\')
		}
		if c >= ' ' {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}
