package protocols

import (
	"encoding/hex"
	"io"
	"strings"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

// Replacement is what a replace data action does to a text's bytes.
type Replacement struct {
	replacer   *strings.Replacer
	start, end int  // bytes, each counted from its own end of the text
	atEnds     bool // it works on those bytes, and not on the ones between them
}

// Apply returns the text with its replacements, or false if that would be longer than limit.
// A text that is shorter than the two offsets stays as it is.
func (r *Replacement) Apply(text string, limit int) (string, bool) {
	if len(text) < r.start+r.end {
		return text, true
	}
	out := boundedText{limit: limit}
	for i, part := range [...]string{text[:r.start], text[r.start : len(text)-r.end], text[len(text)-r.end:]} {
		var err error
		if isEnd := i != 1; isEnd == r.atEnds {
			_, err = r.replacer.WriteString(&out, part)
		} else {
			_, err = out.Write([]byte(part))
		}
		if err != nil {
			return "", false
		}
	}
	return out.text.String(), true
}

// boundedText is a writer that refuses to grow past its limit.
type boundedText struct {
	text  strings.Builder
	limit int
}

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > b.limit {
		return 0, io.ErrShortBuffer
	}
	return b.text.Write(data)
}

// replacement reads options such as 0D0A-09;20-20;use_offset.
func (l actionLoader) replacement(kind *markup.Node) *Replacement {
	const remedy = "write the old bytes, a semicolon and the new bytes in hex, as in 2C;2E, with hyphens between several"
	n := kind.Attr("options")
	if !n.Given() {
		l.Fail(kind, schema.CodeMissing, `"replace data" has no options attribute`, remedy)
		return nil
	}
	olds, rest, ok := strings.Cut(n.Text, ";")
	news, flag, _ := strings.Cut(rest, ";")
	r := &Replacement{atEnds: strings.EqualFold(strings.TrimSpace(flag), "use_offset")}
	r.start, _ = kind.Attr("startoffset").Int()
	r.end, _ = kind.Attr("endoffset").Int()
	from, to := strings.Split(olds, "-"), strings.Split(news, "-")
	ok = ok && len(from) == len(to) && (r.atEnds || flag == "")
	var pairs []string
	for i := 0; ok && i < len(from); i++ {
		before, isHex := hexText(from[i])
		after, isHexToo := hexText(to[i])
		pairs, ok = append(pairs, before, after), isHex && isHexToo && before != ""
	}
	if !ok {
		l.BadValue(n, n.Text, remedy)
		return nil
	}
	r.replacer = strings.NewReplacer(pairs...)
	return r
}

func hexText(digits string) (string, bool) {
	bytes, err := hex.DecodeString(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(digits)), "0x"))
	return string(bytes), err == nil
}
