// Package mask hides secrets in text that is about to be shown. It finds them in two ways: by the name that a value
// stands under, in any notation and however broken the document, and as copies of secrets that are known.
package mask

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pollux-engine/pollux/protocols"
)

const (
	// Hidden stands instead of a secret.
	Hidden = "***"

	// Cut is a noncharacter that marks where text was cut short. The start of a secret before it is hidden too.
	Cut = "\uffff"

	// MinLength is the length from which a known secret's copies are hidden. Shorter ones turn up by chance.
	MinLength = 8

	// maxNesting is how many encodings deep a secret is found, as in a URL inside JSON.
	maxNesting = 2
)

// Names are names of headers and fields that hold secrets, beside those that always do.
type Names struct {
	Exact []string // those that carry a secret parameter in some session
	Added protocols.SecretNames
}

// Secret reports whether a value under that name is a secret.
func (n Names) Secret(name string) bool { return n.lists(name) || n.Added.Has(name) }

func (n Names) lists(name string) bool {
	return slices.ContainsFunc(n.Exact, func(listed string) bool { return strings.EqualFold(listed, name) })
}

// Masker hides the secrets that were known when it was made. It never changes, so goroutines can share it.
type Masker struct{ sets []*patternSet }

func newMasker(sets []*patternSet, secrets []string) *Masker {
	if len(secrets) > 0 {
		sets = append(sets, newPatternSet(secrets))
	}
	return &Masker{sets}
}

// find returns the copies of the secrets in text.
func (m *Masker) find(text string, marks mark) (spans []span) {
	for _, set := range m.sets {
		spans = set.appendCopies(spans, text, marks)
	}
	return spans
}

// span is a part of a text to hide.
type span struct {
	from, to int
	name     string // what the value stands under, if anything
	bare     bool   // a JSON value without quotes, whose replacement needs them
}

// Text returns text with known secrets and the values under secret names hidden. All else stays exactly as it is.
func (m *Masker) Text(text string, names Names) string { return m.text(text, names, fields) }

// ExceptMeasures is Text, but leaves a number whose name says that it measures secrets, such as token_count.
func (m *Masker) ExceptMeasures(text string, names Names) string {
	return m.text(text, names, func(text string, marks mark, names Names) []span {
		return slices.DeleteFunc(fields(text, marks, names), func(s span) bool {
			return plainNumber.MatchString(text[s.from:s.to]) && !strings.HasPrefix(text[s.to:], Cut) &&
				protocols.MeasureName(s.name) && !names.lists(s.name)
		})
	})
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d{0,19})(\.\d{1,20})?([eE][-+]?\d{1,3})?$`)

func (m *Masker) text(text string, names Names, named func(string, mark, Names) []span) string {
	marks := marksIn(text)
	if marks == 0 && (len(m.sets) == 0 || len(text) < MinLength) {
		return text
	}
	return hide(text, search(text, marks, maxNesting, func(text string, marks mark) []span {
		return append(named(text, marks, names), m.find(text, marks)...)
	}))
}

// Copies returns text with only the known secrets hidden. The result is never longer.
func (m *Masker) Copies(text string) string {
	return hide(text, search(text, marksIn(text), maxNesting, m.find))
}

// CopiesIn returns the parts of text that Copies hides.
func (m *Masker) CopiesIn(text string) (copies []string) {
	for _, s := range search(text, marksIn(text), maxNesting, m.find) {
		copies = append(copies, text[s.from:s.to])
	}
	return copies
}

// search returns what find finds in text, and in each decoding of it.
func search(text string, marks mark, depth int, find func(string, mark) []span) []span {
	spans := find(text, marks)
	if depth == 0 || marks&(percent|backslash|ampersand) == 0 {
		return spans
	}
	for _, e := range encodings {
		if marks&e.mark == 0 {
			continue
		}
		if plain, shifts := e.decode(text); len(shifts) > 0 {
			for _, s := range search(plain, marksIn(plain), depth-1, find) {
				s.from, s.to = shifts.origin(s.from), shifts.origin(s.to)
				spans = append(spans, span{from: s.from, to: s.to, name: s.name})
			}
		}
		spans = withoutRepeats(spans)
	}
	return spans
}

// withoutRepeats keeps, of the named values that start at one offset, the first: the outer notation knows where it ends.
func withoutRepeats(spans []span) []span {
	if len(spans) < 2 {
		return spans
	}
	seen := map[int]bool{}
	return slices.DeleteFunc(spans, func(s span) bool {
		if s.name == "" {
			return false
		}
		repeat := seen[s.from]
		seen[s.from] = true
		return repeat
	})
}

func hide(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var shown strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.from > done {
			shown.WriteString(text[done:s.from])
			if s.bare {
				shown.WriteString(`"` + Hidden + `"`)
			} else {
				shown.WriteString(Hidden)
			}
		}
		done = max(done, s.to)
	}
	shown.WriteString(text[done:])
	return shown.String()
}

// mark is a set of the characters that call for a closer look at a text.
type mark uint8

const (
	separator mark = 1 << iota // may follow a name, or open an element
	percent
	backslash
	ampersand
	cutMark
	lineBreak
)

var markOf = [256]mark{
	':': separator, '=': separator, '<': separator,
	'%': percent, '\\': backslash, '&': ampersand, '\n': lineBreak, 0xef: cutMark,
}

func marksIn(text string) (marks mark) {
	for i := range len(text) {
		marks |= markOf[text[i]]
	}
	return marks
}
