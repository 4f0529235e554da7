// Package codegen holds what the generators of `pollux init` share: names, ids and templates.
package codegen

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// LazyRegexp compiles a pattern at its first use, so that other commands do not pay for it.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// These find the last letter before a new word: in linkState, and in HTTPPort or HCIn but not in MHz or CPUs.
	wordEnd    = LazyRegexp(`(\p{Ll}|\pN)(\p{Lu})`)
	acronymEnd = LazyRegexp(`(\p{Lu})(\p{Lu}\p{Ll}{2}|In|Rx|Tx|Up|Id)`)

	word = LazyRegexp(`[\pL\pN][\pL\pM\pN]{0,39}`)
)

// Words splits a name in any style: ifHCInOctets has if, HC, In and Octets.
func Words(name string) []string {
	return word().FindAllString(acronymEnd().ReplaceAllString(wordEnd().ReplaceAllString(name, "$1 $2"), "$1 $2"), -1)
}

// Capitalize puts the first letter in upper case.
func Capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// Names hands out names that differ in more than letter case. It counts the uses of each.
type Names map[string]int

// Unique returns the name or, if that is taken, the name with a separator and a number from 2.
func (s Names) Unique(name, separator string) string {
	key, unique := strings.ToLower(name), name
	for s[strings.ToLower(unique)] > 0 {
		s[key]++
		unique = name + separator + strconv.Itoa(s[key])
	}
	s[strings.ToLower(unique)]++
	return unique
}
