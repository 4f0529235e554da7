package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pollux-engine/pollux/protocols"
)

const longestSourceLine = 200

// document is a YAML file and the mistakes found in it so far.
type document struct {
	file     string
	text     []byte // UTF-8
	findings protocols.Findings
	reported map[*yaml.Node]bool
}

// parse returns the file's one YAML document, or nil.
func (d *document) parse(data []byte) *yaml.Node {
	d.text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // a bad byte is caught below
	if valid := len(d.text) - len(bytes.TrimLeftFunc(d.text, func(r rune) bool { return r != utf8.RuneError && r != 0 })); valid < len(d.text) {
		before := d.text[:valid]
		column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
		d.reportAt(bytes.Count(before, []byte("\n"))+1, column, "encoding", "this character is not UTF-8", "save the file as UTF-8")
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(joinSurrogates(d.text)))
	var root, second yaml.Node
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		d.reportAt(1, 1, "yaml", "the file holds no settings", "write at least `elements: []`")
		return nil
	} else if err != nil {
		d.reportSyntax(err)
		return nil
	}
	if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		d.reportSyntax(err)
	} else if err == nil && !isNull(second.Content[0]) {
		d.report(&second, "yaml", "a second YAML document starts here", "remove the --- and join the two")
	}
	return root.Content[0]
}

var escapedPair = regexp.MustCompile(`\\\\|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})`)

// joinSurrogates rewrites the one thing in JSON that is not YAML: a character written as two \u escapes.
func joinSurrogates(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\u`)) || !json.Valid(text) {
		return text
	}
	return escapedPair.ReplaceAllFunc(text, func(escape []byte) []byte {
		var character string
		if json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &character) != nil || character == `\` {
			return escape
		}
		return []byte(character)
	})
}

func (d *document) reportSyntax(err error) {
	const remedy = `indent with spaces, and put a value that holds : # { [ or \ in single quotes`
	var syntax *yaml.LoadError
	if !errors.As(err, &syntax) {
		d.reportAt(1, 1, "yaml", err.Error(), remedy)
		return
	}
	message := syntax.Message
	if syntax.ContextMsg != "" && syntax.ContextMark.Line != syntax.Mark.Line {
		message += fmt.Sprintf(" %s from line %d", syntax.ContextMsg, syntax.ContextMark.Line)
	}
	d.reportAt(max(syntax.Mark.Line, 1), max(syntax.Mark.Column, 1), "yaml", "this is not YAML: "+message, remedy)
}

func (d *document) report(node *yaml.Node, code, message, remedy string) {
	if d.reported == nil {
		d.reported = map[*yaml.Node]bool{}
	}
	d.reported[node] = true
	d.reportAt(node.Line, node.Column, code, message, remedy)
}

func (d *document) reportAt(line, column int, code, message, remedy string) {
	d.findings = append(d.findings, protocols.Finding{
		Position: protocols.Position{File: d.file, Line: line, Column: column},
		Severity: protocols.Error, Code: code, Message: message, Remedy: remedy,
	})
}

// place reports each problem where the first of the nodes that has its path has it. It leaves out what only follows
// from a value that could not be read.
func (d *document) place(problems []Problem, nodes ...*yaml.Node) {
	for _, problem := range problems {
		at, exact := locate(nodes[0], problem.Path)
		for _, other := range nodes[1:] {
			if found, ok := locate(other, problem.Path); ok && !exact {
				at, exact = found, true
			}
		}
		if !exact || !d.reported[at] && !slices.ContainsFunc(at.Content, func(part *yaml.Node) bool { return d.reported[part] }) {
			d.reportAt(at.Line, at.Column, "setting", problem.Message, problem.Remedy)
		}
	}
}

// locate returns the node at a dotted path, or the nearest one above it and false.
func locate(node *yaml.Node, path string) (*yaml.Node, bool) {
	node = resolveAlias(node)
	if path == "" {
		return node, true
	}
	if node.Kind == yaml.SequenceNode {
		first, rest, _ := strings.Cut(path, ".")
		if i, err := strconv.Atoi(first); err == nil && i >= 0 && i < len(node.Content) {
			return locate(node.Content[i], rest)
		}
	}
	nearest := node
	for _, entry := range entries(node) { // a key may itself hold a dot
		if rest, ok := strings.CutPrefix(path, entry.key.Value); ok && (rest == "" || rest[0] == '.') {
			if nearest, ok = locate(entry.value, strings.TrimPrefix(rest, ".")); ok {
				return nearest, true
			}
		}
	}
	return nearest, false
}

// sortedFindings returns each finding once, in the file's order. Findings are logged, so a line that may hold a
// secret is not quoted.
func (d *document) sortedFindings(secretLines map[int]bool) protocols.Findings {
	if len(d.findings) == 0 {
		return nil
	}
	slices.SortFunc(d.findings, func(a, b protocols.Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Message, b.Message))
	})
	findings, lines := slices.Compact(d.findings), bytes.Split(d.text, []byte("\n"))
	for i, finding := range findings {
		if finding.Line > len(lines) || len(lines[finding.Line-1]) > longestSourceLine || secretLines[finding.Line] {
			continue
		}
		if line := strings.TrimRight(string(lines[finding.Line-1]), "\r"); quotable(line) {
			findings[i].Source = line
		}
	}
	return findings
}

func quotable(line string) bool {
	return utf8.ValidString(line) && !protocols.SecretName(line) && !strings.ContainsAny(line, "@\x00") &&
		!strings.Contains(line, "url") // that of a webhook is often its only secret
}

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's keys and values, followed by those that << merges in and it does not override.
func entries(node *yaml.Node) []entry {
	var all []entry
	for mappings, i := []*yaml.Node{node}, 0; i < len(mappings); i++ {
		mapping := mappings[i]
		for j := 0; mapping.Kind == yaml.MappingNode && j < len(mapping.Content); j += 2 {
			key, value := resolveAlias(mapping.Content[j]), resolveAlias(mapping.Content[j+1])
			switch {
			case key.Value == "<<" && value.Kind != yaml.ScalarNode:
				mappings = appendMerged(mappings, value)
			case i == 0 || !slices.ContainsFunc(all, func(e entry) bool { return e.key.Value == key.Value }):
				all = append(all, entry{key, value})
			}
		}
	}
	return all
}

// appendMerged adds each mapping once, so that merges that repeat or loop end.
func appendMerged(mappings []*yaml.Node, merged *yaml.Node) []*yaml.Node {
	list := []*yaml.Node{merged}
	if merged.Kind == yaml.SequenceNode {
		list = merged.Content
	}
	for _, mapping := range list {
		if mapping = resolveAlias(mapping); !slices.Contains(mappings, mapping) {
			mappings = append(mappings, mapping)
		}
	}
	return mappings
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
