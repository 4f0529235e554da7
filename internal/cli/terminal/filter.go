package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pollux-engine/pollux/engine/stream"
)

// Filter chooses events. The zero Filter lets all through.
type Filter struct {
	Types []stream.Type // any of these
	Text  string        // anywhere in the event, headers, body, bindings and bytes included, in any letter case
}

// NewFilter returns the Filter for the names of types, and the text, that a user gave.
func NewFilter(types []string, text string) (Filter, error) {
	f := Filter{Text: text}
	for _, name := range types {
		t, err := stream.ParseType(name)
		if err != nil {
			return Filter{}, err
		}
		f.Types = append(f.Types, t)
	}
	return f, nil
}

// Match reports whether the filter lets e through.
func (f Filter) Match(e *stream.Event) bool {
	if len(f.Types) > 0 && !slices.Contains(f.Types, e.Type) {
		return false
	}
	if f.Text == "" {
		return true
	}
	texts := []string{e.Name, e.Key, e.User, e.Cause, e.Message, e.Method + " " + e.URL, e.StatusLine, e.Body}
	if e.Status != 0 {
		texts = append(texts, strconv.Itoa(e.Status))
	}
	if e.Value != nil {
		texts = append(texts, e.Value.String())
	}
	for _, h := range e.Headers {
		texts = append(texts, h.Name+": "+h.Value)
	}
	for _, b := range e.Bindings {
		texts = append(texts, bindingLine(b))
	}
	if e.Hex != "" {
		texts = append(texts, fmt.Sprintf("% x", e.Bytes()))
	}
	for _, c := range e.Changes {
		texts = append(texts, c.Name, c.Key, c.Value.String())
	}
	wanted := strings.ToLower(f.Text)
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) })
}
