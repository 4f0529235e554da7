package mask

import (
	"html"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxEscape is the length of the longest escape, a JSON surrogate pair.
const maxEscape = len(`\ud83d\ude00`)

// encoding is a way to escape characters. Programs differ in which characters they escape and how, so text is
// decoded and searched, rather than secrets encoded in every way. Libraries' decoders do not tell where each
// character came from, and refuse text that is only partly encoded.
type encoding struct {
	mark     mark
	opening  byte
	unescape func(text string) (plain string, size int) // of the escape that starts text; size 0 if there is none
}

var encodings = [...]encoding{
	{percent, '%', unescapeURL},
	{backslash, '\\', unescapeJSON},
	{ampersand, '&', unescapeXML},
}

// shift pairs the offsets, in the decoded text and in the original, that follow an escape.
type shift struct{ plain, original int }

type shifts []shift

// origin returns the offset in the original of an offset in the decoded text.
func (s shifts) origin(at int) int {
	i := sort.Search(len(s), func(i int) bool { return s[i].plain > at })
	if i == 0 {
		return at
	}
	return s[i-1].original + at - s[i-1].plain
}

// decode returns text with its escapes undone. There are no shifts when it has none.
func (e encoding) decode(text string) (string, shifts) {
	var plain []byte
	var moved shifts
	done := 0
	for at := 0; ; {
		skip := strings.IndexByte(text[at:], e.opening)
		if skip < 0 {
			break
		}
		at += skip
		escape := text[at:min(len(text), at+maxEscape+len(Cut))]
		char, size := e.unescape(escape)
		if size == 0 {
			size = cutEscape(escape)
		}
		if size == 0 {
			at++
			continue
		}
		plain = append(append(plain, text[done:at]...), char...)
		at += size
		done, moved = at, append(moved, shift{len(plain), at})
	}
	if len(moved) == 0 {
		return text, nil
	}
	return string(plain) + text[done:], moved
}

// cutEscape returns the length of the start of an escape that a cut left, or 0.
func cutEscape(text string) int {
	rest := strings.TrimLeft(text[1:], `0123456789abcdefABCDEF\#glmopqstux`)
	if !strings.HasPrefix(rest, Cut) {
		return 0
	}
	return len(text) - len(rest)
}

// hexAfter reads a number of so many hexadecimal digits after prefix.
func hexAfter(text, prefix string, digits int) (rune, bool) {
	text, ok := strings.CutPrefix(text, prefix)
	if !ok || len(text) < digits || strings.Trim(text[:digits], "0123456789abcdefABCDEF") != "" {
		return 0, false
	}
	n, err := strconv.ParseUint(text[:digits], 16, 16)
	return rune(n), err == nil
}

func unescapeURL(text string) (string, int) {
	if b, ok := hexAfter(text, "%", 2); ok {
		return string([]byte{byte(b)}), len("%00")
	}
	return "", 0
}

func unescapeJSON(text string) (string, int) {
	const size = len(`\u0000`)
	if r, ok := hexAfter(text, `\u`, 4); ok {
		if !utf16.IsSurrogate(r) {
			return string(r), size
		}
		low, _ := hexAfter(text[size:], `\u`, 4)
		r = utf16.DecodeRune(r, low)
		if r != utf8.RuneError {
			return string(r), 2 * size
		}
	} else if len(text) > 1 {
		if i := strings.IndexByte(`"'\/bfnrt`, text[1]); i >= 0 {
			return "\"'\\/\b\f\n\r\t"[i : i+1], 2
		}
	}
	return "", 0
}

func unescapeXML(text string) (string, int) {
	size := strings.IndexByte(text, ';') + 1
	if size == 0 {
		return "", 0
	}
	if char := html.UnescapeString(text[:size]); utf8.RuneCountInString(char) == 1 {
		return char, size
	}
	return "", 0
}
