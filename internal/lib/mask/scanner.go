package mask

import "strings"

const (
	maxName  = 80
	userinfo = "@" // the name of the part of a URL before its host
	blanks   = " \t"
	spaces   = " \t\r\n"
)

// scanner finds the values under secret names. It parses no document: it looks back from each : and = for a name,
// and forward from each <, so it reads JSON, XML, forms, headers and prose alike, whole or broken.
type scanner struct {
	text      string
	names     Names
	multiline bool
	spans     []span
	notSecret [32]string

	counted  int  // quotes are counted up to here
	inString bool // an odd number of them is open there
	unclosed int  // secret elements without an end tag
	matched  int  // tags are paired up to here
}

func fields(text string, marks mark, names Names) []span {
	if marks&(separator|lineBreak) == 0 {
		return nil
	}
	s := scanner{text: text, names: names, multiline: marks&lineBreak != 0}
	for at := 0; at < len(text); at++ {
		if markOf[text[at]] != separator {
			continue
		}
		switch {
		case text[at] == '<':
			s.element(at)
		case strings.HasPrefix(text[at:], "://"):
			s.userinfo(at + len("://"))
		default:
			s.pair(at)
		}
		if len(s.spans) > 0 {
			at = max(at, s.spans[len(s.spans)-1].to-1)
		}
	}
	if s.multiline {
		s.columns()
	}
	return s.spans
}

// secret is Names.Secret with a small cache, since each row of a table repeats the same names.
func (s *scanner) secret(name string) bool {
	if name == "" || len(s.names.Exact)+len(s.names.Added) == 0 && (len(name) < len("pw") || strings.Trim(name, "0123456789.-T") == "") {
		return false
	}
	seen := &s.notSecret[(len(name)+int(name[0])*5+int(name[len(name)-1])*3)%len(s.notSecret)]
	if *seen == name {
		return false
	}
	if s.names.Secret(name) {
		return true
	}
	*seen = name
	return false
}

func (s *scanner) add(name string, from, to int, bare bool) {
	to = from + len(strings.TrimSuffix(s.text[from:to], Cut))
	if from < to {
		s.spans = append(s.spans, span{from, to, name, bare})
	}
}

// at returns the byte at an offset, or 0 outside the text.
func (s *scanner) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// skip returns the first offset from i on whose byte is not in set.
func (s *scanner) skip(i int, set string) int {
	for oneOf(s.at(i), set) {
		i++
	}
	return i
}

// skipBack returns the offset after the last byte before i that is not in set.
func (s *scanner) skipBack(i int, set string) int {
	for oneOf(s.at(i-1), set) {
		i--
	}
	return i
}

// until returns the first offset from i on whose byte is in set, or the text's end.
func (s *scanner) until(i int, set string) int {
	if n := strings.IndexAny(s.text[i:], set); n >= 0 {
		return i + n
	}
	return len(s.text)
}

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '.' }
