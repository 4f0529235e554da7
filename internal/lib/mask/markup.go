package mask

import "strings"

// maxUnclosed bounds the searches for end tags that are not there, each of which reads the rest of the text.
const maxUnclosed = 8

// element hides the content of an XML element with a secret name, and its attributes that are secret themselves.
func (s *scanner) element(opening int) {
	end := opening + 1
	for isNameByte(s.at(end)) || s.at(end) == ':' {
		end++
	}
	tag := s.text[opening+1 : end]
	name := tag[strings.LastIndexByte(tag, ':')+1:]
	if !oneOf(s.at(end), spaces+">") || !s.secret(name) {
		return
	}
	end = s.attributes(name, end)
	if s.at(end) == '>' && s.at(end-1) != '/' {
		s.content(name, end+1, s.endTag(tag, end+1))
	}
}

// attributes reads on from a secret element's name, and returns the end of its start tag.
func (s *scanner) attributes(element string, at int) int {
	for ; at < len(s.text) && !oneOf(s.text[at], "<>"); at++ {
		from := s.skip(at+1, spaces)
		if s.text[at] != '=' {
			continue
		}
		name, _, _ := s.nameBefore(at)
		if oneOf(s.at(from), `"'`) {
			from, at = from+1, s.until(from+1, s.text[from:from+1])
		} else {
			at = s.until(from, spaces+"<>")
		}
		if strings.EqualFold(name, "value") || s.secret(name) {
			s.add(element, from, at, false)
		}
		if oneOf(s.at(at), "<>") {
			break
		}
	}
	return at
}

// endTag returns where the content of an element ends, also when its end tag is cut off or missing.
func (s *scanner) endTag(tag string, from int) int {
	if s.unclosed < maxUnclosed {
		if n := strings.Index(s.text[from:], "</"+tag); n >= 0 {
			return s.skipNested(tag, from, from+n)
		}
		s.unclosed++
	}
	if strings.HasSuffix(s.text, Cut) || strings.HasPrefix(s.text[s.skip(from, spaces):], "<![CDATA[") {
		return len(s.text)
	}
	return s.until(from, "<")
}

// skipNested returns the end tag that closes an element, given the first end tag that starts with its name. The two
// differ if the element holds others whose names start alike. No text is read twice: an element inside one that has
// already been matched is hidden along with that one.
func (s *scanner) skipNested(tag string, from, end int) int {
	if from < s.matched {
		return end
	}
	for at, depth := from, 0; ; at = s.matched {
		opening := s.until(at, "<")
		s.matched = s.until(opening, ">")
		if opening == len(s.text) {
			return end
		}
		switch markup := s.text[opening+1 : s.matched]; {
		case strings.HasPrefix(markup, tag) && !strings.HasSuffix(markup, "/"):
			depth++
		case strings.HasPrefix(markup, "/"+tag) && depth == 0:
			return opening
		case strings.HasPrefix(markup, "/"+tag):
			depth--
		}
	}
}

func (s *scanner) content(name string, from, to int) {
	from = min(s.skip(from, spaces), to)
	s.add(name, from, max(from, s.skipBack(to, spaces)), false)
}

// labelled hides the value that goes with name="password", given the offset of that label:
// a value attribute or member that follows, an element's content, or a part of a multipart form.
func (s *scanner) labelled(opening int) {
	if !oneOf(s.at(opening), `"'`) {
		return
	}
	closing := opening + 1
	for isNameByte(s.at(closing)) {
		closing++
	}
	name := s.text[opening+1 : closing]
	if s.at(closing) != s.text[opening] || !s.secret(name) {
		return
	}
	next := s.skip(closing+1, spaces+`,"`)
	switch rest := s.text[next:]; {
	case strings.HasPrefix(s.text[closing+1:], "\r\n\r\n"):
		from := closing + len("'\r\n\r\n")
		s.add(name, from, s.until(from, "\r\n"), false)
	case strings.HasPrefix(rest, ">"):
		s.content(name, next+1, s.until(next+1, "<"))
	case strings.HasPrefix(rest, "value"), strings.HasPrefix(rest, "Value"):
		if separator := s.skip(next+len("value"), blanks+`"`); oneOf(s.at(separator), ":=") {
			s.member(name, s.skip(separator+1, spaces))
		}
	}
}
