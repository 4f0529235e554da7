package mibprotocol

import (
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
)

// words splits an identifier, and capitalizes each word: ifHCInOctets has If, HC, In and Octets.
func words(name string) []string {
	words := codegen.Words(name)
	for i, word := range words {
		words[i] = codegen.Capitalize(word)
	}
	return words
}

// label returns a name as words, without those at its start that it shares with the prefix. At least one word stays.
func label(name string, prefix []string) string {
	all := words(name)
	if len(all) == 0 {
		return name
	}
	rest := all[len(shared(all[:len(all)-1], prefix)):]
	if len(rest) == len(all) && len(all) > 1 && len(all[0]) == 1 && len(all[1]) > 1 && all[1] == strings.ToUpper(all[1]) {
		return name[:1] + strings.Join(all[1:], " ") // one letter before an acronym belongs to it, as in rPDU
	}
	return strings.Join(rest, " ")
}

// shared returns the words that two lists start with.
func shared(a, b []string) []string {
	n := 0
	for n < min(len(a), len(b)) && strings.EqualFold(a[n], b[n]) {
		n++
	}
	return a[:n]
}

// commonPrefix returns the words that all the names start with, such as a vendor's abbreviation.
func commonPrefix(names []string) (prefix []string) {
	if len(names) < 2 {
		return nil
	}
	prefix = words(names[0])
	for _, name := range names[1:] {
		prefix = shared(prefix, words(name))
	}
	return prefix
}

// hasWord reports whether a name has one of the wanted words, which are in lower case and between spaces.
func hasWord(name, wanted string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return isOneOf(word, wanted) })
}

// endsWith reports whether the last word of a name is one of the wanted ones.
func endsWith(name, wanted string) bool {
	all := words(name)
	return len(all) > 0 && isOneOf(all[len(all)-1], wanted)
}

func isOneOf(word, wanted string) bool {
	return strings.Contains(" "+wanted+" ", " "+strings.ToLower(word)+" ")
}
