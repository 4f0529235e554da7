package mib

import (
	"slices"
	"strings"
	"unicode"
)

// The kinds of definition that this package reads. The other macros only give a name to an OID.
const (
	objectType       = "OBJECT-TYPE"
	notificationType = "NOTIFICATION-TYPE"
	trapType         = "TRAP-TYPE"
	typeAssignment   = "type"
	oidAssignment    = "OID"
)

// module is a MIB module whose definitions have been told apart, but not yet parsed.
type module struct {
	name, file  string
	imports     []*importClause
	importOf    map[string]*importClause // by symbol
	definitions []*definition
	byName      map[string]*definition
	unendedAt   int // the last line of a module that has no END
}

// importClause is the FROM of a list of symbols.
type importClause struct {
	module string
	line   int
}

// definition is a name with the tokens that follow it.
type definition struct {
	module     *module
	name, kind string
	line       int
	tokens     []token
	severity   string
	assigned   bool // the tokens include its ::=
}

// tokenList reads past either end as empty tokens.
type tokenList []token

func (l tokenList) at(i int) token {
	if i < 0 || i >= len(l) {
		return token{}
	}
	return l[i]
}

func (l tokenList) has(i int, words ...string) bool {
	for j, word := range words {
		if l.at(i+j).text != word {
			return false
		}
	}
	return true
}

// find returns the place of the first such word from i on, or the length of the list.
func (l tokenList) find(i int, word string) int {
	for i < len(l) && l[i].text != word {
		i++
	}
	return min(i, len(l))
}

// splitModules returns the modules of a file. Text before, between and after them is ignored.
func splitModules(file, text string) (modules []*module) {
	tokens := tokenList(scan(text))
	var starts []int
	for i := range tokens {
		if tokens.has(i, "DEFINITIONS") && (tokens.has(i+1, "::=") || tokens.has(i+2, "TAGS")) {
			starts = append(starts, i)
		}
	}
	previous := 0
	for n, start := range starts {
		end, name := len(tokens), start-1
		if n+1 < len(starts) {
			end = starts[n+1]
		}
		if tokens.has(name, "}") { // NAME { its OID } DEFINITIONS
			for name > previous && !tokens.has(name+1, "{") {
				name--
			}
		}
		m := &module{name: tokens.at(name).text, file: file, importOf: map[string]*importClause{}, byName: map[string]*definition{}}
		m.split(tokens[start:end])
		modules, previous = append(modules, m), start
	}
	return modules
}

// split finds the imports and the definitions.
func (m *module) split(tokens tokenList) {
	current := &definition{} // collects what belongs to no definition
	for i := tokens.find(0, "BEGIN") + 1; i < len(tokens); i++ {
		t := tokens[i]
		switch kind := definitionAt(tokens, i, current.assigned); {
		case t.text == "END" && (current.assigned || current.name == ""):
			return
		case t.text == "IMPORTS" && current.name == "":
			i = m.readImports(tokens, i+1)
		case tokens.has(i+1, "MACRO", "::="):
			i = tokens.find(i, "END")
		case strings.HasPrefix(t.text, severityComment):
			current.severity = strings.TrimSpace(t.text[len(severityComment):])
		case kind != "":
			current = &definition{module: m, name: t.text, kind: kind, line: t.line}
			m.definitions = append(m.definitions, current)
			if m.byName[t.text] == nil {
				m.byName[t.text] = current
			}
		default:
			current.tokens = append(current.tokens, t)
			current.assigned = current.assigned || t.text == "::="
		}
	}
	m.unendedAt = tokens[len(tokens)-1].line
}

// definitionAt returns the kind of definition whose name stands at i, or "". With complete, the one before it has had its ::=.
func definitionAt(tokens tokenList, i int, complete bool) string {
	name, next, third := tokens.at(i), tokens.at(i+1).text, tokens.at(i+2)
	if wordLength(name.text) == 0 || name.isNumber() || name.text == "SYNTAX" {
		return ""
	}
	switch next {
	case objectType, notificationType, trapType, "MODULE-IDENTITY", "OBJECT-IDENTITY", "OBJECT-GROUP", "NOTIFICATION-GROUP",
		"MODULE-COMPLIANCE", "AGENT-CAPABILITIES":
		switch {
		case third.text == "," || third.text == "FROM" || third.text == ";": // a list of imports or exports
			return ""
		case next == objectType || next == notificationType || next == trapType:
			return next
		}
		return oidAssignment
	case "OBJECT":
		if tokens.has(i+2, "IDENTIFIER", "::=") {
			return oidAssignment
		}
	case "::=":
		switch {
		case tokens.has(i-1, "OBJECT", "IDENTIFIER") || third.isNumber():
		case third.text == "{" && complete:
			return oidAssignment
		case third.text != "{" && (complete || unicode.IsUpper(rune(name.text[0]))):
			return typeAssignment
		}
	}
	return ""
}

// readImports reads the lists of symbols from i on, and returns the place of their last token. Commas and the final
// semicolon may be missing.
func (m *module) readImports(tokens tokenList, i int) int {
	var symbols []string
	for ; i < len(tokens) && tokens[i].text != ";"; i++ {
		switch t := tokens[i]; {
		case t.text == "FROM":
			i++
			clause := &importClause{module: tokens.at(i).text, line: t.line}
			m.imports = append(m.imports, clause)
			for _, symbol := range symbols {
				m.importOf[symbol] = clause
			}
			symbols = nil
			if definitionAt(tokens, i+1, true) != "" {
				return i
			}
		case t.isName():
			symbols = append(symbols, t.text)
		}
	}
	return i
}

func (m *module) usesSMIv2() bool {
	return slices.ContainsFunc(m.imports, func(clause *importClause) bool { return clause.module == "SNMPv2-SMI" })
}
