package document

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// edit replaces the text from start to end.
type edit struct {
	start, end int
	with       string
}

// applyEdits returns the edited text, unless there is no edit or the text would grow out of all proportion.
// The edits are in the text's order.
func applyEdits(text string, edits iter.Seq[edit]) (string, bool) {
	size, edited := len(text), false
	for e := range edits {
		size, edited = size+len(e.with)-(e.end-e.start), true
	}
	if !edited || size > 2*len(text)+maxKeptText {
		return text, false
	}
	var result strings.Builder
	result.Grow(size)
	done := 0
	for e := range edits {
		result.WriteString(text[done:e.start])
		result.WriteString(e.with)
		done = e.end
	}
	result.WriteString(text[done:])
	return result.String(), true
}

// offsetBefore returns where an offset in the edited text was before the edits.
func offsetBefore(offset int, edits iter.Seq[edit]) int {
	grown := 0
	for e := range edits {
		if offset-grown < e.start+len(e.with) {
			return min(offset-grown, e.start)
		}
		grown += len(e.with) - (e.end - e.start)
	}
	return offset - grown
}

// jsonRepairs yields the edits that make JSON of what devices send for it. With lines, they also make a list of the
// documents on the lines. No edit closes anything, so a text that is cut off stays so.
func jsonRepairs(text string, lines bool) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		r := jsonRepairer{text: text, yield: yield}
		if lines {
			r.replace(0, 0, "[")
		}
		for end, i := 0, skipSpace(text, 0); i < len(text) && !r.stopped; i = skipSpace(text, end) {
			if lines && r.depth == 0 && r.afterValue && strings.ContainsAny(text[end:i], "\r\n") {
				r.replace(i, i, ",")
			}
			end = r.token(i)
		}
		if lines {
			r.replace(len(text), len(text), "]")
		}
	}
}

type jsonRepairer struct {
	text       string
	yield      func(edit) bool
	stopped    bool
	depth      int
	afterValue bool
}

func (r *jsonRepairer) replace(start, end int, with string) {
	r.stopped = r.stopped || !r.yield(edit{start, end, with})
}

// token repairs the token at an offset, and returns the offset after it.
func (r *jsonRepairer) token(start int) int {
	afterValue := r.afterValue
	r.afterValue = false
	switch r.text[start] {
	case ':':
	case '[', '{':
		r.depth++
	case ']', '}':
		r.depth, r.afterValue = r.depth-1, true
	case ',':
		if next := byteAt(r.text, skipSpace(r.text, start+1)); afterValue && (next == ']' || next == '}') {
			r.replace(start, start+1, "")
		}
	case '"':
		r.afterValue = true
		return r.quoted(start)
	default:
		r.afterValue = true
		return r.word(start)
	}
	return start + 1
}

func (r *jsonRepairer) quoted(start int) int {
	for i := skipPlain(r.text, start+1); i < len(r.text) && !r.stopped; i = skipPlain(r.text, i+1) {
		switch c := r.text[i]; c {
		case '"':
			return i + 1
		case '\\':
			i++
		default:
			r.replace(i, i+1, controlEscapes[c])
		}
	}
	return len(r.text)
}

var controlEscapes = func() (escapes [' ']string) {
	for c := range escapes {
		escapes[c] = fmt.Sprintf(`\u%04x`, c)
	}
	return escapes
}()

// word makes null of NaN and the infinities, as C, Python and JavaScript print them, and drops leading zeros.
func (r *jsonRepairer) word(start int) int {
	first := start
	if c := r.text[start]; c == '-' || c == '+' {
		first++
	}
	end := first
	for end < len(r.text) && !isSpace(r.text[end]) && strings.IndexByte(`,:[]{}"`, r.text[end]) < 0 {
		end++
	}
	word, digit := r.text[first:end], first
	for byteAt(r.text, digit) == '0' && byteAt(r.text, digit+1)-'0' <= 9 {
		digit++
	}
	switch {
	case digit > first:
		r.replace(first, digit, "")
	case strings.EqualFold(word, "nan") || strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity"):
		r.replace(start, end, "null")
	}
	return end
}

// jsonName locates a member's name, with its quotes.
type jsonName struct {
	start, end int32
	next       int32 // where the next member starts
	escaped    bool
}

func (n jsonName) in(text string) string {
	if n.escaped {
		return unescapeJSON(text[n.start:n.end])
	}
	return text[n.start+1 : n.end-1]
}

// appendRepeats appends edits that remove those of an object's members that a later one repeats. It reorders names.
func appendRepeats(edits []edit, text string, names []jsonName) []edit {
	if len(names) <= 2*maxScanned && !mayRepeat(text, names) {
		return edits
	}
	for i := range names[1:] {
		names[i].next = names[i+1].start
	}
	slices.SortStableFunc(names, func(a, b jsonName) int { return strings.Compare(a.in(text), b.in(text)) })
	for i, later := range names[1:] {
		if names[i].in(text) == later.in(text) {
			edits = append(edits, edit{start: int(names[i].start), end: int(names[i].next)})
		}
	}
	return edits
}

// mayRepeat compares only names that agree in a small hash of their length and their ends.
func mayRepeat(text string, names []jsonName) bool {
	var hashes uint64
	for i, name := range names {
		if name.escaped {
			return true
		}
		quoted := text[name.start:name.end]
		hash := uint64(1) << ((byte(len(quoted))*5 + quoted[1] + quoted[len(quoted)-2]*3) % 64)
		if hashes&hash != 0 && slices.ContainsFunc(names[:i], func(n jsonName) bool { return text[n.start:n.end] == quoted }) {
			return true
		}
		hashes |= hash
	}
	return false
}

// outermost yields edits in the text's order, without those that lie inside another.
func outermost(edits []edit) iter.Seq[edit] {
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	return func(yield func(edit) bool) {
		done := 0
		for _, e := range edits {
			if e.start < done {
				continue
			}
			done = e.end
			if !yield(e) {
				return
			}
		}
	}
}
