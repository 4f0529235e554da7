package har

import (
	"net/url"
	"slices"
	"strings"
)

// SplitURL cuts a URL into its origin, which is empty if it has none, and its path and query.
func SplitURL(link string) (origin, target string) {
	link, _, _ = strings.Cut(link, "#")
	scheme, rest, absolute := strings.Cut(link, "://")
	if !absolute || strings.ContainsAny(scheme, "/?") {
		return "", link
	}
	end := strings.IndexAny(rest+"/", "/?")
	host := rest[strings.LastIndexByte(rest[:end], '@')+1 : end]
	return strings.ToLower(scheme + "://" + host), "/" + strings.TrimPrefix(rest[end:], "/")
}

// QueryPairs returns a query's values, decoded and in order. Unlike url.ParseQuery it drops nothing that devices
// accept, such as a semicolon or a lone percent sign.
func QueryPairs(query string) []Pair {
	pairs := []Pair{}
	for field := range strings.SplitSeq(query, "&") {
		if name, text, _ := strings.Cut(field, "="); field != "" {
			pairs = append(pairs, Pair{Unescape(name), Unescape(text)})
		}
	}
	return pairs
}

// Unescape decodes a name or a value of a query, and returns one with a bad escape as it is.
func Unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// Header returns the first value of a header, whatever its name's letter case.
func Header(headers []Pair, name string) string {
	if i := slices.IndexFunc(headers, func(h Pair) bool { return strings.EqualFold(h.Name, name) }); i >= 0 {
		return headers[i].Value
	}
	return ""
}
