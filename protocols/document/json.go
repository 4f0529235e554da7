package document

import (
	"iter"

	"github.com/tidwall/gjson"

	"github.com/pollux-engine/pollux/protocols/value"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds of JSON value.
const (
	Null Kind = iota
	False
	True
	Number
	String
	Array
	Object
)

// JSON is a checked JSON text with an index of its values.
type JSON struct {
	Lines     bool           // the text has a document on each line, and is read as the list of them
	Selection *JSONSelection // if it is set, only its paths may be read

	text    string
	entries []jsonEntry
	found   []int32    // for JSONPaths.Read
	names   []jsonName // of the open objects' members, while repeated ones are looked for
}

// jsonEntry locates one value in the text. Entries are in the text's order, so those of a container follow it.
type jsonEntry struct {
	key, keyEnd int32 // a member's name, inside its quotes
	start, end  int32
	next        int32 // the entry after this value and all that it holds
	kind        Kind
	escaped     bool // a string that has a backslash
	keyEscaped  bool
	scale       uint8 // unless 0: the number is digits over ten to the power scale-1
	digits      int64
}

// Parse reads text, which must be exactly one JSON value. Where it is not, NaN and Infinity are read as null, and
// leading zeros, trailing commas and control characters in strings are put right; Raw then gives the corrected text.
// The error is a *SyntaxError.
func (d *JSON) Parse(text string) error {
	var filter *jsonFilter
	if d.Selection != nil && len(text) > maxKeptText {
		filter = d.Selection.root()
	}
	return d.parse(Trim(text), filter)
}

func (d *JSON) parse(text string, filter *jsonFilter) error {
	var failure *jsonError
	if !d.Lines {
		failure = d.index(text, filter)
		if failure == nil {
			return nil
		}
	}
	repairs := jsonRepairs(text, d.Lines)
	repaired, ok := applyEdits(text, repairs)
	if !ok && failure != nil {
		return failure.in(text)
	} else if !ok {
		return errorAt("JSON", text, 0, "its strings hold too many control characters")
	}
	failure = d.index(repaired, filter)
	if failure == nil {
		return nil
	}
	failure.offset = offsetBefore(failure.offset, repairs)
	return failure.in(text)
}

// index reads strict JSON.
func (d *JSON) index(text string, filter *jsonFilter) *jsonError {
	p := jsonParser{JSON: d, filter: filter, findsRepeats: d.Selection != nil && d.Selection.needsRaw}
	p.document(text)
	if p.failure == nil && len(p.repeats) > 0 {
		text, _ = applyEdits(text, outermost(p.repeats))
		p = jsonParser{JSON: d, filter: filter}
		p.document(text)
	}
	return p.failure
}

// Reset releases the text, and also the index if that is large.
func (d *JSON) Reset() {
	d.text, d.entries, d.found, d.names = "", rewind(d.entries), rewind(d.found), rewind(d.names)
}

// Root returns the value that the last Parse, which must have succeeded, has read.
func (d *JSON) Root() JSONNode { return JSONNode{doc: d} }

func (d *JSON) key(e *jsonEntry) string {
	if e.keyEscaped {
		return unescapeJSON(d.text[e.key-1 : e.keyEnd+1])
	}
	return d.text[e.key:e.keyEnd]
}

func unescapeJSON(quoted string) string { return gjson.Parse(quoted).Str }

// JSONNode is a value in a JSON document.
type JSONNode struct {
	doc   *JSON
	index int32
}

func (n JSONNode) entry() *jsonEntry { return &n.doc.entries[n.index] }

// Kind returns the value's type.
func (n JSONNode) Kind() Kind { return n.entry().kind }

// Raw returns the value as the text has it.
func (n JSONNode) Raw() string {
	e := n.entry()
	return n.doc.text[e.start:e.end]
}

// Text returns a string without its quotes and escapes, in which half a surrogate pair becomes U+FFFD.
// Any other value gives its Raw text.
func (n JSONNode) Text() string {
	switch e := n.entry(); {
	case e.kind != String:
		return n.Raw()
	case e.escaped:
		return unescapeJSON(n.Raw())
	default:
		return n.doc.text[e.start+1 : e.end-1]
	}
}

// Key returns the name of an object's member, read like Text.
func (n JSONNode) Key() string { return n.doc.key(n.entry()) }

// Value returns null as empty, a number as a number, and anything else as its Text.
// A whole number that needs more than 64 bits, or one beyond a float's range, is text too, so that it keeps its digits.
func (n JSONNode) Value() value.Value {
	switch e := n.entry(); e.kind {
	case Null:
		return value.Value{}
	case Number:
		if e.scale > 0 {
			return value.Decimal(e.digits, int(e.scale-1))
		}
		return numberValue(n.doc.text[e.start:e.end])
	}
	return value.Text(n.Text())
}

func numberValue(raw string) value.Value {
	v, ok := value.ParseNumber(raw)
	if !ok || v.Kind() == value.KindFloat && skipDigits(raw, 1) == len(raw) {
		return value.Text(raw)
	}
	return v
}

// Children yields an array's items or an object's members in the text's order, repeated names included.
func (n JSONNode) Children() iter.Seq[JSONNode] {
	return func(yield func(JSONNode) bool) {
		entries := n.doc.entries
		for i, end := n.index+1, entries[n.index].next; i < end; i = entries[i].next {
			if !yield(JSONNode{n.doc, i}) {
				return
			}
		}
	}
}

// Len counts what Children yields.
func (n JSONNode) Len() (count int) {
	for range n.Children() {
		count++
	}
	return count
}
