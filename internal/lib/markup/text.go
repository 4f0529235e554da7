// Package markup reads text files as people save them, and XML into a tree that knows the position of each tag and attribute.
package markup

import (
	"bytes"
	"fmt"
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// stride is the number of bytes between two marks. It bounds the cost of finding a position, also in a file of one line.
const stride = 128

var declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']\s*([^"'\s]+)`)

// Text is the content of a file in UTF-8, with line feeds for line ends.
type Text struct {
	Content string
	Guessed int // in a file that was not UTF-8 and named no other encoding, the offset where ASCII ends; else -1

	marks []position // of every stride-th byte
}

type position struct{ line, column int }

// Decode reads data by its byte order mark, else its XML declaration, else as UTF-8, else as Windows-1252.
func Decode(data []byte) (*Text, error) {
	named, err := namedEncoding(data)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(named.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	t := &Text{Content: strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), Guessed: -1}
	if !utf8.ValidString(t.Content) {
		t.Guessed = strings.IndexFunc(t.Content, func(r rune) bool { return r >= utf8.RuneSelf })
		t.Content, err = charmap.Windows1252.NewDecoder().String(t.Content)
		if err != nil {
			return nil, err
		}
	}
	at := position{1, 1}
	for i := 0; i <= len(t.Content); i += stride {
		t.marks = append(t.marks, at)
		at = at.after(t.Content[i:min(i+stride, len(t.Content))])
	}
	return t, nil
}

// namedEncoding returns the encoding that the start of an XML file reveals, and Nop for UTF-8 or none.
func namedEncoding(data []byte) (encoding.Encoding, error) {
	switch {
	case bytes.HasPrefix(data, []byte("<\x00")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case bytes.HasPrefix(data, []byte("\x00<")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	}
	match := declaredEncoding.FindSubmatch(data[:min(len(data), 1024)])
	// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
	if match == nil || bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf")) {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(string(match[1]))
	if err != nil {
		return nil, fmt.Errorf("the encoding %q is unknown", match[1])
	}
	return named, nil
}

func (p position) after(text string) position {
	for i := range len(text) {
		if text[i] == '\n' {
			p = position{p.line + 1, 1}
		} else if utf8.RuneStart(text[i]) {
			p.column++
		}
	}
	return p
}

func (p position) before(q position) bool {
	return p.line < q.line || p.line == q.line && p.column < q.column
}

// Position returns the line and column of a byte offset. Both count from 1, and columns count characters.
func (t *Text) Position(offset int) (line, column int) {
	at := t.marks[offset/stride].after(t.Content[offset-offset%stride : offset])
	return at.line, at.column
}

// Line returns a line, cut down to about width bytes on either side of a column. It is "" beyond the last line.
func (t *Text) Line(line, column, width int) string {
	want := position{line, column}
	mark := max(sort.Search(len(t.marks), func(i int) bool { return !t.marks[i].before(want) })-1, 0)
	offset, at := mark*stride, t.marks[mark]
	for ; offset < len(t.Content) && at.before(want) && (at.line < line || t.Content[offset] != '\n'); offset++ {
		at = at.after(t.Content[offset : offset+1])
	}
	if at.line != line {
		return ""
	}
	from, to := max(offset-width, 0), min(offset+width, len(t.Content))
	head, tail := t.Content[from:offset], t.Content[offset:to]
	if i := strings.LastIndexByte(head, '\n'); i >= 0 || from == 0 {
		head = head[i+1:]
	} else {
		head = "…" + head
	}
	tail, _, ended := strings.Cut(tail, "\n")
	if !ended && to < len(t.Content) {
		tail += "…"
	}
	return strings.ToValidUTF8(head+tail, "")
}
