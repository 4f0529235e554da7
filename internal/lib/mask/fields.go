package mask

import (
	"strings"
	"unicode/utf8"
)

func (s *scanner) userinfo(from int) {
	if n := strings.LastIndexByte(s.text[from:s.until(from, spaces+`/?#"<>`)], '@'); n >= 0 {
		s.add(userinfo, from, from+n, false)
	}
}

// nameBefore returns the name that ends before a separator, where it starts, and whether it is in quotes.
func (s *scanner) nameBefore(separator int) (name string, from int, quoted bool) {
	to := s.skipBack(separator, spaces)
	last := s.at(to - 1)
	quoted = last == '"' || last == '\''
	if quoted || last == ']' {
		to--
	}
	for from = to; to-from < maxName && (isNameByte(s.at(from-1)) || quoted && (oneOf(s.at(from-1), " []()") || s.at(from-1) >= utf8.RuneSelf)); {
		from--
	}
	return s.text[from:to], from, quoted
}

// pair looks at the name and the value round a : or an =.
func (s *scanner) pair(separator int) {
	name, from, quoted := s.nameBefore(separator)
	switch {
	case !s.secret(name):
		if strings.EqualFold(name, "name") || strings.EqualFold(name, "key") {
			s.labelled(s.skip(separator+1, blanks))
		}
	case quoted:
		s.member(name, s.skip(separator+1, spaces+">"))
	case s.text[separator] == '=':
		s.assignment(name, from, separator)
	case !oneOf(s.at(from-1), "</") && s.at(separator+1) != ':': // else a path, or a prefix in XML
		s.statement(name, from, s.skip(separator+1, blanks))
	}
}

// member hides a value as JSON writes it. True, false and null are no secrets, and stay.
func (s *scanner) member(name string, from int) {
	switch s.at(from) {
	case '"', '\'':
		s.add(name, from+1, s.closingQuote(from), false)
	case '{', '[':
		if !oneOf(s.at(s.skip(from+1, spaces)), "}]") {
			s.add(name, from, s.closingBracket(from), true)
		}
	case '\\': // JSON inside a string, which is found once that is decoded
	default:
		to := s.until(from, spaces+`,}]"`)
		if word := s.text[from:to]; word != "true" && word != "false" && word != "null" && !s.sentence(from, to) {
			s.add(name, from, to, !s.insideString(from))
		}
	}
}

func (s *scanner) closingQuote(opening int) int {
	for i := opening + 1; i < len(s.text); i++ {
		switch s.text[i] {
		case '\\':
			i++
		case s.text[opening]:
			return i
		}
	}
	return len(s.text)
}

// closingBracket returns the offset after the object or list that opens at i.
func (s *scanner) closingBracket(i int) int {
	for depth := 0; i < len(s.text); i++ {
		switch s.text[i] {
		case '"':
			i = s.closingQuote(i)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(s.text)
}

// insideString reports whether a double quote is open at an offset. The offsets of successive calls must not decrease.
func (s *scanner) insideString(at int) bool {
	for ; s.counted < at; s.counted++ {
		switch s.text[s.counted] {
		case '\\':
			s.counted++
		case '"':
			s.inString = !s.inString
		case '\n':
			s.inString = false
		}
	}
	return s.inString
}

// quotedValue hides a value in quotes after a name without them, and reports whether a quote stands there.
// One that closes the string round the name, as in {"label":"Password:"}, opens no value.
func (s *scanner) quotedValue(name string, from int) bool {
	if s.at(from) == '\\' && oneOf(s.at(from+1), `"'`) || strings.HasPrefix(s.text[from:], "&quot;") {
		return true // found once the escapes are decoded
	}
	if !oneOf(s.at(from), `"'`) {
		return false
	}
	if s.text[from] == '\'' || !s.insideString(from) || !oneOf(s.at(from+1), spaces+",:}]/>\x00") {
		s.add(name, from+1, s.closingQuote(from), false)
	}
	return true
}

func (s *scanner) startsLine(at int) bool {
	return oneOf(s.at(s.skipBack(at, blanks+"-")-1), "\n\x00")
}

// assignment hides the value of name=value in a query, a form, an attribute, a settings file or prose.
func (s *scanner) assignment(name string, start, separator int) {
	from := separator + 1
	spaced := oneOf(s.at(separator-1), blanks)
	if spaced || oneOf(s.at(s.skip(from, blanks)), `"'`) {
		from = s.skip(from, blanks+">")
	}
	switch {
	case s.at(from) == '=' || s.quotedValue(name, from):
	case oneOf(s.at(start-1), "?&"):
		s.add(name, from, s.wordEnd(from, "&"), false)
	case s.startsLine(start) && (spaced || s.multiline) && !strings.Contains(s.text[from:s.until(from, "\n")], "="):
		s.restOfLine(name, from)
	default:
		s.add(name, from, s.wordEnd(from, "&,;"), false)
	}
}

// statement hides the value of name: value in a header, YAML, a script or prose.
func (s *scanner) statement(name string, start, from int) {
	lower := strings.ToLower(name)
	switch {
	case s.quotedValue(name, from):
	case s.startsLine(start), strings.HasSuffix(lower, "cookie"), strings.HasSuffix(lower, "authorization"):
		s.restOfLine(name, from)
	default:
		to := s.wordEnd(from, ",;}")
		if isScheme(s.text[from:to]) && s.at(to) == ' ' {
			to = s.wordEnd(to+1, ",;}")
		} else if s.sentence(from, to) {
			return
		}
		s.add(name, from, to, false)
	}
}

// sentence reports whether what looks like a value is a sentence going on, as in "session getToken: no reply".
func (s *scanner) sentence(from, to int) bool {
	next := s.skip(to, ": ")
	return next > to && isWord(s.text[from:to]) && (isLetter(s.at(next)) || isDigit(s.at(next)))
}

// restOfLine hides up to the end of the line, or of the string that the value is in.
func (s *scanner) restOfLine(name string, from int) {
	to := from
	for quoted := s.insideString(from); to < len(s.text) && !oneOf(s.text[to], "\r\n"); to++ {
		if quoted && s.text[to] == '"' {
			break
		} else if quoted && s.text[to] == '\\' && to+1 < len(s.text) {
			to++
		}
	}
	s.add(name, from, max(from, s.skipBack(to, blanks)), false)
}

// wordEnd returns the end of a value without quotes. One of stops ends it where another field follows.
func (s *scanner) wordEnd(from int, stops string) int {
	to := from
	for ; to < len(s.text) && !oneOf(s.text[to], spaces+`"<`); to++ {
		c := s.text[to]
		if c == '\\' && s.insideString(to) {
			to++
			if !oneOf(s.at(to), `\/u`) || strings.HasPrefix(s.text[to:], "u0026") {
				return to - 1
			}
		} else if oneOf(c, stops) && (c == '&' || c == '}' || s.startsField(to+1)) {
			return to
		}
	}
	if oneOf(s.at(to), spaces) && to > from && oneOf(s.text[to-1], ":,;)'") {
		to--
	}
	return to
}

func (s *scanner) startsField(from int) bool {
	to := from
	for isNameByte(s.at(to)) {
		to++
	}
	return to > from && oneOf(s.at(to), ":=")
}
