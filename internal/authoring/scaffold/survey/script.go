package survey

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// script returns JavaScript that fills the table with a loop for each list on the way to its rows.
func (t *Table) script() string {
	var code strings.Builder
	line := func(depth int, format string, a ...any) {
		code.WriteString(strings.Repeat("  ", depth) + fmt.Sprintf(format, a...) + "\n")
	}
	line(0, "{")
	line(1, "const rows = [];")
	chain, holder := t.chain(), "reply"
	var key []string
	for depth, table := range chain {
		position, row, list := "place"+strconv.Itoa(depth+1), "row"+strconv.Itoa(depth+1), member(holder, table.steps)
		if depth > 0 { // a reply without the outermost list is a failure, and leaves the rows as they are
			list += " ?? []"
		}
		line(depth+1, "for (const [%s, %s] of Object.entries(%s)) {", position, row, list)
		for _, f := range table.key {
			key = append(key, member(row, f.steps))
		}
		holder = row
		if table.key == nil {
			key = append(key, position)
		}
	}
	line(len(chain)+1, "rows.push({")
	line(len(chain)+2, "%s: [%s].join(%q),", property(t.Columns[0].Name), strings.Join(key, ", "), KeySeparator)
	for _, column := range t.Columns[1:] {
		line(len(chain)+2, "%s: cell(%s),", property(column.Name), member(holder, column.steps))
	}
	line(len(chain)+1, "});")
	for depth := len(chain); depth > 0; depth-- {
		line(depth, "}")
	}
	if t.Source == "" {
		line(1, "protocol.fillArray(%s, rows);", quote(t.Name))
	} else {
		line(1, "protocol.setParameter(%s, JSON.stringify(rows));", quote(t.Source))
	}
	line(0, "}")
	return code.String()
}

// member returns an expression for what lies at a path, which is undefined when a step is missing.
func member(of string, p path) string {
	for _, s := range p {
		if identifier.MatchString(s.name) {
			of += "?." + s.name
		} else {
			of += "?.[" + quote(s.name) + "]"
		}
	}
	return of
}

func property(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return quote(name)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // text never fails
	return string(quoted)
}
