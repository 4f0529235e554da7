package document

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/tidwall/gjson"
)

// JSON inside a string has passed no check when @fromstr hands it on, and gjson's other modifiers recurse without
// a limit, which overflows the stack. So a modifier of our own follows each @fromstr.
const nestingGuard = "pollux_nesting"

var (
	fromString = regexp.MustCompile(`(^|[.|(\[{,:])@fromstr\b`)

	registerNestingGuard = sync.OnceFunc(func() { gjson.AddModifier(nestingGuard, checkNesting) })
)

func guardNesting(path string) string {
	registerNestingGuard()
	return fromString.ReplaceAllString(path, "$0.@"+nestingGuard)
}

// checkNesting panics for get, since a modifier has no other way to fail. The text need not be JSON.
func checkNesting(text, _ string) string {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > MaxDepth {
				panic("JSON in a string whose " + tooDeep)
			}
		case c == ']' || c == '}':
			depth = max(0, depth-1)
		}
	}
	return text
}

func (q jsonQuery) get(n JSONNode) (result gjson.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return gjson.Get(n.Raw(), q.path), nil
}
