package document

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/pollux-engine/pollux/protocols/value"
)

// failed is the offset that the parser's methods return after an error.
const failed = -1

// jsonParser fills an index. Its methods take the offset at which something starts, and return the one after it.
type jsonParser struct {
	*JSON
	filter       *jsonFilter // for the value that is being read; nil keeps all
	findsRepeats bool
	repeats      []edit
	failure      *jsonError
}

// jsonError is a syntax error. It has either a message or what was expected.
type jsonError struct {
	offset            int
	message, expected string
}

func (m *jsonError) in(text string) error {
	if m.expected != "" {
		return errorAt("JSON", text, m.offset, expected(m.expected, text[m.offset:]))
	}
	return errorAt("JSON", text, m.offset, m.message)
}

func (p *jsonParser) fail(offset int, message string) int {
	p.failure = &jsonError{offset: offset, message: message}
	return failed
}

func (p *jsonParser) expected(offset int, what string) int {
	p.failure = &jsonError{offset: offset, expected: what}
	return failed
}

func (p *jsonParser) document(text string) {
	p.text, p.names, p.entries = text, p.names[:0], append(p.entries[:0], jsonEntry{})
	if len(text) > maxText {
		p.fail(0, tooLong)
	} else if i := p.value(skipSpace(text, 0), 0, &p.entries[0]); i != failed {
		i = skipSpace(text, i)
		if i < len(text) {
			p.expected(i, "the end of the text")
		}
	}
}

// growIndex enlarges the index when it is full.
func (p *jsonParser) growIndex(offset int) (ok bool) {
	p.entries, ok = grow(p.entries, p.text, offset, 0)
	if !ok {
		p.fail(offset, tooManyNodes(p.text))
	}
	return ok
}

// value reads a value into e, the last entry.
func (p *jsonParser) value(start, depth int, e *jsonEntry) (end int) {
	e.start = int32(start)
	switch c := byteAt(p.text, start); c {
	case '"':
		e.kind = String
		end = skipPlain(p.text, start+1) + 1
		if byteAt(p.text, end-1) != '"' {
			end, e.escaped = p.quoted(start)
		}
	case '{':
		e.kind = Object
		return p.container(start, depth+1, '}')
	case '[':
		e.kind = Array
		return p.container(start, depth+1, ']')
	case 't':
		e.kind, end = True, p.word(start, "true")
	case 'f':
		e.kind, end = False, p.word(start, "false")
	case 'n':
		e.kind, end = Null, p.word(start, "null")
	default:
		e.kind, end = Number, p.number(start, e)
	}
	e.end, e.next = int32(end), int32(len(p.entries))
	return end
}

func (p *jsonParser) container(start, depth int, closer byte) int {
	if depth > MaxDepth {
		return p.fail(start, tooDeep)
	}
	text, index, filter, names := p.text, len(p.entries)-1, p.filter, len(p.names)
	i := skipSpace(text, start+1)
	for position, more := 0, byteAt(text, i) != closer; more; position++ {
		if len(p.entries) == cap(p.entries) && !p.growIndex(i) {
			return failed
		}
		p.entries = extend(p.entries)
		e := &p.entries[len(p.entries)-1]
		if closer == '}' {
			i = p.name(i, e)
			if i == failed {
				return failed
			}
		}
		if filter == nil || closer == '}' && len(filter.members.names) > 0 && len(p.entries) < p.Selection.unfiltered && !opensContainer(byteAt(text, i)) {
			i = p.value(i, depth, e)
		} else {
			i = p.filtered(i, depth, filter, position, closer == '}')
		}
		if i == failed {
			return failed
		}
		i = skipSpace(text, i)
		more = byteAt(text, i) == ','
		if more {
			i = skipSpace(text, i+1)
		}
	}
	if byteAt(text, i) != closer {
		return p.expected(i, "a comma or "+string(closer))
	}
	if len(p.names) > names {
		p.repeats, p.names = appendRepeats(p.repeats, text, p.names[names:]), p.names[:names]
	}
	p.entries[index].end, p.entries[index].next = int32(i+1), int32(len(p.entries))
	return i + 1
}

func opensContainer(c byte) bool { return c == '{' || c == '[' }

// filtered reads a container's child into the last entry, which it takes back unless the filter needs it.
func (p *jsonParser) filtered(start, depth int, filter *jsonFilter, position int, isMember bool) int {
	index := len(p.entries) - 1
	inside, keep := filter.child(p.JSON, &p.entries[index], position, isMember)
	p.filter = inside
	end := p.value(start, depth, &p.entries[index])
	if !keep && len(p.entries) == index+1 {
		p.entries = p.entries[:index]
	}
	return end
}

// name reads what stands before a member's value.
func (p *jsonParser) name(start int, e *jsonEntry) int {
	if byteAt(p.text, start) != '"' {
		return p.expected(start, "a name in double quotes")
	}
	i, escaped := skipPlain(p.text, start+1)+1, false
	if byteAt(p.text, i-1) != '"' { // otherwise quoted would find the same, after a call
		i, escaped = p.quoted(start)
		if i == failed {
			return failed
		}
	}
	e.key, e.keyEnd, e.keyEscaped = int32(start+1), int32(i-1), escaped
	if p.findsRepeats {
		if len(p.names)+len(p.repeats) >= nodeLimit(p.text)/2 {
			return p.fail(start, fmt.Sprintf("an object has more than %d members", nodeLimit(p.text)/2))
		}
		p.names = append(p.names, jsonName{start: int32(start), end: int32(i), escaped: escaped})
	}
	i = skipSpace(p.text, i)
	if byteAt(p.text, i) != ':' {
		return p.expected(i, "a colon")
	}
	return skipSpace(p.text, i+1)
}

func (p *jsonParser) quoted(start int) (end int, escaped bool) {
	text := p.text
	for i := start + 1; ; escaped = true {
		i = skipPlain(text, i)
		switch {
		case i == len(text):
			return p.expected(i, "a closing quote"), false
		case text[i] == '"':
			return i + 1, escaped
		case text[i] != '\\':
			return p.fail(i, fmt.Sprintf("a string holds the control character %q", text[i])), false
		}
		i = p.escape(i)
		if i == failed {
			return failed, false
		}
	}
}

func (p *jsonParser) escape(start int) int {
	escape := p.text[start:min(start+len(`\u0000`), len(p.text))]
	switch byteAt(escape, 1) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return start + 2
	case 'u':
		if len(escape) == len(`\u0000`) && strings.Trim(escape[2:], "0123456789abcdefABCDEF") == "" {
			return start + len(escape)
		}
	}
	return p.expected(start, "a valid escape")
}

func (p *jsonParser) word(start int, word string) int {
	if !strings.HasPrefix(p.text[start:], word) {
		return p.expected(start, "a value")
	}
	return start + len(word)
}

// number also notes the digits of a short number, so that its value takes no second pass.
func (p *jsonParser) number(start int, e *jsonEntry) int {
	text, first := p.text, start
	if byteAt(text, first) == '-' {
		first++
	}
	i, digits := readDigits(text, first, 0)
	if i == start {
		return p.expected(start, "a value")
	}
	decimals, valid := 0, i == first+1 || i > first && text[first] != '0'
	if byteAt(text, i) == '.' {
		first = i + 1
		i, digits = readDigits(text, first, digits)
		valid, decimals = valid && i > first, i-first
	}
	if i-start <= value.ShortDigits {
		e.scale = uint8(decimals + 1)
	}
	e.digits = digits
	if text[start] == '-' {
		e.digits = -digits
	}
	if c := byteAt(text, i); c == 'e' || c == 'E' {
		e.scale = 0
		c = byteAt(text, i+1)
		if c == '+' || c == '-' {
			i++
		}
		first, i = i+1, skipDigits(text, i+1)
		valid = valid && i > first
	}
	if !valid {
		return p.expected(start, "a valid number")
	}
	return i
}

// byteAt returns 0 past the end of the text.
func byteAt(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// readDigits appends the digits at i to n, which overflows if they are many.
func readDigits(text string, i int, n int64) (int, int64) {
	for ; uint(i) < uint(len(text)) && text[i]-'0' <= 9; i++ {
		n = n*10 + int64(text[i]-'0')
	}
	return i, n
}

func skipDigits(text string, i int) int {
	i, _ = readDigits(text, i, 0)
	return i
}

// skipPlain returns the offset of the next quote, backslash or control character. It tests eight bytes at a time:
// subtracting from each byte sets its top bit where it was smaller, and the lowest such bit is always a true find.
func skipPlain(text string, i int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		w := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if found := ((w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones) | (w - ones*' ')) &^ w & tops; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}
