package mask

import (
	"strings"

	"github.com/pollux-engine/pollux/protocols/document"
)

// columns hides the cells of CSV under the secret names in its first line, or in a header below titles.
func (s *scanner) columns() {
	first, _, _ := strings.Cut(s.text, "\n")
	var delimiter byte
	if comma := strings.IndexAny(first, ",;\t"); comma >= 0 {
		delimiter = first[comma]
		s.columnsUnder(0, delimiter)
	}
	if start, separator := document.FindCSVHeader(s.text); start > 0 || separator != delimiter {
		s.columnsUnder(start, separator)
	}
}

// columnsUnder hides the cells under the header at start. While a header only groups the columns, it takes the next
// line for a header too.
func (s *scanner) columnsUnder(start int, delimiter byte) {
	const mostHeaders = 4
	for range mostHeaders {
		header, rest, _ := strings.Cut(s.text[start:], "\n")
		comma := strings.IndexByte(header, delimiter)
		if comma < 0 || strings.ContainsAny(header[:comma], ":=<{[") || strings.HasPrefix(header, "# HELP ") { // that is Prometheus's prose
			return
		}
		s.cellsUnder(header, start, delimiter)
		next, _, _ := strings.Cut(rest, "\n")
		if next == "" || !groupsColumns(header, next, string(delimiter)) {
			return
		}
		start += len(header) + 1
	}
}

// groupsColumns reports whether a header has no name of its own for each field of the next line, as "Device,Login,Login".
func groupsColumns(header, next, delimiter string) bool {
	names, last := 0, ""
	for name := range strings.SplitSeq(header, delimiter) {
		name = strings.Trim(name, "\" \r")
		if name != "" && name != last {
			names, last = names+1, name
		}
	}
	return names <= strings.Count(strings.TrimRight(next, delimiter+" \r"), delimiter)
}

func (s *scanner) cellsUnder(header string, headerStart int, delimiter byte) {
	secret, column := map[int]string{}, 0
	for name := range strings.SplitSeq(header, string(delimiter)) {
		name = strings.Trim(name, "#\" \r")
		if s.secret(name) {
			secret[column] = name
		}
		column++
	}
	for from, column := headerStart+len(header)+1, 0; len(secret) > 0 && from < len(s.text); {
		to := s.cellEnd(from, delimiter)
		if name, ok := secret[column]; ok {
			start := min(s.skip(min(s.skip(from, " "), to), `"`), to)
			s.add(name, start, max(start, s.skipBack(to, "\"\r")), false)
		}
		column++
		if s.at(to) == '\n' {
			column = 0
		}
		from = to + 1
	}
}

func (s *scanner) cellEnd(from int, delimiter byte) int {
	to, opens := from, s.at(s.skip(from, " ")) == '"'
	for quoted := false; to < len(s.text) && (quoted || s.text[to] != delimiter && s.text[to] != '\n'); to++ {
		quoted = quoted != (s.text[to] == '"' && opens)
	}
	return to
}
