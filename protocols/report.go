package protocols

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pollux-engine/pollux/internal/lib/markup"
	"github.com/pollux-engine/pollux/protocols/schema"
)

const (
	maxFindings = 10_000 // of each severity
	sourceWidth = 240    // the bytes of a long line that are shown on either side of a finding
)

// namedValue finds a name with its value: in a tag with a key attribute, in an attribute, or in a query.
var namedValue = regexp.MustCompile(`key="([\w-]+)"\s*>([^<{]+)|([\w-]+)=(?:"([^"{]+)"|'([^'{]+)'|([^"'&<{\s]+))`)

// Report collects the findings of a protocol file and its scripts.
type Report struct {
	file     string
	texts    map[string]*markup.Text // by file
	findings Findings
	counts   map[Severity]int
}

func newReport(file string) *Report {
	return &Report{file: file, texts: map[string]*markup.Text{}, counts: map[Severity]int{}}
}

// position returns the position of a byte offset in the protocol file.
func (r *Report) position(offset int) Position {
	line, column := r.texts[r.file].Position(offset)
	return Position{r.file, line, column}
}

// Fail records an error at a tag or attribute.
func (r *Report) Fail(at *Node, code, message, remedy string) {
	r.add(r.position(at.At), Error, code, message, remedy)
}

// Warn records a warning at a tag or attribute.
func (r *Report) Warn(at *Node, code, message, remedy string) {
	r.add(r.position(at.At), Warning, code, message, remedy)
}

// BadValue records an error for text, which is all or a part of a node's.
func (r *Report) BadValue(at *Node, text, remedy string) {
	r.Fail(at, schema.CodeBadValue, fmt.Sprintf("%s cannot be %.60q", at.Label(), text), remedy)
}

// WrongParam records an error for a reference to a parameter that does not fit. why starts with "which is".
func (r *Report) WrongParam(at *Node, p *Param, why, remedy string) {
	r.Fail(at, CodeWrongParameter, fmt.Sprintf("%s refers to %s, %s", at.Label(), p.Label(), why), remedy)
}

// NoEffect warns of a tag or attribute that does nothing where it is written. why completes "it has no effect".
func (r *Report) NoEffect(at *Node, why, remedy string) {
	r.Warn(at, schema.CodeNoEffect, at.Label()+" has no effect "+why, remedy)
}

// Differs warns of markup that does one thing here and another in DataMiner.
func (r *Report) Differs(at *Node, here, inDataMiner, remedy string) {
	r.Warn(at, CodeDiffers, here+", while in DataMiner "+inDataMiner, remedy)
}

// Overruled reports whether pid names a parameter, which then takes the place of literal text. It warns if there are both.
func (r *Report) Overruled(literal, pid *Node) bool {
	if pid.Given() && literal.Given() {
		r.NoEffect(literal, "as text, since "+pid.Name+" names a parameter", "keep one of the two")
	}
	return pid.Given()
}

func (r *Report) add(at Position, severity Severity, code, message, remedy string) {
	r.counts[severity]++
	switch n := r.counts[severity]; {
	case n == maxFindings+1:
		code, message = CodeTooMany, fmt.Sprintf("there are more than %d %ss, and the rest are not shown", maxFindings, severity)
		remedy = "mend these first"
	case n > maxFindings:
		return
	}
	r.findings = append(r.findings, Finding{Position: at, Severity: severity, Code: code, Message: message, Remedy: remedy})
}

// sorted returns the findings by position, the protocol file's first, each once and with its line.
func (r *Report) sorted() Findings {
	rank := func(f Finding) string { return strings.TrimPrefix(f.File, r.file) }
	slices.SortStableFunc(r.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Line-b.Line, a.Column-b.Column)
	})
	findings := slices.Compact(r.findings)
	for i := range findings {
		if f := &findings[i]; r.texts[f.File] != nil {
			f.Source = maskSecrets(r.texts[f.File].Line(f.Line, f.Column, sourceWidth))
		}
	}
	return findings
}

// maskSecrets keeps passwords and keys that are written in the file out of logs. The columns stay as they are.
func maskSecrets(line string) string {
	return namedValue.ReplaceAllStringFunc(line, func(match string) string {
		parts := namedValue.FindStringSubmatch(match)
		secret := parts[2] + parts[4] + parts[5] + parts[6]
		at := strings.LastIndex(match, secret)
		if !SecretName(parts[1] + parts[3]) {
			return match[:at] + maskSecrets(secret) + match[at+len(secret):]
		}
		return match[:at] + strings.Repeat("*", utf8.RuneCountInString(secret)) + match[at+len(secret):]
	})
}
