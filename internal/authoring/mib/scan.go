package mib

import (
	"strings"
	"unicode"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
)

// token is a word, a number, a quoted text with its quotes, a mark, or a --#SEVERITY comment.
type token struct {
	text string
	line int
}

const severityComment = "--#SEVERITY"

var commentBeforeCode = codegen.LazyRegexp(`^(--[^-\n]+--)[ \t]*(?:[a-z][\w-]*[ \t]*\(-?\d+\)[ \t]*[,}\n]|[,{}]|::=|\d+[ \t]*\})`)

var terminalCode = codegen.LazyRegexp(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[()][0-~])`)

// withoutInvisible removes what a file's author could not see, and what would split or change a name: the colour codes
// of a terminal that it was copied from, control characters, and marks such as a soft hyphen.
func withoutInvisible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || unicode.IsGraphic(r):
			return r
		case unicode.IsSpace(r) || r == '\ufeff': // a byte order mark stands between joined files
			return ' '
		}
		return -1
	}, terminalCode().ReplaceAllString(text, ""))
}

func (t token) isText() bool { return strings.HasPrefix(t.text, `"`) }
func (t token) isName() bool {
	return wordLength(t.text) > 0 && !strings.ContainsAny(t.text[:1], "0123456789_")
}
func (t token) isNumber() bool { return t.text != "" && strings.Trim(t.text, "0123456789") == "" }

// unquoted returns a quoted text without its quotes.
func (t token) unquoted() string { return strings.Trim(t.text, `"`) }

// wordLength returns the length of the name or number at the start. SMI allows no accents, but a name that has one stays whole.
func wordLength(text string) int {
	for i, r := range text {
		isHyphen := r == '-' && i > 0 && !strings.HasPrefix(text[i:], "--")
		if !unicode.Is(unicode.Latin, r) && (r < '0' || r > '9') && r != '_' && !isHyphen {
			return i
		}
	}
	return len(text)
}

// scan splits a file into tokens. It takes any text.
func scan(text string) (tokens []token) {
	for line := 1; text != ""; {
		size, keep := 1, true
		switch c := text[0]; {
		case wordLength(text) > 0:
			size = wordLength(text)
		case c <= ' ' || c >= 0x7f: // also no-break spaces
			keep = false
		case strings.HasPrefix(text, "--"):
			size, keep = commentLength(text, tokenList(tokens).at(len(tokens)-1).line == line), strings.HasPrefix(text, severityComment)
		case c == '"':
			size = textLength(text)
		case strings.HasPrefix(text, "::="):
			size = len("::=")
		case strings.HasPrefix(text, ".."):
			size = len("..")
		case c == '\'':
			size = literalLength(text)
		}
		if keep {
			tokens = append(tokens, token{text[:size], line})
		}
		line += strings.Count(text[:size], "\n")
		text = text[size:]
	}
	return tokens
}

// commentLength returns the length of the comment at the start. By the standard a second -- ends it, but few authors
// mean that. So it runs to the end of the line, unless there is code both before and after it.
func commentLength(text string, followsCode bool) int {
	if followsCode {
		if match := commentBeforeCode().FindStringSubmatch(text); match != nil {
			return len(match[1])
		}
	}
	return lengthUpTo(text, "\n")
}

// lengthUpTo returns the length of the text before end, or of all of it.
func lengthUpTo(text, end string) int {
	before, _, _ := strings.Cut(text, end)
	return len(before)
}

// textLength returns the length of the quoted text at the start. A text whose closing quote is missing would run to the
// opening quote of the next definition, and turn the rest of the file inside out. It is ended at its own ::= instead.
func textLength(text string) int {
	end := 1 + lengthUpTo(text[1:], `"`)
	content := strings.TrimSpace(text[:end])
	if end == len(text) || strings.HasSuffix(content, "DESCRIPTION") || strings.HasSuffix(content, "UNITS") {
		if assignment := strings.Index(content, "::="); assignment >= 0 {
			return assignment
		}
	}
	return min(end+1, len(text))
}

// literalLength returns the length of a literal such as 'FF'H, or 1 for a stray apostrophe.
func literalLength(text string) int {
	rest := strings.TrimLeft(text[1:], "0123456789abcdefABCDEF")
	if len(rest) < 2 || rest[0] != '\'' || !strings.ContainsRune("hHbB", rune(rest[1])) {
		return 1
	}
	return len(text) - len(rest) + 2
}
