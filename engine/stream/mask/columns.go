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

func (s *scanner) columnsUnder(headerStart int, delimiter byte) {
	header, _, _ := strings.Cut(s.text[headerStart:], "\n")
	comma := strings.IndexByte(header, delimiter)
	if comma < 0 || strings.ContainsAny(header[:comma], ":=<{[") || strings.HasPrefix(header, "# HELP ") { // that is Prometheus's prose
		return
	}
	secret, column := map[int]string{}, 0
	for name := range strings.SplitSeq(header, string(delimiter)) {
		if name = strings.Trim(name, "#\" \r"); s.secret(name) {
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
		if column++; s.at(to) == '\n' {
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
