package mib

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/sleepinggenius2/gosmi/parser"
)

// labelPrefix goes before each label of an enumeration, because the parser rejects labels such as 10baseT.
const labelPrefix = "label_"

// clauses are the tokens after each keyword of a definition, and after its ::=.
type clauses map[string]tokenList

// splitClauses takes the clauses in any order. Of two with one keyword, the first counts.
func splitClauses(tokens []token) clauses {
	c, keyword := clauses{}, ""
	for i, t := range tokens {
		switch t.text {
		case "SYNTAX", "UNITS", "ACCESS", "MAX-ACCESS", "STATUS", "DESCRIPTION", "REFERENCE", "INDEX", "AUGMENTS", "DEFVAL",
			"DISPLAY-HINT", "OBJECTS", "VARIABLES", "ENTERPRISE", "::=":
			if !tokenList(tokens).has(i+1, "(") { // else it is the label of an enumeration
				keyword = strings.TrimPrefix(t.text, "MAX-")
				if c[keyword] != nil {
					keyword = ""
				}
				continue
			}
		}
		c[keyword] = append(c[keyword], t)
	}
	return c
}

// text returns the content of a clause that is a quoted text. Quotes inside it, which SMI forbids, split it into several tokens.
func (c clauses) text(keyword string) string {
	var parts []string
	kept := 0
	for _, t := range c[keyword] {
		if t.text == "REVISION" {
			break
		}
		parts = append(parts, t.unquoted())
		if t.isText() {
			kept = len(parts)
		}
	}
	return strings.Join(strings.Fields(strings.Join(parts[:kept], " ")), " ")
}

func (c clauses) word(keyword string) string { return strings.ToLower(c[keyword].at(0).text) }

// names returns the names between a clause's braces.
func (c clauses) names(keyword string) (names []string) {
	for _, t := range c[keyword][:c[keyword].find(0, "}")] {
		if wordLength(t.text) > 0 {
			names = append(names, t.text)
		}
	}
	return names
}

// parseOID parses a value such as { enterprises acme(32473) 1 }.
func parseOID(tokens tokenList) ([]parser.SubIdentifier, error) {
	if len(tokens) == 0 {
		return nil, errors.New("its ::= and OID are missing")
	}
	body, err := parse("x OBJECT IDENTIFIER ::=", tokens[:min(tokens.find(0, "}")+1, len(tokens))])
	if err != nil {
		return nil, fmt.Errorf("its OID does not parse: %w", err)
	}
	if len(body.Nodes) != 1 || body.Nodes[0].Oid == nil {
		return nil, errors.New("its OID does not parse")
	}
	return body.Nodes[0].Oid.SubIdentifiers, nil
}

// parseSyntax parses a type such as INTEGER { up(1), down(2) } or DisplayString (SIZE (0..32)).
func parseSyntax(tokens tokenList) (*parser.SyntaxType, error) {
	if len(tokens) == 0 {
		return nil, errors.New("its SYNTAX is missing")
	}
	body, err := parse("X ::=", normalizeSyntax(tokens))
	if err != nil {
		return nil, fmt.Errorf("its SYNTAX does not parse: %w", err)
	}
	if len(body.Types) == 1 && body.Types[0].Implicit != nil {
		return taggedSyntax(body.Types[0].Implicit), nil
	}
	if len(body.Types) != 1 || body.Types[0].Syntax == nil {
		return nil, errors.New("its SYNTAX is not that of one value")
	}
	return body.Types[0].Syntax, nil
}

// taggedSyntax resolves a module's own copy of a base type, such as [APPLICATION 1] IMPLICIT INTEGER.
func taggedSyntax(tagged *parser.Implicit) *parser.SyntaxType {
	switch tagged.Number {
	case 0:
		return &parser.SyntaxType{Name: "IpAddress"}
	case 1:
		return &parser.SyntaxType{Name: "Counter32"}
	case 2:
		return &parser.SyntaxType{Name: "Gauge32"}
	case 3:
		return &parser.SyntaxType{Name: "TimeTicks"}
	case 6:
		return &parser.SyntaxType{Name: "Counter64"}
	}
	return &tagged.Syntax
}

// normalizeSyntax rewrites the forms that vendors use and the parser rejects, and drops what follows the type.
func normalizeSyntax(tokens tokenList) (normal tokenList) {
	depth := 0
	for i, t := range tokens {
		switch {
		case t.text == "(" || t.text == "{":
			depth++
		case t.text == ")" || t.text == "}":
			depth--
			if depth == 0 {
				return append(normal, t)
			}
		case t.text == ",":
			continue
		case depth == 1 && tokens.has(i+1, "(") && t.text != "SIZE":
			t.text = labelPrefix + t.text
			if normal.has(len(normal)-1, ")") {
				t.text = ", " + t.text
			}
		case depth > 0 && t.text == "MIN":
			t.text = strconv.Itoa(math.MinInt32)
		case depth > 0 && t.text == "MAX":
			t.text = strconv.FormatUint(math.MaxUint32, 10)
		case depth > 0 && t.isNumber():
			t.text = strings.TrimLeft(t.text[:len(t.text)-1], "0") + t.text[len(t.text)-1:]
		}
		normal = append(normal, t)
	}
	return normal
}

// parse gives the parser a module of one definition.
func parse(start string, tokens tokenList) (body parser.ModuleBody, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the parser panics on some input
			err = fmt.Errorf("%v", cause)
		}
	}()
	var text strings.Builder
	text.WriteString("M DEFINITIONS ::= BEGIN " + start)
	for _, t := range tokens {
		text.WriteString(" " + t.text)
	}
	m, err := parser.Parse(strings.NewReader(text.String() + " END"))
	if err != nil { // its position is in the text made here, not in the file
		cause := regexp.MustCompile(`^\S*\d+:\d+: | \(expected .*|`+labelPrefix).ReplaceAllString(err.Error(), "")
		return body, fmt.Errorf("%.100s", strings.Replace(cause, `"END"`, "end", 1))
	}
	return m.Body, nil
}

// parseNumber reads a bound in any of SMI's notations. One beyond 64 bits with a sign becomes the nearest that fits.
func parseNumber(text string) int64 {
	base := 10
	if digits, suffix, isLiteral := strings.Cut(strings.TrimPrefix(text, "'"), "'"); isLiteral {
		text, base = digits, 16
		if suffix == "B" {
			base = 2
		}
	}
	n, _ := strconv.ParseInt(text, base, 64) // the parser has checked the digits
	return n
}
