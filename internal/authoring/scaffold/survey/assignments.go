package survey

import (
	"regexp"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/protocols/value"
)

// What stands before a name that is given a value.
const (
	declared = `\b(?:var|let|const)\s+`
	anywhere = `(?m)(?:^|[\s,;&])`
)

const (
	variableName = `[\pL_$][\pL\d_$.-]*`
	quotedText   = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`
)

var (
	declaration = codegen.LazyRegexp(`^\s*(?:var|let|const)\s+` + variableName + `\s*=`)
	// statements is a line of nothing but name=value, of which some value has quotes or ends in a semicolon.
	statements    = codegen.LazyRegexp(`^(?:[\s,;&]*` + variableName + ` *= *(?:` + quotedText + `|[^\s,;&"'=]+))+[\s,;&]*$`)
	statementMark = regexp.MustCompile(`["']| = \S+;\s*$`)
	assignment    = codegen.LazyRegexp(`(` + declared + `)?(` + variableName + `)\s*=\s*(?:(` + quotedText + `)(\s*[+.])?|(\*\*\*|[^\s,;&"'=]+)(\s+[-+*/?|])?)`)
	scriptLiteral = regexp.MustCompile(`^(?:[-+]?\.?\d[\w.]*|true|false|NaN|null|\*\*\*)$`)
)

// isStatements reports whether a line sets values as a script does: `var a = "x";var b = 2;` or `a="x y" b=2`.
func isStatements(line string) bool {
	return declaration().MatchString(line) || statementMark.MatchString(line) && statements().MatchString(line)
}

// assignments finds each value of a line by its own name, wherever that moves. One that a script computes gets no path.
func assignments(line, before string) (found []*node) {
	script := before == declared || declaration().MatchString(line)
	for _, match := range assignment().FindAllStringSubmatch(line, -1) {
		name, quoted, bare := match[2], match[3], match[5]
		n, start := &node{step: step{name: name}}, before+regexp.QuoteMeta(name)+`\s*=\s*`
		switch {
		case before == declared && match[1] == "":
			continue
		case match[4]+match[6] != "" || script && quoted == "" && !scriptLiteral.MatchString(bare):
		case quoted != "":
			quote := quoted[:1]
			n.path, n.value = start+quote+`((?:[^`+quote+`\\\n]|\\.)*)`+quote, value.Text(quoted[1:len(quoted)-1])
		case script && bare == "null":
			n.path = start + `(?:null|["']?([^,;"'\n]*))`
		default:
			n.path, n.value = start+`([^\s,;&]+)`, value.Text(bare)
		}
		n.unanchored = true
		found = append(found, n)
	}
	return found
}

// checkPatterns removes the path of an assignment whose pattern matches something else first, such as a comment.
func checkPatterns(nodes []*node, text string) []*node {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	seen := map[string]bool{}
	for _, n := range nodes {
		if !n.unanchored || n.path == "" || seen[n.path] || len(seen) > MaxFields {
			continue
		}
		at := regexp.MustCompile(n.path).FindStringSubmatchIndex(text)
		if at != nil && (at[2] < 0) == n.value.IsEmpty() && (at[2] < 0 || text[at[2]:at[3]] == n.value.String()) {
			seen[n.path] = true
		} else {
			n.path = ""
		}
	}
	return nodes
}
