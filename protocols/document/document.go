// Package document reads the JSON, XML, HTML, CSV and Prometheus text that devices send, for Extracts, scripts and init.
//
// Each reader checks its whole text, which is already UTF-8, and builds an index of it. The zero value of a reader is
// ready, and parsing again reuses its memory: nodes are then no longer valid, but text taken from them stays so.
// A reader is for one goroutine at a time; compiled paths are for any number.
package document

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// MaxDepth is how deep JSON and XML may nest.
const MaxDepth = 1000

const (
	maxText    = math.MaxInt32 // an index holds 32-bit offsets
	maxExcerpt = 24            // the characters that an error quotes
)

// SyntaxError says where a text stops being a document, and why. Lines and columns count from 1.
type SyntaxError struct {
	Format       string // such as JSON
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid %s at line %d, column %d: %s", e.Format, e.Line, e.Column, e.Message)
}

func errorAt(format, text string, offset int, message string) *SyntaxError {
	before := text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &SyntaxError{format, strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, message}
}

// expected builds an error message from what should have come and the word that rest starts with.
func expected(what, rest string) string {
	if rest == "" {
		return "expected " + what + ", found the end of the text"
	}
	_, first := utf8.DecodeRuneInString(rest)
	if end := strings.IndexAny(rest[first:], " \t\r\n,:<]}"); end >= 0 {
		rest = rest[:first+end]
	}
	return fmt.Sprintf("expected %s, found %.*q", what, maxExcerpt, rest)
}

var (
	tooDeep = fmt.Sprintf("nesting is deeper than %d levels", MaxDepth)
	tooLong = fmt.Sprintf("the text is longer than %d bytes", maxText)
)

// Trim removes what some devices put round a document: a byte order mark before it, and NULs after it.
func Trim(text string) string {
	return strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\x00")
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

func skipSpace(text string, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}
