package mask

import "strings"

// columns hides the cells of CSV under the secret names in its first line.
func (s *scanner) columns() {
	header, _, _ := strings.Cut(s.text, "\n")
	comma := strings.IndexAny(header, ",;\t")
	if comma < 0 || strings.ContainsAny(header[:comma], ":=<{[") {
		return
	}
	delimiter := header[comma]
	secret := map[int]string{}
	for column, name := range strings.Split(header, string(delimiter)) {
		if name = strings.Trim(name, "#\" \r"); s.secret(name) {
			secret[column] = name
		}
	}
	for from, column := len(header)+1, 0; len(secret) > 0 && from < len(s.text); {
		to := s.cellEnd(from, delimiter)
		if name, ok := secret[column]; ok {
			start := min(s.skip(from, `"`), to)
			s.add(name, start, max(start, s.skipBack(to, "\"\r")), false)
		}
		if column++; s.at(to) == '\n' {
			column = 0
		}
		from = to + 1
	}
}

func (s *scanner) cellEnd(from int, delimiter byte) int {
	to := from
	for quoted := false; to < len(s.text) && (quoted || s.text[to] != delimiter && s.text[to] != '\n'); to++ {
		quoted = quoted != (s.text[to] == '"' && s.text[from] == '"')
	}
	return to
}
