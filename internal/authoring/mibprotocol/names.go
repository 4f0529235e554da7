package mibprotocol

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// words splits an identifier of a MIB, which is ASCII, and capitalizes each word: ifHCInOctets has If, HC, In and Octets.
func words(name string) (words []string) {
	for _, part := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start := 0
		for i := 1; i <= len(part); i++ {
			if i == len(part) || startsWord(part, i) {
				words, start = append(words, strings.ToUpper(part[start:start+1])+part[start+1:i]), i
			}
		}
	}
	return words
}

// startsWord keeps IPv6 and the plural in CPUs whole.
func startsWord(name string, i int) bool {
	isLower := func(i int) bool { return i < len(name) && unicode.IsLower(rune(name[i])) }
	return unicode.IsUpper(rune(name[i])) && (isLower(i-1) || isLower(i+1) && isLower(i+2) || unicode.IsDigit(rune(name[i-1])) && isLower(i+1))
}

// label returns a name as words, without those at its start that it shares with the prefix. At least one word stays.
func label(name string, prefix []string) string {
	all := words(name)
	if len(all) == 0 {
		return name
	}
	return strings.Join(all[len(shared(all[:len(all)-1], prefix)):], " ")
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

// nameSet hands out names that differ in more than letter case. It counts the uses of each.
type nameSet map[string]int

func (s nameSet) unique(name, separator string) string {
	key := strings.ToLower(name)
	s[key]++
	if s[key] == 1 {
		return name
	}
	return s.unique(name+separator+strconv.Itoa(s[key]), separator)
}
