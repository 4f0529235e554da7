package survey

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/internal/authoring/codegen"
	"github.com/pollux-engine/pollux/protocols/value"
)

// The parts of a line with several pairs, such as `Reading: 0 Writing: 1` or `a=1&b=2`.
const (
	shortName = `\pL[\pL\d_.-]*`
	pairParts = `(` + shortName + `)([:=]) *([^\s,;&=]+)` // an = in a value leaves its end in doubt
	pairGap   = `[ \t,;&]`
)

var (
	pairLine    = codegen.LazyRegexp(`^([ \t]*)(\pL[^:=,;|\t"]*?)( *[:=])[ \t]*(.*?)\s*$`)
	quantity    = codegen.LazyRegexp(`^(-?[\d.]+) ([\pL%°][\pL/]{0,5})$`)
	shortPair   = codegen.LazyRegexp(pairParts)
	shortPairs  = codegen.LazyRegexp(`^[ \t]*` + pairParts + `(?:` + pairGap + `+` + pairParts + `)+[\s,;&]*$`)
	wordsLine   = codegen.LazyRegexp(`^ *` + shortName + `(?: +` + shortName + `)+\s*$`)
	numbersLine = codegen.LazyRegexp(`^ *-?[\d.]+(?: +-?[\d.]+)+\s*$`)
)

// parseLines gives each value in plain text a regular expression as its path. It returns nil unless most lines have one.
func parseLines(text string) *node {
	root, read, others := &node{kind: record}, 0, 0
	for lines := strings.Split(text, "\n"); len(lines) > 0; {
		found, count := valuesAt(lines)
		if len(found) > 0 {
			read += count
		} else if strings.TrimSpace(lines[0]) != "" && !sectionLine.MatchString(lines[0]+"\n") {
			others++
		}
		root.children, lines = append(root.children, found...), lines[count:]
	}
	if read <= others {
		return nil
	}
	checkPatterns(root.children, text)
	return root
}

// valuesAt returns the values that start on the first line, and how many lines they take.
func valuesAt(lines []string) (found []*node, count int) {
	switch {
	case isStatements(lines[0]):
		return assignments(lines[0], anywhere), 1
	case shortPairs().MatchString(lines[0]):
		return severalPairs(lines[0]), 1
	case pairLine().MatchString(lines[0]):
		return []*node{onePair(lines[0])}, 1
	case isHeadedLine(lines):
		return headedNumbers(lines[0], lines[1]), 2
	}
	return nil, 1
}

func onePair(line string) *node {
	match := pairLine().FindStringSubmatch(line)
	indent, name, separator, content := match[1], match[2], match[3], match[4]
	n, group := &node{step: step{name: name}, value: value.Text(content)}, `(.*?)`
	if parts := quantity().FindStringSubmatch(content); parts != nil && numberText.MatchString(parts[1]) && !namesText(name) {
		n.value, n.unit, group = value.Text(parts[1]), parts[2], `(\S+) `+regexp.QuoteMeta(parts[2])
	}
	if isWritable(name) {
		n.path = `(?m)^` + indent + regexp.QuoteMeta(name+separator) + `[ \t]*` + group + `[ \t]*$`
	}
	return n
}

// severalPairs finds each value by its own name, on the line that starts with the first one's.
func severalPairs(line string) (found []*node) {
	start := `(?m)^[ \t]*`
	for i, pair := range shortPair().FindAllStringSubmatch(line, -1) {
		label := start + regexp.QuoteMeta(pair[1]+pair[2])
		found = append(found, &node{step: step{pair[1], label + ` *([^\s,;&]+)`}, value: value.Text(pair[3])})
		if i == 0 {
			start = label + `.*?` + pairGap
		}
	}
	return found
}

// isHeadedLine reports whether words stand over one line of numbers. More such lines would be a table.
func isHeadedLine(lines []string) bool {
	return len(lines) > 1 && wordsLine().MatchString(lines[0]) && numbersLine().MatchString(lines[1]) &&
		len(strings.Fields(lines[0])) >= len(strings.Fields(lines[1])) &&
		!slices.ContainsFunc(lines[2:min(3, len(lines))], numbersLine().MatchString)
}

// headedNumbers names the numbers after the heading's last words.
func headedNumbers(heading, line string) (found []*node) {
	words, numbers := strings.Fields(heading), strings.Fields(line)
	start := `(?m)^ *` + regexp.QuoteMeta(strings.TrimSpace(heading)) + `[ \t]*\n *`
	for i, number := range numbers {
		path := fmt.Sprintf(`%s%s(\S+)`, start, strings.Repeat(`\S+ +`, i))
		found = append(found, &node{step: step{words[len(words)-len(numbers)+i], path}, value: value.Text(number)})
	}
	return found
}
