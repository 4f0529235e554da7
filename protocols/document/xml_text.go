package document

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// maxReference is the length of the longest reference that is looked for, with room for leading zeros.
const maxReference = 40

var characterCode = regexp.MustCompile(`^#(\d+|[xX][\da-fA-F]+)$`)

// entityName returns what stands between the & that s starts with and a semicolon.
func entityName(s string) (name string, ok bool) {
	name, _, ok = strings.Cut(s[1:min(len(s), maxReference)], ";")
	return name, ok
}

// htmlEntity reads the entity of HTML that s starts with, or else its & as itself.
func htmlEntity(s string) (text string, size int) {
	if name, ok := entityName(s); ok && isXMLName(name) {
		// Of a name that it does not know, html would still replace a start such as &not.
		if text := html.UnescapeString(s[:len(name)+len("&;")]); text == ";" || !strings.HasSuffix(text, ";") {
			return text, len(name) + len("&;")
		}
	}
	return "&", 1
}

// reference reads the entity of XML or the character reference that s starts with. Its size is 0 when there is none.
func reference(s string) (r rune, size int) {
	name, ok := entityName(s)
	if !ok {
		return 0, 0
	}
	size = len(name) + len("&;")
	switch name {
	case "amp":
		return '&', size
	case "lt":
		return '<', size
	case "gt":
		return '>', size
	case "quot":
		return '"', size
	case "apos":
		return '\'', size
	}
	digits, ok := strings.CutPrefix(name, "#")
	base := 10
	if strings.HasPrefix(digits, "x") || strings.HasPrefix(digits, "X") {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	r = rune(code)
	if !ok || err != nil || !utf8.ValidRune(r) {
		return 0, 0
	}
	return r, size
}

// decodeXML returns the text that checked content stands for. Line breaks become line feeds and, in an attribute,
// they and tabs become spaces.
func decodeXML(content string, attribute bool) string {
	var text strings.Builder
	text.Grow(len(content))
	for i, literal := 0, false; i < len(content); {
		c, size := content[i], 1
		switch {
		case c == '&' && !literal:
			var r rune
			r, size = reference(content[i:])
			if size > 0 {
				text.WriteRune(r)
				break
			}
			var entity string
			entity, size = htmlEntity(content[i:])
			text.WriteString(entity)
		case c == '<' && !literal:
			literal, size = true, len(cdataStart)
		case literal && strings.HasPrefix(content[i:], cdataEnd):
			literal, size = false, len(cdataEnd)
		case c == '\r' && byteAt(content, i+1) == '\n':
		case attribute && isSpace(c):
			text.WriteByte(' ')
		case c == '\r':
			text.WriteByte('\n')
		default:
			text.WriteByte(c)
		}
		i += size
	}
	return text.String()
}

// nameBytes marks the ASCII characters of a name: 2 if it may start with them, else 1.
var nameBytes = func() (marks [256]uint8) {
	for c := range rune(utf8.RuneSelf) {
		switch {
		case unicode.IsLetter(c) || c == '_' || c == ':':
			marks[c] = 2
		case unicode.IsDigit(c) || c == '-' || c == '.':
			marks[c] = 1
		}
	}
	for c := utf8.RuneSelf; c < len(marks); c++ {
		marks[c] = 2 // XML allows nearly all of Unicode
	}
	return marks
}()

func isXMLName(name string) bool {
	for i := range len(name) {
		if nameBytes[name[i]] == 0 {
			return false
		}
	}
	return name != "" && nameBytes[name[0]] == 2
}
