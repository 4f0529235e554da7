package document

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// jsonQuery is a path that gjson reads from the text.
type jsonQuery struct {
	slot int
	path string

	// For some paths gjson gathers a list of all that it meets, so their subject has limits.
	subject    string // the plain start of the path
	mostValues int    // 0 if it gathers nothing
	byDepth    bool   // its result may hold a value once for each level above it
}

const (
	maxRearranged = 1_000_000 // gjson holds 80 bytes for each of them
	maxDeepResult = 128 << 20
)

var (
	rearranges = regexp.MustCompile(`(^|[.|(\[{,:])@(reverse|join|group|dig|pretty)\b`)
	deepens    = regexp.MustCompile(`(^|[.|(\[{,:])@(dig|pretty)\b`)
	fromString = regexp.MustCompile(`(^|[.|(\[{,:])@fromstr\b`)
)

func newJSONQuery(slot int, path string) jsonQuery {
	q := jsonQuery{slot: slot, byDepth: deepens.MatchString(path)}
	switch {
	case rearranges.MatchString(path):
		q.mostValues = maxRearranged
	case strings.Contains(path, "#.") || strings.Contains(path, ")#"):
		q.mostValues = MaxNodes
	}
	q.path = guardNesting(path, q.mostValues > 0)
	parts, _ := splitJSONPath(path) // none if it is malformed
	size := 0
	for _, part := range parts {
		if _, plain := plainJSONPart(part); !plain {
			break
		}
		q.subject, size = path[:size+len(part)], size+len(part)+1
	}
	return q
}

func (q *jsonQuery) get(n JSONNode) (result gjson.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	text := n.Raw()
	if q.mostValues > 0 && len(text) > q.mostValues || q.byDepth && len(text) > maxDeepResult/MaxDepth {
		if err := q.checkSize(text); err != nil {
			return result, err
		}
	}
	return gjson.Get(text, q.path), nil
}

func (q *jsonQuery) checkSize(text string) error {
	if q.subject != "" {
		text = gjson.Get(text, q.subject).Raw
	}
	if !q.byDepth && strings.Count(text, ",") < q.mostValues {
		return nil
	}
	commas, depth := measureJSON(text)
	switch {
	case commas >= q.mostValues:
		return fmt.Errorf("more than the %d values that a path of this kind may go through; name the members instead", q.mostValues)
	case q.byDepth && depth > maxDeepResult/max(1, len(text)):
		return fmt.Errorf("%d bytes in %d levels, which for @dig or @pretty is more than the limit of %d", len(text), depth, maxDeepResult)
	}
	return nil
}

// measureJSON counts the commas between values, and the deepest nesting. The text need not be JSON.
func measureJSON(text string) (commas, deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == ',':
			commas++
		case c == '[' || c == '{':
			depth++
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth = max(0, depth-1)
		}
	}
	return commas, deepest
}

// JSON inside a string has passed no check when @fromstr hands it on, and gjson's other modifiers recurse without
// a limit, which overflows the stack. So a modifier of our own follows each @fromstr.
const nestingGuard = "pollux_nesting"

var registerNestingGuard = sync.OnceFunc(func() { gjson.AddModifier(nestingGuard, checkNesting) })

// guardNesting tells the modifier by an argument that the path gathers values.
func guardNesting(path string, gathers bool) string {
	registerNestingGuard()
	if gathers {
		return fromString.ReplaceAllString(path, "$0.@"+nestingGuard+":{}")
	}
	return fromString.ReplaceAllString(path, "$0.@"+nestingGuard)
}

// checkNesting panics for get, since a modifier has no other way to fail.
func checkNesting(text, gathers string) string {
	switch commas, depth := measureJSON(text); {
	case depth > MaxDepth:
		panic("JSON in a string whose " + tooDeep)
	case commas >= maxRearranged && gathers != "":
		panic(fmt.Sprintf("JSON in a string with more than the %d values that a path of this kind may go through", maxRearranged))
	}
	return text
}
